"""Training the teacher: by triplets as in the paper, or by labels with the guide as an anchor."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from torch import Tensor

from sawah.lab.backbone import infer
from sawah.lab.batches import Batch, Batches
from sawah.lab.encoder import Encoder
from sawah.lab.fit import Objective, fit
from sawah.lab.hints import source_hints
from sawah.lab.losses import brier_score, hinted_label_loss, paired_distance, triplet_loss
from sawah.lab.noise import rejected_labels
from sawah.lab.processes import from_main, whole_batch
from sawah.lab.run import Run, Trained
from sawah.lab.scoring import group_of
from sawah.lab.workspace import Arrays, Workspace

ANCHOR_SIZE = 384
# Triplets grow with the cube of the batch, so validation takes them a chunk at a time.
VALIDATION_CHUNK = 128


def train_teachers(run: Run) -> list[Trained]:
    recipe, second, first = run.recipe, run.recipe.second_teacher, train_teacher(run)
    # Weights can be averaged only from one start, and only logits can be fitted again afterwards.
    if not (second and recipe.second_stage and recipe.teacher.pretrained and first.logit_count):
        return [first]
    epochs = max(1, round(recipe.teacher.epochs * second.length))
    # It is kept as it ends, since hinted logits are not meant to suit familiar photos.
    changes = {"epochs": epochs, "validate_every": epochs, "source_hint": second.source_hint}
    again = {"seed": recipe.seed + 1, "teacher": recipe.teacher.model_copy(update=changes)}
    return [first, train_teacher(replace(run, recipe=recipe.model_copy(update=again)), "Second teacher")]


def train_teacher(run: Run, name: str = "Teacher") -> Trained:
    recipe = run.recipe
    by_triplets = recipe.objective == "triplet"
    irrelevant = {"student", "fusion", "distillation", *([] if by_triplets else ["latent_size"])}
    folder = run.folder("teacher", irrelevant)
    outputs, objective = _triplet_objective(run) if by_triplets else _softmax_objective(run, folder)
    torch.manual_seed(recipe.seed)
    encoder = Encoder(recipe.teacher, recipe.stretch_percentile, outputs)
    batches = Batches(run.train, recipe, recipe.teacher, run.saliency, by_triplets)
    history = fit(encoder, batches, objective, folder, name)
    return Trained(encoder, folder, history, 0 if by_triplets else len(run.labels))


def validation_brier(run: Run, encoder: Encoder) -> float:
    logits = infer(encoder, run.val, encoder.image_size, "Validating")[:, : len(run.labels)]
    return brier_score(logits, run.label_ids(run.val))


def _triplet_objective(run: Run) -> tuple[int, Objective]:
    metric, margin = run.recipe.distance, run.recipe.margin
    labels, val_labels = run.label_ids(run.train), run.label_ids(run.val)

    def loss(latents: Tensor, batch: Batch) -> Tensor:
        return triplet_loss(whole_batch(latents), labels[whole_batch(batch.indices)], metric, margin)

    def validation_loss(encoder: Encoder) -> float:
        latents = infer(encoder, run.val, encoder.image_size, "Validating")
        order = torch.randperm(len(latents), generator=torch.Generator().manual_seed(0))
        chunks = order.tensor_split(-(-len(order) // VALIDATION_CHUNK))
        return float(
            np.mean([triplet_loss(latents[rows], val_labels[rows], metric, margin) for rows in chunks])
        )

    return run.recipe.latent_size, Objective(loss, validation_loss)


def _softmax_objective(run: Run, folder: Path) -> tuple[int, Objective]:
    """The head predicts the label and the guide's features, which keeps what new labels will need."""
    guide, count, labels = run.recipe.guide, len(run.labels), run.label_ids(run.train)
    anchors, weights = torch.zeros(len(labels), 0), torch.ones(len(labels))
    if guide and run.guidance:
        features = run.guidance["features"]
        found = from_main(
            lambda: Workspace(folder).arrays("anchors", lambda: _anchors_and_doubts(run, features))
        )
        anchors = torch.from_numpy(found["anchors"])
        weights[torch.from_numpy(found["rejected"] > 0)] = guide.rejected_weight

    hints = source_hints(run.train, run.labels, run.recipe.teacher.source_hint)

    def loss(outputs: Tensor, batch: Batch) -> Tensor:
        rows = batch.indices
        total = weights[rows] * hinted_label_loss(outputs[:, :count], labels[rows], hints[rows])
        if guide:
            drift = paired_distance(outputs[:, count:], anchors[batch.indices], "cosine")
            total = total + guide.anchor_weight * batch.own_background * drift
        return total.mean()

    return count + anchors.shape[1], Objective(loss, lambda encoder: validation_brier(run, encoder))


def _anchors_and_doubts(run: Run, features: NDArray[np.float32]) -> Arrays:
    components = PCA(min(ANCHOR_SIZE, *features.shape), random_state=0).fit_transform(features)
    groups = [group_of(example.sample) for example in run.train]
    return {
        "anchors": (components / np.sqrt(components.std(0) + 1e-6)).astype(np.float32),
        "rejected": rejected_labels(features, run.label_ids(run.train).numpy(), groups).astype(np.float32),
    }
