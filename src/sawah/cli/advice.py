"""`sawah advice`: print the advice for a label."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from sawah.cli.options import Lang, LangOption, plain_console
from sawah.errors import SawahError
from sawah.labels import NOT_RICE

if TYPE_CHECKING:
    from rich.console import RenderableType

    from sawah.advice import Advice, Fact, Language


def advice(
    label: Annotated[str, typer.Argument(help="A label, such as blast or brown_planthopper.")],
    lang: LangOption = Lang.EN,
) -> None:
    """Show how to check a problem in the field, and what to do about it without chemicals."""
    from sawah.advice import advice_for, advised_labels, display_name, wording
    from sawah.advice.files import user_folder
    from sawah.naming import label_named

    label = label_named(label, [*advised_labels(), NOT_RICE])
    language: Language = lang.value
    words, console = wording(language), plain_console()
    if found := advice_for(label, language):
        for block in _page(found):
            console.print(block)
        for number, source in enumerate(found.sources.values(), 1):
            grade = "" if source.grade == "direct" else f" ({words.grades[source.grade]})"
            line = f"{number:3} {source.title}{grade} {source.url or ''}".rstrip()
            # Soft wrapping keeps each address in one piece, so that it can be copied.
            console.print(line, style="dim", soft_wrap=True)
    elif label == NOT_RICE:
        console.print(words.not_rice_hint)
    else:
        _require_known(label, language)
        console.print(words.no_advice.format(name=display_name(label, language)))
        path = user_folder() / f"{label}.{language}.toml"
        console.print(words.how_to_add.format(path=path), soft_wrap=True)


def _require_known(label: str, language: "Language") -> None:
    from sawah.advice import advised_labels, display_name, wording
    from sawah.advice.spelling import closest_labels
    from sawah.notebook.taught import TaughtPhotos
    from sawah.pack import Pack

    known = {photo.label for photo in TaughtPhotos().all()}
    if label in known or label in (packed := Pack().manifest.labels):
        return
    words, advised = wording(language), advised_labels()
    closest = closest_labels(label, known.union(packed, advised))
    heading = words.closest_labels if closest else words.advised_labels
    lines = "".join(f"\n  {other}: {display_name(other, language)}" for other in closest or advised)
    raise SawahError(f"{words.unknown_label.format(label=label)} {heading}:{lines}")


def _page(entry: "Advice") -> "Iterator[RenderableType]":
    from rich.table import Table
    from rich.text import Text

    from sawah.advice import display_name, wording

    words = wording(entry.language)
    numbers = {key: number for number, key in enumerate(entry.sources, 1)}

    def cite(fact: "Fact", lead: str = "") -> Text:
        marks = ",".join(str(number) for number in sorted(numbers[key] for key in fact.sources))
        return Text.assemble((f"{lead}: " if lead else "", "bold"), fact.text, (f" [{marks}]", "dim"))

    def section(heading: str, lines: Iterable[Text]) -> "Iterator[RenderableType]":
        table = Table.grid(padding=(0, 1))
        table.add_column()
        table.add_column(overflow="fold")
        for line in lines:
            table.add_row(" -", line)
        if table.row_count:
            yield Text(f"\n{heading}", style="bold green")
            yield table

    agents = []
    for agent in entry.agents:
        details = {
            words.when: agent.when,
            words.how: agent.how,
            words.dose: agent.dose,
            words.evidence: agent.evidence,
        }
        lines = [cite(fact, lead) for lead, fact in details.items() if fact]
        agents.append(Text("\n").join([Text(agent.name, style="bold italic"), *lines]))
    agents += [Text(entry.dose_notice)] if entry.dose_notice else []
    look_alikes = (cite(note, display_name(key, entry.language)) for key, note in entry.look_alikes.items())

    scientific_name = f" ({entry.scientific_name})" if entry.scientific_name else ""
    yield Text.assemble((entry.name, "bold"), (scientific_name, "italic"))
    yield Text(entry.notice, style="yellow")
    yield from section(words.checks, [cite(entry.sign, words.sign), *map(cite, entry.checks)])
    yield from section(words.look_alikes, look_alikes)
    yield from section(words.summary, [cite(entry.summary)])
    yield from section(words.agents, [*agents, *map(cite, entry.agent_notes)])
    yield from section(words.natural_enemies, map(cite, entry.natural_enemies))
    yield from section(words.cultural, map(cite, entry.cultural))
    yield from section(words.avoid, map(cite, entry.avoid))
    yield from section(words.thresholds, map(cite, entry.thresholds))
    yield from section(words.refer, map(cite, entry.refer))
    yield Text(f"\n{words.sources}", style="bold green")
