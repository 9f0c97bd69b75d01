"""What each lever of the field recipe is worth: python benchmarks/levers.py DATA WORK [RECIPE]

WORK is the work folder of a finished `sawah train DATA --recipe field`. Only `train` and `val` are read.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from sawah.blend import blend_stages
from sawah.dataset import load_samples
from sawah.encoder import Reading
from sawah.gallery import nearest
from sawah.lab.markdown import table
from sawah.lab.policy import fit_blend, judge_scenes
from sawah.lab.recipe import load_recipe
from sawah.lab.scene import UNKNOWN, Scene, gallery_of, rehearsal_scene
from sawah.lab.stages import train_networks
from sawah.lab.train import prepare_run
from sawah.lab.workspace import Workspace
from sawah.stage import log_softmax

ANSWERED = 0.7


def validation_scene(run, networks):
    readings = [
        [
            Reading(row[each.logit_count :], row[: each.logit_count])
            for row in each.apply_head(each.features(run.val)).numpy()
        ]
        for each in networks
    ]
    galleries = [gallery_of(run, each, run.train, run.labels) for each in networks]
    return Scene(
        run.labels, galleries, readings, [each.sample for each in run.val], np.ones(len(run.val), bool)
    )


def classifiers(judged, blends):
    """Each one's log probabilities for the scene's photos."""
    opinions, strangeness = judged.arrays()
    found = {}
    for at, name in enumerate(("student", "second stage")):
        stage = judged.stages[at]
        votes = [
            stage.gallery.votes(nearest(row[at].distances, stage.calibration.k)) for row in judged.opinions
        ]
        found[f"{name}: k-NN vote"] = np.log(np.array(votes) + 1e-6)
        found[f"{name}: logits"] = log_softmax(np.array([each.logits for each in judged.scene.readings[at]]))
        found[f"{name}: logits and neighbours"] = opinions[:, at]
        if at == 0:
            found["student, with doubt (`--fast`)"] = blend_stages(
                opinions[:, :1], strangeness[:, :1], blends[0]
            )
    found["both stages"] = log_softmax(np.array(blends[1].stage_weights) @ opinions)
    found["both stages, with doubt (default)"] = blend_stages(opinions, strangeness, blends[1])
    return found


def trained_networks(data, work, recipe="field"):
    run, _ = prepare_run(load_samples(data), load_recipe(recipe), Workspace(work))
    return run, train_networks(run)


def main(data, work, recipe="field"):
    run, networks = trained_networks(Path(data), Path(work), recipe)
    final, early = judge_scenes(
        validation_scene(run, networks.stages(run, run.train)), rehearsal_scene(run, networks)
    )
    blends = [fit_blend(final.first(count), early.first(count)) for count in (1, 2)]
    scene, rehearsed, rows = early.scene, classifiers(early, blends), []
    new_label = scene.truths == UNKNOWN
    new_source = ~scene.familiar & ~new_label
    for name, scores in classifiers(final, blends).items():
        right = scores.argmax(1) == final.scene.truths
        early_right, sure = rehearsed[name].argmax(1) == scene.truths, rehearsed[name].max(1)
        named = sure >= np.quantile(sure[scene.familiar], 1 - ANSWERED)
        figures = [right.mean(), roc_auc_score(right, scores.max(1)), early_right[new_source].mean()]
        figures += [(named & ~early_right)[new_source].mean(), named[new_label].mean()]
        rows.append([name, *(f"{figure:.3f}" for figure in figures)])
    print(
        table(
            [
                "classifier",
                "`val` top-1",
                "`val` AUROC",
                "new source top-1",
                "named wrongly",
                "new label named",
            ],
            rows,
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
