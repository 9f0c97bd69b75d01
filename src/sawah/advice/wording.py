"""The headings and notices around advice, shared by every interface."""

from dataclasses import dataclass

from sawah.advice.model import Grade, Language


@dataclass(frozen=True)
class Wording:
    # Headings, named after the fields of `Advice` and `Agent`.
    sign: str
    checks: str
    look_alikes: str
    summary: str
    agents: str
    when: str
    how: str
    evidence: str
    dose: str
    natural_enemies: str
    cultural: str
    avoid: str
    thresholds: str
    refer: str
    sources: str
    grades: dict[Grade, str]

    not_rice: str
    not_rice_hint: str
    unreviewed: str
    unreviewed_local: str
    reviewed: str  # {by}, {date}
    follow_label: str
    no_advice: str  # {name}
    how_to_add: str  # {path}
    unknown_label: str  # {label}
    closest_labels: str
    advised_labels: str


_WORDING: dict[Language, Wording] = {
    "en": Wording(
        sign="Tell-tale sign",
        checks="Check first",
        look_alikes="Looks like",
        summary="If the check fits",
        agents="Biological agents",
        when="When",
        how="How",
        evidence="Evidence",
        dose="Dose",
        natural_enemies="Protect these natural enemies",
        cultural="What to do in the field",
        avoid="What not to do",
        thresholds="Action thresholds",
        refer="Call the extension officer",
        sources="Sources",
        grades={
            "direct": "read at its publisher",
            "second-hand": "second-hand",
            "unattributed": "second-hand, publisher not named",
            "editorial": "editorial",
        },
        not_rice="Not rice",
        not_rice_hint="This is not a rice plant or a known insect, so there is nothing to treat.",
        unreviewed="An AI model compiled this advice from its sources. No agronomist has reviewed it.",
        unreviewed_local=(
            "This advice was added on this device and may hold text compiled by an AI model. "
            "No agronomist has reviewed it."
        ),
        reviewed="Reviewed by an agronomist: {by}, {date}.",
        follow_label="For the dose, follow the product's label or ask the extension officer.",
        no_advice="There is no advice for {name} yet. Ask the extension officer.",
        how_to_add="To add advice, write it in {path} (the format is in docs/advice.md).",
        unknown_label="there is no label {label}.",
        closest_labels="Closest labels",
        advised_labels="Labels with advice",
    ),
    "id": Wording(
        sign="Ciri khas",
        checks="Periksa dulu",
        look_alikes="Mirip dengan",
        summary="Jika cirinya cocok",
        agents="Agens hayati",
        when="Kapan",
        how="Cara",
        evidence="Bukti",
        dose="Dosis",
        natural_enemies="Lindungi musuh alami ini",
        cultural="Yang perlu dilakukan di sawah",
        avoid="Jangan lakukan",
        thresholds="Ambang pengendalian",
        refer="Hubungi penyuluh",
        sources="Sumber",
        grades={
            "direct": "dibaca dari penerbitnya",
            "second-hand": "sumber tidak langsung",
            "unattributed": "sumber tidak langsung, penerbit tidak disebut",
            "editorial": "pertimbangan penyusun",
        },
        not_rice="Bukan padi",
        not_rice_hint="Ini bukan tanaman padi atau serangga yang dikenal, jadi tidak perlu tindakan.",
        unreviewed="Saran ini disusun oleh model AI dari berbagai sumber. Belum diperiksa ahli agronomi.",
        unreviewed_local=(
            "Saran ini ditambahkan di perangkat ini dan mungkin memuat teks susunan model AI. "
            "Belum diperiksa ahli agronomi."
        ),
        reviewed="Sudah diperiksa ahli agronomi: {by}, {date}.",
        follow_label="Untuk dosis, ikuti label kemasan atau tanyakan kepada penyuluh.",
        no_advice="Belum ada saran untuk {name}. Tanyakan kepada penyuluh.",
        how_to_add="Untuk menambah saran, tulis di {path} (formatnya ada di docs/advice.md).",
        unknown_label="tidak ada label {label}.",
        closest_labels="Label yang paling mirip",
        advised_labels="Label yang sudah ada sarannya",
    ),
}


def wording(language: Language) -> Wording:
    """The headings and notices in `language`."""
    return _WORDING[language]
