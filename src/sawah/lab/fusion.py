"""Fusion: the mean of the teacher's view of a photo as it is, rotated, flipped and shifted."""

from collections.abc import Callable

import torch
from PIL import Image, ImageOps
from torch import Tensor

from sawah.lab.backbone import infer
from sawah.lab.recipe import Fusion
from sawah.lab.run import Run, Trained
from sawah.lab.workspace import fingerprint

View = Callable[[Image.Image], Image.Image]


def extra_views(settings: Fusion) -> dict[str, View]:
    def rotated(image: Image.Image) -> Image.Image:
        return image.rotate(settings.rotation, Image.Resampling.BICUBIC, fillcolor=_mean_colour(image))

    def shifted(image: Image.Image) -> Image.Image:
        across, down = (round(side * settings.shift) for side in image.size)
        return image.rotate(0, translate=(across, down), fillcolor=_mean_colour(image))

    views: dict[str, View] = {"rotated": rotated, "flipped": ImageOps.mirror, "shifted": shifted}
    return {name: views[name] for name in settings.views}


def fused_features(run: Run, teacher: Trained) -> Tensor:
    """One row per training photo. The head is linear, so on these it gives the fused latents."""
    encoder = teacher.encoder

    def features(name: str, view: View) -> Tensor:
        stored = teacher.store.arrays(
            f"{name}-{fingerprint(run.recipe.fusion)}",
            lambda: {
                "train": infer(
                    encoder.features, run.train, encoder.image_size, f"Fusing {name}", view
                ).numpy()
            },
        )
        return torch.from_numpy(stored["train"])

    others = [features(name, view) for name, view in extra_views(run.recipe.fusion).items()]
    return torch.stack([teacher.features(run.train), *others]).mean(0)


def _mean_colour(image: Image.Image) -> tuple[int, ...]:
    return tuple(image.resize((1, 1), Image.Resampling.BOX).tobytes())
