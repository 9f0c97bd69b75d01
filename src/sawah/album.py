"""Giving a pack reference photos to show. They never change an answer."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from sawah.errors import PhotoError, SawahError
from sawah.gallery import Floats
from sawah.pack import ALBUM, SHIPPED, SHIPPED_COPY, Member, Pack, installed_path, write_pack
from sawah.photo import file_digest, load_photo, thumbnail_jpeg

THUMBNAIL_SIDE = 256
THUMBNAIL_QUALITY = 80


def thumbnail_name(row: int | str) -> str:
    return f"{ALBUM}/{row}.jpg"


def add_photos(pack: Pack, photos: Iterable[tuple[Path, str]], on_skip: Callable[[Path, str], None]) -> int:
    """Install `pack` with these labelled photos added to its album, and return the album's size."""
    write_pack(installed_path(), _members(pack, photos, on_skip))
    return len(Pack().array(f"{ALBUM}/labels.npy"))


def _members(
    pack: Pack, photos: Iterable[tuple[Path, str]], on_skip: Callable[[Path, str], None]
) -> Iterator[Member]:
    stages, labels = pack.manifest.stages, pack.manifest.labels
    encoders = [pack.encoder(stage) for stage in stages]
    galleries = [pack.gallery(stage) for stage in stages]
    gallery_rows = {digest: row for row, digest in enumerate(pack.digests()[: len(galleries[0])])}
    tables = [f"{ALBUM}/{name}.npy" for name in ("digests", "labels", *(stage.name for stage in stages))]
    digests, label_ids, *latents = (list(pack.array(name)) if name in pack.members else [] for name in tables)
    rows = {digest.decode(): row for row, digest in enumerate(digests)}

    yield from ((name, pack.read(name)) for name in sorted(pack.members - set(tables)))
    if pack.path == SHIPPED:
        yield SHIPPED_COPY, b""
    usable = 0
    for path, label in photos:
        try:
            if label not in labels:
                raise PhotoError("unreadable", f"the pack has no label {label}; teach it instead")
            image, digest = load_photo(path).image, file_digest(path)
        except PhotoError as error:
            on_skip(path, str(error))
            continue
        usable += 1
        if digest in rows:
            label_ids[rows[digest]] = labels.index(label)
            continue
        rows[digest] = len(rows)
        yield thumbnail_name(rows[digest]), thumbnail_jpeg(image, THUMBNAIL_SIDE, THUMBNAIL_QUALITY)
        label_ids.append(labels.index(label))
        for column, encoder, gallery in zip(latents, encoders, galleries, strict=True):
            known = gallery_rows.get(digest)
            latent: Floats = encoder.read(image).latent if known is None else gallery.points[known]
            column.append(latent)
    if not usable:
        raise SawahError("none of these photos is readable and has one of the pack's labels")
    arrays = [np.array(list(rows), "S"), np.array(label_ids, np.int32)]
    yield from zip(tables, [*arrays, *(np.array(column, np.float16) for column in latents)], strict=True)
