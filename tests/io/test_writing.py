import av
import numpy as np
import pytest
from movie_files import numbered_frames, write_movie
from tqdm import tqdm

import vislib as vl
from vislib.io.safe_files import replacing, unused_path


@pytest.mark.parametrize("ending", ["mp4", "mov", "mkv"])
@pytest.mark.parametrize("shape", [(33, 65), (33, 65, 3), (1, 1), (32, 64, 4)])
def test_any_size_is_playable_with_every_pixel(tmp_path, caplog, shape, ending):
    frame = np.full(shape, 60, np.uint8)
    frame[-1], frame[:, -1] = 220, 220
    path = tmp_path / f"a.{ending}"
    vl.write_video(path, [frame] * 3, crf=10)
    with av.open(str(path)) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
    frames = np.array(list(vl.read_video(path)), float)
    assert (len(frames), caplog.text) == (3, "")
    assert np.abs(frames[2, : shape[0], : shape[1]] - np.atleast_3d(frame)[..., :3]).max() < 12


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257), 1 / 255])
def test_colours_survive(tmp_path, scale):
    vl.write_video(tmp_path / "a.mp4", [np.full((32, 32, 3), (200, 60, 30), np.uint8) * scale])
    np.testing.assert_allclose(vl.read_video(tmp_path / "a.mp4")[0][9, 9], (200, 60, 30), atol=4)


def test_a_video_keeps_its_uneven_times(tmp_path):
    times = np.cumsum([0] + [0.02] * 5 + [0.3] * 4)
    source = vl.read_video(write_movie(tmp_path / "a.mkv", numbered_frames(10), times=times))
    vl.write_video(tmp_path / "b.mp4", source[2:], crf=10)
    written, frames = zip(*vl.read_video(tmp_path / "b.mp4").timed(), strict=True)
    np.testing.assert_allclose(written, times[2:] - times[2], atol=1e-3)
    assert np.abs(np.array(frames, float) - list(source[2:])).mean(axis=(1, 2, 3)).max() < 5


@pytest.mark.parametrize("frames", [[], [np.zeros((8, 8)), np.zeros((8, 10))]])
def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, frames):
    (tmp_path / "a.mp4").write_text("precious")
    with pytest.raises(ValueError, match="frame"):
        vl.write_video(tmp_path / "a.mp4", frames)
    assert [(f.name, f.read_text()) for f in tmp_path.iterdir()] == [("a.mp4", "precious")]


def test_an_input_is_never_replaced_under_any_name(tmp_path):
    source = write_movie(tmp_path / "a.mp4", numbered_frames(2))
    before = source.read_bytes()
    (tmp_path / "sub").mkdir()
    (tmp_path / "link.mp4").hardlink_to(source)
    for name in ("a.mp4", "sub/../a.mp4", "link.mp4"):
        with pytest.raises(FileExistsError, match="part of the input"):
            vl.write_video(tmp_path / name, vl.read_video(source))
    with pytest.raises(FileExistsError), replacing(source, inputs=[tmp_path]):
        pass
    assert source.read_bytes() == before


def test_unused_path(tmp_path):
    assert unused_path(tmp_path / "a.csv").name == "a.csv"
    (tmp_path / "a.csv").touch()
    (tmp_path / "a-2.csv").touch()
    assert unused_path(tmp_path / "a.csv").name == "a-3.csv"


@pytest.mark.parametrize("gains", [np.linspace(0.1, 1, 12), np.linspace(1, 0.5, 12)])
@pytest.mark.parametrize("given", [list, iter])
def test_deep_frames_that_drift_are_not_clipped(tmp_path, gains, given):
    frames = [(gain * (3000 + 4.0 * numbered_frames(1)[0])).astype(np.uint16) for gain in gains]
    vl.write_video(tmp_path / "a.mp4", given(frames), crf=1)
    written = np.array(list(vl.read_video(tmp_path / "a.mp4")))
    assert ((written > 2) & (written < 253)).mean() > 0.999
    if given is list:  # One scale serves them all, so the drift itself can be seen.
        assert np.corrcoef(written.mean(axis=(1, 2, 3)), gains)[0, 1] > 0.9999


def test_deep_colour_video_keeps_its_brightness(tmp_path):
    dim = numbered_frames(4) // 10
    source = write_movie(tmp_path / "a.mov", dim, codec="libx265", pixels="yuv420p10le")
    vl.write_video(tmp_path / "b.mp4", vl.read_video(source), crf=10)
    assert np.abs(np.array(list(vl.read_video(tmp_path / "b.mp4")), float) - dim).mean() < 3


def test_a_draft_is_made_in_the_output_folder_with_ordinary_permissions(tmp_path):
    (tmp_path / "plain").touch()
    with replacing(tmp_path / "a.csv") as draft:
        assert draft.parent == tmp_path
    assert (tmp_path / "a.csv").stat().st_mode == (tmp_path / "plain").stat().st_mode
    (tmp_path / "a.csv").chmod(0o600)
    private = (tmp_path / "a.csv").stat().st_mode
    with replacing(tmp_path / "a.csv") as draft:
        assert draft.stat().st_mode == private


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(9)])
def test_a_wrapped_generator_loses_no_frame(tmp_path, scale):
    vl.write_video(tmp_path / "a.mp4", tqdm(iter(numbered_frames(5) * scale), disable=True))
    assert len(vl.read_video(tmp_path / "a.mp4")) == 5
