import io
import json
import shutil
import tracemalloc
import zipfile

import numpy as np
import pytest
from faults.kit import TINY_PACK
from pictures import jpeg, pattern, write_folders

from sawah import Identifier, PackError, SawahError
from sawah.album import add_photos
from sawah.pack import MANIFEST, SHIPPED, Pack, install_pack, installed_path


def altered(path, changes):
    """The shipped pack with some members replaced, or removed where given None."""
    with zipfile.ZipFile(SHIPPED) as source, zipfile.ZipFile(path, "w") as target:
        for name, content in ({name: source.read(name) for name in source.namelist()} | changes).items():
            if content is not None:
                target.writestr(name, content)
    return path


def manifest(**changes):
    return {MANIFEST: json.dumps(json.loads(Pack(SHIPPED).read(MANIFEST)) | changes)}


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def test_an_installed_pack_is_used(tmp_path):
    install_pack(altered(tmp_path / "mine.sawah", manifest(name="mine")))
    assert Identifier(fast=True).pack.manifest.name == "mine"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (lambda: manifest(format=3, labels=None), "newer format 3.*upgrade sawah"),
        (lambda: manifest(labels=["a", "b"]), "do not fit its labels"),
        (lambda: manifest(labels=["../a", "b"]), "written like brown_spot"),
        (lambda: manifest(policies=[]), "policies do not fit"),
        (lambda: {MANIFEST: b"[]"}, "not a pack's description"),
        (lambda: {"student.onnx": None}, "student.onnx is missing"),
        (lambda: {"student.onnx": b"junk"}, "encoder does not load"),
        (lambda: {"gallery/student.npy": npy(np.array([{"a": 1}]))}, "not an array of plain values"),
        (
            lambda: {"gallery/student.npy": npy(Pack(SHIPPED).array("gallery/student.npy")[:, :3])},
            "does not fit",
        ),
    ],
)
def test_a_bad_pack_is_refused_and_the_installed_one_stays(tmp_path, changes, message):
    before = altered(tmp_path / "good.sawah", manifest(name="good")).read_bytes()
    installed_path().parent.mkdir()
    installed_path().write_bytes(before)
    with pytest.raises(PackError, match=message):
        install_pack(altered(tmp_path / "bad.sawah", changes()))
    assert installed_path().read_bytes() == before
    assert list(installed_path().parent.iterdir()) == [installed_path()]


def test_a_cut_or_corrupted_file_is_refused(tmp_path):
    whole = SHIPPED.read_bytes()
    middle = len(whole) // 2
    for data in (whole[:middle], whole[:middle] + b"bit rot" + whole[middle + 7 :], b""):
        (tmp_path / "bad.sawah").write_bytes(data)
        with pytest.raises(PackError, match="damaged"):
            install_pack(tmp_path / "bad.sawah")


def test_no_member_is_ever_written_out(tmp_path, home):
    install_pack(altered(tmp_path / "odd.sawah", {"../escaped.txt": b"x"}))
    assert {path.name for path in tmp_path.rglob("*")} == {"odd.sawah", home.name, "pack.sawah"}


def test_added_photos_become_references_and_change_no_answer(tmp_path):
    labels, skipped = ["blast", "tungro", "snail"], []
    photos = [
        (path, path.parent.name) for path in sorted(write_folders(tmp_path / "d", labels, 2).glob("*/*"))
    ]
    before = Identifier().identify(photos[0][0])
    assert add_photos(Pack(), photos[:1], print) == 1
    assert add_photos(Pack(), photos, lambda path, why: skipped.append(why)) == 4
    assert skipped == ["the pack has no label snail; teach it instead"] * 2
    identifier = Identifier()
    after = identifier.identify(photos[0][0])
    assert after.candidates == before.candidates
    assert (after.similar[0].label, after.similar[0].distance) == ("blast", pytest.approx(0, abs=1e-3))
    assert identifier.reference_photo(after.similar[0].reference).startswith(b"\xff\xd8")
    assert identifier.reference_photo(before.similar[0].reference) is None


def test_added_photos_do_not_hide_a_newer_shipped_pack(tmp_path, monkeypatch):
    add_photos(Pack(), [(write_folders(tmp_path, ["a"], 1) / "a" / "0.jpg", "blast")], print)
    monkeypatch.setattr("sawah.pack.SHIPPED", altered(tmp_path / "new.sawah", manifest(name="newer")))
    assert Pack().manifest.name == "newer"


def test_adding_no_usable_photo_installs_nothing(tmp_path):
    with pytest.raises(SawahError, match="none of these photos"):
        add_photos(Pack(), [(tmp_path / "missing.jpg", "blast")], print)
    assert not installed_path().exists()


def test_taught_photos_are_embedded_again_under_another_pack(tmp_path):
    photos = [jpeg(pattern(0, seed)) for seed in range(3)]
    Identifier(fast=True).teach("snail", *photos)
    stages = json.loads(Pack().read(MANIFEST))["stages"]
    resized = [stages[0], stages[0] | {"name": "second", "fingerprint": "other"}]
    student = {
        f"{folder}second.{kind}": Pack().read(f"{folder}student.{kind}")
        for folder, kind in [("", "onnx"), ("gallery/", "npy")]
    }
    install_pack(altered(tmp_path / "other.sawah", manifest(stages=resized) | student))
    nearest = Identifier().identify(photos[0]).similar[0]
    assert (nearest.label, nearest.taught) == ("snail", True)


def test_the_shipped_pack_is_within_its_budget_and_holds_no_photo():
    pack = Pack(SHIPPED)
    student, second = pack.manifest.stages
    assert len(pack.manifest.labels) == 18
    assert student.gmacs < 0.4 < second.gmacs < 7
    assert SHIPPED.stat().st_size < 40_000_000
    assert {name.rpartition(".")[2] for name in pack.members} == {"json", "md", "npy", "onnx"}
    assert pack.read("card.md").decode().strip() == SHIPPED.with_name("card.md").read_text("utf-8").strip()


def test_a_damaged_pack_from_another_archiver_is_refused(tmp_path):
    path = tmp_path / "lzma.sawah"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr(MANIFEST, str(list(range(1000))))
    content = path.read_bytes()
    path.write_bytes(content[:48] + b"\xff" * 12 + content[60:])
    with pytest.raises(PackError, match="cannot be read"):
        install_pack(path)


def test_checking_a_pack_does_not_hold_a_large_member(tmp_path):
    path = shutil.copy(TINY_PACK, tmp_path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("extra", bytes(30_000_000))
    tracemalloc.start()
    try:
        Pack(path).verify()
        assert tracemalloc.get_traced_memory()[1] < 15_000_000
    finally:
        tracemalloc.stop()
