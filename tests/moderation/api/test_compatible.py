"""The routes for OpenAI clients and for Dify. The real SDK is in the end-to-end tests."""

import pytest

from moderation.models import Message, QueueItem, Scene

OPENAI, DIFY = "/v1/moderations", "/api/v1/dify"


@pytest.fixture(autouse=True)
def words(list_word):
    list_word("赌博", "block", "gambling")
    list_word("刷单", "review", "advert")
    list_word("笨蛋", "mask", "abuse")


def flagged(result):
    return result["flagged"], [name for name, found in result["categories"].items() if found]


def test_each_string_gets_a_result_in_openais_categories(api):
    results = api.send(OPENAI, {"input": ["网上赌博", "招人刷单", "你是笨蛋"], "model": "any"}).json()["results"]
    assert [flagged(result) for result in results] == [(True, ["illicit"]), (True, ["spam"]), (False, [])]
    assert results[0]["category_scores"]["illicit"] == 1
    assert results[2]["verdict"]["masked"] == "你是**"


def test_a_scene_may_leave_review_unflagged(api):
    Scene.objects.update(flag_review=False)
    assert flagged(api.send(OPENAI, {"input": "招人刷单"}).json()["results"][0]) == (False, [])


def test_parts_are_one_text_and_images_are_refused(api):
    parts = [{"type": "text", "text": "你好"}, {"type": "text", "text": "网上赌博"}]
    assert [result["flagged"] for result in api.send(OPENAI, {"input": parts}).json()["results"]] == [True]
    refused = api.send(OPENAI, {"input": [{"type": "image_url", "image_url": {"url": "data:,"}}]})
    assert (refused.status_code, refused.json()["error"]["param"]) == (400, "input")
    assert api.send(OPENAI, {"input": [{"type": "text", "content": "网上赌博"}]}).status_code == 400


def test_a_masked_word_names_no_category(api):
    assert flagged(api.send(OPENAI, {"input": "笨蛋，来刷单"}).json()["results"][0]) == (True, ["spam"])


def test_a_retry_by_the_sdk_queues_nothing_again(api):
    first, again = (
        api.send(OPENAI, {"input": ["你好", "招人刷单"]}, headers={"X-Stainless-Retry-Count": count}).json()["results"]
        for count in "01"
    )
    assert (again[1], QueueItem.objects.count()) == (first[1], 1)


def test_dify_gets_its_pong(api):
    assert api.send(DIFY, {"point": "ping"}).json() == {"result": "pong"}


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"inputs": {"a": "你好"}, "query": None}, {"flagged": False, "action": "direct_output"}),
        ({"inputs": {"a": ["网上赌博"]}}, {"flagged": True, "action": "direct_output", "preset_response": "不行"}),
        (
            {"inputs": {"a": "你是笨蛋", "n": 3}, "query": "你好"},
            {"flagged": True, "action": "overridden", "inputs": {"a": "你是**", "n": 3}, "query": "你好"},
        ),
    ],
)
def test_dify_input(api, params, expected):
    body = {"point": "app.moderation.input", "params": {"app_id": "x", **params}}
    assert api.send(f"{DIFY}?reply=不行", body).json() == expected


def test_dify_queues_an_unchanged_variable_once(api):
    for turn in "一二三":
        api.send(DIFY, {"point": "app.moderation.input", "params": {"inputs": {"a": "招人刷单"}, "query": turn}})
    assert QueueItem.objects.count() == 1


def test_dify_output_is_masked_and_not_stored(api):
    answer = api.send(DIFY, {"point": "app.moderation.output", "params": {"app_id": "x", "text": "你是笨蛋"}}).json()
    assert answer == {"flagged": True, "action": "overridden", "text": "你是**"}
    assert not Message.objects.exists()
