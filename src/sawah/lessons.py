"""How taught photos change an answer, without retraining."""

from collections.abc import Sequence

import numpy as np

from sawah.gallery import Floats, Gallery
from sawah.stage import Opinion, Stage, log_softmax

RIDGE = 0.3
TAUGHT_WEIGHT = 30.0


class Lessons:
    """Taught latents, set against the gallery of the stage that embedded them."""

    def __init__(
        self, stage: Stage, pack_labels: Sequence[str], latents: Floats, labels: Sequence[str]
    ) -> None:
        taught = sorted(set(labels))
        self.labels = [*pack_labels, *(label for label in taught if label not in pack_labels)]
        self.columns = np.array([self.labels.index(label) for label in taught])
        self.taught_labels = labels
        self.gallery = Gallery(latents, np.searchsorted(taught, labels), len(taught), stage.gallery.metric)
        self._spread = stage.calibration.distance_spread
        self._typical = stage.calibration.typical_distance
        self._counts = np.bincount(self.gallery.label_ids)
        known, points = stage.gallery.points, self.gallery.points
        scatter = known.T @ known + TAUGHT_WEIGHT * points.T @ points
        scatter += RIDGE * np.trace(known.T @ known) / len(scatter) * np.eye(len(scatter))
        self._directions = np.linalg.solve(
            scatter, TAUGHT_WEIGHT * points.T @ np.eye(len(taught))[self.gallery.label_ids]
        )

    def clues(self, opinion: Opinion, log_probabilities: Floats) -> Floats:
        nearest = self.gallery.nearest_by_label(self.gallery.distances(opinion.latent))
        ones = np.ones_like(nearest)
        prior = self.widen(log_probabilities)[self.columns]
        return np.stack(
            [
                self.gallery.place(opinion.latent) @ self._directions,
                (self._typical - nearest) / self._spread,
                opinion.strangeness * ones,
                np.where(np.isfinite(prior), prior, 0),
                1 / self._counts,
                ones,
            ]
        )

    def widen(self, log_probabilities: Floats) -> Floats:
        return np.pad(
            log_probabilities, (0, len(self.labels) - len(log_probabilities)), constant_values=-np.inf
        )

    def apply(self, opinion: Opinion, log_probabilities: Floats, weights: Sequence[float]) -> Floats:
        scores = self.widen(log_probabilities)
        claims = np.array(weights) @ self.clues(opinion, log_probabilities)
        scores[self.columns] = np.logaddexp(scores[self.columns], claims)
        return log_softmax(scores)
