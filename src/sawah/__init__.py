"""Offline rice pest and disease identifier."""

from typing import TYPE_CHECKING

from sawah.diagnosis import Candidate, Diagnosis, Similar, Verdict
from sawah.errors import PackError, PhotoError, SawahError

if TYPE_CHECKING:
    from sawah.identifier import Identifier

__all__ = [
    "Candidate",
    "Diagnosis",
    "Identifier",
    "PackError",
    "PhotoError",
    "SawahError",
    "Similar",
    "Verdict",
]


def __getattr__(name: str) -> object:
    # On demand, so that `sawah --help` and `sawah advice` do not wait for ONNX Runtime.
    if name == "Identifier":
        from sawah.identifier import Identifier

        return Identifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
