"""The guide to every label, which needs no photo."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from sawah.advice import drawing
from sawah.errors import SawahError
from sawah.web.guidance import guidance_for
from sawah.web.refusal import not_found
from sawah.web.rendering import render
from sawah.web.services import App, Lang

router = APIRouter(tags=["Pages"], default_response_class=HTMLResponse)


@router.get("/guide")
def list_labels(request: Request, app: App, language: Lang) -> Response:
    return render(request, "guide.html", {"labels": app.labels(language)})


@router.get("/guide/{label}")
def show_label(request: Request, app: App, language: Lang, label: str) -> Response:
    if label not in app.labels(language):
        raise not_found()
    return render(request, "guide_entry.html", {"label": label, "guidance": guidance_for(label, language)})


@router.get("/drawings/{label}.svg", response_class=Response)
def show_drawing(label: str) -> Response:
    try:
        return Response(drawing(label), headers={"Cache-Control": "max-age=3600"}, media_type="image/svg+xml")
    except SawahError:
        raise not_found() from None
