"""Several clients send a folder's photos to the app. Fails unless each answer is the command line's."""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2
import psutil

from sawah.notebook.history import Filter, History
from sawah.walk import find_photos

SAWAH = [sys.executable, "-m", "sawah"]
# Probabilities have four decimals, and the number of threads can change the last.
TOLERANCE = 2e-4
MEMORY_READINGS = 10

Answer = dict[str, Any]


@contextmanager
def serving(*options: str) -> Iterator[tuple[httpx2.Client, int]]:
    """A client of a new server on a free loopback port, and the server's process id."""
    with subprocess.Popen(
        [*SAWAH, "serve", "--port=0", *options], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline() if server.stdout else "")
            if not address:
                sys.exit("the server did not start")
            with httpx2.Client(base_url=address[0], trust_env=False, timeout=300) as client:
                client.get("/api/health").raise_for_status()
                yield client, server.pid
        finally:
            server.terminate()


def command_line_answers(photos: list[Path], flags: list[str]) -> dict[Path, Answer]:
    command = [*SAWAH, "identify", "--format=json", *flags, *map(str, photos)]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return dict(zip(photos, map(json.loads, lines), strict=True))


def agree(one: Answer, other: Answer) -> bool:
    return all(one[key] == other[key] for key in ("verdict", "label", "reason")) and all(
        a["label"] == b["label"] and math.isclose(a["probability"], b["probability"], abs_tol=TOLERANCE)
        for a, b in zip(one["candidates"], other["candidates"], strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="its photos are repeated if there are too few")
    parser.add_argument("--photos", type=int, default=2000)
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--fast", action="store_true")
    options = parser.parse_args()
    flags, distinct = ["--fast"] * options.fast, list(islice(find_photos([options.folder]), options.photos))
    if not options.folder.is_dir() or not distinct:
        parser.error(f"no photos in {options.folder}")

    with TemporaryDirectory() as home:
        os.environ["SAWAH_HOME"] = home
        expected, different = command_line_answers(distinct, flags), 0
        with serving(*flags) as (client, pid), ThreadPoolExecutor(options.clients) as clients:

            def check(photo: Path) -> bool:
                response = client.post("/api/identify", files={"photos": photo.read_bytes()})
                return agree(response.raise_for_status().json(), expected[photo])

            server, start = psutil.Process(pid), time.perf_counter()
            print(f"{'photos':>8}{'seconds':>9}{'server MB':>11}")
            for done, same in enumerate(clients.map(check, islice(cycle(distinct), options.photos)), 1):
                different += not same
                if done % math.ceil(options.photos / MEMORY_READINGS) == 0:
                    print(f"{done:8}{time.perf_counter() - start:9.1f}{server.memory_info().rss / 1e6:11.0f}")
        saved = History().page(Filter(), 1).total
    print(f"{different} of {options.photos} answers differ from the command line's; {saved} were saved")
    sys.exit(different > 0)


if __name__ == "__main__":
    main()
