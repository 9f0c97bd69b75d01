"""Schemathesis sends valid and invalid requests to every route in /openapi.json, pages included."""

import pytest
import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error

from sawah.camera import open_camera


@pytest.mark.parametrize("mode", GenerationMode)
def test_no_request_gives_a_server_error(make_app, serve, connect, leaf, tmp_path, mode):
    (tmp_path / "leaf.jpg").write_bytes(leaf)
    app = make_app(camera=open_camera(str(tmp_path)))
    client, schema = connect(app), schemathesis.openapi.from_url(f"{serve(app)}/openapi.json")
    for found in schema.get_all_operations():
        operation = found.ok()
        if mode is GenerationMode.NEGATIVE and not [*operation.query, *operation.body]:
            continue
        fuzz(operation, mode, client.send_photos(leaf).json()["observation"])


def fuzz(operation, mode, key):
    @settings(max_examples=25)
    @given(operation.as_strategy(generation_mode=mode), st.booleans())
    def send(case, real_key):
        if real_key and "key" in case.path_parameters:
            case.path_parameters["key"] = key
        case.call_and_validate(checks=[not_a_server_error], headers={"accept": "text/html"})

    send()


@given(st.data())
def test_a_damaged_upload_gives_no_server_error(client, leaf, data):
    request = client.build_request("POST", "/api/identify", files={"photos": ("a.jpg", leaf)})
    body = bytearray(request.read())
    for position, value in data.draw(st.dictionaries(st.integers(0, 800), st.integers(0, 255))).items():
        body[position] = value
    body = bytes(body[: data.draw(st.none() | st.integers(0, len(body)))])
    headers = {"content-type": request.headers["content-type"]}
    assert client.post("/api/identify", content=body, headers=headers).status_code < 500
