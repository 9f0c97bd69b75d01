"""Finding the photos in folders."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

PHOTO_NAME = re.compile(r"\.(jpe?g|jpe|jfif|mpo|hei[cf]|hif|avif|webp|png|tiff?|bmp|gif)$", re.IGNORECASE)
# A folder that holds this file is passed over. Training marks its working copies so.
NOT_PHOTOS = ".sawah-cache"
SYSTEM_FOLDERS = frozenset({"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir"})


def find_photos(paths: Iterable[Path]) -> Iterator[Path]:
    """Each named file as it is, and each folder's photos in name order."""
    for path in paths:
        yield from _walk(path, frozenset()) if os.path.isdir(path) else [path]  # noqa: PTH112 - never raises


def is_clutter(name: str) -> bool:
    """Hidden files and folders that operating systems leave on cards."""
    return name.startswith(".") or name in SYSTEM_FOLDERS


def _walk(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in ancestors:
        return
    try:
        children = sorted(folder.iterdir())
    except OSError:
        yield folder  # It then gets an error row, rather than vanishing from a survey.
        return
    if folder / NOT_PHOTOS in children:
        return
    for child in children:
        if is_clutter(child.name):
            continue
        if child.is_dir():
            yield from _walk(child, ancestors | {real})
        elif PHOTO_NAME.search(child.name) or _is_misnamed_photo(child):
            yield child


def _is_misnamed_photo(path: Path) -> bool:
    """A photo whose extension was lost or changed, as messengers and recovery tools do."""
    # Raw files, and the thumbnails beside videos, start like photos.
    if path.suffix.lower() in (".thm", ".cr2", ".nef", ".arw", ".dng", ".pef", ".srw") or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            head = file.read(12)
    except OSError:
        return False
    return head.startswith((b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*")) or head[8:] in (
        b"WEBP",
        b"heic",
        b"heix",
        b"mif1",
        b"avif",
    )
