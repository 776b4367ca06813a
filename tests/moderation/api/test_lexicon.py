import pytest

from lexicon.models import Candidate, Entry
from lexicon.services.candidates import replace_mined
from tests.conftest import Api

ENTRIES = "/api/v1/entries"


@pytest.fixture
def editor(db):
    return Api(scopes=["moderate", "lexicon"])


def test_an_entry_is_added_changed_and_deleted(editor):
    entry = editor.send(ENTRIES, {"word": "中华", "category": "tobacco", "requires": ["烟"]}).json()
    route = f"{ENTRIES}/{entry['id']}"
    assert editor.moderate("中华烟到货")["action"] == "review"
    assert editor.send(route, {"action": "block"}, "PATCH").json() == {**entry, "action": "block"}
    assert editor.moderate("中华烟到货")["action"] == "block"
    assert editor.get(ENTRIES, {"word": "中華"}).json()["results"] == [editor.get(route).json()]
    assert editor.delete(route).status_code == 204
    assert (editor.moderate("中华烟到货")["action"], editor.get(route).status_code) == ("pass", 404)


@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        ({"word": "賭博"}, 409, "word"),
        ({"word": " "}, 400, "word"),
        ({"word": "香烟", "unless": ["a\nb"]}, 400, "unless"),
        ({"word": "香烟", "scenes": ["nowhere"]}, 400, "scenes"),
        ({"word": "香烟", "action": "ban"}, 400, "action"),
    ],
)
def test_a_bad_entry_is_refused(editor, list_word, body, status, field):
    list_word("赌博")
    response = editor.send(ENTRIES, body)
    assert (response.status_code, response.json()["error"]["field"], Entry.objects.count()) == (status, field, 1)


def test_a_key_limited_to_a_scene_cannot_change_other_scenes(list_word):
    everywhere, limited = list_word("赌博"), Api(scopes=["lexicon"], scenes=["mail"])
    assert limited.send(ENTRIES, {"word": "香烟"}).status_code == 403
    assert limited.delete(f"{ENTRIES}/{everywhere.pk}").status_code == 403
    assert limited.send(ENTRIES, {"word": "香烟", "scenes": ["mail"]}).status_code == 201


def test_candidates_are_approved_and_rejected(editor):
    replace_mined([Candidate(kind="word", word=word, action="review", probability=0.9) for word in ("彩金", "您好")])
    good, bad = (f"/api/v1/candidates/{found['id']}" for found in editor.get("/api/v1/candidates").json()["results"])
    assert editor.send(f"{good}/approve", {"action": "block"}).json()["state"] == "approved"
    assert editor.post(f"{bad}/reject").json()["state"] == "rejected"
    assert editor.send(f"{bad}/approve", {}).status_code == 409
    assert list(Entry.objects.values_list("word", "action")) == [("彩金", "block")]
