"""What the app needs from a camera."""

from typing import Protocol

from PIL import Image

from sawah.errors import SawahError

PREVIEW_SIZE = (640, 480)


class CameraError(SawahError):
    """The camera is missing, or gives no picture."""


class Camera(Protocol):
    """Safe to share between threads."""

    def preview(self) -> bytes:
        """A small JPEG of what the shutter would take now."""

    def capture(self) -> Image.Image: ...

    def close(self) -> None: ...
