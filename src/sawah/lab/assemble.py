"""From trained networks to the members of a pack."""

import hashlib
from collections import Counter
from importlib.metadata import version
from typing import Literal

import numpy as np

from sawah import encoder as field
from sawah.lab.export import count_gmacs, export_graph
from sawah.lab.policy import Judged, fit_blend, fit_thresholds, judge_scenes
from sawah.lab.readable import fit_least_quality
from sawah.lab.run import Run, Trained
from sawah.lab.scene import Scene, gallery_of, rehearsal_scene
from sawah.lab.stages import Networks
from sawah.lab.teachable import fit_lesson_weights
from sawah.manifest import Manifest, Policy, StageInfo
from sawah.pack import DIGESTS, GALLERY, Member
from sawah.progress import console, track

STAGE_NAMES: tuple[Literal["student", "second"], ...] = ("student", "second")


def assemble(run: Run, trained: Networks, name: str, terms: str) -> tuple[Manifest, list[Member]]:
    recipe, networks, rehearsal = run.recipe, trained.stages(run, run.train), rehearsal_scene(run, trained)
    console.print("Exporting")
    graphs = [export_graph(network, run.val) for network in networks]
    final, early = judge_scenes(final_scene(run, networks, graphs), rehearsal)
    stages = [
        StageInfo(
            name=STAGE_NAMES[at],
            backbone=(recipe.student, recipe.teacher)[at].backbone,
            fingerprint=hashlib.sha256(graphs[at]).hexdigest()[:16],
            image_size=network.encoder.image_size,
            metric=recipe.distance,
            parameters=network.encoder.parameter_count(),
            gmacs=count_gmacs(network),
            calibration=final.stages[at].calibration,
        )
        for at, network in enumerate(networks)
    ]
    manifest = Manifest(
        name=name,
        terms=terms,
        sources=dict(Counter(example.sample.source for example in run.train).most_common()),
        labels=tuple(run.labels),
        stages=tuple(stages),
        policies=tuple(
            fit_policy(final.first(n + 1), early and early.first(n + 1)) for n in range(len(stages))
        ),
        least_quality=fit_least_quality(run.train),
        training={
            "recipe": recipe.model_dump(mode="json"),
            "photos": {"train": len(run.train), "val": len(run.val)},
            "epochs": {
                "teacher": (trained.teachers[0].history.best_epoch, recipe.teacher.epochs),
                "student": (trained.student.history.best_epoch, recipe.student.epochs),
            },
            "versions": {package: version(package) for package in ("sawah", "torch", "timm")},
        },
    )
    members: list[Member] = [
        (DIGESTS, np.array([example.digest for example in (*run.train, *run.val)], "S")),
        (f"{GALLERY}/labels.npy", final.stages[0].gallery.label_ids.astype(np.int32)),
    ]
    for info, graph, stage in zip(stages, graphs, final.stages, strict=True):
        members += [
            (f"{info.name}.onnx", graph),
            (f"{GALLERY}/{info.name}.npy", stage.gallery.points.astype(np.float16)),
        ]
    return manifest, members


def final_scene(run: Run, networks: list[Trained], graphs: list[bytes]) -> Scene:
    """Validation photos are read by the exported graphs, so that the calibration fits what ships."""
    readings = []
    for network, graph in zip(networks, graphs, strict=True):
        encoder = field.Encoder(graph, network.encoder.image_size)
        readings.append([encoder.read(example.image()) for example in track(run.val, "Calibrating")])
    galleries = [gallery_of(run, network, run.train, run.labels) for network in networks]
    return Scene(
        run.labels, galleries, readings, [each.sample for each in run.val], np.ones(len(run.val), bool)
    )


def fit_policy(final: Judged, rehearsal: Judged | None) -> Policy:
    blend = fit_blend(final, rehearsal)
    identified, not_rice = fit_thresholds(final, rehearsal, blend)
    lesson_weights = fit_lesson_weights(rehearsal, blend)
    return Policy(blend=blend, identified=identified, not_rice=not_rice, lesson_weights=lesson_weights)
