"""One stage's opinion of a photo: its gallery and its calibration applied to an encoder's reading."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from sawah.encoder import Reading
from sawah.gallery import Floats, Gallery, nearest
from sawah.manifest import Calibration

REMOTENESS_NEIGHBOURS = 3
# Keeps the logarithm of no votes finite.
VOTE_FLOOR = 0.01


@dataclass(frozen=True)
class Clues:
    # One row for each of `Calibration.weights`, and one column per label.
    by_label: Floats
    remoteness: float


@dataclass(frozen=True)
class Opinion:
    latent: Floats
    distances: Floats
    log_probabilities: Floats
    # How far the photo is from the gallery, in deviations from a typical validation photo.
    strangeness: float
    _measured: WeakKeyDictionary[Gallery, Floats] = field(default_factory=WeakKeyDictionary, init=False)

    def distances_to(self, gallery: Gallery) -> Floats:
        """Measured once, since the verdict and the similar photos both ask about the taught ones."""
        if gallery not in self._measured:
            self._measured[gallery] = gallery.distances(self.latent)
        return self._measured[gallery]


@dataclass(frozen=True)
class Stage:
    gallery: Gallery
    calibration: Calibration

    def judge(self, reading: Reading) -> Opinion:
        calibration, distances = self.calibration, self.gallery.distances(reading.latent)
        clues = gather_clues(self.gallery, calibration.k, reading.logits, distances)
        strangeness = (clues.remoteness - calibration.typical_distance) / calibration.distance_spread
        log_probabilities = weigh_clues(clues.by_label, strangeness, calibration.weights, calibration.fade)
        return Opinion(reading.latent, distances, log_probabilities, strangeness)


def gather_clues(gallery: Gallery, k: int, logits: Floats, distances: Floats) -> Clues:
    neighbours = nearest(distances, max(k, REMOTENESS_NEIGHBOURS))
    rows = [
        logits if len(logits) else np.zeros(gallery.label_count, np.float32),
        np.log(gallery.votes(neighbours[:k]) + VOTE_FLOOR),
        -gallery.nearest_by_label(distances),
    ]
    return Clues(np.stack(rows), float(distances[neighbours[:REMOTENESS_NEIGHBOURS]].mean()))


def weigh_clues(
    by_label: Floats, strangeness: float | Floats, weights: Sequence[float] | Floats, fade: float
) -> Floats:
    """From (..., clue, label) to log probabilities. A strange photo's neighbours share only its setting."""
    say = 1 - np.tanh(fade * np.asarray(strangeness, by_label.dtype)[..., None])
    logits, votes, nearness = np.moveaxis(by_label, -2, 0)
    return log_softmax(weights[0] * logits + say * (weights[1] * votes + weights[2] * nearness))


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(-1, keepdims=True)))
