"""CSV that a spreadsheet opens correctly, with users' text kept as text."""

import csv
from collections.abc import Iterable, Sequence
from typing import TextIO

Cell = str | float | None

FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Each row is flushed as it comes. Open `stream` with `newline=""`."""
    writer = csv.writer(stream, quoting=csv.QUOTE_MINIMAL)
    writer.writerow(columns)
    for row in rows:
        writer.writerow([_as_text(cell) if isinstance(cell, str) else cell for cell in row])
        stream.flush()


def _as_text(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r")) else text
