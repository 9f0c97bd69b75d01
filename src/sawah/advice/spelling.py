"""Which label a mistyped or local name was meant for."""

from collections.abc import Iterable
from difflib import get_close_matches

from sawah.advice.loader import display_name
from sawah.advice.model import LANGUAGES
from sawah.labels import label_spelling

MOST_SUGGESTIONS = 3
LEAST_LIKENESS = 0.75


def closest_labels(typed: str, labels: Iterable[str]) -> list[str]:
    """The labels, best first, whose name in any language or a word of it resembles `typed`."""
    owners: dict[str, list[str]] = {}
    for label in sorted(labels):
        for spelling in _spellings(label):
            owners.setdefault(spelling, []).append(label)
    matches = get_close_matches(typed, owners, MOST_SUGGESTIONS, LEAST_LIKENESS)
    return list(dict.fromkeys(label for match in matches for label in owners[match]))[:MOST_SUGGESTIONS]


def _spellings(label: str) -> set[str]:
    names = {label, *(label_spelling(display_name(label, language)) for language in LANGUAGES)}
    return names | {word for name in names for word in name.split("_")}
