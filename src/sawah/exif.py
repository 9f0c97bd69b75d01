"""What a file records about a photo: which way is up, and when and where it was taken."""

import struct
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from sawah.diagnosis import Capture

UPRIGHT_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def read_exif(image: Image.Image) -> tuple[Image.Transpose | None, Capture]:
    """The turn that sets the picture upright, and its capture. Broken metadata counts as none."""
    turn = None
    try:
        exif = image.getexif()
        turn = UPRIGHT_TURNS.get(exif.get(Base.Orientation, 1))
        return turn, Capture(_time({**exif, **exif.get_ifd(IFD.Exif)}), *_position(exif.get_ifd(IFD.GPSInfo)))
    except (OSError, SyntaxError, ValueError, TypeError, LookupError, ArithmeticError, struct.error):
        return turn, Capture()


def _time(tags: Mapping[int, Any]) -> datetime | None:
    stamp = str(tags.get(Base.DateTimeOriginal) or tags.get(Base.DateTime)).strip("\0 ")
    offset = str(tags.get(Base.OffsetTimeOriginal, "")).strip("\0 ")
    for text in (stamp + offset, stamp):
        try:
            return datetime.fromisoformat(text[:10].replace(":", "-") + text[10:])
        except ValueError:
            continue
    return None


def _position(gps: Mapping[int, Any]) -> tuple[float | None, float | None]:
    try:
        latitude = _degrees(gps[GPS.GPSLatitude], gps.get(GPS.GPSLatitudeRef))
        longitude = _degrees(gps[GPS.GPSLongitude], gps.get(GPS.GPSLongitudeRef))
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None, None
    # A phone without a fix writes zeros, or 0/0, which reads as NaN and fails these comparisons.
    if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
        return latitude, longitude
    return None, None


def _degrees(parts: Any, hemisphere: object) -> float:
    degrees, minutes, seconds = map(float, parts)
    sign = -1 if str(hemisphere).upper().startswith(("S", "W")) else 1
    return round(sign * (degrees + minutes / 60 + seconds / 3600), 6)
