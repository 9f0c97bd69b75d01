"""The Raspberry Pi's camera, through picamera2."""

import threading

import numpy as np
from PIL import Image

from sawah.camera.protocol import PREVIEW_SIZE, CameraError
from sawah.photo import Pixels, thumbnail_jpeg

# The 64 MP sensor's whole field of view at 30 fps. Its full size would exhaust the camera memory.
STILL_SIZE = (2312, 1736)
FRAME_SECONDS = 5
# libcamera's AfModeEnum.Continuous. Unlike `autofocus_cycle`, it never blocks.
CONTINUOUS_FOCUS = 2


class PiCamera:
    """One fixed configuration, since switching modes fragments the camera memory."""

    def __init__(self) -> None:
        try:
            from picamera2 import Picamera2
        except (ImportError, ValueError) as error:  # ValueError: it was built for another numpy.
            raise CameraError(
                f"picamera2 cannot be loaded ({error}): run `sudo apt install python3-picamera2`, "
                "and make sawah's virtual environment with --system-site-packages"
            ) from error
        self._lock = threading.Lock()
        try:
            self._camera = camera = Picamera2()
            camera.configure(
                camera.create_still_configuration(
                    # "BGR888" gives arrays in RGB order.
                    main={"size": STILL_SIZE, "format": "BGR888"},
                    lores={"size": PREVIEW_SIZE, "format": "YUV420"},
                    buffer_count=3,
                    controls={"AfMode": CONTINUOUS_FOCUS} if "AfMode" in camera.camera_controls else {},
                )
            )
            camera.start()
        except (RuntimeError, IndexError, OSError) as error:
            raise CameraError(
                f"the camera does not start ({error}): check its cable, and that no other program uses it"
            ) from error

    def preview(self) -> bytes:
        return thumbnail_jpeg(_from_yuv420(self._frame("lores"), *PREVIEW_SIZE), max(PREVIEW_SIZE))

    def capture(self) -> Image.Image:
        return Image.fromarray(self._frame("main"))

    def close(self) -> None:
        self._camera.close()

    def _frame(self, stream: str) -> Pixels:
        with self._lock:
            try:
                job = self._camera.capture_array(stream, wait=False)
                return np.asarray(self._camera.wait(job, timeout=FRAME_SECONDS))
            except (RuntimeError, OSError) as error:
                self._camera.cancel_all_and_flush()
                raise CameraError("the camera gives no picture: check its cable") from error


def _from_yuv420(frame: Pixels, width: int, height: int) -> Image.Image:
    """`frame` holds the Y plane, then U and V at half size. Its rows may be padded."""
    colour = frame[height:].reshape(2, height // 2, -1)[:, :, : width // 2]
    planes = [Image.fromarray(plane).resize((width, height)) for plane in (frame[:height, :width], *colour)]
    return Image.merge("YCbCr", planes).convert("RGB")
