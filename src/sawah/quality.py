"""Whether a photo can be read at all."""

import numpy as np
from PIL import Image

from sawah.manifest import Quality
from sawah.photo import Photo

MEASURING_SIDE = 128
# The darkest and brightest shares that count; one thin leaf on paper covers more.
TAIL = 0.005
SHARPEST_SHARE = 0.002
LEAST_CHROMA = 50
CLIPPED_LEVEL = 245
FEW_PIXELS = 800


def measure_quality(photo: Photo) -> Quality:
    small = photo.image.resize((MEASURING_SIDE, MEASURING_SIDE), Image.Resampling.BILINEAR)
    grey = np.asarray(small.convert("L"), np.int16)
    low, high = _quantiles(grey, TAIL, 1 - TAIL)
    bends = np.abs(4 * grey[1:-1, 1:-1] - grey[:-2, 1:-1] - grey[2:, 1:-1] - grey[1:-1, :-2] - grey[1:-1, 2:])
    (sharpest,) = _quantiles(bends, 1 - SHARPEST_SHARE)
    return Quality(
        side=min(photo.original_size),
        highlights=high,
        shadows=255 - low,
        unclipped=_unclipped_share(small),
        contrast=high - low,
        sharpness=sharpest / max(high - low, 1),
    )


def find_flaw(quality: Quality, least: Quality) -> str | None:
    """The code of the first reason to retake the photo."""
    flaws = {
        "too_small": quality.side < least.side,
        "too_dark": quality.highlights < least.highlights,
        "blown_out": quality.shadows < least.shadows or quality.unclipped < least.unclipped,
        "blank": quality.contrast < least.contrast,
        "blurred": quality.sharpness < least.sharpness,
    }
    return next((code for code, found in flaws.items() if found), None)


def _unclipped_share(image: Image.Image) -> float:
    """Among coloured pixels only, so that white paper under a leaf does not count as glare."""
    red, green, blue = (np.asarray(band) for band in image.split())
    brightest = np.maximum(np.maximum(red, green), blue)
    coloured = brightest - np.minimum(np.minimum(red, green), blue) > LEAST_CHROMA
    clipped = np.count_nonzero(coloured & (brightest >= CLIPPED_LEVEL))
    return float(1 - clipped / max(int(np.count_nonzero(coloured)), FEW_PIXELS))


def _quantiles(levels: np.ndarray, *shares: float) -> list[int]:
    totals = np.bincount(levels.ravel()).cumsum()
    return [int(totals.searchsorted(share * levels.size)) for share in shares]
