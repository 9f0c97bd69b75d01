"""The whole policy for turning probabilities into a verdict."""

from sawah.diagnosis import Candidate, Verdict
from sawah.labels import NOT_RICE
from sawah.manifest import Policy


def decide(best: Candidate, flaw: str | None, policy: Policy) -> Verdict:
    if flaw:
        return Verdict.RETAKE
    if best.label == NOT_RICE:
        return Verdict.NOT_RICE if best.probability >= policy.not_rice else Verdict.UNSURE
    return Verdict.IDENTIFIED if best.probability >= policy.identified else Verdict.UNSURE
