"""Taking a photo, its result, and what a user adds to the record."""

from collections.abc import Sequence
from itertools import chain
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from sawah.diagnosis import Verdict
from sawah.labels import NOT_RICE
from sawah.notebook.observation import UNKNOWN
from sawah.reasons import in_language
from sawah.web.guidance import differences, guidance_for, short_list
from sawah.web.refusal import not_found
from sawah.web.rendering import render
from sawah.web.services import NEEDS_PIN, App, Lang

MAX_FIELD_LENGTH = 100
MAX_NOTE_LENGTH = 2000

router = APIRouter(tags=["Pages"], default_response_class=HTMLResponse)


@router.get("/")
def take_photo(request: Request, app: App, add_to: str = "") -> Response:
    earlier = app.clinic.result(add_to).observation if add_to else None
    return render(request, "capture.html", {"earlier": earlier})


@router.get("/results/{key}")
def show_result(request: Request, app: App, language: Lang, key: str, noted: bool = False) -> Response:
    """The key cannot be guessed, so a visitor sees only the results of their own photos."""
    result = app.clinic.result(key)
    observation = result.observation
    outcome, diagnosis = observation.outcome, in_language(observation.diagnosis, language)
    editable = result.saved and app.access.is_unlocked(request)
    context = {
        "observation": observation,
        "diagnosis": diagnosis,
        "saved": result.saved,
        "noted": noted,
        "similar": [similar for similar, _ in app.clinic.similar_photos(observation)],
        "fields": app.history.fields() if editable else [],
        "max_field": MAX_FIELD_LENGTH,
        "max_note": MAX_NOTE_LENGTH,
    }
    if outcome == Verdict.UNSURE and not observation.correction:
        suspects = short_list(diagnosis, language)
        cited = (suspect.checks.sources.items() for suspect in suspects if suspect.checks)
        context |= {
            "suspects": suspects,
            "differences": differences(suspects),
            "sources": dict(chain(*cited)),
        }
        return render(request, "result/unsure.html", context)
    if outcome in (UNKNOWN, Verdict.RETAKE, NOT_RICE):
        return render(request, "result/no_label.html", context)
    return render(request, "result/label.html", context | {"guidance": guidance_for(outcome, language)})


@router.get("/results/{key}/photos/{position}", response_class=Response)
def own_photo(app: App, key: str, position: int) -> Response:
    return _jpeg_at(app.clinic.result(key).photos, position)


@router.get("/results/{key}/similar/{position}", response_class=Response)
def similar_photo(app: App, key: str, position: int) -> Response:
    observation = app.clinic.result(key).observation
    return _jpeg_at([jpeg for _, jpeg in app.clinic.similar_photos(observation)], position)


@router.get("/results/{key}/correction", dependencies=NEEDS_PIN)
def choose_correction(request: Request, app: App, language: Lang, key: str) -> Response:
    observation = app.clinic.result(key).observation
    likely = [candidate.label for candidate in observation.diagnosis.candidates]
    labels = dict.fromkeys([*likely, *app.labels(language), NOT_RICE, UNKNOWN])
    labels.pop(observation.answer, None)
    return render(request, "correction.html", {"observation": observation, "labels": list(labels)})


@router.post("/results/{key}/correction", dependencies=NEEDS_PIN)
def correct(app: App, key: str, label: Annotated[str, Form(max_length=200)]) -> Response:
    """Correct the record. It teaches nothing."""
    as_it_is = (UNKNOWN, app.clinic.result(key).observation.answer)
    if not app.observations.correct(key, label if label in as_it_is else app.label_named(label)):
        raise not_found()
    return RedirectResponse(f"/results/{key}", 303)


@router.post("/results/{key}/note", dependencies=NEEDS_PIN)
def annotate(
    app: App,
    key: str,
    field: Annotated[str, Form(max_length=MAX_FIELD_LENGTH)] = "",
    # A browser counts a line break as one character, and sends two.
    note: Annotated[str, Form(max_length=2 * MAX_NOTE_LENGTH)] = "",
) -> Response:
    field, note = (text.replace("\0", "").replace("\r\n", "\n").strip() for text in (field, note))
    if not app.observations.annotate(key, " ".join(field.split()), note):
        raise not_found()
    return RedirectResponse(f"/results/{key}?noted=1#record", 303)


@router.post("/results/{key}/delete", dependencies=NEEDS_PIN)
def delete_result(app: App, key: str) -> Response:
    app.observations.delete(key)
    return RedirectResponse("/history", 303)


def _jpeg_at(jpegs: Sequence[bytes], position: int) -> Response:
    if not 0 <= position < len(jpegs):
        raise not_found()
    return Response(jpegs[position], media_type="image/jpeg")
