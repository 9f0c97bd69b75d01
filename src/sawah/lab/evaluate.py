"""Scoring a pack through the field code. It needs no PyTorch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from sawah.classifier import Classifier
from sawah.dataset import Sample, load_samples, split_name
from sawah.diagnosis import Diagnosis
from sawah.errors import PhotoError, SawahError
from sawah.gallery import Floats
from sawah.lab.figures import Figure, share
from sawah.lab.scoring import NON_RICE_IDENTIFIED, Figures, Scores, group_of, score
from sawah.labels import NOT_RICE
from sawah.model import Look, Model, taught_copy
from sawah.pack import Pack
from sawah.parallel import map_in_order
from sawah.photo import file_digest, load_photo
from sawah.progress import console, track

FITTING_SPLITS = ("train", "val")
ALL_SPLITS = "all"
TAUGHT_PER_LABEL = 10
TEACHING_DRAWS = 5

Seen = list[tuple[Sample, Look]]


@dataclass(frozen=True)
class Report:
    pack: str
    fast: bool
    splits: dict[str, Scores]
    # Figures over several splits.
    overall: Figures


def evaluate_pack(data: Path, pack: Pack, split: str | None, fast: bool) -> Report:
    samples = load_samples(data)
    if split:
        chosen = [sample for sample in samples if (sample.split or ALL_SPLITS) == split_name(split)]
    else:
        chosen = [sample for sample in samples if sample.split not in FITTING_SPLITS]
    if not chosen:
        names = ", ".join(sorted({sample.split or ALL_SPLITS for sample in samples}))
        raise SawahError(f"{data} has no {split or 'test'} split: choose one of {names} with --split")
    return evaluate_samples(chosen, pack, fast)


def evaluate_samples(samples: Sequence[Sample], pack: Pack, fast: bool) -> Report:
    model = Model(pack, threads=1, fast=fast)
    seen = _look(samples, model, set(pack.digests()))
    splits: dict[str, Seen] = {}
    for sample, look in sorted(seen, key=lambda pair: pair[0].split):
        splits.setdefault(sample.split or ALL_SPLITS, []).append((sample, look))
    overall: Figures = {}
    non_rice = [(sample, look) for sample, look in seen if sample.label == NOT_RICE]
    if len(splits) > 1 and non_rice:
        overall[NON_RICE_IDENTIFIED] = _score(model.classifier, non_rice).figures[NON_RICE_IDENTIFIED]
    for name in sorted(splits.keys() - {*FITTING_SPLITS, "test", ALL_SPLITS}):
        overall |= _teaching(model, name, splits[name], splits.get("test", []))
    return Report(
        pack.id, fast, {name: _score(model.classifier, each) for name, each in splits.items()}, overall
    )


def draw_lesson(samples: Sequence[Sample], rng: np.random.Generator) -> tuple[list[int], list[int]]:
    """Rows to teach, ten for each label that has more, and the rows of those labels in other groups."""
    labels, groups = (
        np.array([each.label for each in samples]),
        np.array([group_of(each) for each in samples]),
    )
    taught = [
        int(row)
        for label, count in zip(*np.unique(labels, return_counts=True), strict=True)
        if count > TAUGHT_PER_LABEL and label != NOT_RICE
        for row in rng.choice(np.flatnonzero(labels == label), TAUGHT_PER_LABEL, replace=False)
    ]
    return taught, np.flatnonzero(np.isin(labels, labels[taught]) & ~np.isin(groups, groups[taught])).tolist()


def _look(samples: Sequence[Sample], model: Model, fitted: set[str]) -> Seen:
    def look(sample: Sample) -> Look | str:
        try:
            photo = load_photo(sample.path)
        except PhotoError as error:
            console.print(f"Skipped {sample.path}: {error}")
            return "unreadable"
        if sample.split not in FITTING_SPLITS and file_digest(sample.path) in fitted:
            return "fitted"
        whole = model.look(photo)
        return replace(
            whole, opinions=[replace(each, distances=np.zeros(0, np.float32)) for each in whole.opinions]
        )

    looks = list(map_in_order(look, track(samples, "Evaluating")))
    if "fitted" in looks:
        console.print(f"Left out {looks.count('fitted')} photos that the pack was trained or tuned on.")
    seen = [(sample, look) for sample, look in zip(samples, looks, strict=True) if isinstance(look, Look)]
    if not seen:
        raise SawahError("no photo is left to score")
    return seen


def _diagnose(classifier: Classifier, seen: Seen) -> list[Diagnosis]:
    return [classifier.diagnose([look.opinions], look.flaw, len(classifier.labels)) for _, look in seen]


def _score(classifier: Classifier, seen: Seen) -> Scores:
    return score([sample for sample, _ in seen], _diagnose(classifier, seen), classifier.labels)


def _hits(classifier: Classifier, seen: Seen) -> list[bool]:
    diagnoses = _diagnose(classifier, seen)
    return [
        each.candidates[0].label == sample.label for (sample, _), each in zip(seen, diagnoses, strict=True)
    ]


def _teaching(model: Model, name: str, seen: Seen, test: Seen) -> Figures:
    @cache
    def latent(path: Path) -> Floats:
        return model.embed_taught(taught_copy(load_photo(path)))

    samples, before = [sample for sample, _ in seen], sum(_hits(model.classifier, test))
    scores, losses = [], []
    for seed in range(TEACHING_DRAWS):
        rows, others = draw_lesson(samples, np.random.default_rng(seed))
        taught = [samples[row] for row in rows if not seen[row][1].flaw]
        if not taught or not others:
            continue
        latents = np.stack([latent(sample.path) for sample in taught])
        classifier = model.classifier.taught(latents, [sample.label for sample in taught])
        rest = [seen[row] for row in others]
        scores.append(share(_hits(classifier, rest), [group_of(sample) for sample, _ in rest]))
        losses.append((before - sum(_hits(classifier, test))) / max(1, len(test)))
    if not scores:
        return {}
    value, low, high, photos = np.mean([[each.value, each.low, each.high, each.photos] for each in scores], 0)
    figures = {f"{name}: top-1 after teaching": Figure(value, low, high, round(photos))}
    if test:
        figures[f"test lost by teaching {name}"] = Figure(
            float(np.mean(losses)), min(losses), max(losses), len(test)
        )
    return figures
