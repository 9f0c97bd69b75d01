"""Splitting photos that come without splits, keeping near-copies together so that scores do not leak."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet

from sawah.dataset import UNSPLIT
from sawah.lab.workspace import Example

ALL_THREE = {"train": 0.7, "val": 0.15, "test": 0.15}
VAL_FROM_TRAIN = {"train": 0.85, "val": 0.15}
SKETCH_SIDE = 16
COPY_CORRELATION = 0.95
CHUNK = 512


def with_splits(examples: Sequence[Example], seed: int) -> list[Example]:
    """Unsplit photos get all three splits, and `train` gives up a `val` if there is none."""
    splits = {example.sample.split for example in examples}
    if "val" in splits:
        return list(examples)
    pool, shares = (UNSPLIT, ALL_THREE) if UNSPLIT in splits else ("train", VAL_FROM_TRAIN)
    kept = [example for example in examples if example.sample.split != pool]
    return _deal([example for example in examples if example.sample.split == pool], shares, seed) + kept


def group_copies(examples: Sequence[Example]) -> list[list[int]]:
    """Rows that share a named group, or whose pictures match, even mirrored or turned."""
    groups, named = DisjointSet(range(len(examples))), dict[str, int]()
    for row, example in enumerate(examples):
        if example.sample.group:
            groups.merge(row, named.setdefault(example.sample.group, row))
    sketches = np.array([_sketch(example) for example in examples]).reshape(-1, SKETCH_SIDE, SKETCH_SIDE)
    flat = sketches.reshape(-1, SKETCH_SIDE**2)
    for view in (
        np.rot90(each, turns, (1, 2)) for each in (sketches, sketches[:, ::-1]) for turns in range(4)
    ):
        for start in range(0, len(flat), CHUNK):
            matches = (
                view[start : start + CHUNK].reshape(-1, SKETCH_SIDE**2) @ flat[start:].T > COPY_CORRELATION
            )
            for first, second in np.argwhere(matches) + start:
                groups.merge(first, second)
    return sorted(sorted(group) for group in groups.subsets())


def _sketch(example: Example) -> NDArray[np.float32]:
    small = example.image().convert("L").resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BILINEAR)
    levels = np.asarray(small, np.float32)
    centred: NDArray[np.float32] = levels - levels.mean()
    return centred / np.float32(np.linalg.norm(centred) + 1e-6)


def _deal(examples: Sequence[Example], shares: Mapping[str, float], seed: int) -> list[Example]:
    groups, dealt = group_copies(examples), list(examples)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    shuffled = [groups[index] for index in np.random.default_rng(seed).permutation(len(groups))]
    for rows in sorted(shuffled, key=len, reverse=True):
        had = counts[examples[rows[0]].sample.label]
        # The first group of a label goes to `train`, the next to `val`, and then each to whichever lags most.
        split = min(shares, key=lambda name: had[name] / shares[name])
        for row in rows:
            sample = replace(examples[row].sample, split=split, group=examples[rows[0]].digest)
            dealt[row] = replace(examples[row], sample=sample)
            counts[sample.label][split] += 1
    return dealt
