"""A small picture of each label's tell-tale sign."""

from pathlib import Path

from sawah.labels import normalise_label

DRAWINGS = Path(__file__).parent / "drawings"


def drawing(label: str) -> str:
    """SVG text that is safe to inline. A label without its own drawing gets a neutral one."""
    name = f"{normalise_label(label)}.svg"
    # Matched against the listing: a label in another script can be too long for a file name.
    paths = {path.name: path for path in DRAWINGS.iterdir()}
    return paths.get(name, DRAWINGS / "generic.svg").read_text(encoding="utf-8")
