"""The device's camera."""

from pathlib import Path

from sawah.camera.folder import FolderCamera
from sawah.camera.pi import PiCamera
from sawah.camera.protocol import Camera, CameraError

__all__ = ["Camera", "CameraError", "open_camera"]


def open_camera(name: str) -> Camera:
    """`name` is "pi", or a folder of photos."""
    return PiCamera() if name == "pi" else FolderCamera(Path(name))
