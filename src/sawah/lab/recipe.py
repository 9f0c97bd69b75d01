"""Recipes: every setting of a training run, read from TOML."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sawah.errors import SawahError, describe_invalid

BUILT_IN = ("paper", "field")

Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
ImageSize = Annotated[int, Field(ge=32, le=1024)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Augmentation(Section):
    """Shares are chances per view."""

    flip: Share
    rotation: float = Field(ge=0, le=180)
    blur: Share
    quarter_turn: Share = 0
    min_crop_area: float = Field(1, gt=0, le=1)
    colour: Share = 0
    compression: Share = 0
    background: Share = 0


class Network(Section):
    backbone: str
    pretrained: bool = True
    image_size: ImageSize
    pooling: Literal["mean", "attention"] = "mean"
    epochs: int = Field(ge=1)
    learning_rate: Positive
    batch_size: int = Field(ge=2)
    patience: int = Field(ge=1)
    validate_every: int = Field(1, ge=1)
    schedule: Literal["constant", "cosine"] = "constant"
    weight_decay: float = Field(0.01, ge=0)
    layer_decay: float = Field(1, gt=0, le=1)
    head_boost: Positive = 1
    average_weights: bool = False
    source_hint: Share = 0
    # Pretrained convolutional networks only: the first stages, each of which halves the picture.
    frozen_stages: int = Field(0, ge=0)
    # Vision transformers only.
    frozen_blocks: int = Field(0, ge=0)
    token_drop: float = Field(0, ge=0, lt=1)


class Guide(Section):
    """A frozen general-purpose model: it finds the subject, doubts labels and anchors the teacher."""

    backbone: str
    pretrained: bool = True
    image_size: ImageSize
    anchor_weight: float = Field(ge=0)
    rejected_weight: Share


class Rehearsal(Section):
    """The first `share` of training runs without these photos, which then stand in for a new field."""

    share: float = Field(gt=0, lt=1)
    sources: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()


class Fusion(Section):
    rotation: float = Field(ge=0, le=180)
    shift: Share
    # Besides the photo as it is.
    views: tuple[Literal["rotated", "flipped", "shifted"], ...] = ("rotated", "flipped", "shifted")


class Distillation(Section):
    """The student learns from stored views that the teacher has seen too, patch by patch."""

    views: int = Field(ge=1)
    # The student learns only this many of the latent's main components.
    latent_size: int = Field(ge=2)
    mixup: Share
    patch_weight: float = Field(ge=0)
    # The first `small_share` of training runs at three quarters of the size, in about half the time.
    small_share: Share


class SecondTeacher(Section):
    """The teacher is trained again with the next seed, and the second stage is the mean of the two."""

    # As a share of the teacher's epochs.
    length: Positive
    source_hint: Share


class Head(Section):
    """After training, each stage's logits are fitted again on its features."""

    source_hint: Share
    weight_decay: Positive


class Recipe(Section):
    name: str
    seed: int = Field(ge=0)
    objective: Literal["triplet", "softmax"]
    distance: Literal["euclidean", "cosine", "pearson"]
    optimiser: Literal["adamw", "sgd"]
    latent_size: int = Field(ge=2, le=2048)
    margin: Positive = 0.2
    stretch_percentile: float = Field(ge=0, lt=50)
    balance: Share = 0
    second_stage: bool = False
    # How far the second stage moves from the teacher's weights back to the pretrained ones.
    rewind: Share = 0
    augmentation: Augmentation
    fusion: Fusion
    teacher: Network
    student: Network
    guide: Guide | None = None
    rehearsal: Rehearsal | None = None
    distillation: Distillation | None = None
    second_teacher: SecondTeacher | None = None
    head: Head | None = None


def load_recipe(name_or_path: str) -> Recipe:
    """A built-in recipe, or a file whose settings replace those of its `base` (`paper` by default)."""
    if name_or_path in BUILT_IN:
        return Recipe.model_validate(_built_in(name_or_path))
    path = Path(name_or_path)
    with explaining("recipe", name_or_path, BUILT_IN):
        changes = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if not changes:
            raise SawahError(f"recipe {path} is empty")
        base = changes.pop("base", "paper")
        if base not in BUILT_IN:
            raise SawahError(f"recipe {path}: base must be {' or '.join(BUILT_IN)}, not {base!r}")
        return Recipe.model_validate(overlay(_built_in(base), {"name": path.stem, **changes}))


@contextmanager
def explaining(kind: str, name: str, built_in: Sequence[str]) -> Iterator[None]:
    """Names what is wrong with a TOML file of settings."""
    try:
        yield
    except (FileNotFoundError, IsADirectoryError):
        raise SawahError(f"no {kind} {name!r}: give {', '.join(built_in)} or a TOML file") from None
    except UnicodeDecodeError:
        raise SawahError(f"{kind} {name}: save it as UTF-8 text") from None
    except tomllib.TOMLDecodeError as error:
        raise SawahError(f"{kind} {name} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise SawahError(f"{kind} {name}: {describe_invalid(error)}") from None


def _built_in(name: str) -> dict[str, Any]:
    return {
        "name": name,
        **tomllib.loads((files("sawah.lab") / "recipes" / f"{name}.toml").read_text("utf-8")),
    }


def overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        if isinstance(base.get(key), dict) and value is False:
            del merged[key]
        elif isinstance(base.get(key), dict) and isinstance(value, dict):
            merged[key] = overlay(base[key], value)
        else:
            merged[key] = value
    return merged
