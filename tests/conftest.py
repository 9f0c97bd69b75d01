import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")

RICE_PHOTOS = Path(
    os.environ.get("SAWAH_TEST_PHOTOS") or Path(__file__).parents[2] / "shared" / "rice-photos"
)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SAWAH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def rice_photos():
    if not RICE_PHOTOS.is_dir():
        pytest.skip("needs the rice photos: set SAWAH_TEST_PHOTOS to their folder")
    return RICE_PHOTOS


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("CI"):
        print(f"\n{len(skipped)} tests were skipped, which fails a CI run")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
