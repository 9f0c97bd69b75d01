"""Putting the app together."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from sawah.camera import Camera
from sawah.identifier import Identifier
from sawah.web.access import Access
from sawah.web.failures import EXPECTED, handle_failure
from sawah.web.guard import Guard
from sawah.web.routes import api, guide, history, officer, result, unlock
from sawah.web.schemas import Failure
from sawah.web.services import Services

STATIC = Path(__file__).parent / "static"


def create_app(identifier: Identifier, access: Access, camera: Camera | None = None) -> FastAPI:
    app = FastAPI(
        title="sawah",
        summary="Identify rice pests and diseases from photos, offline.",
        version=version("sawah"),
        # These two pages would load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        responses={status: {"model": Failure, "description": "Refused"} for status in ("4XX", 503)},
        exception_handlers=dict.fromkeys(EXPECTED, handle_failure),
    )
    app.state.services = Services(identifier, access, camera)
    app.add_middleware(Guard, access=access)
    for routes in (api, result, guide, history, officer, unlock):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    return app
