"""`pack.json`: everything about a pack except its weights and latents."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from sawah.errors import SawahError
from sawah.labels import normalise_label

FORMAT = 2

Metric = Literal["euclidean", "cosine", "pearson"]
Probability = Annotated[float, Field(ge=0, le=1)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Calibration(Record):
    """How one stage turns its logits and neighbours into probabilities."""

    k: int = Field(ge=1)
    # For the logits, the log share of the k votes, and each label's nearest distance.
    weights: tuple[float, float, float]
    # How quickly the last two lose their say as a photo gets stranger.
    fade: float = Field(0, ge=0)
    typical_distance: float
    distance_spread: float = Field(gt=0)


class StageInfo(Record):
    name: Literal["student", "second"]
    backbone: str
    fingerprint: str
    image_size: int = Field(ge=16, le=1024)
    metric: Metric
    parameters: int
    gmacs: float
    calibration: Calibration


class Blend(Record):
    """How stages are combined, and how strangeness and disagreement flatten the result."""

    stage_weights: tuple[float, ...]
    trust: float
    # For each stage's strangeness, then for the stages' disagreement.
    doubt_weights: tuple[float, ...]


class Policy(Record):
    blend: Blend
    identified: Probability
    not_rice: Probability
    lesson_weights: tuple[float, ...] = Field(min_length=7, max_length=8)

    @field_validator("lesson_weights")
    @classmethod
    def _complete_format_1(cls, weights: tuple[float, ...]) -> tuple[float, ...]:
        return (*weights, 0)[:8]


class Quality(Record):
    """Measures of a photo, or the least of each that a pack accepts. More is better."""

    side: float
    highlights: float
    shadows: float
    unclipped: float
    contrast: float
    sharpness: float


class Manifest(Record):
    format: int = FORMAT
    name: str
    terms: str
    sources: dict[str, int]
    labels: tuple[str, ...] = Field(min_length=2)
    stages: tuple[StageInfo, ...] = Field(min_length=1, max_length=2)
    # The first is for the student alone, and the last for all stages.
    policies: tuple[Policy, ...]
    least_quality: Quality
    training: dict[str, Any] = Field(default_factory=dict)
    scores: dict[str, float] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        sizes = [
            (len(policy.blend.stage_weights), len(policy.blend.doubt_weights)) for policy in self.policies
        ]
        if sizes != [(count + 1, count + 2) for count in range(len(self.stages))]:
            raise ValueError("the policies do not fit the stages")
        try:
            if len({normalise_label(label) for label in self.labels} & set(self.labels)) != len(self.labels):
                raise ValueError("labels must be distinct and written like brown_spot")
        except SawahError as error:
            raise ValueError(str(error)) from error
        return self
