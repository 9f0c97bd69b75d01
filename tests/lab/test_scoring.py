from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score

from sawah import Candidate, Diagnosis
from sawah.dataset import Sample
from sawah.lab.evaluate import draw_lesson
from sawah.lab.figures import macro_f1, share
from sawah.lab.scoring import score


def test_the_interval_of_all_hits_is_wilsons():
    figure = share([True] * 20, list("abcdefghijklmnopqrst"))
    assert (figure.value, figure.low, figure.high) == pytest.approx((1, 0.839, 1), abs=1e-3)


def test_copies_do_not_narrow_an_interval():
    hits = np.arange(40) % 2
    single, copied = (
        share(hits, np.arange(40).astype(str)),
        share(hits.repeat(25), np.arange(40).repeat(25).astype(str)),
    )
    assert copied.high - copied.low == pytest.approx(single.high - single.low, abs=0.03)


def test_macro_f1_matches_scikit_learn():
    truths, guesses = np.random.default_rng(0).choice(list("abc"), (2, 50))
    expected = f1_score(truths, guesses, average="macro")
    assert macro_f1(truths, guesses, np.arange(50).astype(str)).value == pytest.approx(expected)


def test_figures_by_hand():
    rows = [
        ("blast", "identified", ["blast", "healthy", "brown_spot", "not_rice"]),
        ("blast", "identified", ["healthy", "blast", "brown_spot", "not_rice"]),
        ("brown_spot", "not_rice", ["not_rice", "healthy", "blast", "brown_spot"]),
        ("not_rice", "unsure", ["not_rice", "healthy", "blast", "brown_spot"]),
        ("snail", "identified", ["blast", "healthy", "brown_spot", "not_rice"]),
    ]
    samples = [Sample(Path(str(at)), label) for at, (label, _, _) in enumerate(rows)]
    diagnoses = [
        Diagnosis(verdict, None, [Candidate(label, 0.9) for label in ranked]) for _, verdict, ranked in rows
    ]
    figures = score(samples, diagnoses, rows[0][2]).figures
    expected = {
        "top-1": 2 / 4,
        "top-3": 3 / 4,
        "calibration error": 0.4,
        "top-1, rice labels": 1 / 3,
        "top-1 among the paper's six": 2 / 3,
        "rice photos identified": 2 / 3,
        "right among those identified": 1 / 2,
        "rice photos identified wrongly": 1 / 3,
        "rice photos called not_rice": 1 / 4,
        "non-rice photos identified": 0,
        "photos of unknown labels identified": 1,
    }
    assert {name: figures[name].value for name in expected} == pytest.approx(expected)


def test_a_lesson_is_never_scored_on_its_own_groups():
    samples = [Sample(Path(str(at)), "ab"[at % 2], group=str(at % 40)) for at in range(120)]
    taught, rest = draw_lesson(samples, np.random.default_rng(0))
    assert len(taught) == 20
    assert {samples[row].group for row in rest} == set(map(str, range(40))) - {
        samples[row].group for row in taught
    }
