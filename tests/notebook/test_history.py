from datetime import date

import pytest

from sawah.errors import NotebookError
from sawah.notebook import history
from sawah.notebook.database import notebook_path, reading, writing
from sawah.notebook.history import FieldChart, Filter, History
from sawah.notebook.observations import Observations


def test_an_observation_comes_back_as_it_was_saved(record):
    observation = record(field="Sawah Bu Ní", note="a\nb", checksums={"album-1": 7})
    assert Observations().get(observation.key) == observation
    assert Observations().photos(observation.key) == [b"first photo", b"second photo"]


def test_reading_creates_no_notebook():
    assert (History().page(Filter(), 5).total, History().chart(Filter(), 4).fields) == (0, [])
    assert not notebook_path().exists()


@pytest.mark.parametrize(
    ("filter", "notes"),
    [
        (Filter(), ["late", "100%", "early"]),
        (Filter(field="NORTH"), ["late", "early"]),
        (Filter(outcome="tungro"), ["100%"]),
        (Filter(since=date(2025, 3, 2), until=date(2025, 3, 3)), ["late", "100%"]),
        (Filter(until=date(2025, 3, 2)), ["100%", "early"]),
        (Filter(text="%"), ["100%"]),
        (Filter(text="' OR 1 --"), []),
        (Filter(to_review=True), ["100%"]),
    ],
)
def test_filters(record, filter, notes):
    record(time="2025-03-03T23:59:59+07:00", field="north", note="late")
    record(time="2025-03-01T00:00:00+07:00", field="North", note="early")
    record(time="2025-03-02T00:00:00+07:00", correction="tungro", note="100%")
    assert [observation.note for observation in History().page(filter, 5).observations] == notes
    assert History().delete(filter) == len(notes)
    with reading(notebook_path()) as notebook:
        assert notebook.execute("SELECT count(*) FROM observation_photos").fetchone() == (
            2 * (3 - len(notes)),
        )


def test_each_crosses_batches_and_lets_others_write(record, monkeypatch):
    monkeypatch.setattr(history, "BATCH", 2)
    keys = [record().key for _ in range(5)]
    assert [each.key for each in History().each(Filter()) if Observations().mark_reviewed(each.key)] == keys


def test_the_chart_counts_problems_by_local_week(record):
    record(time="2024-12-22T12:00:00+07:00", field="North")
    record(time="2024-12-29T23:59:00+07:00", field="North")
    record(time="2024-12-30T00:01:00+07:00", field="North")
    record(time="2025-01-05T12:00:00+07:00", field="north")
    record(time="2025-01-01T12:00:00+07:00", correction="tungro")
    record("healthy", time="2025-01-01T12:00:00+07:00", field="South")
    chart = History().chart(Filter(), 2)
    assert chart.mondays == [date(2024, 12, 23), date(2024, 12, 30)]
    assert chart.fields == [FieldChart("North", {"blast": [1, 2]}), FieldChart("", {"tungro": [0, 1]})]


def test_a_damaged_row_is_a_clear_error(record):
    record()
    with writing(notebook_path()) as notebook:
        notebook.execute("UPDATE observations SET diagnosis = '{'")
    with pytest.raises(NotebookError, match="damaged"):
        History().page(Filter(), 1)
