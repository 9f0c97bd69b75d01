"""From a label to its name, checks and advice."""

from contextlib import suppress
from functools import cache

from sawah.advice import files
from sawah.advice.model import Advice, Checks, Language, Source, facts_in
from sawah.advice.wording import wording
from sawah.errors import SawahError
from sawah.labels import NOT_RICE, normalise_label


def advised_labels() -> list[str]:
    """The labels that have advice, shipped or the user's, in alphabetical order."""
    return sorted(files.labels())


def advice_for(label: str, language: Language) -> Advice | None:
    """The advice for `label`, or None. A label written in one language only is given in that language."""
    label = normalise_label(label)
    found = files.find(label, language)
    if found is None:
        return None
    path, language = found
    entry = files.read_entry(path)
    sources = files.read_sources(path.parent)
    if unknown := {key for fact in facts_in(entry) for key in fact.sources} - sources.keys():
        raise SawahError(
            f"{path}: unknown source {', '.join(sorted(unknown))}; "
            f"describe it in {path.with_name(files.SOURCES_FILE)}"
        )

    entry, words = entry.released(), wording(language)
    if entry.review:
        notice = words.reviewed.format(by=entry.review.by, date=entry.review.date)
    else:
        notice = words.unreviewed if path.parent == files.SHIPPED else words.unreviewed_local
    return Advice(
        **dict(entry),
        label=label,
        language=language,
        notice=notice,
        dose_notice=words.follow_label if any(agent.dose is None for agent in entry.agents) else None,
        sources=_cited(entry, sources),
    )


def checks_for(label: str, language: Language) -> Checks | None:
    """What an `unsure` verdict may show for `label`: how to recognise it, never how to treat it."""
    advice = advice_for(label, language)
    if advice is None:
        return None
    fields = {name: getattr(advice, name) for name in Checks.model_fields}
    return Checks.model_validate(fields | {"sources": _cited(fields, advice.sources)})


def display_name(label: str, language: Language) -> str:
    """The name that people read. A broken advice file costs only the name that it would have given."""
    label = normalise_label(label)
    if label == NOT_RICE:
        return wording(language).not_rice
    with suppress(SawahError):
        found = files.find(label, language)
        if found and found[0].parent != files.SHIPPED:
            return files.read_entry(found[0]).name
    if language in files.shipped_paths(label):
        return _shipped_name(label, language)
    return label.replace("_", " ").capitalize()


@cache
def _shipped_name(label: str, language: Language) -> str:
    return files.read_entry(files.shipped_paths(label)[language]).name


def _cited(value: object, sources: dict[str, Source]) -> dict[str, Source]:
    return {key: sources[key] for fact in facts_in(value) for key in fact.sources}
