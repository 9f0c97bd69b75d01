"""A pack, loaded and ready to look at photos."""

from dataclasses import dataclass

from sawah.classifier import Classifier
from sawah.diagnosis import Capture
from sawah.gallery import Floats
from sawah.pack import Pack
from sawah.photo import Photo, load_photo, thumbnail_jpeg
from sawah.quality import find_flaw, measure_quality
from sawah.stage import Opinion

TAUGHT_SIDE = 640
TAUGHT_QUALITY = 95


@dataclass(frozen=True)
class Look:
    """All that is kept of a photo once the stages have seen it."""

    opinions: list[Opinion]
    flaw: str | None
    capture: Capture


class Model:
    def __init__(self, pack: Pack, threads: int | None = None, fast: bool = False) -> None:
        manifest = pack.manifest
        self.stages = manifest.stages[:1] if fast else manifest.stages
        self.encoders = [pack.encoder(stage, threads) for stage in self.stages]
        policy = manifest.policies[len(self.stages) - 1]
        self.classifier = Classifier(manifest.labels, [pack.stage(stage) for stage in self.stages], policy)
        self._least_quality = manifest.least_quality

    def flaw(self, photo: Photo) -> str | None:
        return find_flaw(measure_quality(photo), self._least_quality)

    def look(self, photo: Photo) -> Look:
        readings = [encoder.read(photo.image) for encoder in self.encoders]
        return Look(self.classifier.judge(readings), self.flaw(photo), photo.capture)

    def embed_taught(self, jpeg: bytes, stage: int = -1) -> Floats:
        return self.encoders[stage].read(load_photo(jpeg).image).latent


def taught_copy(photo: Photo) -> bytes:
    """What is stored of a taught photo. It is always embedded from this, now and under a later pack."""
    return thumbnail_jpeg(photo.image, TAUGHT_SIDE, TAUGHT_QUALITY)
