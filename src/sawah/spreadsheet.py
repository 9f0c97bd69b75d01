"""CSV that a spreadsheet opens correctly, with users' text kept as text."""

import csv
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TextIO

Cell = str | float | datetime | None

# What a spreadsheet would take for a formula, a number or a date.
NOT_PLAIN_TEXT = re.compile(r"\s*[=+\-@]|[\t\r]|\s*\d[\d\s.,/:%-]*(e[+-]?\d+)?$", re.IGNORECASE)


def write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Each row is flushed as it comes. Open `stream` with `newline=""`."""
    writer = csv.writer(stream, quoting=csv.QUOTE_MINIMAL)
    writer.writerow(columns)
    for row in rows:
        writer.writerow([_as_text(cell) if isinstance(cell, str) else cell for cell in row])
        stream.flush()


def _as_text(text: str) -> str:
    return f"'{text}" if NOT_PLAIN_TEXT.match(text) else text
