import json

import pytest
from django.db import OperationalError
from django.test import Client

from moderation.engine.limits import MAX_TEXT_LENGTH
from moderation.models import Message, QueueItem, Scene
from moderation.services import messages, scoring
from tests.conftest import Api
from tests.corpus import CLEAR_HAM, CLEAR_SPAM

MODERATE, BATCH, MESSAGES = "/api/v1/moderate", "/api/v1/moderate/batch", "/api/v1/messages"


def problem(response):
    error = response.json()["error"]
    assert error["message"]
    return response.status_code, error["code"], error["field"]


def test_a_word_is_found_through_noise_but_not_across_a_boundary(api, list_word):
    list_word("基吧", category="abuse")
    list_word("香烟", category="tobacco")
    assert api.moderate("中午去吃肯德基吧")["action"] == "pass"
    assert [hit["word"] for hit in api.moderate("你算个基吧")["hits"]] == ["基吧"]

    verdict = api.moderate("😀低价香*煙批发")
    [hit] = verdict["hits"]
    assert (hit["word"], hit["text"], hit["start"], hit["end"]) == ("香烟", "香*煙", 3, 6)
    assert (verdict["action"], verdict["categories"], verdict["masked"]) == ("review", ["tobacco"], "😀低价***批发")
    assert (verdict["score"], verdict["point"], verdict["decided_by"]) == (None, None, "lexicon")
    assert verdict["versions"] == {"lexicon": 2, "model": None}
    assert api.get(f"{MESSAGES}/{verdict['id']}").json() == verdict


@pytest.mark.parametrize(
    ("text", "action", "masked"),
    [
        ("出售彩票", "pass", "出售彩票"),
        ("你是笨蛋", "pass", "你是**"),
        ("笨蛋才买彩票和香烟", "review", "**才买彩票和**"),
        ("香烟，代开发票", "block", "**，****"),
    ],
)
def test_the_strictest_hit_wins_and_all_but_observed_ones_are_masked(api, list_word, text, action, masked):
    for word, listed in {
        "彩票": "observe",
        "笨蛋": "mask",
        "香烟": "review",
        "代开发票": "block",
        "发票": "mask",
    }.items():
        list_word(word, listed)
    verdict = api.moderate(text)
    assert (verdict["action"], verdict["masked"]) == (action, masked)
    assert QueueItem.objects.count() == (action == "review")


def test_each_item_of_a_batch_is_judged_in_its_own_scene(api, list_word):
    Scene.objects.create(slug="nickname", detectors={"phone": "block"}, category_actions={"tobacco": "mask"})
    list_word("客服", "block", scenes="nickname")
    list_word("香烟", category="tobacco")
    texts = ["官方客服", "电话13800138000", "香烟"]
    items = [{"text": text, "scene": scene} for text in texts for scene in ("nickname", "default")]
    results = api.send(BATCH, {"items": items}).json()["results"]
    assert [result["action"] for result in results] == ["block", "pass", "block", "pass", "pass", "review"]
    assert results[2]["hits"][0]["text"] == "13800138000"
    assert Message.objects.count() == 6


def test_the_model_scores_and_explains(api, trained):
    spam, ham = api.moderate(CLEAR_SPAM, explain=True), api.moderate(CLEAR_HAM)
    assert ham["score"] < 0.5 < spam["score"]
    assert (spam["action"], ham["action"]) == ("review", "pass")  # too few samples to block
    assert spam["point"]["x"] + spam["point"]["z"] > spam["point"]["y"]
    assert spam["clues"][0]["weight"] > 0
    assert all(CLEAR_SPAM[clue["start"] : clue["end"]] == clue["text"] for clue in spam["clues"])
    assert ham["clues"] == []


def test_a_borrowed_model_never_blocks(api, trained):
    Scene.objects.update(ham_blocked_percent=10)
    assert api.moderate(CLEAR_SPAM)["action"] == "block"
    assert api.moderate(CLEAR_SPAM, scene="mail")["action"] == "review"


def test_shadow_mode_records_the_verdict_and_answers_pass(api, list_word):
    list_word("香烟", "block")
    Scene.objects.update(shadow=True)
    verdict = api.moderate("低价香烟")
    assert (verdict["action"], verdict["masked"], verdict["status"]) == ("pass", "低价香烟", "done")
    assert Message.objects.get().action == "block"


@pytest.mark.parametrize(
    "text", ["", " ", "\0", "香\0烟", "\ud800", "\udfff香烟\ud83d", "字" * MAX_TEXT_LENGTH], ids=range(7)
)
@pytest.mark.parametrize("route", [MODERATE, MESSAGES])
def test_any_text_gets_a_verdict(api, list_word, trained, route, text):
    list_word("香烟")
    odd = "\0\ud800"
    sent = api.send(route, {"text": text, "author": odd, "client_id": odd, "explain": True})
    assert sent.status_code in (200, 202)
    scoring.drain_pending()
    verdict = api.get(f"{MESSAGES}/{sent.json()['id']}").json()
    assert len(verdict["masked"]) == len(text)
    assert [hit["start"] for hit in verdict["hits"]] == ([text.index("香")] if "香" in text else [])


