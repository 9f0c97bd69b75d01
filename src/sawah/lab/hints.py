"""What a photo's source alone says about its label.

Added to the logits in training, it leaves a network little to gain from knowing the camera or the paper.
"""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from sawah.lab.workspace import Example


def source_hints(examples: Sequence[Example], labels: Sequence[str], strength: float) -> Tensor:
    """Log probabilities by example and label. At a strength of 0 they are even."""
    sizes = Counter((each.sample.source, each.sample.label) for each in examples)
    counts = torch.tensor([[sizes[each.sample.source, label] for label in labels] for each in examples])
    return (strength * counts.log1p()).log_softmax(1)
