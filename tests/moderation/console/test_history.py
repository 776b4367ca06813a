import csv
import io
from datetime import timedelta

import pytest
from django.utils import timezone

from moderation.engine.mail.envelope import Address, Envelope
from moderation.models import Message, Sample
from moderation.services import history
from moderation.services.decisions import decide
from moderation.services.mail_intake import MailOptions, filter_mail
from tests.moderation.console.site import arrive

HISTORY = "/admin/moderation/message/"
pytestmark = pytest.mark.usefixtures("no_audits")


def search(client, **query):
    """The texts found in all the steps together."""
    texts = []
    while True:
        context = client.get(HISTORY, query).context
        texts += [message.text for message, _ in context["rows"]]
        if not context["older"]:
            return texts
        query["before"] = context["older"]


def exported(client, **query):
    content = b"".join(client.get(f"{HISTORY}export.csv", query).streaming_content)
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("step", [2, 1000])
def test_each_filter_finds_its_messages_whatever_the_step(admin_client, list_word, monkeypatch, step):
    monkeypatch.setattr(history, "READ_IN_A_STEP", step)
    list_word("香烟")
    [old] = arrive(["旧的香煙"], timedelta(days=3), author="a")
    arrive(["100% Cotton", "新的香烟"], timedelta(days=1), author="b")
    envelope = Envelope(Address("li@example.com"), [Address("wu@example.org")])
    filter_mail(b"From: shop@example.net\nSubject: hi\n\nbody", MailOptions(scene="mail"), envelope=envelope)
    decide(old.pk, "block", reviewer=None)
    yesterday = timezone.localdate() - timedelta(days=1)
    expected = [
        ({}, ["hi", "新的香烟", "100% Cotton", "旧的香煙"]),
        ({"text": "cotton"}, ["100% Cotton"]),
        ({"text": "%"}, ["100% Cotton"]),
        ({"word": "香烟"}, ["新的香烟", "旧的香煙"]),
        ({"word": "香烟", "author": "a"}, ["旧的香煙"]),
        ({"word": "香烟", "since": yesterday}, ["新的香烟"]),
        ({"scene": "mail"}, ["hi"]),
        ({"action": "review", "decision": "none"}, ["新的香烟"]),
        ({"decision": "block"}, ["旧的香煙"]),
        ({"since": yesterday, "until": yesterday}, ["新的香烟", "100% Cotton"]),
        ({"since": "0001-01-01", "until": "9999-12-31", "author": "a"}, ["旧的香煙"]),
        ({"sender": "LI@", "recipient": "example.org"}, ["hi"]),
        ({"sender": "shop@"}, ["hi"]),
        ({"recipient": "li@"}, []),
    ]
    assert [(query, search(admin_client, **query)) for query, _ in expected] == expected


def test_pages_and_export_skip_and_repeat_nothing(admin_client, monkeypatch):
    monkeypatch.setattr(history, "READ_IN_A_STEP", 70)
    monkeypatch.setattr(history, "EXPORTED_IN_A_STEP", 20)
    texts = [f"{'x' if n % 7 else 'y'} {n}" for n in range(200)]
    arrive(texts)
    wanted = [text for text in reversed(texts) if "x" in text]
    assert search(admin_client, text="x") == [row["text"] for row in exported(admin_client, text="x")] == wanted


@pytest.mark.parametrize("query", [{"text": "a\0"}, {"before": "x"}, {"since": "soon"}, {"scene": "none"}])
def test_a_bad_search_says_what_is_wrong(admin_client, query):
    assert "errorlist" in admin_client.get(HISTORY, query).text
    assert admin_client.get(f"{HISTORY}export.csv", query).status_code == 400


def test_exported_cells_are_never_formulas(admin_client):
    arrive(["=1+1", " @SUM(A1)", 'a;=1,"b"\n'], author="-2+3")
    rows = exported(admin_client)
    assert [row["text"] for row in rows] == ['a;=1,"b"\n', "' @SUM(A1)", "'=1+1"]
    assert rows[0]["author"] == "'-2+3"


def test_the_excerpt_of_a_long_text_shows_what_was_searched_for(admin_client, list_word):
    list_word("香烟")
    arrive(["早" * 500 + "要找的香烟" + "晚" * 500])
    assert '早要找的<mark class="hit">香烟</mark>晚' in admin_client.get(HISTORY, {"text": "要找"}).text


def test_a_changed_verdict_becomes_a_sample_and_can_be_changed_again(admin_client, api):
    message_id = Message.objects.get(pk=api.moderate("看似正常")["id"]).pk
    admin_client.post(f"{HISTORY}{message_id}/decide", {"action": "block", "category": "fraud"})
    assert list(Sample.objects.values_list("label", "category")) == [("spam", "fraud")]
    assert api.moderate("看似正常")["action"] == "block"
    admin_client.post(f"{HISTORY}{message_id}/decide", {"action": "review"})
    admin_client.post(f"{HISTORY}{message_id}/decide", {"action": "pass", "category": "fraud"})
    assert list(Sample.objects.values_list("label", "category")) == [("ham", "")]
    assert len(admin_client.get(f"{HISTORY}{message_id}/change/").context["decisions"]) == 2


def test_a_double_click_is_one_decision(admin_client):
    [message] = arrive(["看似正常"])
    for action in ("block", "block", "pass", "pass", "block"):
        admin_client.post(f"{HISTORY}{message.pk}/decide", {"action": action, "category": "fraud"})
    assert [decision.action for decision in message.decisions.order_by("pk")] == ["block", "pass", "block"]


def test_erasing_an_author_leaves_other_authors_and_other_clients(admin_client, api):
    first, _ = arrive(["一", "二"], author="a")
    anonymous, _ = arrive(["三", "四"])
    type(api)("other app").moderate("五", author="a")
    for message in (first, anonymous):
        admin_client.post(f"{HISTORY}{message.pk}/erase", {"whole_author": "on"})
    assert sorted(Message.objects.filter(erased=False).values_list("text", flat=True)) == ["五", "四"]
    refused = admin_client.post(f"{HISTORY}{first.pk}/decide", {"action": "pass"}, follow=True)
    assert "was erased, or has no verdict" in refused.text
