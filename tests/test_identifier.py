import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from pictures import jpeg, pattern
from PIL import Image, ImageEnhance, ImageFilter

from sawah import Identifier, SawahError
from sawah.reasons import in_language

PHOTO, OTHER = jpeg(pattern(0, 0)), jpeg(pattern(1, 0))


@pytest.fixture(params=[False, True], ids=["default", "fast"])
def identifier(request):
    return Identifier(fast=request.param)


def test_paths_bytes_and_images_agree(identifier, tmp_path, home):
    (tmp_path / "a.jpg").write_bytes(PHOTO)
    diagnosis = identifier.identify(PHOTO, top=99)
    for source in (tmp_path / "a.jpg", str(tmp_path / "a.jpg"), Image.open(io.BytesIO(PHOTO))):
        assert identifier.identify(source, top=99) == diagnosis
    probabilities = [candidate.probability for candidate in diagnosis.candidates]
    assert probabilities == sorted(probabilities, reverse=True)
    assert (len(probabilities), sum(probabilities)) == (18, pytest.approx(1, abs=0.002))
    assert len(diagnosis.similar) == 5
    assert not home.exists()


def test_repeats_of_a_photo_change_nothing(identifier):
    assert identifier.identify(*[PHOTO] * 5).candidates == identifier.identify(PHOTO).candidates
    assert identifier.identify(OTHER, *[PHOTO] * 5).candidates == identifier.identify(OTHER, PHOTO).candidates
    assert identifier.identify(OTHER, PHOTO).candidates != identifier.identify(PHOTO).candidates


def test_bad_photos_among_several_are_named_and_left_out(identifier):
    diagnosis = identifier.identify(b"", Image.new("RGB", (300, 300)), PHOTO)
    assert diagnosis.candidates == identifier.identify(PHOTO).candidates
    assert [(each.position, each.verdict) for each in diagnosis.skipped] == [(0, "error"), (1, "retake")]


def test_an_unreadable_photo_is_a_verdict(identifier, tmp_path):
    diagnosis = identifier.identify(tmp_path / "missing.jpg")
    assert (diagnosis.verdict, diagnosis.label, diagnosis.candidates) == ("error", None, [])
    assert "No such file" in diagnosis.reason
    assert "tidak ditemukan" in in_language(diagnosis, "id").reason


def test_wrong_calls_raise(identifier):
    with pytest.raises(SawahError, match="not 0"):
        identifier.identify()
    with pytest.raises(SawahError, match="top"):
        identifier.identify(PHOTO, top=0)


SPOILT = {
    "too_dark": lambda image: ImageEnhance.Brightness(image).enhance(0.1),
    "blown_out": lambda image: image.point(lambda level: 225 + level // 4),
    "blank": lambda image: Image.new("RGB", image.size, (90, 140, 80)),
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(min(image.size) / 30)),
    "too_small": lambda image: image.resize((40, 30)),
}


@pytest.mark.parametrize("flaw", SPOILT)
def test_a_spoilt_photo_is_retaken(flaw):
    diagnosis = Identifier(fast=True).identify(jpeg(SPOILT[flaw](pattern(0, 0))))
    assert (diagnosis.verdict, diagnosis.label, diagnosis.reason_code) == ("retake", None, flaw)
    assert len(diagnosis.candidates) == 3
    assert in_language(diagnosis, "id").reason != diagnosis.reason


def test_threads_can_share_an_identifier(identifier):
    photos = [jpeg(pattern(seed, seed)) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(identifier.identify, photos)) == list(map(identifier.identify, photos))


@pytest.mark.parametrize(("fast", "least_named"), [(False, 0.55), (True, 0.2)], ids=["default", "fast"])
def test_real_photos_are_named_and_seldom_wrongly(rice_photos, fast, least_named):
    identifier = Identifier(fast=fast)
    photos = sorted((rice_photos / "val").glob("*/*.jpg"))[::6]
    answers = [(photo.parent.name, identifier.identify(photo)) for photo in photos]
    named = [diagnosis.label == truth for truth, diagnosis in answers if diagnosis.verdict == "identified"]
    assert sum(diagnosis.candidates[0].label == truth for truth, diagnosis in answers) > 0.7 * len(photos)
    assert len(named) > least_named * len(photos)
    assert sum(named) > 0.9 * len(named)
