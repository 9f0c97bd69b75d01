"""Progress with time left, on stderr: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import TypeVar

from rich import progress
from rich.console import Console

LOG_INTERVAL_SECONDS = 30

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
Item = TypeVar("Item")


def track(items: Sequence[Item], description: str) -> Iterator[Item]:
    if console.is_terminal:
        with progress.Progress(console=console, transient=True, redirect_stdout=False) as bar:
            yield from bar.track(items, description=description)
        return
    started = logged = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - logged > LOG_INTERVAL_SECONDS:
            left = timedelta(seconds=round((now - started) / done * (len(items) - done)))
            console.print(f"{description}: {done / len(items):.0%}, {left} left")
            logged = now
