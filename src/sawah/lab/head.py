"""Fitting a trained network's logits again, so that they follow the problem and not the photo's source."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import torch
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn
from torch.nn import functional

from sawah.lab.batches import balanced_chances
from sawah.lab.hints import source_hints
from sawah.lab.run import Run, Trained
from sawah.lab.workspace import Example

# Features are scaled to this mean length, so that one weight decay suits every backbone.
FEATURE_LENGTH = 10
MOST_STEPS = 200


def with_refitted_logits(run: Run, network: Trained, examples: Sequence[Example]) -> Trained:
    settings, count = run.recipe.head, network.logit_count
    if not (settings and count):
        return network
    chances, backbone = balanced_chances(examples, run.recipe.balance), network.encoder.backbone
    # A transformer's class token comes first. Its pooled patches say more about the setting.
    used = backbone.num_features if isinstance(backbone, VisionTransformer) else None
    weight, bias = fit_logits(
        network.features(examples)[:, :used],
        run.label_ids(examples),
        source_hints(examples, run.labels, settings.source_hint),
        torch.from_numpy(chances / chances.sum()).float(),
        settings.weight_decay,
    )
    encoder = copy.deepcopy(network.encoder)
    with torch.no_grad():
        encoder.head.weight[:count] = 0
        encoder.head.weight[:count, :used], encoder.head.bias[:count] = weight, bias
    return replace(network, encoder=encoder)


def fit_logits(
    features: Tensor, labels: Tensor, hints: Tensor, shares: Tensor, weight_decay: float
) -> tuple[Tensor, Tensor]:
    """The weight and bias of a logistic regression that has only to explain what the hints leave."""
    mean = features.mean(0)
    inputs = features - mean
    scale = FEATURE_LENGTH / inputs.norm(dim=1).mean().clamp(min=1e-6)
    inputs *= scale
    layer = nn.Linear(features.shape[1], hints.shape[1])
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    optimiser = torch.optim.LBFGS(layer.parameters(), max_iter=MOST_STEPS, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        errors = functional.cross_entropy(layer(inputs) + hints, labels, reduction="none")
        total = shares @ errors + weight_decay * layer.weight.square().sum()
        torch.autograd.backward(total)
        return total

    optimiser.step(loss)
    weight = layer.weight.detach() * scale
    return weight, layer.bias.detach() - weight @ mean
