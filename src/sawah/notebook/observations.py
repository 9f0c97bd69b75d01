"""Saving, reading and changing single observations."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from sawah.errors import NotebookError
from sawah.notebook.database import notebook_path, reading, writing
from sawah.notebook.observation import COLUMNS, Observation

# Saving stops before the disk is full, so that the system still runs and deleting still works.
RESERVED_BYTES = 100_000_000


class Observations:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or notebook_path()

    def save(self, observation: Observation, photos: Sequence[bytes]) -> None:
        """Add an observation, or give a saved one its new diagnosis and photos."""
        with writing(self.path) as notebook:
            if shutil.disk_usage(self.path.parent).free < RESERVED_BYTES:
                raise NotebookError(f"the disk that holds the notebook {self.path} is nearly full")
            if saved := find(notebook, observation.key):
                users_part = saved.model_dump(include={"correction", "reviewed", "field", "note"})
                observation = observation.model_copy(update=users_part)
            store(notebook, observation, photos)

    def get(self, key: str) -> Observation | None:
        with reading(self.path) as notebook:
            return find(notebook, key)

    def photos(self, key: str) -> list[bytes]:
        with reading(self.path) as notebook:
            return photos_of(notebook, key)

    def correct(self, key: str, label: str) -> bool:
        """Record what it really was, for an officer to review. Sawah's own answer undoes a correction."""
        observation = self.get(key)
        if observation is None:
            return False
        return self._change(key, correction=None if label == observation.answer else label, reviewed=False)

    def annotate(self, key: str, field: str, note: str) -> bool:
        return self._change(key, field=field, note=note)

    def mark_reviewed(self, key: str) -> bool:
        return self._change(key, reviewed=True)

    def delete(self, key: str) -> bool:
        with writing(self.path) as notebook:
            return notebook.execute("DELETE FROM observations WHERE key = ?", [key]).rowcount > 0

    def _change(self, key: str, **changes: Any) -> bool:
        with writing(self.path) as notebook:
            if observation := find(notebook, key):
                store(notebook, observation.model_copy(update=changes))
            return observation is not None


def find(notebook: Connection, key: str) -> Observation | None:
    row = notebook.execute(f"SELECT {COLUMNS} FROM observations WHERE key = ?", [key]).fetchone()
    return Observation.from_row(row) if row else None


def photos_of(notebook: Connection, key: str) -> list[bytes]:
    rows = notebook.execute(
        "SELECT jpeg FROM observation_photos JOIN observations ON id = observation_id "
        "WHERE key = ? ORDER BY position",
        [key],
    )
    return [jpeg for (jpeg,) in rows]


def store(notebook: Connection, observation: Observation, photos: Sequence[bytes] = ()) -> None:
    """Insert or update by key. Photos that are not given stay."""
    row = observation.as_row()
    notebook.execute(
        f"INSERT INTO observations ({', '.join(row)}) VALUES ({', '.join(f':{name}' for name in row)}) "
        f"ON CONFLICT (key) DO UPDATE SET {', '.join(f'{name} = :{name}' for name in row)}",
        row,
    )
    notebook.executemany(
        "INSERT OR REPLACE INTO observation_photos SELECT id, ?, ? FROM observations WHERE key = ?",
        [(position, jpeg, observation.key) for position, jpeg in enumerate(photos)],
    )
