"""Giving the PIN, and locking again."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from sawah.web.access import SESSION_COOKIE, SESSION_SECONDS
from sawah.web.refusal import Refusal
from sawah.web.rendering import render
from sawah.web.services import App, Lang

# One slash, since browsers read "//" and "/\" as another site.
OWN_PAGE = re.compile(r"/([a-z][ -~]*)?")

router = APIRouter(tags=["Pages"], default_response_class=HTMLResponse)


@router.get("/unlock")
def ask_for_pin(request: Request, app: App, next: str = "/") -> Response:
    if app.access.is_unlocked(request):
        return _go_to(next)
    return render(request, "unlock.html", {"next": next, "message": None})


@router.post("/unlock")
def unlock(
    request: Request,
    app: App,
    language: Lang,
    pin: Annotated[str, Form(max_length=100)],
    next: Annotated[str, Form(max_length=2000)] = "/",
) -> Response:
    """The right PIN sets a session cookie, which the API accepts too."""
    response = _go_to(next)
    if app.access.is_unlocked(request):
        return response
    try:
        token = app.access.unlock(request, pin)
    except Refusal as refusal:
        context = {"next": next, "message": refusal.in_language(language)}
        return render(request, "unlock.html", context, refusal.status_code, refusal.headers)
    response.set_cookie(SESSION_COOKIE, token, SESSION_SECONDS, httponly=True, samesite="strict")
    return response


@router.post("/lock")
def lock(request: Request, app: App) -> Response:
    app.access.lock(request)
    response = _go_to("/")
    response.delete_cookie(SESSION_COOKIE)
    return response


def _go_to(page: str) -> Response:
    return RedirectResponse(page if OWN_PAGE.fullmatch(page) else "/", 303)
