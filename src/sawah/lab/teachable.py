"""Fitting how much taught photos count, by teaching the rehearsal's left-out labels and sources."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from sawah.blend import blend_stages
from sawah.gallery import Floats, Indices
from sawah.lab.calibrate import fit_weights
from sawah.lab.figures import Doubles
from sawah.lab.policy import Judged
from sawah.lab.scoring import group_of
from sawah.lessons import FULL_LESSON, Lessons
from sawah.manifest import Blend

# Where a fit starts, and what a recipe without a rehearsal gets.
USUAL_WEIGHTS = (7.5, 1.1, 1.2, 0.3, -0.5, -3.0, -1.1, 0)
EPISODES_PER_KIND = 28
LESSON_SIZES = (10, 10, 10, 3, 5, 25, 1)
MOST_LABELS = 6
LEAST_PHOTOS = 30
MISTAKE_CHANCE = 0.3
# In photos: the rest of what was taught, familiar photos, and the untaught labels of the same field.
REST_WEIGHT, FAMILIAR_WEIGHT, UNTAUGHT_WEIGHT = 10, 60, 7
# The accuracy on familiar photos that each fully taught label may cost, on average.
MOST_HARM = 0.0045
# Steps that weaken the claims of known labels alone, and of new labels alone.
RETREATS = {True: (0, 0, 0, 0, 0.1, 0, 0, 0), False: (0, 0, 0, 0, -0.1, 0, 0.1, 0)}


@dataclass(frozen=True)
class Episode:
    lessons: Lessons
    # The photos to judge afterwards, and how much each counts.
    rows: Indices
    weights: Doubles


@dataclass(frozen=True)
class Trial:
    """An episode as arrays, by photo and taught label, so that weights can be tried quickly."""

    of_known: bool
    full: bool
    clues: Doubles
    priors: Doubles
    own: NDArray[np.bool_]
    weights: Doubles
    # The untaught answer's log probability, and the accuracy that is lost if it is overturned.
    best: Doubles
    at_stake: Doubles

    def loss(self, values: Doubles) -> float:
        claims = values @ self.clues
        all_mass = np.logaddexp.reduce(claims, axis=1, initial=0)
        return float(self.weights @ (all_mass - (self.own * np.logaddexp(self.priors, claims)).sum(1)))

    def harm(self, values: Doubles) -> float:
        """The accuracy lost on familiar photos, for each taught label."""
        scores = np.logaddexp(self.priors, values @ self.clues)
        own, other = (np.where(among, scores, -np.inf).max(1) for among in (self.own, ~self.own))
        return float(self.at_stake @ (other > np.maximum(own, self.best)) / scores.shape[1])


def fit_lesson_weights(rehearsal: Judged | None, blend: Blend) -> tuple[float, ...]:
    if rehearsal is None:
        return USUAL_WEIGHTS
    untaught = blend_stages(*rehearsal.arrays(), blend)
    trials = [_trial(episode, rehearsal, untaught) for episode in episodes(rehearsal)]
    # One or two photos must claim less than a full lesson, whatever these lessons say.
    bounds = [*[(None, None)] * 5, (None, USUAL_WEIGHTS[5]), (None, None), (None, 0)]
    weights = np.array(
        fit_weights(lambda values: sum(each.loss(values) for each in trials), USUAL_WEIGHTS, bounds)
    )
    for of_known, retreat in RETREATS.items():
        chosen = [trial for trial in trials if trial.full and trial.of_known == of_known]
        while chosen and np.mean([trial.harm(weights) for trial in chosen]) > MOST_HARM:
            weights -= retreat
    return tuple(weights.tolist())


def _trial(episode: Episode, rehearsal: Judged, untaught: Floats) -> Trial:
    lessons, rows, scene = episode.lessons, episode.rows, rehearsal.scene
    labels = np.array([scene.samples[row].label for row in rows])
    right = untaught[rows].argmax(1) == scene.truths[rows]
    return Trial(
        of_known=len(lessons.labels) == len(scene.labels),
        full=len(lessons.taught_labels) >= FULL_LESSON * len(lessons.columns),
        clues=np.array([lessons.clues(rehearsal.opinions[row][-1], untaught[row]) for row in rows]),
        priors=np.array([lessons.widen(untaught[row])[lessons.columns] for row in rows]),
        own=labels[:, None] == np.array(lessons.labels)[lessons.columns],
        weights=episode.weights,
        best=untaught[rows].max(1),
        at_stake=(right & scene.familiar[rows]) / scene.familiar.sum(),
    )


def episodes(rehearsal: Judged) -> Iterator[Episode]:
    """Lessons of several sizes, each label from one source, and now and then with a wrongly taught photo."""
    scene, rng = rehearsal.scene, np.random.default_rng(0)
    labels, sources = (
        np.array([getattr(each, key) for each in scene.samples]) for key in ("label", "source")
    )
    groups = np.array([group_of(sample) for sample in scene.samples])
    pairs = sorted({*zip(labels, sources, strict=True)})
    every_cell = [np.flatnonzero((labels == label) & (sources == source)) for label, source in pairs]
    large = [rows for rows in every_cell if len(rows) >= LEAST_PHOTOS]
    kinds = [
        [rows for rows in large if (labels[rows[0]] in scene.labels) == known] for known in (True, False)
    ]
    for cells, number in product(filter(None, kinds), range(EPISODES_PER_KIND)):
        size, rest = LESSON_SIZES[number % len(LESSON_SIZES)], np.zeros(len(labels), bool)
        taught: dict[int, str] = {}
        for cell in rng.permutation(len(cells))[: rng.integers(1, MOST_LABELS + 1)]:
            chosen, others = _draw(cells[cell], size, groups, rng)
            rest[others] = True
            if rng.random() < MISTAKE_CHANCE:
                chosen[0] = rng.choice(np.flatnonzero(scene.familiar))
                rest[others] = size > 1
            taught |= dict.fromkeys(chosen.tolist(), str(labels[cells[cell][0]]))
        latents = np.stack([rehearsal.opinions[row][-1].latent for row in taught])
        same_field = ~scene.familiar & np.isin(sources, sources[list(taught)])
        untaught = same_field & ~np.isin(labels, list(taught.values()))
        shares = ((rest, REST_WEIGHT), (scene.familiar, FAMILIAR_WEIGHT), (untaught, UNTAUGHT_WEIGHT))
        weights = np.sum([among * weight / max(1, among.sum()) for among, weight in shares], axis=0)
        weights[list(taught)] = 0
        rows = np.flatnonzero(weights)
        yield Episode(
            Lessons(rehearsal.stages[-1], scene.labels, latents, list(taught.values())), rows, weights[rows]
        )


def _draw(cell: Indices, size: int, groups: NDArray[np.str_], rng: Generator) -> tuple[Indices, Indices]:
    chosen = rng.choice(cell, size, replace=False)
    elsewhere = cell[~np.isin(groups[cell], groups[chosen])]
    # A source that is all one group says nothing about its copies.
    return chosen, elsewhere if len(set(groups[cell])) > 1 else np.setdiff1d(cell, chosen)
