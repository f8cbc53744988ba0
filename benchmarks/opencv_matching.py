"""Template search as OpenCV's users write it: loops over scales and angles, and suppression."""

from itertools import product

import cv2
import numpy as np

FLAGS = {"zncc": cv2.TM_CCOEFF_NORMED, "ssd": cv2.TM_SQDIFF, "ccorr": cv2.TM_CCORR}
SCALE_STEP = 1.07


def best_box(image, template, method="zncc"):
    _, _, lowest, highest = cv2.minMaxLoc(cv2.matchTemplate(image, template, FLAGS[method]))
    return [(*(lowest if method == "ssd" else highest), *template.shape[1::-1])]


def boxes_above(image, template, threshold):
    return _distinct(_hits(image, template, threshold))


def boxes_over_scales(image, template, threshold, scales):
    """All the boxes that reach `threshold`, or the best one if it is None."""
    count = round(np.log(scales[1] / scales[0]) / np.log(SCALE_STEP)) + 1
    hits = []
    for scale in np.geomspace(*scales, count):
        kind = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        sized = cv2.resize(template, None, fx=scale, fy=scale, interpolation=kind)
        hits += _hits(image, sized, threshold)
    return [max(hits)[1]] if threshold is None else _distinct(hits)


def _hits(image, template, threshold):
    size, mask = template.shape[1::-1], None
    if template.shape[2:] == (4,):
        template, mask = template[..., :3].copy(), (template[..., 3] > 200).astype(np.uint8)
    scores = cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED, mask=mask)
    if mask is not None:
        scores[~(np.abs(scores) <= 1.001)] = 0
    if threshold is None:
        _, score, _, corner = cv2.minMaxLoc(scores)
        return [(score, (*corner, *size))]
    ys, xs = np.nonzero(scores >= threshold)
    return [(float(scores[y, x]), (int(x), int(y), *size)) for x, y in zip(xs, ys, strict=True)]


def _distinct(hits):
    boxes, scores = [box for _, box in hits], [score for score, _ in hits]
    return [boxes[k] for k in cv2.dnn.NMSBoxes(boxes, scores, 0, 0.25)]


def poses_over_angles(image, template, threshold, *, turning="image", scales=(1,)):
    """Rows of x, y, angle and score from a loop over 72 angles, or the best if `threshold` is None.

    `turning` is ``"image"``, on a canvas that holds it all; ``"template"``, with a mask; or
    ``"unmasked"``, which is quickest, but compares the turned template's empty corners too.
    """
    hits = []
    for scale, angle in product(scales, range(-180, 180, 5)):
        (h, w), back = template.shape[:2], np.eye(2, 3)
        if turning == "image":
            turned, forth = _turned(image, -angle, 1 / scale)
            scores = cv2.matchTemplate(turned, template, cv2.TM_CCOEFF_NORMED)
            back = cv2.invertAffineTransform(forth)
        else:
            turned, mask = _turned(template, angle, scale)[0], None
            if turning == "template":
                mask = _turned(np.ones((h, w), np.uint8), angle, scale, cv2.BORDER_CONSTANT)[0]
            scores = cv2.matchTemplate(image, turned, cv2.TM_CCOEFF_NORMED, mask=mask)
            if mask is not None:
                scores[~(np.abs(scores) <= 1.001)] = 0
            h, w = turned.shape[:2]
        _, best, _, corner = cv2.minMaxLoc(scores)
        if threshold is None:
            places = [corner]
        elif best >= threshold:
            peaks = (scores >= threshold) & (scores == cv2.dilate(scores, None))
            places = cv2.findNonZero(peaks.view(np.uint8)).reshape(-1, 2)
        else:
            continue
        for x, y in places:
            centre = back @ (x + (w - 1) / 2, y + (h - 1) / 2, 1)
            hits.append((*centre, angle, float(scores[y, x]), scale))
    if threshold is None:
        return np.array([max(hits, key=lambda hit: hit[3])])[:, :4]
    h, w = template.shape[:2]
    # The canvas repeats the picture's border, and what is found out there is not held against it.
    (H, W), edge = image.shape[:2], min(h, w) / 4
    hits = [hit for hit in hits if edge <= hit[0] <= W - edge and edge <= hit[1] <= H - edge]
    boxes = [((x, y), (w * scale, h * scale), angle) for x, y, angle, _, scale in hits]
    kept = cv2.dnn.NMSBoxesRotated(boxes, [hit[3] for hit in hits], 0, 0.25)
    return np.reshape([hits[k][:4] for k in kept], (-1, 4))


def _turned(picture, angle, scale, border=cv2.BORDER_REPLICATE):
    """The picture turned from x towards y, on a canvas that just holds it, and the matrix."""
    size = np.array(picture.shape[1::-1])
    matrix = cv2.getRotationMatrix2D(tuple((size - 1) / 2), -angle, scale)
    canvas = np.rint(np.abs(matrix[:, :2]) @ size).astype(int)
    matrix[:, 2] += (canvas - size) / 2
    return cv2.warpAffine(picture, matrix, tuple(canvas), borderMode=border), matrix
