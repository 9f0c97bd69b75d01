from datetime import datetime

import pytest

from sawah.diagnosis import Candidate, Diagnosis, Verdict
from sawah.notebook.observation import Observation
from sawah.notebook.observations import Observations


@pytest.fixture
def record():
    def save(label="blast", time="2025-03-05T07:30:00+07:00", **fields):
        observation = Observation(
            observed_at=datetime.fromisoformat(time),
            pack="rice-1",
            diagnosis=Diagnosis(Verdict.IDENTIFIED, label, [Candidate(label, 0.9)]),
            photo_count=2,
            **fields,
        )
        Observations().save(observation, [b"first photo", b"second photo"])
        return observation

    return save