@pytest.mark.parametrize(
    ("route", "body", "expected"),
    [
        (MODERATE, b'{"text": ', (400, "malformed_json", None)),
        (MODERATE, '{"text": "中文"}'.encode("gbk"), (400, "malformed_json", None)),
        (MODERATE, b"[]", (400, "invalid", None)),
        (MODERATE, b"[" * 100_000, (400, "too_deep", None)),
        (MODERATE, b"[" * 33 + b"]" * 33, (400, "too_deep", None)),
        (MODERATE, {}, (400, "invalid", "text")),
        (MODERATE, {"text": 5}, (400, "invalid", "text")),
        (MODERATE, {"text": "a", "stor": False}, (400, "invalid", "stor")),
        (MODERATE, {"text": "a", "\ud800": 1}, (400, "invalid", None)),
        (MODERATE, {"text": "a", "scene": "nowhere"}, (400, "unknown_scene", "scene")),
        (MODERATE, {"text": "a", "scene": "\0\ud800"}, (400, "unknown_scene", "scene")),
        (MODERATE, {"text": "a" * (MAX_TEXT_LENGTH + 1)}, (400, "too_long", "text")),
        (MESSAGES, {"text": "a", "store": False}, (400, "invalid", "store")),
        (BATCH, {"items": [{"text": "a"}, {"text": None}]}, (400, "invalid", "items[1].text")),
        (BATCH, {"items": [{"text": "a"}, {"text": "b", "scene": "x"}]}, (400, "unknown_scene", "items[1].scene")),
        (BATCH, {"items": [{"text": "a"}] * 1001}, (400, "too_long", "items")),
        (BATCH, {"items": [{}] * 60_000}, (400, "too_long", None)),
        (BATCH, b'"' + b'\\"' * 200_000, (400, "malformed_json", None)),
        (f"{MODERATE}/", {"text": "a"}, (404, "not_found", None)),
    ],
    ids=range(19),
)
def test_a_bad_request_is_named_and_stores_nothing(api, route, body, expected):
    raw = body if isinstance(body, bytes) else json.dumps(body)
    assert problem(api.post(route, raw, "application/json")) == expected
    assert not Message.objects.exists()


def test_a_body_past_the_limit_is_refused_unread(api):
    assert problem(api.send(MODERATE, {"text": "a"}, CONTENT_LENGTH=str(2**40))) == (413, "too_large", None)


def test_commas_and_quotes_inside_a_text_are_not_values(api):
    assert api.moderate('",' * 50_000)["action"] == "pass"


def test_too_many_query_parameters_are_refused(api):
    assert problem(api.get("/api/v1/decisions?" + "a=1&" * 1001)) == (400, "invalid", None)


def test_the_health_check_needs_no_key_and_no_host_name(db):
    assert Client().get("/healthz", headers={"Host": "10.1.2.3"}).status_code == 200


def test_the_content_type_and_the_method_are_checked(api):
    assert problem(api.post(MODERATE, {"text": "a"})) == (415, "unsupported_media_type", None)
    assert problem(api.get(MODERATE)) == (405, "method_not_allowed", None)


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Basic abc", "Bearer ÿ"])
def test_a_missing_or_wrong_key_is_refused(db, header):
    response = Client().post(MODERATE, {"text": "a"}, "application/json", headers={"Authorization": header})
    assert problem(response) == (401, "unauthorized", None)
    assert not Message.objects.exists()


def test_a_database_failure_is_never_a_pass(api, monkeypatch, transactional_db):
    def fail(*args):
        raise OperationalError("disk full")

    monkeypatch.setattr(messages, "store_messages", fail)
    assert problem(api.send(MODERATE, {"text": "a"})) == (503, "unavailable", None)


def test_an_asynchronous_message_is_pending_until_a_worker_scores_it(api, list_word):
    list_word("香烟")
    accepted = api.send(MESSAGES, {"text": "低价香烟"})
    assert (accepted.status_code, accepted.json()["status"], accepted.json()["action"]) == (202, "pending", None)
    for _ in range(2):
        scoring.score_messages([accepted.json()["id"]])
    scored = api.get(f"{MESSAGES}/{accepted.json()['id']}").json()
    assert (scored["status"], scored["action"], QueueItem.objects.count()) == ("in_review", "review", 1)


def test_a_retry_with_the_same_client_id_is_the_same_message(api, list_word):
    list_word("香烟")
    first = api.moderate("低价香烟", client_id="7")
    assert api.moderate("低价香烟", client_id=7) == first
    items = [{"text": "低价香烟", "client_id": "7"}, *[{"text": "新的", "client_id": "8"}] * 2]
    again, new, repeat = api.send(BATCH, {"items": items}).json()["results"]
    assert (again, repeat) == (first, new)
    assert (Message.objects.count(), QueueItem.objects.count()) == (2, 1)
    assert Api("other").moderate("别的", client_id="7")["id"] != first["id"]


def test_a_retry_of_a_pending_message_gets_its_verdict(api):
    accepted = api.send(MESSAGES, {"text": "你好", "client_id": "7"}).json()
    verdict = api.moderate("你好", client_id="7")
    assert (verdict["id"], verdict["action"]) == (accepted["id"], "pass")


@pytest.mark.parametrize("other", [{"text": "别的"}, {"text": "你好", "scene": "mail"}])
def test_a_client_id_with_another_message_is_a_conflict(api, other):
    api.moderate("你好", client_id="7")
    items = [{"text": "新的"}, {**other, "client_id": "7"}]
    assert problem(api.send(BATCH, {"items": items})) == (409, "conflict", "items[1].client_id")
    assert Message.objects.count() == 1


def test_store_false_keeps_nothing(api, list_word):
    list_word("香烟")
    verdict = api.moderate("低价香烟", store=False, client_id="7")
    assert (verdict["id"], verdict["action"], verdict["status"]) == (None, "review", "done")
    assert not Message.objects.exists()


@pytest.mark.parametrize("route", [MODERATE, MESSAGES, BATCH])
def test_an_option_in_the_query_of_a_json_request_is_not_ignored(api, route):
    body = {"items": [{"text": "你好"}]} if route == BATCH else {"text": "你好"}
    assert problem(api.send(f"{route}?store=false", body)) == (400, "invalid", "store")
    assert not Message.objects.exists()
    assert api.send(f"{route}?trace=1", body).status_code < 300
