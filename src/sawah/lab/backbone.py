"""timm backbones, and running a network over photos."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import timm
import torch
from PIL import Image
from torch import Tensor

from sawah.errors import SawahError
from sawah.lab.workspace import Example
from sawah.photo import square_pixels
from sawah.progress import track

INFERENCE_BATCH = 16


def create_backbone(name: str, pretrained: bool, image_size: int) -> Any:
    if not timm.is_model(name):
        raise SawahError(f"timm has no backbone named {name!r}")
    try:
        fixed_size = getattr(timm.get_pretrained_cfg(name), "fixed_input_size", False)
        options: dict[str, Any] = {"img_size": image_size} if fixed_size else {}
        return timm.create_model(name, pretrained=pretrained, num_classes=0, **options)
    except (OSError, RuntimeError) as error:
        raise SawahError(f"cannot load the backbone {name}: {error}") from error


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def mixed_precision() -> AbstractContextManager[Any]:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if device().type == "cuda":
        return torch.autocast("cuda", torch.bfloat16, torch.cuda.is_bf16_supported(including_emulation=False))
    return torch.autocast("cpu", torch.bfloat16, torch.cpu._is_avx512_bf16_supported())


def infer(
    network: Callable[[Tensor], Tensor],
    examples: Sequence[Example],
    image_size: int,
    description: str,
    view: Callable[[Image.Image], Image.Image] = lambda image: image,
) -> Tensor:
    """The network's output for one view of each example."""
    outputs = []
    for start in track(range(0, len(examples), INFERENCE_BATCH), description):
        batch = examples[start : start + INFERENCE_BATCH]
        pixels = np.stack([square_pixels(view(example.image()), image_size) for example in batch])
        with torch.no_grad(), mixed_precision():
            outputs.append(network(torch.from_numpy(pixels).to(device())).float().cpu())
    return torch.cat(outputs)
