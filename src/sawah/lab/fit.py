"""The one training loop: checkpoints, resuming and early stopping."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from timm.optim import param_groups_layer_decay, param_groups_weight_decay
from timm.utils.model_ema import ModelEmaV3
from torch import Tensor, nn

from sawah.errors import SawahError
from sawah.lab.backbone import device, mixed_precision
from sawah.lab.batches import Batch, Batches
from sawah.lab.encoder import Encoder
from sawah.lab.recipe import Network
from sawah.progress import console, track
from sawah.storage import replacing

CHECKPOINT_SECONDS = 180
WARM_UP_SHARE = 0.04
# The end of a run sees whole photos, as the field will.
WHOLE_PHOTO_SHARE = 0.12
AVERAGING_SHARE = 0.07
MAX_GRADIENT_NORM = 3.0


@dataclass(frozen=True)
class Objective:
    loss: Callable[[Tensor, Batch], Tensor]
    validation_loss: Callable[[Encoder], float]


@dataclass
class History:
    step: int = 0
    best_epoch: int = 0
    best_loss: float = math.inf
    finished: bool = False


def fit(encoder: Encoder, batches: Batches, objective: Objective, folder: Path, name: str) -> History:
    """Train or resume in `folder`, and leave the encoder with the weights that did best on validation."""
    settings = batches.network
    encoder.to(device()).to(memory_format=torch.channels_last)
    optimiser = _optimiser(encoder, settings, batches.recipe.optimiser)
    average = ModelEmaV3(encoder, max(0, 1 - 1 / (AVERAGING_SHARE * batches.steps)))
    judged = average.module if settings.average_weights else encoder
    parts: dict[str, Any] = {"encoder": encoder, "optimiser": optimiser, "average": average}
    history = _resume(parts, folder / "last.pt", name)
    saved = time.monotonic()
    for step in track(range(batches.steps if history.finished else history.step, batches.steps), name):
        _take_step(encoder, optimiser, batches, objective, step)
        average.update(encoder)
        history.step = step + 1
        if history.step == batches.rehearsal_steps:
            _save(judged.state_dict(), folder / "rehearsal.pt")
        epoch, into_epoch = divmod(history.step, batches.per_epoch)
        validate = into_epoch == 0 and (settings.epochs - epoch) % settings.validate_every == 0
        if validate and history.step > batches.rehearsal_steps:
            loss = objective.validation_loss(judged.eval())
            if loss < history.best_loss:
                history.best_epoch, history.best_loss = epoch, loss
                _save(judged.state_dict(), folder / "best.pt")
            console.print(f"{name}: epoch {epoch} of {settings.epochs}, validation loss {loss:.4f}")
            history.finished = epoch == settings.epochs or epoch - history.best_epoch >= settings.patience
        if validate or time.monotonic() - saved > CHECKPOINT_SECONDS:
            states = {key: part.state_dict() for key, part in parts.items()}
            _save({**states, "history": asdict(history)}, folder / "last.pt")
            saved = time.monotonic()
        if history.finished:
            break
    load_weights(encoder, folder / "best.pt")
    return history


def load_weights(encoder: nn.Module, path: Path) -> None:
    encoder.load_state_dict(torch.load(path, device(), weights_only=True))
    encoder.eval()


def _take_step(
    encoder: Encoder, optimiser: torch.optim.Optimizer, batches: Batches, objective: Objective, step: int
) -> None:
    settings, done = batches.network, (step + 0.5) / batches.steps
    rate = settings.learning_rate
    if settings.schedule == "cosine":
        rate *= min(1, done / WARM_UP_SHARE) * (1 + math.cos(math.pi * done)) / 2
    for group in optimiser.param_groups:
        group["lr"] = rate * group.get("lr_scale", 1)
    torch.manual_seed(batches.recipe.seed * batches.steps + step)
    encoder.drop_tokens(settings.token_drop if done < 1 - WHOLE_PHOTO_SHARE else 0)
    batch = batches[step]
    with mixed_precision():
        outputs = encoder.train()(batch.pixels.to(device()))
    loss = objective.loss(outputs.float().cpu(), batch)
    if not loss.isfinite():
        raise SawahError("training diverged: lower the recipe's learning_rate")
    optimiser.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(encoder.parameters(), MAX_GRADIENT_NORM, foreach=True)
    optimiser.step()


def _optimiser(encoder: Encoder, settings: Network, kind: str) -> torch.optim.Optimizer:
    backbone, decay = encoder.backbone, settings.weight_decay
    if settings.layer_decay < 1:
        groups = param_groups_layer_decay(backbone, decay, layer_decay=settings.layer_decay)
    else:
        groups = param_groups_weight_decay(backbone, decay)
    new = [parameter for key, parameter in encoder.named_parameters() if not key.startswith("backbone.")]
    groups.append({"params": new, "weight_decay": decay, "lr_scale": settings.head_boost})
    if kind == "sgd":
        return torch.optim.SGD(groups, settings.learning_rate, momentum=0.9)
    return torch.optim.AdamW(groups, settings.learning_rate, fused=True)


def _resume(parts: dict[str, Any], path: Path, name: str) -> History:
    if not path.exists():
        return History()
    states = torch.load(path, device(), weights_only=True)
    for key, part in parts.items():
        part.load_state_dict(states[key])
    history = History(**states["history"])
    console.print(
        f"{name}: " + ("already trained" if history.finished else f"resuming at step {history.step}")
    )
    return history


def _save(state: dict[str, Any], path: Path) -> None:
    with replacing(path) as temporary, temporary.open("wb") as file:
        torch.save(state, file)
