"""Setting a photo's subject on another background, so that the setting cannot name the label."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageFilter

MASK_SIDE = 112
COLOUR_LEVELS = 8
# Paper, soil, skin, grey cloth and shade; paper is what people reach for most.
PLAIN_COLOURS = np.array([(235, 235, 235), (120, 100, 80), (190, 140, 110), (140, 140, 145), (45, 45, 45)])
PLAIN_CHANCES = (0.64, 0.1, 0.08, 0.1, 0.08)


def find_subject(image: Image.Image, saliency: NDArray[np.float32]) -> tuple[NDArray[np.uint8], float]:
    """A soft mask of the subject, and how far its colours differ from the rest (0 to 1).

    The coarse saliency says roughly where the subject is; its colours then sharpen the edge.
    """
    coarse = Image.fromarray((saliency.clip(0, 2.5) * 100).astype(np.uint8))
    coarse = coarse.resize((MASK_SIDE, MASK_SIDE), Image.Resampling.BICUBIC).filter(
        ImageFilter.GaussianBlur(4)
    )
    offsets = np.linspace(-1, 1, MASK_SIDE) ** 2
    level = np.asarray(coarse) * (1.15 - 0.3 * (offsets[:, None] + offsets))
    prior = 0.8 / (1 + np.exp(-6 * (level / level.mean() - 0.95)))
    levels = np.asarray(image.resize((MASK_SIDE, MASK_SIDE))) // (256 // COLOUR_LEVELS)
    bins = levels.astype(np.intp) @ np.array([COLOUR_LEVELS**2, COLOUR_LEVELS, 1])
    belief = prior
    for _ in range(4):
        inside, outside = (
            np.bincount(bins.ravel(), share.ravel(), COLOUR_LEVELS**3) / share.sum() + 1e-6
            for share in (belief, 1 - belief)
        )
        belief = prior * inside[bins] / (prior * inside[bins] + (1 - prior) * outside[bins])
    smooth = Image.fromarray((belief * 255).astype(np.uint8)).filter(ImageFilter.GaussianBlur(2))
    return np.asarray(smooth), float(np.abs(inside - outside).sum() / 2)


def swap_background(image: Image.Image, mask: Image.Image, other: Image.Image, rng: Generator) -> Image.Image:
    """The masked part of a square image, on a plain surface or on a blurred `other`."""
    side = image.width
    background = _out_of_focus(other, side, rng) if rng.random() < 0.3 else _plain(side, rng)
    subject = image.copy()
    subject.putalpha(mask.point(lambda value: min(255, max(0, (value - 80) * 8))))
    if rng.random() < 0.5:
        subject = subject.rotate(rng.uniform(-45, 45), Image.Resampling.BICUBIC)
    inner = round(side * min(1, rng.uniform(0.65, 1.2)))
    subject = subject.resize((inner, inner))
    left, top = rng.integers(0, side - inner + 1, 2).tolist()
    if rng.random() < 0.4:
        shadow = subject.getchannel("A").point(lambda value: value // 4).filter(ImageFilter.BoxBlur(3))
        across, down = rng.integers(-6, 7, 2).tolist()
        background.paste("black", (left + across, top + down), shadow)
    background.paste(subject, (left, top), subject)
    return background


def _plain(side: int, rng: Generator) -> Image.Image:
    colour = rng.choice(PLAIN_COLOURS, p=PLAIN_CHANCES) * rng.uniform(0.8, 1.12) + rng.normal(0, 3, 3)
    cells = rng.choice([2, 3, 12])
    shading = rng.normal(1, rng.uniform(0, 0.08), (cells, cells, 1))
    return Image.fromarray((colour * shading).clip(0, 255).astype(np.uint8)).resize((side, side))


def _out_of_focus(image: Image.Image, side: int, rng: Generator) -> Image.Image:
    """Coarse enough that the other photo's lesions and insects are gone."""
    cells = int(rng.integers(6, 20))
    return image.resize((cells, cells), Image.Resampling.BOX).resize((side, side))
