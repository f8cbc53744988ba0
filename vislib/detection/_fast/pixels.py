"""The loops over every pixel of `selective.py`, a row at a time so that they use vector units."""

import numpy as np

from vislib.compiled import compiled

_ZERO, _ONE, _TINY = np.float32(0), np.float32(1), np.float32(1e-20)


def split_channels(pixels: np.ndarray, black: float, gain: float) -> np.ndarray:
    """``gain * (pixels - black)`` as ``(1 or 3, H, W)`` float32, without any alpha."""
    height, width, channels = pixels.shape
    planes = np.empty((3 if channels >= 3 else 1, height, width), np.float32)
    if channels == 3 and pixels.dtype == np.uint8:
        _split_rgb8(pixels.ravel(), np.float32(gain), planes.reshape(3, -1))
    else:
        values = np.moveaxis(pixels[..., : len(planes)], 2, 0)
        values = np.subtract(values, black, dtype=float) if black else values
        exact = np.result_type(values, np.float32) if 1e-30 < gain < 1e30 else float
        np.multiply(values, gain, out=planes, dtype=exact, casting="same_kind")
    return planes


@compiled
def _split_rgb8(values: np.ndarray, gain: float, planes: np.ndarray) -> None:
    red, green, blue = planes[0], planes[1], planes[2]
    for i in range(len(red)):
        red[i] = gain * np.float32(values[3 * i])
        green[i] = gain * np.float32(values[3 * i + 1])
        blue[i] = gain * np.float32(values[3 * i + 2])


@compiled
def compare(
    frame: np.ndarray,
    previous: np.ndarray,
    mean: np.ndarray,
    gains: np.ndarray,
    unrest: np.ndarray,
    scale: float,
    tremor: float,
    shade: tuple[float, float, float, float, float],
    changed: np.ndarray,
    solid: np.ndarray,
    rest: np.ndarray,
) -> None:
    """Mark what has `changed`, and what of that is `solid`. Count each pixel's frames at `rest`.

    A change is a squared distance above ``scale * unrest``, plus what a shift of `tremor` pixels
    would make. `shade` is a `ShadowTest`.
    """
    channels, height, width = frame.shape
    darkest, brightest, tint = np.float32(shade[0]), np.float32(shade[1]), np.float32(shade[2])
    grain, penumbra = np.float32(shade[3]), np.float32(shade[4] ** 2)
    rows = np.zeros((7, width + 1), np.float32)
    distance, along, power, moved = rows[0], rows[1], rows[2], rows[3]
    slope, middle = rows[6], channels // 2
    inner, per_slope = slope[1:], np.float32(channels * (tremor * gains[middle] / 2) ** 2)
    for y in range(height):
        up, down = max(y - 1, 0), min(y + 1, height - 1)
        for x in range(width):
            slope[x] = (mean[middle, down, x] - mean[middle, up, x]) ** 2
        for x in range(width - 2):
            inner[x] += (mean[middle, y, x + 2] - mean[middle, y, x]) ** 2
        for x in range(width):
            distance[x] = along[x] = power[x] = moved[x] = 0
        for c in range(channels):
            now, before, mu, gain = frame[c, y], previous[c, y], mean[c, y], gains[c]
            for x in range(width):
                b = gain * mu[x]
                d, step = now[x] - b, now[x] - before[x]
                distance[x] += d * d
                along[x] += d * b
                power[x] += b * b
                moved[x] += step * step
        # The ratio of frame to background, less 1, in this row and the one above.
        ratio, above = rows[4 + y % 2], rows[4 + max(y - 1, 0) % 2]
        for x in range(width):
            ratio[x] = along[x] / (power[x] + _TINY)
        ratio[width] = ratio[width - 1]
        right, u, is_changed, is_solid, rested = ratio[1:], unrest[y], changed[y], solid[y], rest[y]
        for x in range(width):
            limit, a = scale * u[x], ratio[x]
            uneven = max(abs(a - right[x]), abs(a - above[x]))
            shadow = (
                (a + _ONE > darkest)
                & (a + _ONE < brightest)
                & (distance[x] - a * along[x] < tint * limit)
                & ((uneven * uneven - penumbra * a * a) * power[x] < grain * limit)
            )
            over = distance[x] > limit + per_slope * slope[x]
            is_changed[x], is_solid[x] = over, over & (not shadow)
        for x in range(width):
            rested[x] = (rested[x] + _ONE) if moved[x] <= scale * u[x] else _ZERO


@compiled
def learn(
    frame: np.ndarray,
    mean: np.ndarray,
    gains: np.ndarray,
    unrest: np.ndarray,
    held: np.ndarray,
    blinked: np.ndarray,
    noise: float,
    alpha: float,
    most: float,
    growth: float,
) -> None:
    """Move the mean and the unrest towards the frame. What is `held` only follows the light."""
    channels, height, width = frame.shape
    per_noise = _ONE / (np.float32(channels) * noise)
    distance = np.empty(width, np.float32)
    for y in range(height):
        for x in range(width):
            distance[x] = 0
        hold, u, blink = held[y], unrest[y], blinked[y]
        for c in range(channels):
            now, mu, gain = frame[c, y], mean[c, y], gains[c]
            for x in range(width):
                d = now[x] - gain * mu[x]
                distance[x] += d * d
                mu[x] += alpha * (now[x] - mu[x] - (d if hold[x] else _ZERO))
        for x in range(width):
            step = alpha * (min(per_noise * distance[x], most * u[x]) - u[x])
            grown = u[x] + (_ZERO if hold[x] else step) + (growth * u[x] if blink[x] else _ZERO)
            u[x] = max(grown, _ONE)
