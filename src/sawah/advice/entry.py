"""The format of an advice file, and what it withholds until it is reviewed."""

import re
from typing import Self

from pydantic import Field, field_validator, model_validator

from sawah.advice.model import Agent, Fact, Record, Review, Text, facts_in
from sawah.errors import SawahError
from sawah.labels import normalise_label

# An amount in a unit of weight or volume ("5 mL", "2 spoons"), or a count per area ("100,000 wasps/ha").
DOSE = re.compile(
    r"\d\s*(?:m?g|kg|gr|grams?|m?l|cc|lit(?:re|er)s?|(?:tea|table)?spoons?|sendok)\b"
    r"|\d\s*(?:[^\W\d]+\s*)?(?:/|per\s)\s*(?:ha|hectare|hektare?|acre|tank|tangki)\b",
    re.IGNORECASE,
)


class Entry(Record):
    """One label in one language, as written on disk."""

    name: Text
    scientific_name: Text | None = None
    review: Review | None = None
    sign: Fact
    checks: tuple[Fact, ...] = Field(min_length=1)
    look_alikes: dict[str, Fact] = Field(default_factory=dict)
    summary: Fact
    agents: tuple[Agent, ...] = ()
    agent_notes: tuple[Fact, ...] = ()
    natural_enemies: tuple[Fact, ...] = ()
    cultural: tuple[Fact, ...] = ()
    avoid: tuple[Fact, ...] = ()
    thresholds: tuple[Fact, ...] = ()
    refer: tuple[Fact, ...] = Field(min_length=1)

    def released(self) -> Self:
        """The part that a farmer may see: doses and thresholds need a review."""
        if self.review:
            return self
        agents = tuple(agent.model_copy(update={"dose": None}) for agent in self.agents)
        return self.model_copy(update={"agents": agents, "thresholds": ()})

    @field_validator("look_alikes")
    @classmethod
    def _key_by_label(cls, notes: dict[str, Fact]) -> dict[str, Fact]:
        try:
            return {normalise_label(label): note for label, note in notes.items()}
        except SawahError as error:
            raise ValueError(str(error)) from error

    @model_validator(mode="after")
    def _keep_doses_in_their_field(self) -> Self:
        if not self.review:
            for fact in facts_in(self.released()):
                if DOSE.search(fact.text):
                    raise ValueError(
                        f"{fact.text!r} looks like a dose: move it to an agent's `dose`, or add a [review]"
                    )
        return self
