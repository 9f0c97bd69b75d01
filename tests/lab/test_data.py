import pytest
from pictures import pattern, write_folders
from PIL import ImageOps

from sawah import SawahError
from sawah.dataset import Sample, load_samples
from sawah.lab.recipe import load_recipe
from sawah.lab.split import with_splits
from sawah.lab.workspace import Workspace


def test_folders_as_people_name_them(tmp_path):
    write_folders(tmp_path / "Train", ["Brown Spot", "brown_spot/nested"], 1)
    write_folders(tmp_path / "Validation", ["brown-spot"], 1)
    (tmp_path / "Train" / "Brown Spot" / "Thumbs.db").touch()
    found = [(sample.split, sample.label) for sample in load_samples(tmp_path)]
    assert found == [("train", "brown_spot"), ("train", "brown_spot"), ("val", "brown_spot")]


@pytest.mark.parametrize(
    "text",
    [
        "path,label,split\na/1.jpg,blast,val\n",
        '\ufeffPath;Label;Split;\r\n\r\n"a\\1.jpg"; Blast ;Valid;\r\n;;;\r\n',
        "sep=;\nPhotos, 2026;;\npath;label;split\na/1.jpg;blast;val\n",
        "label\tsplit\tpath\nblast\tval\ta/1.jpg\nblast\tval\ta/1.jpg",
    ],
)
def test_manifests_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "manifest.csv").write_text(text, "utf-8")
    assert load_samples(tmp_path) == [Sample(tmp_path / "a/1.jpg", "blast", "val")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.jpg,blast\n", "must name the columns"),
        ("path,label\na.jpg,\n", "line 2: each row needs"),
        ("path,label\na.jpg,blast\na.jpg,tungro\n", "line 3: a.jpg is listed twice"),
    ],
)
def test_bad_manifests_name_the_cause(tmp_path, text, message):
    (tmp_path / "manifest.csv").write_text(text)
    with pytest.raises(SawahError, match=message):
        load_samples(tmp_path)


def test_a_work_folder_among_the_photos_is_not_a_label(tmp_path):
    samples = load_samples(write_folders(tmp_path, ["a", "b"], 2))
    examples = Workspace(tmp_path / "mine.run").examples([*samples, Sample(tmp_path / "a", "a")])
    assert len(examples) == 4
    assert load_samples(tmp_path) == samples


def test_splitting_keeps_copies_together(tmp_path):
    data = write_folders(tmp_path / "data", ["a", "b"], 10)
    for seed in range(10):
        ImageOps.mirror(pattern(0, seed)).resize((200, 150)).save(data / "a" / f"{seed}.png")
    samples = [
        example.sample for example in with_splits(Workspace(tmp_path).examples(load_samples(data)), seed=0)
    ]
    assert len({(sample.label, sample.path.stem, sample.split) for sample in samples}) == 20
    assert len({(sample.label, sample.split) for sample in samples}) == 6
    assert sum(sample.split == "train" for sample in samples) == 18


def test_the_paper_recipe_holds_the_papers_best_settings():
    recipe = load_recipe("paper")
    assert (recipe.distance, recipe.optimiser, recipe.latent_size) == ("pearson", "adamw", 16)
    assert (recipe.teacher.backbone, recipe.teacher.epochs, recipe.teacher.batch_size) == (
        "resnet50.a1_in1k",
        100,
        16,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[teacher]\nepoch = 3", "teacher.epoch"),
        ('distance = "city"', "euclidean"),
        ("seed = ", "not valid TOML"),
    ],
)
def test_bad_recipes_name_the_cause(tmp_path, text, message):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(SawahError, match=message):
        load_recipe(str(tmp_path / "r.toml"))
