"""From the encoders' readings of one plant to its diagnosis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sawah.blend import blend_photos, blend_stages
from sawah.decision import decide
from sawah.diagnosis import Candidate, Diagnosis, Verdict
from sawah.encoder import Reading
from sawah.gallery import Floats
from sawah.lessons import Lessons
from sawah.manifest import Policy
from sawah.reasons import RETAKE_REASONS
from sawah.stage import Opinion, Stage

# Nearer than this share of a typical neighbour, two photos are copies: resized, or saved again.
COPY_DISTANCE = 0.1


@dataclass(frozen=True)
class Classifier:
    pack_labels: Sequence[str]
    stages: Sequence[Stage]
    policy: Policy
    lessons: Lessons | None = None

    @property
    def labels(self) -> Sequence[str]:
        return self.lessons.labels if self.lessons else self.pack_labels

    def taught(self, latents: Floats, labels: Sequence[str]) -> Self:
        """A classifier that knows exactly these taught photos, given their last stage's latents."""
        lessons = Lessons(self.stages[-1], self.pack_labels, latents, labels) if labels else None
        return replace(self, lessons=lessons)

    def judge(self, readings: Sequence[Reading]) -> list[Opinion]:
        return [stage.judge(reading) for stage, reading in zip(self.stages, readings, strict=True)]

    def diagnose(self, photos: Sequence[Sequence[Opinion]], flaw: str | None, top: int) -> Diagnosis:
        """`photos` holds each stage's opinion of each photo of one plant."""
        probabilities = blend_photos([self._log_probabilities(photo) for photo in self._distinct(photos)])
        candidates = [
            Candidate(self.labels[column], round(float(probabilities[column]), 4))
            for column in np.argsort(-probabilities, kind="stable")[:top]
        ]
        verdict = decide(candidates[0], flaw, self.policy)
        label = candidates[0].label if verdict is Verdict.IDENTIFIED else None
        return Diagnosis(verdict, label, candidates, reason=flaw and RETAKE_REASONS[flaw], reason_code=flaw)

    def _log_probabilities(self, opinions: Sequence[Opinion]) -> Floats:
        untaught = blend_stages(
            np.stack([opinion.log_probabilities for opinion in opinions]),
            np.array([opinion.strangeness for opinion in opinions]),
            self.policy.blend,
        )
        return (
            self.lessons.apply(opinions[-1], untaught, self.policy.lesson_weights)
            if self.lessons
            else untaught
        )

    def _distinct(self, photos: Sequence[Sequence[Opinion]]) -> list[Sequence[Opinion]]:
        if len(photos) == 1:
            return list(photos)
        stage, latents = self.stages[-1], np.stack([opinions[-1].latent for opinions in photos])
        own, limit = stage.gallery.beside(latents), COPY_DISTANCE * stage.calibration.typical_distance
        kept: list[int] = []
        for row, latent in enumerate(latents):
            if not (own.distances(latent)[kept] <= limit).any():
                kept.append(row)
        return [photos[row] for row in kept]
