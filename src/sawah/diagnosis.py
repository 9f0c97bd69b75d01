"""What sawah answers."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any


class Verdict(StrEnum):
    IDENTIFIED = "identified"
    UNSURE = "unsure"
    NOT_RICE = "not_rice"
    RETAKE = "retake"
    ERROR = "error"


@dataclass(frozen=True)
class Candidate:
    label: str
    probability: float


@dataclass(frozen=True)
class Similar:
    """A near photo. `Identifier.reference_photo(reference)` gives its picture, if it has one."""

    label: str
    distance: float
    reference: str
    taught: bool
    has_photo: bool


@dataclass(frozen=True)
class Capture:
    taken_at: datetime | None = None
    latitude: float | None = None
    longitude: float | None = None


@dataclass(frozen=True)
class Skipped:
    """One of several photos that was unreadable or needs retaking. `position` counts from 0."""

    position: int
    verdict: Verdict
    reason_code: str
    reason: str


@dataclass(frozen=True)
class Diagnosis:
    verdict: Verdict
    label: str | None = None
    candidates: list[Candidate] = field(default_factory=list)
    similar: list[Similar] = field(default_factory=list)
    reason: str | None = None
    reason_code: str | None = None
    capture: Capture = Capture()
    skipped: list[Skipped] = field(default_factory=list)

    def as_json(self, photo: str) -> dict[str, Any]:
        """The object of `--format json` and of the HTTP API. It leaves out where the photo was taken."""
        fields = asdict(self)
        del fields["capture"]
        return {"photo": photo, **fields}
