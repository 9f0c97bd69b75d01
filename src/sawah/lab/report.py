"""An evaluation as Markdown tables."""

from collections.abc import Mapping

from sawah.lab.evaluate import TAUGHT_PER_LABEL, TEACHING_DRAWS, Report
from sawah.lab.figures import Figure
from sawah.lab.markdown import table
from sawah.lab.scoring import IDENTIFIED, TOP_1, WRONGLY, Figures

INTERVALS = "Brackets hold 95% intervals, from resampling groups of near-identical photos."
TEACHING = (
    f"Teaching takes {TAUGHT_PER_LABEL} photos of each rice label, and scores those in other groups. "
    f"Its figures are means of {TEACHING_DRAWS} draws. A loss has its least and greatest in brackets."
)


def markdown_report(report: Report) -> str:
    parts = [f"# {report.pack}{' with --fast' * report.fast}", INTERVALS]
    for name, scores in report.splits.items():
        parts += [f"## {name}", figure_table({"result": scores.figures})]
        parts += [breakdown_table("label", scores.by_label), breakdown_table("source", scores.by_source)]
    if report.overall:
        parts += ["## Across splits", figure_table({"result": report.overall}), TEACHING]
    return "\n\n".join(filter(None, parts))


def figure_table(columns: Mapping[str, Figures]) -> str:
    first = next(iter(columns.values()))
    rows = [
        [name, str(figure.photos), *(figure_cell(column.get(name)) for column in columns.values())]
        for name, figure in first.items()
    ]
    return table(["figure", "photos", *columns], rows)


def breakdown_table(heading: str, rows: Mapping[str, Figures]) -> str:
    names = (TOP_1, IDENTIFIED, WRONGLY)
    cells = [
        [key, str(row[IDENTIFIED].photos), *(figure_cell(row.get(name)) for name in names)]
        for key, row in rows.items()
    ]
    return table([heading, "photos", *names], cells)


def figure_cell(figure: Figure | None) -> str:
    return f"{figure.value:z.3f} [{figure.low:z.2f}, {figure.high:z.2f}]" if figure else ""
