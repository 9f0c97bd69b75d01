"""The label that someone means by a name that they typed."""

from collections.abc import Collection

from sawah.advice import LANGUAGES, display_name
from sawah.diagnosis import Verdict
from sawah.labels import NOT_RICE, label_spelling, normalise_label

# A record's outcome is a label or a verdict, so the two must not share a name.
RESERVED = frozenset(Verdict) - {NOT_RICE}


def label_named(name: str, known: Collection[str]) -> str:
    """A known label, also by the name that sawah prints for it in either language, or else a new one."""
    typed = normalise_label(name)
    if typed in known:
        return typed
    named = (
        label for label in known for code in LANGUAGES if label_spelling(display_name(label, code)) == typed
    )
    return next(named, typed)
