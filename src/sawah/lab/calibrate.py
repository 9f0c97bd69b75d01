"""Fitting each stage's k and weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from sawah.gallery import Floats, Gallery, Indices, nearest
from sawah.lab.figures import Doubles
from sawah.lab.scene import UNKNOWN, Scene
from sawah.manifest import Calibration
from sawah.stage import gather_clues, weigh_clues

K_CHOICES = range(1, 202, 5)
# The pull towards the starting values, in photos' worth of loss. It decides only when photos are few.
PRIOR_STRENGTH = 2.0
# Together, photos from left-out sources and labels weigh this much beside the familiar ones.
STRANGER_WEIGHT = 0.5
# Orders the labels that got equal votes.
TIE_BREAK = 1e-3

Bounds = Sequence[tuple[float | None, float | None]]


def fit_weights(
    loss: Callable[[Doubles], float], start: Sequence[float], bounds: Bounds | None = None
) -> list[float]:
    """Minimise a loss that is summed over photos."""

    def total(weights: Doubles) -> float:
        return loss(weights) + PRIOR_STRENGTH * float(np.square(weights - start).sum()) / 2

    return [float(weight) for weight in minimize(total, start, method="L-BFGS-B", bounds=bounds).x]


def photo_weights(scenes: Sequence[Scene]) -> list[Doubles]:
    """The first scene's photos count once each. Of a rehearsal's, only the strangers count."""
    count = len(scenes[0].samples)
    strangers = [~scene.familiar for scene in scenes[1:]]
    return [np.ones(count), *(each * STRANGER_WEIGHT * count / max(1, each.sum()) for each in strangers)]


def log_loss(log_probabilities: NDArray[np.floating], truths: Indices) -> Doubles:
    """Zero for a photo whose label is not among the choices."""
    return np.asarray(-log_probabilities[np.arange(len(truths)), truths] * (truths != UNKNOWN))


def accuracy_by_k(gallery: Gallery, latents: Floats, truths: Indices) -> dict[int, float]:
    choices = [k for k in K_CHOICES if k <= len(gallery)]
    hits = np.zeros(len(choices))
    for latent, truth in zip(latents, truths, strict=True):
        neighbours = nearest(gallery.distances(latent), choices[-1])
        hits += [gallery.votes(neighbours[:k]).argmax() == truth for k in choices]
    return dict(zip(choices, (hits / len(truths)).tolist(), strict=True))


def choose_k(gallery: Gallery, latents: Floats, truths: Indices) -> int:
    """The k whose vote is most often right, and the largest of equals, whose shares are the finest."""
    return max((accuracy, k) for k, accuracy in accuracy_by_k(gallery, latents, truths).items())[1]


@dataclass(frozen=True)
class Evidence:
    """One stage's clues about a scene's photos, with distances measured against the familiar ones'."""

    k: int
    by_label: Doubles
    strangeness: Doubles
    typical: float
    spread: float

    @classmethod
    def of(cls, scene: Scene, stage: int) -> Self:
        gallery, readings, familiar = scene.galleries[stage], scene.readings[stage], scene.familiar
        k = choose_k(gallery, np.stack([each.latent for each in readings])[familiar], scene.truths[familiar])
        clues = [gather_clues(gallery, k, each.logits, gallery.distances(each.latent)) for each in readings]
        remoteness = np.array([each.remoteness for each in clues])
        typical = float(remoteness[familiar].mean())
        spread = max(float(remoteness[familiar].std()), typical / 20, 1e-6)
        by_label = np.array([each.by_label for each in clues], float) / np.array([1, 1, spread])[:, None]
        return cls(k, by_label, (remoteness - typical) / spread, typical, spread)


def calibrate_stage(scenes: Sequence[Scene], stage: int) -> list[Calibration]:
    """One for each scene: the final one, then the rehearsal if there is one. They share their weights."""
    evidence, counts = [Evidence.of(scene, stage) for scene in scenes], photo_weights(scenes)

    def loss(values: Doubles) -> float:
        total = 0.0
        for each, scene, count in zip(evidence, scenes, counts, strict=True):
            opinions = weigh_clues(each.by_label, each.strangeness, values[:3], values[3])
            total += float(count @ log_loss(opinions, scene.truths))
        return total

    if len(scenes[0].readings[stage][0].logits):
        logits, votes, nearness, fade = fit_weights(loss, [1, 0.1, 0.1, 0], [(0, None)] * 4)
    else:
        bounds = [(0, 0), (0.1, None), (TIE_BREAK, TIE_BREAK), (0, 0)]
        logits, votes, nearness, fade = fit_weights(loss, [0, 1, TIE_BREAK, 0], bounds)
    return [
        Calibration(
            k=each.k,
            weights=(logits, votes, nearness / each.spread),
            fade=fade,
            typical_distance=each.typical,
            distance_spread=each.spread,
        )
        for each in evidence
    ]
