"""What to check and what to do about each label, in English and Indonesian."""

from sawah.advice.drawing import drawing
from sawah.advice.loader import advice_for, advised_labels, checks_for, display_name
from sawah.advice.model import LANGUAGES, Advice, Agent, Checks, Fact, Language, Review, Source
from sawah.advice.wording import Wording, wording

__all__ = [
    "LANGUAGES",
    "Advice",
    "Agent",
    "Checks",
    "Fact",
    "Language",
    "Review",
    "Source",
    "Wording",
    "advice_for",
    "advised_labels",
    "checks_for",
    "display_name",
    "drawing",
    "wording",
]
