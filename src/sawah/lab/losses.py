"""Distances and losses on tensors."""

from pytorch_metric_learning.distances import CosineSimilarity, LpDistance
from pytorch_metric_learning.losses import TripletMarginLoss
from pytorch_metric_learning.reducers import MeanReducer
from torch import Tensor
from torch.nn import functional

LABEL_SMOOTHING = 0.1
DISTILLATION_TEMPERATURE = 2.0


def paired_distance(first: Tensor, second: Tensor, metric: str) -> Tensor:
    """The distance between each row of `first` and the same row of `second`."""
    if metric == "euclidean":
        return functional.pairwise_distance(first, second)
    return 1 - functional.cosine_similarity(_centred(first, metric), _centred(second, metric))


def triplet_loss(latents: Tensor, labels: Tensor, metric: str, margin: float) -> Tensor:
    """The mean of `max(d(a, p) - d(a, n) + margin, 0)` over every triplet in the batch."""
    distance = LpDistance(normalize_embeddings=False) if metric == "euclidean" else CosineSimilarity()
    loss: Tensor = TripletMarginLoss(margin, distance=distance, reducer=MeanReducer())(
        _centred(latents, metric), labels
    )
    return loss


def label_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(logits, labels, reduction="none", label_smoothing=LABEL_SMOOTHING)


def hinted_label_loss(logits: Tensor, labels: Tensor, hints: Tensor) -> Tensor:
    """Labels are smoothed towards the hints, since an even target would teach the logits to undo them."""
    targets = functional.one_hot(labels, logits.shape[1]).float().lerp(hints.exp(), LABEL_SMOOTHING)
    return functional.cross_entropy(logits + hints, targets, reduction="none")


def soft_label_loss(logits: Tensor, teacher_logits: Tensor) -> Tensor:
    student, teacher = ((each / DISTILLATION_TEMPERATURE).log_softmax(1) for each in (logits, teacher_logits))
    divergence = functional.kl_div(student, teacher, reduction="none", log_target=True)
    return divergence.sum(1) * DISTILLATION_TEMPERATURE**2


def brier_score(logits: Tensor, labels: Tensor) -> float:
    """A steadier guide to the best checkpoint than accuracy on a few hundred photos."""
    return float((logits.softmax(1) - functional.one_hot(labels, logits.shape[1])).square().sum(1).mean())


def _centred(latents: Tensor, metric: str) -> Tensor:
    return latents - latents.mean(1, keepdim=True) if metric == "pearson" else latents
