"""Fitting how the stages are blended, and how sure a verdict must be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sawah.blend import blend_stages
from sawah.gallery import Floats
from sawah.lab.calibrate import Doubles, calibrate_stage, fit_weights, log_loss
from sawah.lab.scene import UNKNOWN, Scene
from sawah.labels import NOT_RICE
from sawah.manifest import Blend
from sawah.stage import Opinion, Stage, log_softmax

# Together, photos from left-out sources and labels weigh this much beside the familiar ones.
STRANGER_WEIGHT = 0.5
THRESHOLDS = np.arange(50, 100) / 100
LEAST_PRECISION = 0.95
MOST_RICE_CALLED_NOT_RICE = 0.002


@dataclass(frozen=True)
class Judged:
    """A scene with its stages calibrated, and their opinions by photo and stage."""

    scene: Scene
    stages: list[Stage]
    opinions: list[list[Opinion]]

    @classmethod
    def of(cls, scene: Scene) -> Self:
        rows, stages = np.flatnonzero(scene.familiar), []
        for gallery, readings in zip(scene.galleries, scene.readings, strict=True):
            stages.append(
                Stage(gallery, calibrate_stage(gallery, [readings[row] for row in rows], scene.truths[rows]))
            )
        by_photo = zip(*scene.readings, strict=True)
        return cls(
            scene,
            stages,
            [[stage.judge(each) for stage, each in zip(stages, row, strict=True)] for row in by_photo],
        )

    def first(self, count: int) -> "Judged":
        return Judged(self.scene, self.stages[:count], [row[:count] for row in self.opinions])

    def arrays(self) -> tuple[Floats, Floats]:
        return (
            np.array([[each.log_probabilities for each in row] for row in self.opinions], float),
            np.array([[each.strangeness for each in row] for row in self.opinions]),
        )


def fit_blend(final: Judged, rehearsal: Judged | None) -> Blend:
    count, parts = len(final.stages), [(*final.arrays(), final.scene.truths, np.ones(len(final.opinions)))]
    if rehearsal:
        strangers = ~rehearsal.scene.familiar
        weights = strangers * STRANGER_WEIGHT * len(final.opinions) / max(1, strangers.sum())
        parts.append((*rehearsal.arrays(), rehearsal.scene.truths, weights))

    def ranking_loss(stage_weights: Doubles) -> float:
        return sum(
            float((weights * (truths != UNKNOWN)) @ log_loss(log_softmax(stage_weights @ opinions), truths))
            for opinions, _, truths, weights in parts
        )

    shares = np.array(fit_weights(ranking_loss, [1 / count] * count, [(0.05, None)] * count))

    def blend(values: Sequence[float] | Doubles) -> Blend:
        scale, trust, *doubts = values
        return Blend(
            stage_weights=tuple(scale * shares / shares.sum()), trust=trust, doubt_weights=tuple(doubts)
        )

    def confidence_loss(values: Doubles) -> float:
        total = 0.0
        for opinions, strangeness, truths, weights in parts:
            blended = blend_stages(opinions, strangeness, blend(values))
            sure = np.exp(blended.max(1)).clip(1e-4, 1 - 1e-4)
            total -= weights @ np.log(np.where(blended.argmax(1) == truths, sure, 1 - sure))
        return total

    start = [1.2, 1.5, *[0.7 / count] * count, 0]
    return blend(fit_weights(confidence_loss, start, [(0.1, None), (None, None), *[(0, None)] * (count + 1)]))


def fit_thresholds(final: Judged, rehearsal: Judged | None, blend: Blend) -> tuple[float, float]:
    """The least probabilities for `identified` and for `not_rice` that keep wrong verdicts within their limits."""
    sure, right, says_rice, is_rice = _answers(final, blend)
    answered = (sure >= THRESHOLDS[:, None]) & says_rice
    safe = (answered & right).sum(1) >= LEAST_PRECISION * answered.sum(1)
    dismissed = (sure >= THRESHOLDS[:, None]) & ~says_rice & is_rice
    identified = _least(safe)
    return identified, max(identified, _least(dismissed.mean(1) <= MOST_RICE_CALLED_NOT_RICE))


def _answers(
    judged: Judged, blend: Blend
) -> tuple[Floats, NDArray[np.bool_], NDArray[np.bool_], NDArray[np.bool_]]:
    blended, scene = blend_stages(*judged.arrays(), blend), judged.scene
    guesses, truths = (
        np.array(scene.labels)[blended.argmax(1)],
        np.array([each.label for each in scene.samples]),
    )
    return np.exp(blended.max(1)), guesses == truths, guesses != NOT_RICE, truths != NOT_RICE


def _least(acceptable: NDArray[np.bool_]) -> float:
    return float(THRESHOLDS[acceptable].min(initial=THRESHOLDS[-1]))
