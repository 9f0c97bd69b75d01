"""A folder of photos that plays a camera, for demos and tests."""

import threading
from collections import deque
from pathlib import Path

from PIL import Image

from sawah.camera.protocol import PREVIEW_SIZE, CameraError
from sawah.errors import PhotoError
from sawah.photo import load_photo, thumbnail_jpeg
from sawah.walk import find_photos


class FolderCamera:
    """Shows one photo until the shutter takes it, then the next readable one, round and round."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise CameraError(f"the camera must be pi or a folder of photos, and {folder} is not a folder")
        self._folder, self._paths = folder, deque(find_photos([folder]))
        self._lock = threading.Lock()
        self._advance()

    def preview(self) -> bytes:
        return self._preview

    def capture(self) -> Image.Image:
        with self._lock:
            image = self._image
            self._advance()
            return image

    def close(self) -> None:
        pass

    def _advance(self) -> None:
        for _ in range(len(self._paths)):
            self._paths.rotate(-1)
            try:
                self._image = load_photo(self._paths[-1]).image
            except PhotoError:
                continue
            self._preview = thumbnail_jpeg(self._image, max(PREVIEW_SIZE))
            return
        raise CameraError(f"there are no readable photos in {self._folder}")
