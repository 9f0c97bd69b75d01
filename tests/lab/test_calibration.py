"""Weights, thresholds and lessons, fitted on made-up readings whose faults are known."""

from pathlib import Path

import numpy as np
import pytest

from sawah.blend import blend_stages
from sawah.classifier import Classifier
from sawah.dataset import Sample
from sawah.encoder import Reading
from sawah.gallery import Gallery
from sawah.lab.assemble import fit_policy
from sawah.lab.policy import fit_blend, fit_thresholds, judge_scenes
from sawah.lab.scene import Scene

LABELS = ["blast", "healthy", "smut"]
AXES = np.eye(12)
FAMILIAR = [("home", label, AXES[at], 200) for at, label in enumerate(LABELS)]
# In the new field, each label's photos lie far off, and nearest to another label's.
NEW_FIELD = [("away", label, 0.6 * AXES[(at + 1) % 3] + AXES[5], 100) for at, label in enumerate(LABELS)]
NEW_LABEL = [("home", "scald", AXES[0] + 0.5 * AXES[6], 100)]


def scene(cells, seed):
    """Cells are a source, a label, the centre of its latents, and a count."""
    rng, samples, readings = np.random.default_rng(seed), [], []
    for source, label, centre, count in cells:
        for _ in range(count):
            samples.append(Sample(Path(f"{len(samples)}.jpg"), label, "val", source, str(len(samples))))
            logits = 2.5 * (np.array(LABELS) == label) + rng.normal(0, 1, 3)
            readings.append(Reading(centre + rng.normal(0, 0.2, 12), logits))
    ids = np.arange(300) % 3
    gallery = Gallery(AXES[ids] + rng.normal(0, 0.2, (300, 12)), ids, 3, "cosine")
    familiar = np.array([each.source == "home" and each.label in LABELS for each in samples])
    return Scene(LABELS, [gallery], [readings], samples, familiar)


def diagnose(classifier, asked):
    answers = [classifier.diagnose([classifier.judge([each])], None, 1) for each in asked.readings[0]]
    right = [
        answer.candidates[0].label == each.label for answer, each in zip(answers, asked.samples, strict=True)
    ]
    return np.array(right), np.array([answer.label is not None for answer in answers])


def fitted(rehearsal):
    final, early = judge_scenes(scene(FAMILIAR, 0), rehearsal)
    return Classifier(LABELS, final.stages, fit_policy(final, early))


@pytest.fixture(scope="module")
def rehearsed():
    return fitted(scene(FAMILIAR + NEW_FIELD + NEW_LABEL, 1))


def test_neighbours_decide_at_home_and_logits_in_a_new_field(rehearsed):
    assert diagnose(rehearsed, scene(FAMILIAR, 2))[0].mean() > 0.97
    assert diagnose(rehearsed, scene(NEW_FIELD, 3))[0].mean() > 0.85
    assert diagnose(fitted(None), scene(NEW_FIELD, 3))[0].mean() < 0.6


def test_the_threshold_limits_wrong_names_for_strangers(rehearsed):
    right, named = diagnose(rehearsed, scene(NEW_FIELD, 4))
    assert (named & ~right).mean() <= 0.05
    # The limit is 0.2, fitted on a hundred photos and checked on another hundred.
    assert diagnose(rehearsed, scene(NEW_LABEL, 5))[1].mean() <= 0.3
    assert diagnose(fitted(None), scene(NEW_LABEL, 5))[1].mean() > 0.8


def test_a_model_that_is_lost_in_a_new_field_hardly_answers_there():
    rehearsal = scene(FAMILIAR + NEW_FIELD, 1)
    for reading, sample in zip(rehearsal.readings[0], rehearsal.samples, strict=True):
        if sample.source == "away":
            reading.logits[:] = np.roll(reading.logits, 1)
    final, early = judge_scenes(scene(FAMILIAR, 0), None)[0], judge_scenes(rehearsal, None)[0]
    blend = fit_blend(final, early)
    blended = blend_stages(*early.arrays(), blend)[~rehearsal.familiar]
    assert (blended.argmax(1) == rehearsal.truths[~rehearsal.familiar]).mean() < 0.1
    assert (np.exp(blended.max(1)) >= fit_thresholds(final, early, blend)[0]).mean() <= 0.01


def test_a_look_alike_lesson_costs_familiar_photos_little(rehearsed):
    home, losses, found = scene(FAMILIAR, 6), [], []
    for seed in range(10, 16):
        latents = np.stack([each.latent for each in scene(NEW_LABEL, seed).readings[0][:10]])
        taught = rehearsed.taught(latents, ["scald"] * 10)
        losses.append(diagnose(rehearsed, home)[0].mean() - diagnose(taught, home)[0].mean())
        found.append(diagnose(taught, scene(NEW_LABEL, 7))[0].mean())
    assert np.mean(losses) < 0.01
    assert np.mean(found) > 0.2
