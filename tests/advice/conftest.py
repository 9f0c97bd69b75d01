from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """The user's advice folder, in an empty home."""
    monkeypatch.setenv("SAWAH_HOME", str(tmp_path))
    (tmp_path / "advice").mkdir()
    return tmp_path / "advice"


@pytest.fixture
def snail() -> str:
    """A sound, unreviewed advice file with a dose and a threshold."""
    return """\
name = "Golden snail"
sign = { text = "Pink eggs – on stems.", sources = ["editorial"] }
checks = [{ text = "Look for snails.", sources = ["editorial"] }]
summary = { text = "Pick them off.", sources = ["ppah"] }
thresholds = [{ text = "2 per m².", sources = ["kau-etl"] }]
refer = [{ text = "If seedlings vanish.", sources = ["editorial"] }]

[[agents]]
name = "Anas platyrhynchos"
when = { text = "After harvest.", sources = ["editorial"] }
how = { text = "Herd the ducks in.", sources = ["editorial"] }
dose = { text = "50 ducks/ha.", sources = ["editorial"] }
"""
