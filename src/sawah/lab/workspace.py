"""The folder where a run keeps what it has finished, so that it resumes after a kill."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sawah.dataset import Sample
from sawah.errors import PhotoError
from sawah.photo import file_digest, load_photo
from sawah.progress import console, track
from sawah.storage import replacing
from sawah.walk import NOT_PHOTOS

Arrays = dict[str, NDArray[np.float32]]


def fingerprint(*inputs: object) -> str:
    """Results are filed under all that they depend on, so a changed recipe or photo never reuses them."""
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Example:
    """A sample, decoded once and kept at working size."""

    sample: Sample
    copy: Path

    def image(self) -> Image.Image:
        with Image.open(self.copy) as image:
            image.load()
        return image

    @property
    def digest(self) -> str:
        return self.copy.stem

    @property
    def identity(self) -> tuple[str, ...]:
        return self.digest, self.sample.label, self.sample.split, self.sample.source, self.sample.group


@dataclass(frozen=True)
class Workspace:
    folder: Path

    def examples(self, samples: Sequence[Sample]) -> list[Example]:
        """Unreadable photos are named and left out."""
        (self.folder / "photos").mkdir(parents=True, exist_ok=True)
        (self.folder / "photos" / NOT_PHOTOS).touch()
        examples = []
        for sample in track(samples, "Reading photos"):
            try:
                examples.append(Example(sample, self._working_copy(sample.path)))
            except PhotoError as error:
                console.print(f"Skipped {sample.path}: {error}")
        return examples

    def arrays(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        path = self.folder / f"{name}.npz"
        if not path.exists():
            with replacing(path) as temporary:
                np.savez(temporary, allow_pickle=False, **compute())
        with np.load(path) as stored:
            return dict(stored)

    def _working_copy(self, path: Path) -> Path:
        copy = self.folder / "photos" / f"{file_digest(path)}.jpg"
        if not copy.exists():
            with replacing(copy) as temporary:
                load_photo(path).image.save(temporary, quality=98, subsampling=0)
        return copy
