"""Training batches. Each depends only on the seed and its step, so a resumed run sees the same ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.utils.data import Dataset

from sawah.dataset import Sample
from sawah.lab.augment import choose_crop, crop, degrade, turn
from sawah.lab.cutout import find_subject, swap_background
from sawah.lab.processes import own_share
from sawah.lab.recipe import Network, Recipe
from sawah.lab.workspace import Example

PHOTOS_PER_LABEL = 4
# Keeps a source with three photos of a label from being drawn as if it had hundreds.
BALANCE_CUSHION = 20
# In a canopy, subject and background share their colours, and a cut-out would lose lesions.
CLEAR_SEPARATION = 0.6
MOST_MASKS_KEPT = 8000


@dataclass(frozen=True)
class Batch:
    pixels: Tensor
    indices: Tensor
    own_background: Tensor


def is_left_out(sample: Sample, recipe: Recipe) -> bool:
    rehearsal = recipe.rehearsal
    return rehearsal is not None and (sample.source in rehearsal.sources or sample.label in rehearsal.labels)


def rehearsal_share(examples: Sequence[Example], recipe: Recipe) -> float:
    """None of training is a rehearsal unless that leaves out some photos, and fewer than half."""
    left_out = sum(is_left_out(example.sample, recipe) for example in examples)
    return recipe.rehearsal.share if recipe.rehearsal and 0 < left_out < len(examples) / 2 else 0


def balanced_chances(examples: Sequence[Example], balance: float) -> NDArray[np.float64]:
    """Relative chances of being drawn, which favour a label's small sources."""
    cells = [(example.sample.label, example.sample.source) for example in examples]
    sizes = Counter(cells)
    return np.array([(sizes[cell] + BALANCE_CUSHION) ** -float(balance) for cell in cells])


class Batches(Dataset[Batch]):
    def __init__(
        self,
        examples: Sequence[Example],
        recipe: Recipe,
        network: Network,
        saliency: NDArray[np.float32] | None = None,
        for_triplets: bool = False,
    ) -> None:
        self.examples, self.recipe, self.network = examples, recipe, network
        self.saliency, self.for_triplets = saliency, for_triplets
        self.labels = np.array([example.sample.label for example in examples])
        self.per_epoch = max(1, round(len(examples) / network.batch_size))
        self.steps = self.per_epoch * network.epochs
        left_out = np.array([is_left_out(example.sample, recipe) for example in examples])
        share = rehearsal_share(examples, recipe)
        self.rehearsal_steps = round(self.steps * share)
        weights = balanced_chances(examples, recipe.balance)
        self._rehearsal_weights = weights * ~left_out
        self._weights = weights / np.where(left_out, 1 - share, 1)
        self._subjects: dict[int, tuple[NDArray[np.uint8], float]] = {}

    def __getitem__(self, step: int) -> Batch:
        """This process's share of a step's batch."""
        drawn, settings = self.draw(step, self.random(step)), self.recipe.augmentation
        indices, views, own_background = [], [], []
        for row in own_share(len(drawn)):
            rng = self.random(step, row + 1)
            view, swapped = self.compose(drawn[row], drawn[row - 1], rng)
            indices.append(drawn[row])
            views.append(np.asarray(degrade(turn(view, settings, rng), settings, rng)))
            own_background.append(not swapped)
        return Batch(torch.from_numpy(np.stack(views)), torch.tensor(indices), torch.tensor(own_background))

    def random(self, *place: int) -> Generator:
        return np.random.default_rng([self.recipe.seed, *place])

    def draw(self, step: int, rng: Generator) -> list[int]:
        weights = self._rehearsal_weights if step < self.rehearsal_steps else self._weights

        def pick(chances: NDArray[np.float64], count: int) -> list[int]:
            repeat = bool(np.count_nonzero(chances) < count)
            return [int(index) for index in rng.choice(len(chances), count, repeat, chances / chances.sum())]

        size = self.network.batch_size
        if not self.for_triplets:
            return pick(weights, size)
        labels = rng.permutation(np.unique(self.labels[weights > 0]))[: max(2, size // PHOTOS_PER_LABEL)]
        places = np.array_split(np.arange(max(size, 2 * len(labels))), len(labels))
        return [
            index
            for label, own in zip(labels, places, strict=True)
            for index in pick(weights * (self.labels == label), len(own))
        ]

    def compose(self, index: int, other: int, rng: Generator) -> tuple[Image.Image, bool]:
        """A crop of an example, and whether its background was swapped, perhaps for the `other`."""
        settings, side = self.recipe.augmentation, self.network.image_size
        image, mask, separation = self.examples[index].image(), None, 0.0
        if self.saliency is not None:
            levels, separation = self._subjects.get(index) or find_subject(image, self.saliency[index])
            if len(self._subjects) < MOST_MASKS_KEPT:
                self._subjects[index] = levels, separation
            mask = Image.fromarray(levels)
        box = choose_crop(settings, mask, rng)
        view = crop(image, box, side)
        swapped = rng.random() < settings.background * min(1, separation / CLEAR_SEPARATION) ** 2
        if mask and swapped:
            view = swap_background(view, crop(mask, box, side), self.examples[other].image(), rng)
        return view, swapped
