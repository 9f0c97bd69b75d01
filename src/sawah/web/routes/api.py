"""The JSON API, which scripts and the app's own photo buttons use."""

from collections.abc import Iterable
from typing import Annotated

from fastapi import APIRouter, File, Form, Query, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from PIL import Image

from sawah.advice import Advice, Language, display_name
from sawah.camera import Camera
from sawah.diagnosis import Verdict
from sawah.reasons import in_language
from sawah.web.guidance import Guidance, guidance_for, short_list
from sawah.web.language import N_
from sawah.web.refusal import Refusal
from sawah.web.routes.officer import taught_page
from sawah.web.schemas import Health, Identification, Label, Taught
from sawah.web.services import NEEDS_PIN, App, Lang, Services
from sawah.web.uploads import MAX_PHOTOS, decode, read_uploads

router = APIRouter(prefix="/api", tags=["API"])

Photos = Annotated[list[UploadFile], File(description=f"1 to {MAX_PHOTOS} photos.")]
Top = Annotated[int, Query(ge=1, le=1000, description="How many candidates to give.")]
AddTo = Annotated[str, Form(max_length=64, description="An `observation` of the same plant, to add to.")]


@router.get("/health")
async def health(app: App) -> Health:
    return Health(pack=app.identifier.pack.id, camera=app.camera is not None)


@router.post("/identify")
async def identify(
    app: App, language: Lang, photos: Photos, top: Top = 3, add_to: AddTo = ""
) -> Identification:
    """One diagnosis for the photos of one plant, saved in the notebook. Junk gives the verdict `error`."""
    files = read_uploads(photos)
    name = (photos[0].filename or "").encode(errors="replace").decode()
    return await app.in_turn(lambda: _identify(app, files, name, top, add_to, language))


@router.get("/labels")
def labels(app: App, language: Lang) -> list[Label]:
    return [Label(label=label, name=display_name(label, language)) for label in app.labels(language)]


@router.get("/advice/{label}")
def advice(app: App, language: Lang, label: str) -> Advice:
    guidance = guidance_for(app.label_named(label), language)
    if guidance.advice is None:
        raise Refusal(404, "no_advice", "%(notice)s", {"notice": guidance.notice})
    return guidance.advice


@router.post("/teach", dependencies=NEEDS_PIN)
async def teach(app: App, label: Annotated[str, Form(max_length=200)], photos: Photos) -> Taught:
    """Keep all of the photos as examples of a new or known label, or none. Needs the PIN."""
    files = read_uploads(photos)

    def work() -> Taught:
        name = app.label_named(label)
        added = app.identifier.teach(name, *map(decode, files))
        return Taught(label=name, added=added, page=taught_page(name, added))

    return await app.in_turn(work)


@router.get("/camera/preview", dependencies=NEEDS_PIN, response_class=Response)
def camera_preview(app: App) -> Response:
    """A JPEG of what the camera sees now. Needs the PIN."""
    return Response(_camera(app).preview(), media_type="image/jpeg")


@router.post("/camera/identify", dependencies=NEEDS_PIN)
async def camera_identify(app: App, language: Lang, top: Top = 3, add_to: AddTo = "") -> Identification:
    """Take a photo, and answer as `/api/identify` does. Needs the PIN."""
    image = await run_in_threadpool(_camera(app).capture)
    return await app.in_turn(lambda: _identify(app, [image], "camera", top, add_to, language))


def _camera(app: Services) -> Camera:
    if app.camera is None:
        raise Refusal(404, "no_camera", N_("The app was started without a camera."))
    return app.camera


def _identify(
    app: Services, photos: Iterable[bytes | Image.Image], name: str, top: int, add_to: str, language: Language
) -> Identification:
    diagnosis, result = app.clinic.examine(photos, top, add_to)
    guidance = guidance_for(diagnosis.label, language) if diagnosis.label else Guidance()
    return Identification(
        **in_language(diagnosis, language).as_json(name),
        observation=result.observation.key if result else None,
        saved=result is not None and result.saved,
        page=f"/results/{result.observation.key}" if result else None,
        advice=guidance.advice,
        notice=guidance.notice,
        short_list=short_list(diagnosis, language) if diagnosis.verdict is Verdict.UNSURE else [],
    )
