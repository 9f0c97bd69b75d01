"""Contrast stretching and normalisation: the first layer of every encoder, in training and in the pack."""

import torch
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn

SAMPLING_STEP = 4
# A nearly flat picture is not stretched into noise.
MIN_RANGE = 64.0


def stretch_contrast(pixels: Tensor, percentile: float) -> Tensor:
    """Map each picture's two percentiles to 0 and 1. The channels share them, which keeps hue."""
    sample = pixels[:, ::SAMPLING_STEP, ::SAMPLING_STEP].flatten(1).float()
    rank = int(sample.shape[1] * percentile / 100) + 1
    low = sample.topk(rank, largest=False).values[:, -1, None, None, None]
    high = sample.topk(rank).values[:, -1, None, None, None]
    return ((pixels.float() - low) / (high - low).clamp(min=MIN_RANGE)).clamp(0, 1)


class Preprocess(nn.Module):
    """From uint8 (batch, height, width, 3) to normalised (batch, 3, height, width)."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, percentile: float) -> None:
        super().__init__()
        self.percentile = percentile
        self.register_buffer("mean", torch.tensor(IMAGENET_DEFAULT_MEAN)[:, None, None], persistent=False)
        self.register_buffer("deviation", torch.tensor(IMAGENET_DEFAULT_STD)[:, None, None], persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        return (stretch_contrast(pixels, self.percentile).permute(0, 3, 1, 2) - self.mean) / self.deviation
