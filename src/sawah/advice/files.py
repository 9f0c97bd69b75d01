"""Finding and reading advice files: the shipped ones, and the user's in `$SAWAH_HOME/advice`."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, RootModel, ValidationError

from sawah.advice.entry import Entry
from sawah.advice.model import LANGUAGES, Language, Source
from sawah.errors import SawahError, describe_invalid
from sawah.labels import NOT_RICE, normalise_label
from sawah.storage import home

SHIPPED = Path(__file__).parent / "data"
SOURCES_FILE = "sources.toml"

Schema = TypeVar("Schema", bound=BaseModel)
Sources = RootModel[dict[str, Source]]


def user_folder() -> Path:
    """Where an agronomist's own files go. It may not exist."""
    return home() / "advice"


def labels() -> set[str]:
    """Every label that has a file, sound or not."""
    return {*_shipped_files(), *_files_by_label(user_folder())}


def find(label: str, language: Language) -> tuple[Path, Language] | None:
    """The file to show and its language: the user's, else the shipped one, else another language's."""
    paths = shipped_paths(label) | _by_language(_files_by_label(user_folder()).get(label, []))
    return next(((paths[code], code) for code in (language, *LANGUAGES) if code in paths), None)


def shipped_paths(label: str) -> dict[Language, Path]:
    return _by_language(_shipped_files().get(label, []))


def read_entry(path: Path) -> Entry:
    return _read(path, Entry)


def read_sources(folder: Path) -> dict[str, Source]:
    """The sources that a file in `folder` may cite: the shipped ones and the folder's own."""
    paths = [SHIPPED / SOURCES_FILE, folder / SOURCES_FILE]
    return {key: item for path in paths if path.exists() for key, item in _read(path, Sources).root.items()}


@cache
def _shipped_files() -> dict[str, list[Path]]:
    return _files_by_label(SHIPPED)


def _files_by_label(folder: Path) -> dict[str, list[Path]]:
    try:
        paths = sorted(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise SawahError(f"cannot read {folder}: {error.strerror}") from error
    files: dict[str, list[Path]] = {}
    for path in paths:
        name = path.name.lower()
        # Notepad appends ".txt" unseen. Such a file is listed so that it is reported, not ignored.
        if name == SOURCES_FILE or not name.endswith((".toml", ".toml.txt")):
            continue
        try:
            label = normalise_label(name.partition(".")[0])
        except SawahError:
            continue  # A hidden file, such as the "._blast.en.toml" that macOS leaves on a USB stick.
        if label not in (NOT_RICE, "sources"):
            files.setdefault(label, []).append(path)
    return files


def _by_language(paths: list[Path]) -> dict[Language, Path]:
    endings = {f"{language}.toml": language for language in LANGUAGES}
    found: dict[Language, Path] = {}
    for path in paths:
        stem, _, ending = path.name.lower().partition(".")
        if ending not in endings:
            raise SawahError(f"{path}: rename it to {' or '.join(f'{stem}.{end}' for end in endings)}")
        if twin := found.get(endings[ending]):
            raise SawahError(f"{path}: {twin.name} is for the same label and language; keep one")
        found[endings[ending]] = path
    return found


def _read(path: Path, schema: type[Schema]) -> Schema:
    try:
        return schema.model_validate(_parse(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise SawahError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise SawahError(f"{path}: not UTF-8 text; save it again with the encoding UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        hint = "Pasted text may hold curly quotes or no-break spaces"
        raise SawahError(f"{path}: not valid TOML: {error}. {hint}") from error
    except ValidationError as error:
        raise SawahError(f"{path}: {describe_invalid(error)}") from error


# Keyed by content, so that an edit shows at once in a running server.
_parse = lru_cache(maxsize=128)(tomllib.loads)
