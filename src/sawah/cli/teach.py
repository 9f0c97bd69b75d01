"""`sawah teach` and `sawah forget`."""

from pathlib import Path
from typing import Annotated

import typer

from sawah.errors import SawahError
from sawah.labels import normalise_label
from sawah.walk import find_photos

Label = Annotated[str, typer.Argument(help='A label, new or known. "Brown Spot" means brown_spot.')]
ENOUGH_PHOTOS = 5


def teach(
    label: Label,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Photos or folders.")],
) -> None:
    """Add a new label, or local examples of a known one. Ten varied photos work well."""
    from sawah.identifier import Identifier

    label, photos, identifier = normalise_label(label), list(find_photos(paths)), Identifier()
    kind = "" if label in identifier.labels else "the new label "
    added = identifier.teach(label, *photos)
    total = sum(photo.label == label for photo in identifier.taught.all())
    repeats = f" {len(photos) - added} had been taught already." if added < len(photos) else ""
    print(f"Taught {_photos(added)} as {kind}{label}, which now has {_photos(total)}.{repeats}")
    if total < ENOUGH_PHOTOS:
        print("So few photos change little. Teach about ten, of different plants.")


def forget(
    label: Label,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Forget only these photos or folders.")
    ] = None,
) -> None:
    """Remove the photos taught for a label. The pack's own labels stay."""
    from sawah.notebook.taught import TaughtPhotos

    label, taught = normalise_label(label), TaughtPhotos()
    removed = taught.forget(label, None if not paths else list(find_photos(paths)))
    if not removed:
        labels = ", ".join(sorted({photo.label for photo in taught.all()})) or "none"
        raise SawahError(
            f"{'none of these photos' if paths else 'nothing'} was taught as {label} (taught: {labels})"
        )
    print(f"Forgot {_photos(removed)} of {label}.")


def _photos(count: int) -> str:
    return f"{count} photo{'s' * (count != 1)}"
