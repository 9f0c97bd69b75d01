"""One zip of everything that a user has made: the notebook, their advice and the installed pack."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sawah.advice.files import user_folder
from sawah.errors import NotebookError
from sawah.notebook.database import notebook_path, reading
from sawah.pack import installed_path
from sawah.storage import home, replacing


def back_up(destination: Path) -> None:
    """Safe while the app runs. `destination` is replaced only by a whole backup."""
    if not any(path.exists() for path in (notebook_path(), installed_path(), user_folder())):
        raise NotebookError(f"there is nothing to back up in {home()}")
    with replacing(destination) as temporary, TemporaryDirectory(dir=destination.parent) as folder:
        snapshot = Path(folder) / notebook_path().name
        with reading(notebook_path()) as notebook, closing(sqlite3.connect(snapshot)) as copy:
            notebook.backup(copy)
        check_integrity(snapshot, f"the notebook {notebook_path()}")
        # A device without a clock can date its files before 1980, which zip cannot record.
        with zipfile.ZipFile(temporary, "w", strict_timestamps=False) as archive:
            archive.write(snapshot, snapshot.name)
            for path in [installed_path(), *sorted(user_folder().glob("*"))]:
                if path.is_file():
                    archive.write(path, path.relative_to(home()))


def check_integrity(path: Path, name: str) -> None:
    with reading(path) as notebook:
        (finding,) = notebook.execute("PRAGMA quick_check(1)").fetchone()
    if finding != "ok":
        raise NotebookError(f"{name} is damaged: {' '.join(finding.split())}")
