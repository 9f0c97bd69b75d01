"""Fitting how the stages are blended, and how sure a verdict must be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sawah.blend import blend_stages
from sawah.gallery import Floats
from sawah.lab.calibrate import calibrate_stage, fit_weights, log_loss
from sawah.lab.figures import Doubles
from sawah.lab.scene import UNKNOWN, Scene
from sawah.lab.scoring import Mask
from sawah.labels import NOT_RICE
from sawah.manifest import Blend
from sawah.stage import Opinion, Stage, log_softmax

# Together, photos from left-out sources and labels weigh this much beside the familiar ones.
STRANGER_WEIGHT = 0.5
THRESHOLDS = np.arange(50, 100) / 100
# A little inside the product's limits, since a few hundred photos measure them roughly.
LEAST_PRECISION = 0.96
MOST_WRONG_IN_A_NEW_FIELD = 0.04
MOST_NEW_LABELS_NAMED = 0.2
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
                Stage(
                    gallery,
                    calibrate_stage(gallery, [readings[row] for row in rows.tolist()], scene.truths[rows]),
                )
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
    """The least probabilities for `identified` and for `not_rice` that keep wrong verdicts within limits."""
    safe, fair = np.ones(len(THRESHOLDS), bool), np.ones(len(THRESHOLDS), bool)
    for judged in filter(None, (final, rehearsal)):
        blended, scene = blend_stages(*judged.arrays(), blend), judged.scene
        guesses = np.array(scene.labels)[blended.argmax(1)]
        truths = np.array([sample.label for sample in scene.samples])
        sure = np.exp(blended.max(1)) >= THRESHOLDS[:, None]
        named = sure & (guesses != NOT_RICE)
        wrong, new_label = named & (guesses != truths), scene.truths == UNKNOWN
        if judged is final:
            safe &= wrong.sum(1) <= (1 - LEAST_PRECISION) * named.sum(1)
        safe &= _within(wrong, ~scene.familiar & ~new_label, MOST_WRONG_IN_A_NEW_FIELD)
        safe &= _within(wrong, new_label, MOST_NEW_LABELS_NAMED)
        fair &= _within(sure & (guesses == NOT_RICE), truths != NOT_RICE, MOST_RICE_CALLED_NOT_RICE)
    return _least(safe), _least(safe & fair)


def _within(events: Mask, among: Mask, share: float) -> Mask:
    return np.asarray(events[:, among].sum(1) <= share * among.sum())


def _least(acceptable: Mask) -> float:
    return float(THRESHOLDS[acceptable].min(initial=THRESHOLDS[-1]))
