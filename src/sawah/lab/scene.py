"""What calibration works on: networks' readings of a gallery, and of photos that they were not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sawah.dataset import Sample
from sawah.encoder import Reading
from sawah.gallery import Gallery, Indices
from sawah.lab.batches import is_left_out
from sawah.lab.run import Run, Trained
from sawah.lab.stages import Networks
from sawah.lab.workspace import Example

UNKNOWN = -1


@dataclass(frozen=True)
class Scene:
    labels: Sequence[str]
    # One for each stage.
    galleries: Sequence[Gallery]
    readings: Sequence[Sequence[Reading]]
    samples: Sequence[Sample]
    # Whether each sample's source and label were both in training.
    familiar: NDArray[np.bool_]

    @cached_property
    def truths(self) -> Indices:
        return np.array(
            [self.labels.index(each.label) if each.label in self.labels else UNKNOWN for each in self.samples]
        )


def gallery_of(run: Run, network: Trained, examples: Sequence[Example], labels: Sequence[str]) -> Gallery:
    latents = network.apply_head(network.features(examples))[:, network.logit_count :].numpy()
    label_ids = np.array([labels.index(example.sample.label) for example in examples])
    return Gallery(latents, label_ids, len(labels), run.recipe.distance)


def rehearsal_scene(run: Run, networks: Networks) -> Scene | None:
    """The networks before they met the left-out sources and labels, which then stand in for a new field."""
    seen = [example for example in run.train if not is_left_out(example.sample, run.recipe)]
    asked = [*run.val, *(example for example in run.train if is_left_out(example.sample, run.recipe))]
    early = networks.at_rehearsal()
    labels = sorted({example.sample.label for example in seen})
    familiar = np.array(
        [each.sample.label in labels and not is_left_out(each.sample, run.recipe) for each in asked]
    )
    if not (early and familiar.any()):
        return None
    stages = early.stages(run, seen)
    columns = [run.labels.index(label) for label in labels]

    def readings(network: Trained) -> list[Reading]:
        outputs, count = network.apply_head(network.features(asked)).numpy(), network.logit_count
        return [Reading(row[count:], row[columns if count else []]) for row in outputs]

    galleries = [gallery_of(run, network, seen, labels) for network in stages]
    return Scene(
        labels, galleries, [readings(each) for each in stages], [each.sample for each in asked], familiar
    )
