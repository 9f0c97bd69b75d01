"""How long the notebook's pages take over HTTP when it is large. Fails if a list page takes 200 ms."""

import argparse
import os
import random
import statistics
import sys
import time
from datetime import datetime, timedelta
from tempfile import TemporaryDirectory

from load import serving

from sawah.advice import advised_labels
from sawah.diagnosis import Candidate, Diagnosis, Similar, Verdict
from sawah.notebook.database import notebook_path, writing
from sawah.notebook.observation import Observation
from sawah.notebook.observations import store
from sawah.web.routes.history import PAGE_SIZE

TARGET_MS = 200
SPAN = timedelta(days=2 * 365)


def fill(count: int, photo_bytes: int) -> None:
    rng, labels, now = random.Random(0), advised_labels(), datetime.now().astimezone()
    with writing(notebook_path()) as notebook:
        for number in range(count):
            likely = rng.sample(labels, 5)
            candidates = [Candidate(label, round(rng.random(), 4)) for label in likely[:3]]
            similar = [Similar(label, 0.1234, f"gallery-{number}", False, False) for label in likely]
            observation = Observation(
                observed_at=now - SPAN * (1 - number / count),
                pack="benchmark",
                diagnosis=Diagnosis(Verdict.IDENTIFIED, likely[0], candidates, similar),
                photo_count=1,
                correction=likely[1] if number % 20 == 0 else None,
                field=f"Field {rng.randrange(40)}",
                note="Near the canal, after rain" if number % 5 == 0 else "",
            )
            store(notebook, observation, [bytes(photo_bytes)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--observations", type=int, default=50_000)
    parser.add_argument(
        "--photo-kb", type=int, default=4, help="filler for each photo; a real one has 50 or more"
    )
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    lists = [
        "/history",
        f"/history?page={max(1, options.observations // PAGE_SIZE)}",
        "/history?field=Field+7",
        "/history?outcome=blast",
        "/history?text=canal",
    ]
    medians = {}
    with TemporaryDirectory() as home:
        os.environ["SAWAH_HOME"] = home
        fill(options.observations, 1000 * options.photo_kb)
        print(f"{options.observations} observations, {notebook_path().stat().st_size / 1e6:.0f} MB")
        print(f"{'page':28}{'first ms':>10}{'median ms':>10}")
        with serving("--fast") as (client, _):
            for path in [*lists, "/history/chart", "/officer"]:
                times = []
                for _ in range(options.repeats):
                    start = time.perf_counter()
                    client.get(path).raise_for_status()
                    times.append(1000 * (time.perf_counter() - start))
                medians[path] = statistics.median(times)
                print(f"{path:28}{times[0]:10.0f}{medians[path]:10.0f}")
    sys.exit(any(medians[path] >= TARGET_MS for path in lists))


if __name__ == "__main__":
    main()
