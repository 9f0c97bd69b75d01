"""Combining opinions: of the stages on one photo, and of several photos of one plant."""

from collections.abc import Sequence

import numpy as np

from sawah.gallery import Floats
from sawah.manifest import Blend
from sawah.stage import log_softmax


def blend_stages(log_probabilities: Floats, strangeness: Floats, blend: Blend) -> Floats:
    """From (..., stage, label) and (..., stage) to calibrated log probabilities (..., label).

    Doubt flattens the probabilities and never reorders them.
    """
    disagreement = 1 - np.exp(log_probabilities.mean(-2)).sum(-1, keepdims=True)
    doubt = np.concatenate([strangeness, disagreement], -1) @ np.array(blend.doubt_weights)
    trust = np.exp(-np.logaddexp(0, doubt - blend.trust))
    return log_softmax(trust[..., None] * (np.array(blend.stage_weights) @ log_probabilities))


def blend_photos(log_probabilities: Sequence[Floats]) -> Floats:
    """The geometric mean. Photos of one plant share their errors, so repeating a view adds nothing."""
    return np.exp(log_softmax(np.mean(log_probabilities, axis=0)))
