import csv
import io
import re

from pictures import jpeg, pattern
from PIL import Image

from sawah.notebook.history import Filter, History
from sawah.notebook.taught import TaughtPhotos

MARKUP = "\"><script>alert('100%')</script>"
DARK = jpeg(Image.new("RGB", (320, 240)))


def taught_labels():
    return [photo.label for photo in TaughtPhotos().all()]


def test_a_correction_teaches_nothing_until_the_officer_does(client, leaf):
    answer = client.send_photos(DARK, leaf).json()
    teach = f"/officer/corrections/{answer['observation']}/teach"
    page = client.post(f"{answer['page']}/correction", data={"label": "Walang sangit"}).text
    assert "<h1>Rice bug" in page
    assert taught_labels() == []
    assert client.post(teach, data={"label": "tungro"}).status_code == 409
    assert "Taught 1 photo." in client.post(teach, data={"label": "rice_bug"}).text
    assert taught_labels() == ["rice_bug"]
    assert teach not in client.get("/officer").text


def test_a_correction_can_be_dismissed_or_undone(client, leaf):
    answer = client.send_photos(leaf).json()
    assert "Pseudomonas" not in client.post(f"{answer['page']}/correction", data={"label": "unsure"}).text
    corrections = f"/officer/corrections/{answer['observation']}"
    assert client.post(f"{corrections}/teach", data={"label": "unsure"}).status_code == 422
    assert corrections not in client.post(f"{corrections}/dismiss").text
    assert History().outcomes() == ["unsure"]
    client.post(f"{answer['page']}/correction", data={"label": "blast"})
    assert [observation.correction for observation in History().each(Filter())] == [None]


def test_teaching_is_all_or_nothing_and_says_why(client, leaf):
    for bad, reason in ((DARK, "terlalu gelap"), (b"junk", "bukan foto")):
        response = client.send_photos(leaf, bad, path="/api/teach?lang=id", label="keong")
        assert response.status_code == 422
        assert f"Foto 2: {reason}" in response.json()["detail"]
    assert client.send_photos(leaf, path="/api/teach", label="?!").json()["code"] == "bad_label"
    assert taught_labels() == []
    client.send_photos(leaf, path="/api/teach", label="keong")
    assert client.send_photos(leaf, path="/api/teach", label="tikus").json()["code"] == "other_label"


def test_a_taught_label_is_a_reference_until_it_is_forgotten(client, leaf):
    taught = client.send_photos(leaf, jpeg(pattern(0, 1)), path="/api/teach", label="福寿螺 emas").json()
    assert "Taught 2 photos." in client.get(taught["page"]).text
    assert "There is no advice for" in client.get(f"/guide/{taught['label']}").text
    page = client.send_photos(leaf).json()["page"]
    assert "(taught)" in client.get(page).text
    client.post(f"/officer/taught/{taught['label']}/2/delete")
    assert len(taught_labels()) == 1
    client.post(f"/officer/taught/{taught['label']}/delete")
    assert taught_labels() == []
    assert "(taught)" not in client.get(page).text


def test_users_text_stays_text(client, leaf):
    page = client.send_photos(leaf).json()["page"]
    client.post(f"{page}/note", data={"field": MARKUP, "note": f"=1+1\r\n</textarea>{MARKUP}"})
    for path in (page, "/history", "/history/chart"):
        html = client.get(path, params={"field": MARKUP, "text": MARKUP}).text
        assert "&lt;script&gt;" in html
        assert "<script>" not in html
    export = client.get("/history/export.csv", params={"field": MARKUP}).content
    assert export.startswith(b"\xef\xbb\xbftime,")
    (row,) = csv.DictReader(io.StringIO(export.decode("utf-8-sig"), newline=""))
    assert (row["field"], row["note"]) == (MARKUP, f"'=1+1\n</textarea>{MARKUP}")


def test_deleting_takes_only_what_was_shown(client, leaf):
    client.send_photos(leaf)
    client.send_photos(DARK)
    html = client.get("/history?outcome=blast&field=&since=&until=").text
    action, last = re.search(r'action="(/history/delete.*?)".*?value="(\d+)"', html, re.DOTALL).groups()
    later = client.send_photos(leaf).json()["observation"]
    client.post(action, data={"up_to_id": last})
    retake, blast = History().each(Filter())
    assert (retake.outcome, blast.key) == ("retake", later)
