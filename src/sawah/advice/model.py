"""The advice that interfaces show."""

import datetime
from collections.abc import Iterator
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

Language = Literal["en", "id"]
LANGUAGES: tuple[Language, ...] = get_args(Language)

Grade = Literal["direct", "second-hand", "unattributed", "editorial"]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Record(BaseModel):
    # Unknown keys are refused, so that a misspelt section cannot vanish silently.
    model_config = ConfigDict(frozen=True, extra="forbid")


class Source(Record):
    """Where a fact comes from. `unattributed` is second-hand with no original publisher named."""

    title: Text
    grade: Grade
    url: Annotated[str, StringConstraints(pattern=r"^https?://\S+$")] | None = None


class Fact(Record):
    """A statement and the keys of its sources."""

    text: Text
    sources: tuple[Text, ...] = Field(min_length=1)


class Agent(Record):
    """A biological control agent, by scientific name."""

    name: Text
    when: Fact
    how: Fact
    evidence: Fact | None = None
    dose: Fact | None = None


class Review(Record):
    """An agronomist's sign-off of one file."""

    by: Text
    date: datetime.date


class Checks(Record):
    """How to recognise a label in the field, with no treatment."""

    label: str
    language: Language
    name: str
    sign: Fact
    checks: tuple[Fact, ...]
    look_alikes: dict[str, Fact]
    notice: str
    sources: dict[str, Source]


class Advice(Checks):
    """Checks and treatment. Without a `review` there are no thresholds, and no agent has a dose."""

    scientific_name: str | None
    summary: Fact
    agents: tuple[Agent, ...]
    agent_notes: tuple[Fact, ...]
    dose_notice: str | None
    natural_enemies: tuple[Fact, ...]
    cultural: tuple[Fact, ...]
    avoid: tuple[Fact, ...]
    thresholds: tuple[Fact, ...]
    refer: tuple[Fact, ...]
    review: Review | None


def facts_in(value: object) -> Iterator[Fact]:
    """Every fact inside a record or a collection, in field order."""
    if isinstance(value, Fact):
        yield value
    elif isinstance(value, Record):
        yield from facts_in(dict(value))
    elif isinstance(value, dict):
        yield from facts_in(tuple(value.values()))
    elif isinstance(value, tuple):
        for item in value:
            yield from facts_in(item)
