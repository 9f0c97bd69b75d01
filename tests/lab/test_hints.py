"""A source's hint keeps a network from naming the label by the setting."""

from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from sawah.lab.head import fit_logits
from sawah.lab.hints import source_hints
from sawah.lab.losses import hinted_label_loss, label_loss

LABELS = ["blast", "smut"]


def examples(sources, labels):
    return [
        SimpleNamespace(sample=SimpleNamespace(source=int(source), label=LABELS[label]))
        for source, label in zip(sources, labels, strict=True)
    ]


def photos(agreement, seed):
    """A faint lesion, and a plain setting that goes with the label this often."""
    torch.manual_seed(seed)
    labels = torch.arange(2000) % 2
    sources = torch.where(torch.rand(2000) < agreement, labels, 1 - labels)
    return torch.stack([labels + 0.5 * torch.randn(2000), 3.0 * sources], 1) + 7, labels, sources


@pytest.mark.parametrize(("strength", "least", "most"), [(0, 0, 0.6), (1, 0.8, 1)])
def test_hinted_logits_hold_when_the_settings_change_places(strength, least, most):
    features, labels, sources = photos(0.95, seed=0)
    hints = source_hints(examples(sources, labels), LABELS, strength)
    weight, bias = fit_logits(features, labels, hints, torch.full((2000,), 1 / 2000), 0.003)
    features, labels, _ = photos(0.05, seed=1)
    assert least < ((features @ weight.T + bias).argmax(1) == labels).float().mean() < most


@given(st.integers(0, 10_000))
def test_no_hint_leaves_the_plain_loss(seed):
    torch.manual_seed(seed)
    logits, labels, sources = torch.randn(9, 2), torch.randint(2, (9,)), torch.randint(3, (9,))
    hints = source_hints(examples(sources, labels), LABELS, 0)
    torch.testing.assert_close(hinted_label_loss(logits, labels, hints), label_loss(logits, labels))


def test_smoothing_favours_no_label_that_the_source_lacks():
    hints = torch.tensor([[0.5, 0.499, 0.001]]).log()
    logits = torch.tensor([[19.0, 1, 1]]).log().requires_grad_()
    hinted_label_loss(logits, torch.tensor([0]), hints).backward()
    assert logits.grad.abs().max() < 1e-6
