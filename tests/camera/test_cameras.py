import io
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest
from pictures import pattern
from PIL import Image

from sawah.camera import CameraError, open_camera


def test_a_folder_gives_what_it_previews_and_goes_round(tmp_path):
    pattern(0, 0, (320, 240)).save(tmp_path / "a.jpg")
    (tmp_path / "b.jpg").write_bytes(b"junk")
    pattern(0, 1, (240, 320)).save(tmp_path / "c.jpg")
    camera = open_camera(str(tmp_path))
    for size in [(320, 240), (240, 320), (320, 240)]:
        assert Image.open(io.BytesIO(camera.preview())).size == camera.capture().size == size


def test_a_missing_or_empty_folder_is_a_clear_error(tmp_path):
    with pytest.raises(CameraError, match="not a folder"):
        open_camera(str(tmp_path / "none"))
    with pytest.raises(CameraError, match="no readable photos"):
        open_camera(str(tmp_path))


def test_a_missing_picamera2_is_a_clear_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(CameraError, match="apt install python3-picamera2"):
        open_camera("pi")


@pytest.fixture
def picamera(monkeypatch):
    camera = MagicMock(camera_controls={})
    monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=lambda: camera))
    return camera


def test_the_pi_preview_drops_row_padding_and_keeps_colours(picamera):
    stride, colour = 704, (200, 60, 30)
    planes = []
    for value, scale in zip(
        Image.new("RGB", (1, 1), colour).convert("YCbCr").getpixel((0, 0)), (1, 2, 2), strict=True
    ):
        plane = np.zeros((480 // scale, stride // scale), np.uint8)
        plane[:, : 640 // scale] = value
        planes.append(plane.ravel())
    picamera.wait.return_value = np.concatenate(planes).reshape(-1, stride)
    preview = np.asarray(Image.open(io.BytesIO(open_camera("pi").preview())), int)
    assert preview.shape == (480, 640, 3)
    assert np.abs(preview - colour).max() <= 4


def test_a_pi_camera_that_gives_no_frame_is_a_clear_error(picamera):
    picamera.wait.side_effect = TimeoutError
    with pytest.raises(CameraError, match="cable"):
        open_camera("pi").capture()
