import itertools

import numpy as np
import pytest
import torch

from sawah.lab.losses import paired_distance, soft_label_loss, triplet_loss
from sawah.lab.preprocess import stretch_contrast

BY_HAND = {
    "euclidean": lambda a, b: np.sqrt(((a - b) ** 2).sum()),
    "cosine": lambda a, b: 1 - a @ b / np.sqrt((a @ a) * (b @ b)),
    "pearson": lambda a, b: 1 - np.corrcoef(a, b)[0, 1],
}
LATENTS = np.random.default_rng(0).normal(0.5, 1, (7, 5))


@pytest.mark.parametrize("metric", BY_HAND)
def test_paired_distance(metric):
    found = paired_distance(torch.tensor(LATENTS[:3]), torch.tensor(LATENTS[3:6]), metric)
    assert found.tolist() == pytest.approx(
        [BY_HAND[metric](LATENTS[i], LATENTS[i + 3]) for i in range(3)], abs=1e-5
    )


@pytest.mark.parametrize("metric", BY_HAND)
def test_triplet_loss(metric):
    labels, distance = [0, 0, 0, 1, 1, 2, 2], BY_HAND[metric]
    terms = [
        max(distance(LATENTS[a], LATENTS[p]) - distance(LATENTS[a], LATENTS[n]) + 0.2, 0)
        for a, p, n in itertools.permutations(range(7), 3)
        if labels[a] == labels[p] != labels[n]
    ]
    assert 0 in terms
    assert float(triplet_loss(torch.tensor(LATENTS), torch.tensor(labels), metric, 0.2)) == pytest.approx(
        np.mean(terms)
    )


def test_soft_label_loss():
    teacher = torch.tensor([[2 * np.log(3), 0]])
    expected = 4 * (0.75 * np.log(0.75 / 0.5) + 0.25 * np.log(0.25 / 0.5))
    assert float(soft_label_loss(torch.zeros(1, 2).double(), teacher)) == pytest.approx(expected)


def test_contrast_stretching_maps_the_range_to_0_and_1():
    pixels = torch.full((1, 12, 4, 3), 100, dtype=torch.uint8)
    pixels[0, :4], pixels[0, 8:] = 50, 250
    assert stretch_contrast(pixels, 2)[0, ::4, 0, 0].tolist() == [0, 0.25, 1]
