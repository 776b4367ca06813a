"""What the page's requests answer."""

from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from selectolax.lexbor import LexborHTMLParser

from moderation.models import Decision, Message, Reason, Scene
from moderation.services import queue
from moderation.services.decisions import decide
from tests.corpus import CLEAR_SPAM
from tests.moderation.queue.conftest import ADVERT, UNLIKE

PATHS = ["next", "decide", "undo", "renew", "leave", "propose"]


@pytest.fixture
def ask(client, desk):
    client.force_login(desk.reviewer)
    return lambda path, **body: client.post(f"/queue/{path}", {"seat": desk.seat, **body}, "application/json")


def texts(answer, selector):
    return [node.text().strip() for node in LexborHTMLParser(answer.json()["card"]).css(selector)]


def test_every_request_needs_the_permission(client, db):
    assert {client.post(f"/queue/{path}").status_code for path in ["", *PATHS]} == {302}
    client.force_login(User.objects.create_user("editor", is_staff=True))
    assert {client.post(f"/queue/{path}").status_code for path in ["", *PATHS]} == {403}


@pytest.mark.parametrize(
    "fields", [{"action": "review"}, {"item": "7"}, {"category": "x" * 51}, {"category": "\0"}, {"scene": "\ud800"}]
)
def test_a_bad_request_is_refused_with_its_cause(send, ask, fields):
    [pk] = send(ADVERT)
    answer = ask("decide", **{"item": pk, "action": "block", **fields})
    assert answer.status_code == 400
    assert answer.json()["warning"]
    assert not Decision.objects.exists()


def test_whatever_category_is_suggested_can_be_chosen(send, ask):
    message = Message.objects.get(pk=send("你好")[0])
    message.verdict_json = message.verdict_json.replace('"categories":[]', f'"categories":["{"x" * 80}"]')
    queue.raise_for_review(message, Reason.REPORT)
    suggested = LexborHTMLParser(ask("next").json()["card"]).css_first(".q-card").attributes["data-category"]
    assert "Blocked as xxx" in ask("decide", item=message.pk, action="block", category=suggested).json()["notice"]


def test_an_unknown_item_or_step_is_a_warning(ask):
    assert "Not saved" in ask("decide", item=uuid4(), members=[uuid4()], action="pass").json()["warning"]
    assert "already undone" in ask("undo", step=1).json()["warning"]


def test_the_card_shows_hits_clues_the_record_and_precedents(trained, send, ask):
    Scene.objects.update(audit_percent=0)
    text = f"{CLEAR_SPAM}，{ADVERT}"
    alike, same_word, unrelated = send(f"{text}，欢迎选购", UNLIKE[0], "今天天气不错", author="u1")
    send("别人的话", author="u2")
    for pk, action in ((alike, "block"), (same_word, "pass"), (unrelated, "pass")):
        decide(pk, action, reviewer=None)
    [pk] = send(text, author="u1")
    answer = ask("next", only_category="tobacco")
    assert pk.hex in answer.json()["card"]
    assert "".join(texts(answer, "mark.hit")) == "香烟"
    assert texts(answer, "mark.clue-spam")
    assert texts(answer, ".q-evidence section:nth-child(2) .ms-tag") == ["Pass 2", "Block 1"]
    assert texts(answer, ".q-evidence section:nth-child(3) li > bdi") == [f"{text}，欢迎选购", UNLIKE[0]]


def test_an_audit_does_not_give_its_verdict_away(send, ask, list_word):
    list_word("彩票", "block")
    Scene.objects.update(audit_percent=100)
    send("彩票")
    answer = ask("next")
    assert texts(answer, ".q-reason") == ["Random audit"]
    assert not texts(answer, "mark, meter, .ms-block")


def test_the_number_of_queries_does_not_grow_with_the_rows(send, ask, client):
    def queries(size):
        first, *members = send(*(f"{ADVERT}{size}元{number % 20}" for number in range(size)), author="u1")
        send(*[UNLIKE[0]] * size, author="u1")
        with CaptureQueriesContext(connection) as made:
            client.get("/queue/")
            step = ask("decide", item=first, members=members, action="pass").json()["step"]
            ask("undo", step=step)
        ask("decide", item=first, members=members, action="block")
        return len(made)

    queries(3)
    assert queries(3) == queries(50)
