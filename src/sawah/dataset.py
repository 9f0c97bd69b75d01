"""Labelled photos, from a manifest or from folders."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sawah.errors import SawahError
from sawah.labels import normalise_label
from sawah.walk import find_photos, is_clutter

MANIFEST = "manifest.csv"
UNSPLIT = ""
SPLIT_NAMES = {"training": "train", "valid": "val", "validation": "val", "testing": "test"}


@dataclass(frozen=True)
class Sample:
    path: Path
    label: str
    split: str = UNSPLIT
    source: str = ""
    group: str = ""


def load_samples(data: Path) -> list[Sample]:
    """The photos of a manifest, of `SPLIT/LABEL/` folders or of `LABEL/` folders, in path order."""
    if not data.exists():
        raise SawahError(f"{data} does not exist")
    manifest = data if data.is_file() else data / MANIFEST
    samples = list(_from_manifest(manifest) if manifest.is_file() else _from_folders(data))
    if not samples:
        raise SawahError(f"no labelled photos in {data}: it needs one folder of photos for each label")
    return sorted(samples, key=lambda sample: sample.path.as_posix())


def split_name(name: str) -> str:
    plain = "-".join(name.casefold().replace("_", " ").split())
    return SPLIT_NAMES.get(plain, plain)


def _from_folders(data: Path) -> Iterator[Sample]:
    is_split = any(split_name(folder.name) in ("train", "val", "test") for folder in _subfolders(data))
    for parent in _subfolders(data) if is_split else [data]:
        for folder in _subfolders(parent):
            for path in find_photos([folder]):
                yield Sample(
                    path, normalise_label(folder.name), split_name(parent.name) if is_split else UNSPLIT
                )


def _subfolders(folder: Path) -> list[Path]:
    return [child for child in sorted(folder.iterdir()) if child.is_dir() and not is_clutter(child.name)]


def _from_manifest(manifest: Path) -> Iterator[Sample]:
    seen: dict[Path, Sample] = {}
    for line, row in _rows(manifest):
        if not row.get("path") or not row.get("label"):
            raise SawahError(f"{manifest}, line {line}: each row needs a path and a label")
        sample = Sample(
            manifest.parent / row["path"].replace("\\", "/"),
            normalise_label(row["label"]),
            split_name(row.get("split", UNSPLIT)),
            row.get("source", ""),
            row.get("group", ""),
        )
        if seen.setdefault(sample.path, sample) != sample:
            raise SawahError(f"{manifest}, line {line}: {row['path']} is listed twice, differently")
    if len({sample.split == UNSPLIT for sample in seen.values()}) > 1:
        raise SawahError(f"{manifest}: give every row a split, or none")
    yield from seen.values()


def _rows(manifest: Path) -> Iterator[tuple[int, dict[str, str]]]:
    try:
        text = manifest.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SawahError(f'{manifest}: save it as "CSV UTF-8"') from None
    lines = io.StringIO(text).readlines()
    for start in range(len(lines)):
        # Spreadsheets choose the separator by locale, and people put titles above the header.
        separator = max(",;\t", key=lines[start].count)
        columns = [name.strip().strip('"').strip().casefold() for name in lines[start].split(separator)]
        if {"path", "label"} <= set(columns):
            break
    else:
        raise SawahError(f"{manifest}: a row must name the columns, with at least path and label")
    reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True)
    try:
        for raw in reader:
            cells, number = [cell.strip() for cell in raw], start + 1 + reader.line_num
            if any(cells[len(columns) :]):
                raise csv.Error("more cells than columns")
            if any(cells):
                yield number, dict(zip(columns, cells, strict=False))
    except csv.Error as error:
        raise SawahError(f"{manifest}, line {start + 1 + reader.line_num}: {error}") from None
