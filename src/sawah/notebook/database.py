"""Opening the notebook's SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sawah.errors import NotebookError
from sawah.storage import home

SCHEMA_VERSION = 1
SCHEMA = Path(__file__).with_name("schema.sql")
BUSY_SECONDS = 30


def notebook_path() -> Path:
    return home() / "notebook.sqlite3"


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view. A notebook that does not exist reads as empty, and is not created."""
    with _connect(path, path.exists()) as connection:
        connection.execute("BEGIN")
        if _version(connection, path):
            yield connection
            return
    with _connect(path, on_disk=False) as connection:
        _create(connection)
        yield connection


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """One transaction: all of it is on disk when the block ends, or none."""
    with _connect(path, on_disk=True) as connection:
        connection.execute("PRAGMA foreign_keys = ON")
        # With a rollback journal, only EXTRA makes a commit survive a power cut just after it.
        connection.execute("PRAGMA synchronous = EXTRA")
        connection.execute("BEGIN IMMEDIATE")
        if not _version(connection, path):
            _create(connection)
        yield connection
        connection.execute("COMMIT")


@contextmanager
def _connect(path: Path, on_disk: bool) -> Iterator[sqlite3.Connection]:
    try:
        if on_disk:
            path.parent.mkdir(parents=True, exist_ok=True)
        with closing(
            sqlite3.connect(path if on_disk else ":memory:", BUSY_SECONDS, isolation_level=None)
        ) as link:
            yield link
    except (sqlite3.Error, OSError) as error:
        damaged = type(error) is sqlite3.DatabaseError
        way_out = ". Move it aside, or run sawah notebook restore BACKUP --replace" if damaged else ""
        raise NotebookError(f"the notebook {path} cannot be used: {error}{way_out}") from error


def _version(connection: sqlite3.Connection, path: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > SCHEMA_VERSION:
        raise NotebookError(f"the notebook {path} was written by a newer sawah: upgrade sawah")
    return version


def _create(connection: sqlite3.Connection) -> None:
    # Not `executescript`, which would commit the open transaction.
    statement = ""
    for line in SCHEMA.read_text("utf-8").splitlines(keepends=True):
        if sqlite3.complete_statement(statement := statement + line):
            connection.execute(statement)
            statement = ""
    connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
