"""Advice that an agronomist writes in `$SAWAH_HOME/advice`."""

import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from sawah.advice import advice_for, advised_labels, display_name, wording
from sawah.errors import SawahError

REVIEW = '\n[review]\nby = "District office"\ndate = 2027-01-31\n'
# Each example overwrites the one file that it reads.
QUICK = settings(
    max_examples=50, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def save(folder: Path, text: str, name: str = "golden_snail.en.toml", encoding: str = "utf-8") -> None:
    (folder / name).write_bytes(text.encode(encoding))


def test_the_documented_example_works(folder):
    page = (Path(__file__).parents[2] / "docs" / "advice.md").read_text("utf-8")
    entry, sources, review = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    save(folder, entry + review)
    save(folder, sources, "sources.toml")
    advice = advice_for("golden_snail", "en")
    assert advice.sources["field-notes"].grade == "direct"
    assert advice.review.by == "Name, institution"
    assert {"golden_snail", "sources"} & set(advised_labels()) == {"golden_snail"}


def test_a_review_releases_doses_and_thresholds_without_a_restart(folder, snail):
    save(folder, snail)
    before = advice_for("golden_snail", "en")
    save(folder, snail + REVIEW)
    after = advice_for("golden_snail", "en")

    assert (before.agents[0].dose, before.thresholds) == (None, ())
    assert before.notice == wording("en").unreviewed_local
    assert "kau-etl" not in before.sources
    assert (after.agents[0].dose.text, after.thresholds[0].text) == ("50 ducks/ha.", "2 per m².")
    assert after.notice == "Reviewed by an agronomist: District office, 2027-01-31."
    assert after.dose_notice is None


def test_a_file_replaces_the_shipped_one_in_its_language_only(folder, snail):
    save(folder, snail, "blast.en.toml")
    assert advice_for("blast", "en").name == display_name("blast", "en") == "Golden snail"
    assert advice_for("blast", "id").name == display_name("blast", "id") == "Blas daun"


def test_a_label_in_one_language_is_shown_for_both(folder, snail):
    save(folder, snail, "golden_snail.id.toml")
    assert advice_for("golden_snail", "en").language == "id"


def test_a_file_saved_on_windows_reads_like_a_clean_one(folder, snail):
    save(folder, snail, "golden_snail.id.toml")
    save(folder, snail.replace("\n", "\r\n"), "Golden Snail.EN.toml", "utf-8-sig")
    clean, windows = advice_for("golden_snail", "id"), advice_for("golden_snail", "en")
    assert (windows.language, windows.sign, windows.agents) == ("en", clean.sign, clean.agents)


def test_what_other_programs_leave_beside_a_file_is_ignored(folder, snail):
    for name in ["._golden_snail.en.toml", "golden_snail.en.toml~", "notes.txt"]:
        save(folder, "junk", name)
    save(folder, snail)
    assert advice_for("golden_snail", "en").name == "Golden snail"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("refer =", "refers =", "refers: Extra inputs"),
        ('["ppah"]', "[]", "summary.sources"),
        ('["ppah"]', '["my-book"]', "unknown source my-book"),
        ('"Golden snail"', "“Golden snail”", "not valid TOML.*line 1"),
        ("[[agents]]", 'review = { by = "Office", date = "01/02/2027" }\n[[agents]]', "review.date"),
    ],
)
def test_a_mistake_is_named_with_its_file(folder, snail, old, new, cause):
    save(folder, snail.replace(old, new))
    with pytest.raises(SawahError, match=f"golden_snail.en.toml: .*{cause}"):
        advice_for("golden_snail", "en")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(folder, snail, encoding):
    save(folder, snail, encoding=encoding)
    with pytest.raises(SawahError, match="not UTF-8"):
        advice_for("golden_snail", "en")


@pytest.mark.parametrize("name", ["blast.toml", "blast.en.toml.txt", "blast.fr.toml"])
def test_a_misnamed_file_is_reported_not_ignored(folder, snail, name):
    save(folder, snail, name)
    with pytest.raises(SawahError, match=r"rename it to blast\.en\.toml"):
        advice_for("blast", "en")


def test_two_files_for_one_label_are_refused(folder, snail):
    save(folder, snail)
    save(folder, snail, "golden-snail.en.toml")
    with pytest.raises(SawahError, match="keep one"):
        advice_for("golden_snail", "en")


def test_a_broken_file_costs_no_name_and_no_other_label(folder):
    save(folder, "junk", "blast.en.toml")
    assert display_name("blast", "en") == "Leaf blast"
    assert advice_for("tungro", "en").name == "Tungro"


@seed(1)
@QUICK
@given(
    amount=st.from_regex(r"[1-9][0-9]{0,2}([.,][0-9]{1,3})? ?", fullmatch=True),
    unit=st.sampled_from(["g/L", "mL", "KG", "cc", "liter", "sendok", "wasps/ha", "ekor per hektar"]),
    place=st.sampled_from(["Look for snails.", "Pick them off.", "Herd the ducks in."]),
)
def test_a_dose_outside_its_field_needs_a_review(folder, snail, amount, unit, place):
    text = snail.replace(place, f"Use {amount}{unit} weekly.")
    save(folder, text)
    with pytest.raises(SawahError, match="looks like a dose"):
        advice_for("golden_snail", "en")
    save(folder, text + REVIEW)
    assert f"{amount}{unit}" in advice_for("golden_snail", "en").model_dump_json()


@seed(2)
@QUICK
@given(data=st.data())
def test_a_damaged_file_gives_a_message_or_still_hides_its_dose(folder, snail, data):
    start = data.draw(st.integers(0, len(snail)))
    end = start + data.draw(st.integers(0, 80))
    save(folder, snail[:start] + data.draw(st.text(max_size=3)) + snail[end:])
    try:
        advice = advice_for("golden_snail", "en")
    except SawahError as error:
        assert "golden_snail.en.toml" in str(error)
    else:
        assert "ducks/ha" not in advice.model_dump_json()
