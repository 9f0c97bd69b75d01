import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sawah import Candidate
from sawah.blend import blend_stages
from sawah.decision import decide
from sawah.manifest import Blend
from sawah.pack import Pack
from sawah.stage import log_softmax

BLEND = Blend(stage_weights=(0.4, 0.6), trust=2, doubt_weights=(0.3, 0.5, 1))


@pytest.mark.parametrize(
    ("label", "probability", "flaw", "verdict"),
    [
        ("blast", 0.7, None, "identified"),
        ("blast", 0.69, None, "unsure"),
        ("not_rice", 0.8, None, "unsure"),
        ("not_rice", 0.9, None, "not_rice"),
        ("blast", 0.99, "too_dark", "retake"),
    ],
)
def test_verdicts(label, probability, flaw, verdict):
    policy = Pack().manifest.policies[0].model_copy(update={"identified": 0.7, "not_rice": 0.9})
    assert decide(Candidate(label, probability), flaw, policy) == verdict


@given(st.integers(0, 10_000), st.floats(0.1, 10))
def test_strangeness_lowers_confidence_and_keeps_the_order(seed, strangeness):
    opinions = log_softmax(np.random.default_rng(seed).normal(0, 2, (2, 6)))
    near, far = (blend_stages(opinions, np.full(2, each), BLEND) for each in (0, strangeness))
    assert np.exp(far).sum() == pytest.approx(1)
    assert far.max() < near.max()
    assert far.argsort().tolist() == near.argsort().tolist()


def test_two_sure_stages_that_disagree_are_unsure():
    opinions = np.log([[0.98, 0.01, 0.01], [0.01, 0.98, 0.01]])
    assert np.exp(blend_stages(opinions, np.zeros(2), BLEND)).max() < 0.65
