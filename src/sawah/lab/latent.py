"""The latent of a teacher that was trained on labels."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from sawah.lab.run import Trained
from sawah.lab.workspace import Example

# 0 keeps the features' own variances, and 1 makes them all equal.
WHITENING = 0.5


def whitening(features: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """The weight and bias of a linear map to the main components, partly whitened."""
    mean = features.mean(0)
    variances, directions = torch.linalg.eigh(torch.cov(features.double().T))
    variances, directions = variances.flip(0)[:size], directions.flip(1)[:, :size]
    scales = variances.clamp(min=float(variances[0]) * 1e-4) ** (-WHITENING / 2)
    weight = (directions * scales).T.float()
    weight /= ((features - mean) @ weight.T).norm(dim=1).mean()
    return weight, -weight @ mean


def with_latent(teacher: Trained, examples: Sequence[Example], size: int) -> Trained:
    """Training on labels squeezes out the directions that a new label will need; whitening restores them."""
    count, old = teacher.logit_count, teacher.encoder.head
    if not count:
        return teacher
    weight, bias = whitening(teacher.features(examples), size)
    encoder = copy.deepcopy(teacher.encoder)
    encoder.head = nn.Linear(old.in_features, count + len(bias), device=old.weight.device)
    encoder.head.load_state_dict(
        {
            "weight": torch.cat([old.weight[:count].cpu(), weight]),
            "bias": torch.cat([old.bias[:count].cpu(), bias]),
        }
    )
    return replace(teacher, encoder=encoder)
