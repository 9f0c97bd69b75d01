"""What every step of one training run shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sawah.lab.encoder import Encoder
from sawah.lab.fit import History
from sawah.lab.guide import consult_guide
from sawah.lab.recipe import Recipe
from sawah.lab.workspace import Arrays, Example, Workspace, fingerprint


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    workspace: Workspace
    train: Sequence[Example]
    val: Sequence[Example]

    @cached_property
    def labels(self) -> list[str]:
        return sorted({example.sample.label for example in self.train})

    def label_ids(self, examples: Sequence[Example]) -> Tensor:
        return torch.tensor([self.labels.index(example.sample.label) for example in examples])

    @cached_property
    def guidance(self) -> Arrays | None:
        """The guide's account of the training photos, if the recipe has a guide."""
        guide = self.recipe.guide
        if guide is None:
            return None
        photos = [example.digest for example in self.train]
        key = fingerprint(guide.backbone, guide.pretrained, guide.image_size, photos)
        return self.workspace.arrays(f"guide-{key}", lambda: consult_guide(guide, self.train))

    @property
    def saliency(self) -> NDArray[np.float32] | None:
        return self.guidance["saliency"] if self.guidance else None

    def folder(self, name: str, ignoring: set[str]) -> Path:
        """Where a network's checkpoints go, given the recipe's sections that do not affect it."""
        settings = self.recipe.model_dump(exclude={"name", "second_stage", *ignoring}, exclude_defaults=True)
        photos = [example.identity for example in (*self.train, *self.val)]
        return self.workspace.folder / f"{name}-{fingerprint(settings, photos)}"


@dataclass(frozen=True)
class Trained:
    encoder: Encoder
    folder: Path
    history: History
