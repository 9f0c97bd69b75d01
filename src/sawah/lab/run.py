"""What every step of one training run shares."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sawah.lab.backbone import infer
from sawah.lab.encoder import Encoder
from sawah.lab.fit import History, load_weights
from sawah.lab.guide import consult_guide
from sawah.lab.hardware import device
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

    @property
    def identities(self) -> list[tuple[str, ...]]:
        """Of the photos that fitting depends on."""
        return [example.identity for example in (*self.train, *self.val)]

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
        afterwards = {"second_stage", "second_teacher", "rewind", "head"}
        settings = self.recipe.model_dump(exclude={"name", *afterwards, *ignoring}, exclude_defaults=True)
        return self.workspace.folder / f"{name}-{fingerprint(settings, self.identities)}"


@dataclass(frozen=True)
class Trained:
    encoder: Encoder
    folder: Path
    history: History
    # The head gives this many logits, and then the latent.
    logit_count: int
    checkpoint: str = "best"

    @property
    def store(self) -> Workspace:
        return Workspace(self.folder)

    def features(self, examples: Sequence[Example]) -> Tensor:
        def compute() -> Arrays:
            return {
                "features": infer(
                    self.encoder.features, examples, self.encoder.image_size, "Embedding"
                ).numpy()
            }

        key = fingerprint([example.digest for example in examples])
        return torch.from_numpy(self.store.arrays(f"{self.checkpoint}-{key}", compute)["features"])

    def apply_head(self, features: Tensor) -> Tensor:
        with torch.no_grad():
            outputs: Tensor = self.encoder.head(features.to(device())).cpu()
        return outputs

    def at_rehearsal(self) -> "Trained | None":
        """The network as it was before it met the photos that the rehearsal leaves out."""
        path = self.folder / "rehearsal.pt"
        if not path.exists():
            return None
        encoder = copy.deepcopy(self.encoder)
        load_weights(encoder, path)
        return replace(self, encoder=encoder, checkpoint="rehearsal")
