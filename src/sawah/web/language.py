"""Which language a request wants, and the app's words in it."""

import io
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from starlette.requests import HTTPConnection

from sawah.advice import LANGUAGES, Language

CATALOGUES = Path(__file__).parent / "locale"
# Of the query parameter and of the cookie.
LANGUAGE_KEY = "lang"


def language_of(request: HTTPConnection) -> Language:
    """From `?lang=`, or else the cookie, or else the browser's own list, or else English."""
    accepted = request.headers.get("accept-language", "").lower().split(",")
    wishes = [
        request.query_params.get(LANGUAGE_KEY),
        request.cookies.get(LANGUAGE_KEY),
        *(tag.partition(";")[0].partition("-")[0].strip() for tag in accepted),
    ]
    return next((language for wish in wishes for language in LANGUAGES if wish == language), "en")


@cache
def translations(language: Language) -> NullTranslations:
    """Compiled when first needed, so that there is no build step."""
    if language == "en":
        return NullTranslations()
    compiled = io.BytesIO()
    with (CATALOGUES / f"{language}.po").open("rb") as catalogue:
        write_mo(compiled, read_po(catalogue))
    compiled.seek(0)
    return GNUTranslations(compiled)


def N_(message: str) -> str:
    """Marks a message for the catalogue. It is translated when it is shown."""
    return message
