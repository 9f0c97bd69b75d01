"""A whole run: photos, teacher, fusion, student, calibration, pack and scores."""

import sys
from collections.abc import Sequence
from pathlib import Path

from sawah.dataset import UNSPLIT, Sample, load_samples
from sawah.errors import SawahError
from sawah.lab.assemble import assemble
from sawah.lab.backbone import create_backbone
from sawah.lab.batches import rehearsal_share
from sawah.lab.card import write_card
from sawah.lab.evaluate import FITTING_SPLITS, evaluate_samples
from sawah.lab.hardware import accelerator
from sawah.lab.processes import from_main
from sawah.lab.quick import few, shortened
from sawah.lab.recipe import Recipe
from sawah.lab.run import Run
from sawah.lab.scoring import TOP_1
from sawah.lab.split import with_splits
from sawah.lab.stages import train_networks
from sawah.lab.workspace import Workspace, fingerprint
from sawah.labels import NOT_RICE
from sawah.manifest import Manifest
from sawah.pack import CARD, MANIFEST, Member, Pack, write_pack
from sawah.progress import console
from sawah.storage import require_writable

UNSTATED_TERMS = "No terms were stated. Those of the training photos and of the backbones apply."


def train_pack(
    data: Path, recipe: Recipe, out: Path, work: Path, quick: bool = False, terms: str | None = None
) -> Manifest:
    """The first paragraph of `terms` goes into the manifest, and all of it into the card."""
    console.quiet = not accelerator().is_main_process
    samples, terms = load_samples(data), (terms or UNSTATED_TERMS).strip()
    if quick:
        samples, recipe = few(samples, recipe.seed), shortened(recipe)
    run, held_out = prepare_run(samples, recipe, Workspace(work))
    console.print(
        f"{len(run.labels)} labels, {len(run.train)} photos to train on and {len(run.val)} to validate on"
    )
    if recipe.rehearsal and not rehearsal_share(run.train, recipe):
        console.print(
            "No rehearsal: its sources and labels must cover some training photos, and fewer than half. "
            "The pack will be too sure of itself in a new field."
        )
    if NOT_RICE not in run.labels:
        console.print(f"There is no {NOT_RICE} label, so the pack may name a problem in any picture.")

    # What would otherwise fail only after hours.
    photos = fingerprint(run.identities)
    if from_main(lambda: photos) != photos:
        raise SawahError("this machine's photos differ from the first one's: give every machine the same")
    create_backbone(recipe.student.backbone, recipe.student.pretrained, recipe.student.image_size)
    require_writable(out)

    networks = train_networks(run)
    accelerator().end_training()
    if not accelerator().is_main_process:
        sys.exit()
    summary, _, credits = terms.partition("\n\n")
    manifest, members = assemble(run, networks, out.stem, " ".join(summary.split()))

    draft = work / "unscored.sawah"
    _write(draft, manifest, "", members)
    modes = [False, True][: len(manifest.stages)]
    reports = [evaluate_samples(held_out, Pack(draft), fast) for fast in modes if held_out]
    scores = {
        f"{name} {TOP_1}{' with --fast' * report.fast}": round(scored.figures[TOP_1].value, 4)
        for report in reports
        for name, scored in report.splits.items()
        if TOP_1 in scored.figures
    }
    manifest = manifest.model_copy(update={"scores": scores})
    _write(out, manifest, write_card(manifest, reports, credits), members)
    draft.unlink()
    return manifest


def prepare_run(samples: Sequence[Sample], recipe: Recipe, workspace: Workspace) -> tuple[Run, list[Sample]]:
    """The run, and the photos that it must not touch."""
    fitting = (*FITTING_SPLITS, UNSPLIT)
    examples = with_splits(
        workspace.examples([each for each in samples if each.split in fitting]), recipe.seed
    )
    train = [example for example in examples if example.sample.split == "train"]
    labels, digests = {example.sample.label for example in train}, {example.digest for example in train}
    if len(labels) < 2:
        raise SawahError(f"training needs readable photos of two labels or more, and found {len(labels)}")
    offered = [example for example in examples if example.sample.split == "val"]
    val = [example for example in offered if example.sample.label in labels and example.digest not in digests]
    if len(val) < len(offered):
        console.print(
            f"Left out {len(offered) - len(val)} val photos that are also in train, or whose label is not."
        )
    if not val:
        raise SawahError("no photos are left to validate on: give each label at least five different photos")
    held_out = [
        each for each in (*(example.sample for example in examples), *samples) if each.split not in fitting
    ]
    return Run(recipe, workspace, train, val), held_out


def _write(path: Path, manifest: Manifest, card: str, members: Sequence[Member]) -> None:
    write_pack(
        path, [(MANIFEST, manifest.model_dump_json(indent=1).encode()), (CARD, card.encode()), *members]
    )
