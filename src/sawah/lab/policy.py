"""Fitting how the stages are blended, and how sure a verdict must be."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sawah.blend import blend_stages
from sawah.gallery import Floats
from sawah.lab.calibrate import calibrate_stage, fit_weights, log_loss, photo_weights
from sawah.lab.figures import Doubles
from sawah.lab.scene import UNKNOWN, Scene
from sawah.lab.scoring import Mask
from sawah.labels import NOT_RICE
from sawah.manifest import Blend
from sawah.stage import Opinion, Stage, log_softmax

THRESHOLDS = np.arange(50, 100) / 100
# A little inside the product's limits, since a few hundred photos measure them roughly.
LEAST_PRECISION = 0.96
MOST_WRONG_IN_A_NEW_FIELD = 0.04
# For a model whose answers in a new field are more often wrong than right.
MOST_WRONG_WHEN_LOST = 0.01
MOST_NEW_LABELS_NAMED = 0.2
MOST_RICE_CALLED_NOT_RICE = 0.002


@dataclass(frozen=True)
class Judged:
    """A scene with its stages calibrated, and their opinions by photo and stage."""

    scene: Scene
    stages: list[Stage]
    opinions: list[list[Opinion]]

    def first(self, count: int) -> "Judged":
        return Judged(self.scene, self.stages[:count], [row[:count] for row in self.opinions])

    def arrays(self) -> tuple[Floats, Floats]:
        return (
            np.array([[each.log_probabilities for each in row] for row in self.opinions], float),
            np.array([[each.strangeness for each in row] for row in self.opinions]),
        )


def judge_scenes(final: Scene, rehearsal: Scene | None) -> tuple[Judged, Judged | None]:
    scenes, judged = [final, rehearsal] if rehearsal else [final], []
    by_stage = [calibrate_stage(scenes, stage) for stage in range(len(final.galleries))]
    for scene, *calibrations in zip(scenes, *by_stage, strict=True):
        stages = list(map(Stage, scene.galleries, calibrations))
        opinions = [list(map(Stage.judge, stages, row)) for row in zip(*scene.readings, strict=True)]
        judged.append(Judged(scene, stages, opinions))
    return judged[0], judged[1] if rehearsal else None


def fit_blend(final: Judged, rehearsal: Judged | None) -> Blend:
    count, judged = len(final.stages), [final, rehearsal] if rehearsal else [final]
    parts = [
        (*each.arrays(), each.scene.truths, weights)
        for each, weights in zip(judged, photo_weights([each.scene for each in judged]), strict=True)
    ]

    def ranking_loss(stage_weights: Doubles) -> float:
        return sum(
            float(weights @ log_loss(log_softmax(stage_weights @ opinions), truths))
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
        new_field = ~scene.familiar & ~new_label
        lost = 2 * wrong[:, new_field].sum(1) > named[:, new_field].sum(1)
        safe &= _within(wrong, new_field, np.where(lost, MOST_WRONG_WHEN_LOST, MOST_WRONG_IN_A_NEW_FIELD))
        safe &= _within(wrong, new_label, MOST_NEW_LABELS_NAMED)
        fair &= _within(sure & (guesses == NOT_RICE), truths != NOT_RICE, MOST_RICE_CALLED_NOT_RICE)
    return _least(safe), _least(safe & fair)


def _within(events: Mask, among: Mask, share: float | Doubles) -> Mask:
    return np.asarray(events[:, among].sum(1) <= share * among.sum())


def _least(acceptable: Mask) -> float:
    return float(THRESHOLDS[acceptable].min(initial=THRESHOLDS[-1]))
