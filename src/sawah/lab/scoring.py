"""The figures for one set of diagnosed photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sawah.dataset import Sample
from sawah.diagnosis import Diagnosis, Verdict
from sawah.lab.figures import Figure, calibration_error, macro_f1, share
from sawah.labels import NOT_RICE

PAPER_LABELS = (
    "bacterial_leaf_blight",
    "blast",
    "brown_planthopper",
    "brown_spot",
    "rice_leafhopper",
    "yellow_stem_borer",
)
TOP_1, IDENTIFIED, WRONGLY = "top-1", "identified", "identified wrongly"
NON_RICE_IDENTIFIED = "non-rice photos identified"

Mask = NDArray[np.bool_]
Figures = dict[str, Figure]


@dataclass(frozen=True)
class Scores:
    figures: Figures
    by_label: dict[str, Figures]
    by_source: dict[str, Figures]


def group_of(sample: Sample) -> str:
    return sample.group or str(sample.path)


def score(samples: Sequence[Sample], diagnoses: Sequence[Diagnosis], labels: Sequence[str]) -> Scores:
    """Each diagnosis must rank all of `labels`. A figure that no photo bears on is left out."""
    truths, sources = np.array([each.label for each in samples]), np.array([each.source for each in samples])
    groups, verdicts = (
        np.array([group_of(each) for each in samples]),
        np.array([each.verdict for each in diagnoses]),
    )
    ranked = np.array([[candidate.label for candidate in each.candidates] for each in diagnoses])
    among_six = np.array([next((label for label in row if label in PAPER_LABELS), "") for row in ranked])
    right, identified, known = ranked[:, 0] == truths, verdicts == Verdict.IDENTIFIED, np.isin(truths, labels)
    rice, everything = known & (truths != NOT_RICE), np.ones(len(samples), bool)

    def shares(rows: dict[str, tuple[Mask, Mask]]) -> Figures:
        return {
            name: share(hits[among], groups[among]) for name, (hits, among) in rows.items() if among.any()
        }

    def breakdown(keys: NDArray[np.str_]) -> dict[str, Figures]:
        return {
            str(key): shares(
                {
                    TOP_1: (right, known & (keys == key)),
                    IDENTIFIED: (identified, keys == key),
                    WRONGLY: (identified & ~right, keys == key),
                }
            )
            for key in np.unique(keys)
            if key
        }

    figures = shares({TOP_1: (right, known), "top-3": ((ranked[:, :3] == truths[:, None]).any(1), known)})
    if known.any():
        confidences = np.array([each.candidates[0].probability for each in diagnoses])
        figures["macro-F1"] = macro_f1(truths[known], ranked[known, 0], groups[known])
        figures["calibration error"] = calibration_error(confidences[known], right[known], groups[known])
    figures |= shares(
        {
            "top-1, rice labels": (right, rice),
            "top-1 among the paper's six": (among_six == truths, known & np.isin(truths, PAPER_LABELS)),
            "rice photos identified": (identified, rice),
            "right among those identified": (right, rice & identified),
            "rice photos identified wrongly": (identified & ~right, rice),
            "rice photos called not_rice": (verdicts == Verdict.NOT_RICE, truths != NOT_RICE),
            NON_RICE_IDENTIFIED: (identified, truths == NOT_RICE),
            "photos of unknown labels identified": (identified, ~known & (truths != NOT_RICE)),
            "retake": (verdicts == Verdict.RETAKE, everything),
        }
    )
    return Scores(figures, breakdown(truths), breakdown(sources))
