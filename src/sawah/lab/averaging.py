"""The second stage's weights: the teachers' mean, moved part of the way back to the pretrained ones."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import torch

from sawah.lab.backbone import create_backbone
from sawah.lab.run import Run, Trained
from sawah.lab.workspace import fingerprint


def averaged(run: Run, teachers: Sequence[Trained]) -> Trained:
    """Tuning fits the training sources at the cost of new ones, and this wins some of that back.

    Only backbones are averaged, since they alone start alike. The first teacher lends its other layers.
    """
    settings, share, first = run.recipe.teacher, run.recipe.rewind, teachers[0]
    if not (settings.pretrained and (share or len(teachers) > 1)):
        return first
    start = create_backbone(settings.backbone, True, settings.image_size).state_dict()
    tuned = [teacher.encoder.backbone.state_dict() for teacher in teachers]
    encoder = copy.deepcopy(first.encoder)
    for name, weight in encoder.backbone.state_dict().items():
        if weight.is_floating_point():
            mean = torch.stack([each[name] for each in tuned]).mean(0)
            weight.copy_(mean.lerp(start[name].to(weight.device), share))
    key = fingerprint(share, [teacher.folder.name for teacher in teachers])
    return replace(first, encoder=encoder, checkpoint=f"{first.checkpoint}-averaged-{key}")
