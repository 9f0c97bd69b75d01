import csv
import io
import json
import os
import subprocess
import sys

import pytest
from pictures import jpeg, pattern, saved, write_folders
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base


@pytest.fixture
def sawah(tmp_path):
    def run(*arguments, status=0):
        result = subprocess.run(
            [sys.executable, "-m", "sawah", *arguments], capture_output=True, encoding="utf-8", cwd=tmp_path
        )
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result.stdout if status < 2 else result.stderr

    return run


@pytest.fixture
def card(tmp_path):
    files = {
        "a.JPG": jpeg(pattern(0, 0)),
        "b empty.jpg": b"",
        "c/really-png.jpg": saved(pattern(1, 0), "PNG"),
        "d-no-extension": jpeg(pattern(2, 0)),
        os.fsdecode(b"e-caf\xe9 [red]\x1b.jpg"): jpeg(pattern(0, 1)),
        "Thumbs.db": b"\xd0\xcf",
        "._a.JPG": b"\0\5",
        "notes.txt": b"text",
    }
    for name, content in files.items():
        (tmp_path / "card" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "card" / name).write_bytes(content)
    return [f"card/{name}" for name in list(files)[:5]]


def test_json_has_a_row_for_each_photo_in_order(sawah, card):
    rows = [
        json.loads(line)
        for line in sawah("identify", "card", "--format", "json", "--top", "2", status=1).splitlines()
    ]
    assert [row["photo"] for row in rows] == card
    assert [len(row["candidates"]) for row in rows] == [2, 0, 2, 2, 2]
    assert (rows[1]["verdict"], rows[1]["label"], rows[1]["reason"]) == ("error", None, "the file is empty")


def test_the_table_speaks_indonesian_and_shows_odd_names_as_text(sawah, card):
    table = sawah("identify", "card", "--lang", "id", "--fast", status=1)
    assert len(table.splitlines()) == 6
    assert "berkasnya kosong" in table
    assert "[red]\\x1b.jpg" in table


def test_together_gives_one_row(sawah, card):
    row = json.loads(sawah("identify", "card", "--together", "--format", "json", "--fast", status=1))
    assert (row["photos"], len(row["candidates"]), row["skipped"][0]["position"]) == (card, 3, 1)


def test_csv_has_time_and_position_and_keeps_names_as_text(sawah, tmp_path):
    exif = Image.Exif()
    exif[Base.DateTime] = "2026:03:01 07:30:00"
    exif.get_ifd(IFD.GPSInfo).update(
        {GPS.GPSLatitudeRef: "S", GPS.GPSLatitude: (7, 30, 0), GPS.GPSLongitude: (110, 0, 0)}
    )
    (tmp_path / '=1+1,"é".jpg').write_bytes(jpeg(pattern(0, 0), exif=exif))
    (row,) = csv.DictReader(io.StringIO(sawah("identify", '=1+1,"é".jpg', "--format", "csv", "--fast")))
    assert row["photo"] == '\'=1+1,"é".jpg'
    assert (row["taken_at"], row["latitude"], row["longitude"]) == ("2026-03-01 07:30:00", "-7.5", "110.0")
    assert 0 < float(row["probability_1"]) <= 1


def test_wrong_calls_exit_with_2(sawah, card, tmp_path):
    (tmp_path / "nothing").mkdir()
    assert "no photos in nothing" in sawah("identify", "nothing", status=2)
    assert "not a pack" in sawah("identify", "card", "--pack", "card/a.JPG", status=2)
    assert "a path is empty" in sawah("teach", "snail", "", status=2)
    assert "--top" in sawah("identify", "card", "--top", "0", status=2)
    assert "nothing was taught as snail" in sawah("forget", "snail", status=2)


def test_teach_and_forget(sawah, tmp_path):
    write_folders(tmp_path, ["snails"], 3)
    assert "Taught 3 photos as the new label golden_snail" in sawah("teach", "Golden Snail", "snails")
    assert "Forgot 1 photo " in sawah("forget", "golden_snail", "snails/0.jpg")
    assert "Forgot 2 photos" in sawah("forget", "golden_snail")


def test_pack_commands(sawah, tmp_path):
    write_folders(tmp_path / "data", ["Blast"], 2)
    assert "2 reference photos" in sawah("pack", "add-photos", "data")
    assert "2 to show" in sawah("pack", "info")
