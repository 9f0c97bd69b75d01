"""Bringing a backup in, without overwriting anything."""

import filecmp
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath
from sqlite3 import Connection
from tempfile import TemporaryDirectory, mkdtemp

from sawah.advice.files import user_folder
from sawah.errors import NotebookError, PackError, SawahError
from sawah.labels import normalise_label
from sawah.notebook.backup import check_integrity
from sawah.notebook.database import notebook_path, reading, writing
from sawah.notebook.observation import COLUMNS, Observation
from sawah.notebook.observations import find, photos_of, store
from sawah.notebook.taught import Shelf
from sawah.pack import ZIP_ERRORS, Pack, installed_path
from sawah.photo import load_photo
from sawah.sketch import sketch_of
from sawah.storage import home, replacing


@dataclass
class Tally:
    added: int = 0
    already_here: int = 0
    # They differ from the backup, and were left as they are here.
    kept: int = 0

    def count(self, here: object, backed_up: object) -> bool:
        """True if the item is not here yet."""
        if here is None:
            self.added += 1
        elif here == backed_up:
            self.already_here += 1
        else:
            self.kept += 1
        return here is None


@dataclass
class Restored:
    observations: Tally = field(default_factory=Tally)
    taught_photos: Tally = field(default_factory=Tally)
    files: Tally = field(default_factory=Tally)
    set_aside: Path | None = None
    pack_left_out: bool = False


def restore(backup: Path, replace: bool = False) -> Restored:
    """Add what is missing here. With `replace`, what is here first moves to a folder of its own."""
    restored = Restored()
    with _unpacked(backup) as folder:
        pack = folder / installed_path().name
        restored.pack_left_out = pack.exists() and _drop_if_unusable(pack)
        source, fresh = folder / notebook_path().name, folder / "fresh.sqlite3"
        with reading(source) as old, writing(fresh if replace else notebook_path()) as notebook:
            _add_observations(old, notebook, restored.observations)
            _add_taught_photos(old, notebook, restored.taught_photos)
        if replace:
            restored.set_aside = _set_aside()
            fresh.replace(notebook_path())
        for path in [pack, *(folder / user_folder().name).glob("*")]:
            if path.exists():
                _add_file(path, home() / path.relative_to(folder), restored.files)
    return restored


@contextmanager
def _unpacked(backup: Path) -> Iterator[Path]:
    """A folder with the backup's files, all of them checked."""
    if not backup.is_file():
        raise NotebookError(f"no backup at {backup}")
    home().mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".restoring-", dir=home()) as name:
        folder = Path(name)
        try:
            _extract(backup, folder)
            _check(folder)
        except (SawahError, *ZIP_ERRORS) as error:
            cause = str(error).replace(name, str(backup))
            raise NotebookError(f"{backup} cannot be restored, and nothing was changed: {cause}") from error
        yield folder


def _extract(backup: Path, folder: Path) -> None:
    with zipfile.ZipFile(backup) as archive:
        if notebook_path().name not in archive.namelist():
            raise NotebookError("it is not a sawah backup")
        members = [member for member in archive.infolist() if _belongs(member)]
        # Once unpacked, and once in its place.
        needed = 2 * sum(member.file_size for member in members)
        if needed > shutil.disk_usage(folder).free:
            raise NotebookError(f"it needs {needed / 1e6:.0f} MB of free space in {home()}")
        archive.extractall(folder, members)


def _belongs(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    is_advice = str(path.parent) == user_folder().name and path.name != ".." and not member.is_dir()
    return is_advice or member.filename in (notebook_path().name, installed_path().name)


def _check(folder: Path) -> None:
    notebook = folder / notebook_path().name
    if not notebook.stat().st_size:
        raise NotebookError("its notebook is an empty file")
    check_integrity(notebook, "its notebook")


def _drop_if_unusable(pack: Path) -> bool:
    """A bad or newer pack must not cost the records that come with it."""
    try:
        Pack(pack).verify()
    except PackError:
        pack.unlink()
    return not pack.exists()


def _add_observations(old: Connection, notebook: Connection, tally: Tally) -> None:
    for row in old.execute(f"SELECT {COLUMNS} FROM observations ORDER BY id"):
        observation = Observation.from_row(row)
        if tally.count(find(notebook, observation.key), observation):
            store(notebook, observation, photos_of(old, observation.key))


def _add_taught_photos(old: Connection, notebook: Connection, tally: Tally) -> None:
    # Their latents are a cache, which the next diagnosis fills.
    shelf = Shelf(notebook)
    for label, taught_at, jpeg in old.execute("SELECT label, taught_at, jpeg FROM taught_photos ORDER BY id"):
        # Decoded, since one unreadable taught photo would stop every diagnosis.
        sketch = sketch_of(load_photo(jpeg).image)
        if tally.count(shelf.label_of(sketch), label):
            shelf.put(normalise_label(label), sketch, taught_at, jpeg)


def _add_file(source: Path, target: Path, tally: Tally) -> None:
    same = filecmp.cmp(source, target, shallow=False) if target.exists() else None
    if tally.count(same, True):
        with replacing(target) as temporary:
            shutil.copyfile(source, temporary)


def _set_aside() -> Path | None:
    journal = notebook_path().with_name(f"{notebook_path().name}-journal")
    paths = [path for path in (notebook_path(), journal, installed_path(), user_folder()) if path.exists()]
    if not paths:
        return None
    folder = Path(mkdtemp(prefix=f"before-restore-{datetime.now():%Y%m%d}-", dir=home()))
    for path in paths:
        path.rename(folder / path.name)
    return folder
