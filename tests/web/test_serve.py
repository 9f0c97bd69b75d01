import re
import signal
import subprocess
import sys

import httpx2
import pytest

from sawah.errors import SawahError
from sawah.web.server import listen

WITHOUT_LAB_OR_NETWORK = """
import sys

def refuse(event, arguments):
    assert event not in ("socket.connect", "socket.sendto"), event

sys.addaudithook(refuse)
sys.modules["torch"] = sys.modules["sawah.lab"] = None
from sawah.cli import main
main()
"""


def test_serve_prints_its_address_answers_and_stops_cleanly(pack_saying, leaf):
    command = [
        sys.executable,
        "-c",
        WITHOUT_LAB_OR_NETWORK,
        "serve",
        "--port=0",
        "--pack",
        pack_saying("blast"),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:
                assert client.get("/api/health").json()["status"] == "ok"
                answer = client.post("/api/identify", files={"photos": leaf}).json()
                assert "Leaf blast" in client.get(answer["page"]).text
                assert client.get("/docs").status_code == 404
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.stderr.read()


def test_a_port_in_use_is_a_clear_error():
    with listen("127.0.0.1", 0) as taken, pytest.raises(SawahError, match="another --port"):
        listen("127.0.0.1", taken.getsockname()[1])
