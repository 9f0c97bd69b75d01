"""A trial run: few photos and few epochs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sawah.dataset import UNSPLIT, Sample
from sawah.lab.recipe import Recipe

QUICK_PHOTOS = {"train": 200, UNSPLIT: 200}
QUICK_PHOTOS_ELSEWHERE = 50
QUICK_TEACHER_EPOCHS = 2
QUICK_STUDENT_EPOCHS = 10


def few(samples: Sequence[Sample], seed: int) -> list[Sample]:
    """From each split, the labels take turns."""
    turns: dict[tuple[str, str], int] = {}
    ranked: dict[str, list[tuple[int, int]]] = {}
    for row in np.random.default_rng(seed).permutation(len(samples)):
        key = samples[row].split, samples[row].label
        turns[key] = turns.get(key, 0) + 1
        ranked.setdefault(key[0], []).append((turns[key], row))
    rows = [
        row
        for split, each in ranked.items()
        for _, row in sorted(each)[: QUICK_PHOTOS.get(split, QUICK_PHOTOS_ELSEWHERE)]
    ]
    return [samples[row] for row in sorted(rows)]


def shortened(
    recipe: Recipe, teacher_epochs: int = QUICK_TEACHER_EPOCHS, student_epochs: int = QUICK_STUDENT_EPOCHS
) -> Recipe:
    settings: dict[str, Any] = recipe.model_dump(exclude={"rehearsal", "second_teacher"})
    settings["name"] = f"{recipe.name} --quick"
    for network, epochs in (("teacher", teacher_epochs), ("student", student_epochs)):
        settings[network]["epochs"] = min(settings[network]["epochs"], epochs)
        settings[network]["batch_size"] = min(settings[network]["batch_size"], 16)
    if recipe.distillation:
        settings["distillation"]["views"] = 1
    return Recipe.model_validate(settings)
