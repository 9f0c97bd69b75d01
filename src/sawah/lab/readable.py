"""Fitting the least quality that a photo must have."""

from collections.abc import Sequence

import numpy as np

from sawah.lab.workspace import Example
from sawah.manifest import Quality
from sawah.photo import load_photo
from sawah.progress import track
from sawah.quality import measure_quality

WORST_SHARE = 0.002
MAX_MEASURED = 3000
# The worst training photos could still be labelled, so the limit lies well below them.
MARGIN = 0.5
# However good the training photos are, a photo above the ceilings is readable. Below the floors, none is.
CEILINGS = Quality(side=64, highlights=50, shadows=70, unclipped=0.25, contrast=25, sharpness=0.12)
FLOORS = Quality(side=48, highlights=10, shadows=10, unclipped=0, contrast=5, sharpness=0.02)


def fit_least_quality(examples: Sequence[Example]) -> Quality:
    chosen = examples[:: len(examples) // MAX_MEASURED + 1]
    measures = [
        dict(measure_quality(load_photo(example.copy))) for example in track(chosen, "Measuring quality")
    ]
    worst = {
        name: np.quantile([each[name] for each in measures], WORST_SHARE) for name in Quality.model_fields
    }
    return Quality(
        **{name: np.clip(MARGIN * worst[name], floor, getattr(CEILINGS, name)) for name, floor in FLOORS}
    )
