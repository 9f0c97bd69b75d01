from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from sawah.web.language import CATALOGUES

SOURCES = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]


def test_the_indonesian_catalogue_has_exactly_the_apps_messages():
    used = {found[2] for found in extract_from_dir(CATALOGUES.parent, SOURCES, {"**.html": {"silent": "no"}})}
    with (CATALOGUES / "id.po").open("rb") as file:
        catalogue = read_po(file)
    assert {message.id for message in catalogue if message.id and message.string} == used
    assert not list(catalogue.check())
