"""What the shipped advice promises."""

import re
from xml.etree import ElementTree

import pytest

from sawah.advice import LANGUAGES, advice_for, checks_for, drawing, wording
from sawah.advice.entry import Entry
from sawah.advice.files import SHIPPED, read_entry, read_sources
from sawah.advice.model import facts_in

LABELS = sorted({path.name.partition(".")[0] for path in SHIPPED.glob("*.*.toml")})
PAPER_AGENTS = {
    "bacterial_leaf_blight": "Paenibacillus polymyxa",
    "blast": "Pseudomonas fluorescens",
    "brown_planthopper": "Beauveria bassiana",
    "brown_spot": "Trichoderma viride",
    "rice_leafhopper": "Metarhizium anisopliae",
    "yellow_stem_borer": "Trichogramma japonicum",
}
CHEMICALS = re.compile(
    r"a[zs]ol|me[ck]tin|met(?:h)?rin|[ck]lopri|pyrifos|pirifos|[ck]arb(?:endazim|ofuran)|fipronil|buprofezin"
    r"|endosulfan|man[ck]ozeb|strobin|m[iy][cs]in\b|copper|tembaga",
    re.IGNORECASE,
)


def entry(label: str, language: str) -> Entry:
    return read_entry(SHIPPED / f"{label}.{language}.toml")


def numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("label", LABELS)
def test_shows_no_dose_threshold_or_chemical_and_says_it_is_unreviewed(label, language):
    advice, written = advice_for(label, language), entry(label, language)
    shown = advice.model_dump_json()
    hidden = [*written.thresholds, *(agent.dose for agent in written.agents if agent.dose)]
    assert [fact.text for fact in hidden if fact.text in shown] == []
    assert CHEMICALS.findall(written.model_dump_json()) == []
    assert advice.notice == wording(language).unreviewed
    assert advice.dose_notice == (wording(language).follow_label if advice.agents else None)


@pytest.mark.parametrize("label", LABELS)
def test_languages_agree_on_sources_numbers_and_agents(label):
    english, indonesian = entry(label, "en"), entry(label, "id")
    assert [agent.name for agent in english.agents] == [agent.name for agent in indonesian.agents]
    assert english.look_alikes.keys() == indonesian.look_alikes.keys() <= set(LABELS) - {label}
    for one, other in zip(facts_in(english), facts_in(indonesian), strict=True):
        assert (one.sources, numbers(one.text)) == (other.sources, numbers(other.text))
        assert one.text != other.text or not re.search(r"[a-z]{3}", one.text)


@pytest.mark.parametrize(("label", "agent"), PAPER_AGENTS.items())
def test_each_of_the_papers_six_names_an_agent(label, agent):
    assert agent in [each.name for each in advice_for(label, "en").agents]


@pytest.mark.parametrize("label", ["healthy", "natural_enemy"])
def test_harmless_things_are_left_alone(label):
    assert re.match(r"Leave .* alone", advice_for(label, "en").summary.text)
    assert advice_for(label, "id").summary.text.startswith("Biarkan")
    assert advice_for(label, "en").agents == ()


def test_every_source_is_cited_and_has_an_address():
    sources = read_sources(SHIPPED)
    cited = {key for label in LABELS for fact in facts_in(entry(label, "en")) for key in fact.sources}
    assert cited == sources.keys()
    assert [key for key, source in sources.items() if not source.url] == ["editorial"]


def test_no_dose_or_threshold_rests_on_an_unattributed_source():
    sources = read_sources(SHIPPED)
    for written in (entry(label, "en") for label in LABELS):
        for fact in facts_in((written.thresholds, *(agent.dose for agent in written.agents))):
            assert {sources[key].grade for key in fact.sources} & {"direct", "second-hand"}, fact.text


def test_checks_carry_no_treatment():
    advice, checks = advice_for("blast", "en"), checks_for("blast", "en")
    assert checks.checks == advice.checks
    assert set(facts_in(checks)) == {advice.sign, *advice.checks, *advice.look_alikes.values()}
    assert checks.sources.keys() == {"irri-blast", "ppp-blast", "editorial"}


def test_every_label_has_its_own_drawing_of_plain_shapes():
    drawings = {drawing(label) for label in [*LABELS, "not_rice", "golden_snail"]}
    assert len(drawings) == len(LABELS) + 2
    for svg in drawings:
        for element in ElementTree.fromstring(svg).iter():
            assert element.tag.partition("}")[2] in {"svg", "g", "rect", "path", "circle", "ellipse"}
            # Drawings share a page, under a policy that may forbid inline styles and scripts.
            assert not [name for name in element.attrib if re.search(r"^(id|style)$|^on|href", name)]
