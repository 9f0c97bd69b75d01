"""Whether a photo can be read at all."""

import numpy as np
from PIL import Image

from sawah.manifest import Quality
from sawah.photo import Photo

MEASURING_SIDE = 128
# The darkest and brightest shares that count; one thin leaf on paper covers more.
TAIL = 0.005
SHARPEST_SHARE = 0.002


def measure_quality(photo: Photo) -> Quality:
    small = photo.image.convert("L").resize((MEASURING_SIDE, MEASURING_SIDE), Image.Resampling.BILINEAR)
    grey = np.asarray(small, np.int16)
    low, high = _quantiles(grey, TAIL, 1 - TAIL)
    bends = np.abs(4 * grey[1:-1, 1:-1] - grey[:-2, 1:-1] - grey[2:, 1:-1] - grey[1:-1, :-2] - grey[1:-1, 2:])
    (sharpest,) = _quantiles(bends, 1 - SHARPEST_SHARE)
    return Quality(
        side=min(photo.original_size),
        highlights=high,
        shadows=255 - low,
        contrast=high - low,
        sharpness=sharpest / max(high - low, 1),
    )


def find_flaw(quality: Quality, least: Quality) -> str | None:
    """The code of the first reason to retake the photo."""
    flaws = {
        "too_small": quality.side < least.side,
        "too_dark": quality.highlights < least.highlights,
        "blown_out": quality.shadows < least.shadows,
        "blank": quality.contrast < least.contrast,
        "blurred": quality.sharpness < least.sharpness,
    }
    return next((code for code, found in flaws.items() if found), None)


def _quantiles(levels: np.ndarray, *shares: float) -> list[int]:
    totals = np.bincount(levels.ravel()).cumsum()
    return [int(totals.searchsorted(share * levels.size)) for share in shares]
