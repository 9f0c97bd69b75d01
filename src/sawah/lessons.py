"""How taught photos change an answer, without retraining.

Each taught label makes a claim on a photo, which is added to the pack's probability for that label.
Far from the taught photos the claims vanish, and the pack's answer stands.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from sawah.gallery import Floats, Gallery
from sawah.stage import Opinion, Stage, log_softmax

# Relative to the mean variance of the gallery, and to its size.
RIDGE = 1.0
LABEL_WEIGHT = 0.08
FULL_LESSON = 10


class Lessons:
    def __init__(
        self, stage: Stage, pack_labels: Sequence[str], latents: Floats, labels: Sequence[str]
    ) -> None:
        """`latents` are the taught photos' under `stage`, and `labels` gives each one's label."""
        taught = sorted(set(labels))
        self.labels = [*pack_labels, *(label for label in taught if label not in pack_labels)]
        self.columns = np.array([self.labels.index(label) for label in taught])
        self.taught_labels = labels
        self.gallery = Gallery(latents, np.searchsorted(taught, labels), len(taught), stage.gallery.metric)
        self._calibration = stage.calibration
        self._known = self.columns < len(pack_labels)
        self._counts = np.bincount(self.gallery.label_ids)
        self._directions = _directions(stage.gallery.points, self.gallery, self._counts)

    def clues(self, opinion: Opinion, log_probabilities: Floats) -> Floats:
        """One row for each of the policy's `lesson_weights`, and one column per taught label."""
        clues: list[ArrayLike] = [
            self.gallery.place(opinion.latent) @ self._directions,
            (self._calibration.typical_distance - self._two_nearest(opinion))
            / self._calibration.distance_spread,
            opinion.strangeness,
            np.where(self._known, self.widen(log_probabilities)[self.columns], 0),
            self._known,
            1 / self._counts,
            1,
            _certainty(log_probabilities),
        ]
        return np.stack(np.broadcast_arrays(*clues))

    def widen(self, log_probabilities: Floats) -> Floats:
        """The pack gives a new label no chance."""
        return np.append(log_probabilities, np.full(len(self.labels) - len(log_probabilities), -np.inf))

    def apply(self, opinion: Opinion, log_probabilities: Floats, weights: Sequence[float]) -> Floats:
        scores = self.widen(log_probabilities)
        claims = np.array(weights) @ self.clues(opinion, log_probabilities)
        scores[self.columns] = np.logaddexp(scores[self.columns], claims)
        return log_softmax(scores)

    def _two_nearest(self, opinion: Opinion) -> Floats:
        """The mean distance to each label's two nearest photos, so that one wrong photo cannot decide."""
        distances, label_ids = opinion.distances_to(self.gallery), self.gallery.label_ids
        first = self.gallery.nearest_by_label(distances)
        second = self.gallery.nearest_by_label(np.where(distances > first[label_ids], distances, np.inf))
        return (first + np.where(np.isfinite(second), second, first)) / 2


def _certainty(log_probabilities: Floats) -> float:
    """The log odds of the pack's own answer against the rest."""
    *rest, best = np.sort(log_probabilities)
    return float(best - np.logaddexp.reduce(rest))


def _directions(known: Floats, taught: Gallery, counts: np.ndarray) -> Floats:
    """A ridge regression for each taught label: 1 on its photos, and 0 on the others and on the gallery."""
    # Past a full lesson, more photos sharpen a label without making it heavier.
    weights = LABEL_WEIGHT * len(known) / np.maximum(counts, FULL_LESSON)[taught.label_ids]
    weighted, scatter = taught.points.T * weights, known.T @ known
    ridge = RIDGE * np.trace(scatter) / len(scatter) * np.eye(len(scatter))
    targets = taught.label_ids[:, None] == np.arange(len(counts))
    return np.linalg.solve(scatter + weighted @ taught.points + ridge, weighted @ targets).astype(np.float32)
