"""Training the student, which sees one view, to give the teacher's fused output."""

import torch
from torch import Tensor

from sawah.lab.backbone import infer
from sawah.lab.batches import Batch, Batches
from sawah.lab.encoder import Encoder
from sawah.lab.fit import Objective, fit
from sawah.lab.fusion import fused_features
from sawah.lab.losses import label_loss, paired_distance, soft_label_loss
from sawah.lab.run import Run, Trained
from sawah.lab.teacher import validation_brier

LABEL_WEIGHT = 0.4
SOFT_LABEL_WEIGHT = 0.6
LATENT_WEIGHT = 3.0
# A swapped background changes the true latent, but the subject still decides most of it.
SWAPPED_LATENT_SHARE = 0.5


def train_student(run: Run, teacher: Trained) -> Trained:
    recipe, count = run.recipe, teacher.logit_count
    targets = teacher.apply_head(fused_features(run, teacher))
    objective = _with_labels(run, targets, count) if count else _latents_only(run, targets, teacher)
    torch.manual_seed(recipe.seed)
    encoder = Encoder(recipe.student, recipe.stretch_percentile, targets.shape[1])
    batches = Batches(run.train, recipe, recipe.student, run.saliency)
    folder = run.folder("student", ignoring=set())
    return Trained(encoder, folder, fit(encoder, batches, objective, folder, "Student"), count)


def _latents_only(run: Run, targets: Tensor, teacher: Trained) -> Objective:
    metric, val_targets = run.recipe.distance, teacher.apply_head(teacher.features(run.val))

    def loss(latents: Tensor, batch: Batch) -> Tensor:
        return paired_distance(latents, targets[batch.indices], metric).mean()

    def validation_loss(encoder: Encoder) -> float:
        latents = infer(encoder, run.val, encoder.image_size, "Validating")
        return float(paired_distance(latents, val_targets, metric).mean())

    return Objective(loss, validation_loss)


def _with_labels(run: Run, targets: Tensor, count: int) -> Objective:
    labels = run.label_ids(run.train)

    def loss(outputs: Tensor, batch: Batch) -> Tensor:
        wanted = targets[batch.indices]
        drift = paired_distance(outputs[:, count:], wanted[:, count:], run.recipe.distance)
        total = (
            LABEL_WEIGHT * label_loss(outputs[:, :count], labels[batch.indices])
            + SOFT_LABEL_WEIGHT * soft_label_loss(outputs[:, :count], wanted[:, :count])
            + LATENT_WEIGHT * torch.where(batch.own_background, 1, SWAPPED_LATENT_SHARE) * drift
        )
        return total.mean()

    return Objective(loss, lambda encoder: validation_brier(run, encoder))
