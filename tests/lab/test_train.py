"""Whole runs, with small untrained backbones on generated pictures."""

import copy
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from pictures import jpeg, pattern, write_folders
from PIL import Image

from sawah import Identifier, SawahError
from sawah.dataset import load_samples
from sawah.lab import averaging, fit
from sawah.lab.backbone import create_backbone
from sawah.lab.distill import train_student
from sawah.lab.encoder import Encoder
from sawah.lab.evaluate import evaluate_pack
from sawah.lab.export import FLOAT_TOLERANCE, Outputs, check_graph, export_graph
from sawah.lab.fusion import fused_features
from sawah.lab.latent import with_latent
from sawah.lab.recipe import load_recipe
from sawah.lab.teacher import train_teacher, train_teachers
from sawah.lab.train import prepare_run, train_pack
from sawah.lab.view_batches import ViewBatches
from sawah.lab.views import View
from sawah.lab.workspace import Workspace
from sawah.pack import CARD, Pack
from sawah.photo import square_pixels

LABELS = ["spots", "lines", "boxes", "red"]
NETWORK = "pretrained = false\nimage_size = 64\nbatch_size = 16\nepochs = 12\nlearning_rate = 0.003"
PAPER = f"""
[teacher]
backbone = "test_resnet"
{NETWORK}
[student]
backbone = "test_efficientnet"
{NETWORK}
"""
FIELD = f"""
base = "field"
latent_size = 12
[guide]
backbone = "test_vit"
pretrained = false
image_size = 64
[rehearsal]
labels = ["red"]
[teacher]
backbone = "test_vit"
frozen_blocks = 0
{NETWORK}
[student]
backbone = "test_efficientnet"
{NETWORK}
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_folders(tmp_path_factory.mktemp("data"), LABELS, 30)


def recipe(folder, text):
    (folder / "recipe.toml").write_text(text)
    return load_recipe(str(folder / "recipe.toml"))


@pytest.fixture(scope="module")
def teacher(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    run, _ = prepare_run(load_samples(data), recipe(folder, PAPER), Workspace(folder))
    return run, train_teacher(run)


@pytest.mark.parametrize(("text", "stages"), [(PAPER, 1), (FIELD, 2)], ids=["paper", "field"])
def test_train_export_and_identify(data, tmp_path, text, stages):
    out = tmp_path / "test.sawah"
    manifest = train_pack(data, recipe(tmp_path, text), out, tmp_path / "work", terms="Free.\n\nMore.")
    identifier = Identifier(out)
    guesses = [identifier.identify(jpeg(pattern(kind, 500))).candidates[0].label for kind in range(4)]
    assert guesses == LABELS
    assert (len(manifest.stages), manifest.terms) == (stages, "Free.")
    assert manifest.scores["test top-1"] > 0.85
    assert "| spots" in Pack(out).read(CARD).decode()
    assert b"site-packages" not in out.read_bytes()
    fitted = sum(manifest.training["photos"].values())
    assert (
        evaluate_pack(data, Pack(out), None, fast=False).splits["all"].figures["top-1"].photos == 120 - fitted
    )


def test_fusion_is_the_mean_latent_of_four_views(teacher):
    run, trained = teacher
    image = run.train[0].image()
    fill = image.resize((1, 1), Image.Resampling.BOX).getpixel((0, 0))
    shifted = Image.new("RGB", image.size, fill)
    shifted.paste(image, (32, 24))
    views = [
        image,
        image.rotate(15, Image.Resampling.BICUBIC, fillcolor=fill),
        Image.fromarray(np.asarray(image)[:, ::-1]),
        shifted,
    ]
    with torch.no_grad():
        latents = trained.encoder(torch.from_numpy(np.stack([square_pixels(view, 64) for view in views])))
    fused = trained.apply_head(fused_features(run, trained))[0]
    assert (fused - latents.mean(0)).norm() < 0.3 * (latents - latents.mean(0)).norm(dim=1).min()


def test_a_killed_run_resumes_to_the_same_weights(teacher, data, tmp_path, monkeypatch):
    run, _ = prepare_run(load_samples(data), teacher[0].recipe, Workspace(tmp_path))
    set_pace, steps = fit._set_pace, []

    def dying_step(*arguments):
        steps.append(arguments[-1])
        if len(steps) == 23:
            raise KeyboardInterrupt
        set_pace(*arguments)

    monkeypatch.setattr(fit, "_set_pace", dying_step)
    with pytest.raises(KeyboardInterrupt):
        train_teacher(run)
    resumed = train_teacher(run)
    assert 0 < steps[23] <= steps[22]
    torch.testing.assert_close(resumed.encoder.state_dict(), teacher[1].encoder.state_dict())


def test_training_stops_early_when_validation_stalls(data, tmp_path):
    text = PAPER.replace("learning_rate = 0.003", "learning_rate = 1e-12\npatience = 2").replace(
        "test_resnet", "test_vit"
    )
    run, _ = prepare_run(
        load_samples(data), recipe(tmp_path, f'optimiser = "sgd"\n{text}'), Workspace(tmp_path)
    )
    history = train_teacher(run).history
    assert (history.best_epoch, history.step) == (1, 3 * round(len(run.train) / 16))


def test_a_graph_that_differs_from_pytorch_is_refused(teacher):
    run, trained = teacher
    graph, drifted = export_graph(trained, run.val), Outputs(trained.encoder, 0)
    drifted.encoder.preprocess.mean += 0.05
    with pytest.raises(SawahError, match="export refused"):
        check_graph(graph, drifted, run.val, FLOAT_TOLERANCE)


def test_one_label_is_not_enough(tmp_path):
    with pytest.raises(SawahError, match="two labels"):
        train_pack(
            write_folders(tmp_path / "d", ["a"], 5), load_recipe("paper"), tmp_path / "p", tmp_path / "w"
        )


def test_the_teachers_patches_move_with_the_picture(data, tmp_path):
    run, _ = prepare_run(load_samples(data), recipe(tmp_path, FIELD), Workspace(tmp_path))
    batches = ViewBatches(SimpleNamespace(run=run), run.recipe.distillation)
    pixels = np.zeros((64, 64, 3), np.uint8)
    pixels[8:32, 12:28] = 255
    view = View(Image.fromarray(pixels), torch.zeros(1), torch.from_numpy(pixels[::4, ::4, :1] / 255).float())
    for seed in range(12):
        image, patches = batches.vary(view, 64, np.random.default_rng(seed))
        assert np.corrcoef(np.ravel(image.convert("L").reduce(4)), patches.ravel())[0, 1] > 0.95


def test_a_transformer_can_be_the_student(data, tmp_path):
    text = FIELD.replace('"test_efficientnet"', '"test_vit"\ntoken_drop = 0.3').replace(
        "= 12\nlearn", "= 1\nlearn"
    )
    run, _ = prepare_run(load_samples(data), recipe(tmp_path, text), Workspace(tmp_path))
    student = train_student(run, with_latent(train_teacher(run), run.train, 12))
    assert student.apply_head(student.features(run.val)).shape == (len(run.val), len(LABELS) + 12)


def test_the_papers_student_has_the_papers_size():
    settings = load_recipe("paper").student.model_copy(update={"pretrained": False})
    assert Encoder(settings, 2, 16, patch_outputs=96).parameter_count() == 927_008 + 577 * 16


def test_the_second_stage_is_the_teachers_mean_rewound(data, tmp_path, monkeypatch):
    start = create_backbone("test_vit", False, 64)
    for module in ("encoder", "averaging"):
        monkeypatch.setattr(f"sawah.lab.{module}.create_backbone", lambda *_: copy.deepcopy(start))
    text = FIELD.replace("frozen_blocks = 0\npretrained = false", "frozen_blocks = 0").replace(
        "epochs = 12", "epochs = 2"
    )
    run, _ = prepare_run(load_samples(data), recipe(tmp_path, f"rewind = 0.2\n{text}"), Workspace(tmp_path))
    teachers = train_teachers(run)
    second = averaging.averaged(run, teachers)
    one, two, mean = (each.encoder.backbone.pos_embed for each in (*teachers, second))
    assert not one.allclose(two, atol=1e-4)
    torch.testing.assert_close(mean, 0.4 * one + 0.4 * two + 0.2 * start.pos_embed)
    assert second.encoder.head.weight.equal(teachers[0].encoder.head.weight)
    features = [each.features(run.val) for each in (teachers[0], averaging.averaged(run, teachers[:1]))]
    assert not any(second.features(run.val).equal(each) for each in features)


def test_teachers_that_start_apart_are_never_averaged(data, tmp_path):
    text = FIELD.replace("epochs = 12", "epochs = 1")
    run, _ = prepare_run(load_samples(data), recipe(tmp_path, text), Workspace(tmp_path))
    assert len(train_teachers(run)) == 1


def test_a_transformer_that_int8_would_spoil_stays_in_float(data, tmp_path, monkeypatch):
    text = FIELD.replace("epochs = 12", "epochs = 1")
    run, _ = prepare_run(load_samples(data), recipe(tmp_path, text), Workspace(tmp_path))
    trained = with_latent(train_teacher(run), run.train, 12)
    monkeypatch.setattr("sawah.lab.export.INT8_TOLERANCE", 0)
    check_graph(export_graph(trained, run.val), Outputs(trained.encoder, 4), run.val, FLOAT_TOLERANCE)
