import pytest

from moderation.models import ApiKey, Message
from moderation.services.keys import revoke_keys
from tests.conftest import Api

MODERATE = "/api/v1/moderate"


def test_the_command_prints_a_key_that_is_not_stored(command, client):
    secret = command("create_api_key", "forum").strip()
    sent = client.post(MODERATE, {"text": "a"}, "application/json", headers={"Authorization": f"Bearer {secret}"})
    assert sent.status_code == 200
    assert secret not in str(ApiKey.objects.values().get())


def test_a_revoked_key_stops(api):
    api.moderate("a")
    revoke_keys([api.key.pk])
    assert api.send(MODERATE, {"text": "a"}).status_code == 401


@pytest.mark.parametrize(
    ("method", "suffix", "body"),
    [("GET", "", None), ("DELETE", "", None), ("POST", "/feedback", {"label": "spam"}), ("POST", "/reports", {})],
)
def test_a_key_reaches_its_own_clients_messages_alone(api, method, suffix, body):
    route = f"/api/v1/messages/{api.moderate('私信')['id']}{suffix}"
    assert Api("other", scopes=["moderate", "trusted"]).send(route, body, method).status_code == 404
    assert Message.objects.get().text == "私信"
    assert Api("app").send(route, body, method).status_code in (200, 204)


@pytest.mark.parametrize("route", ["entries", "entries/1", "candidates", "samples", "samples/1"])
def test_resources_need_their_scope(api, route):
    response = api.get(f"/api/v1/{route}")
    assert (response.status_code, response.json()["error"]["code"]) == (403, "forbidden")


def test_a_key_keeps_to_its_scenes(api):
    limited = Api("app", scenes=["mail"])
    assert limited.moderate("a", scene="mail")["scene"] == "mail"
    assert limited.send(MODERATE, {"text": "a"}).status_code == 403
    assert limited.get(f"/api/v1/messages/{api.moderate('a')['id']}").status_code == 403
    refused = limited.send(f"{MODERATE}/batch", {"items": [{"text": "a", "scene": "mail"}, {"text": "b"}]})
    assert refused.json()["error"]["field"] == "items[1].scene"


def test_a_rate_limit_says_when_to_come_back(db):
    api = Api(requests_per_minute=3)
    responses = [api.send(MODERATE, {"text": "a"}) for _ in range(5)]
    assert [response.status_code for response in responses] == [200, 200, 200, 429, 429]
    assert 0 < int(responses[-1]["Retry-After"]) <= 60
    assert Message.objects.count() == 3
    ApiKey.objects.update(window_start=ApiKey.objects.get().window_start - 60)
    assert api.send(MODERATE, {"text": "a"}).status_code == 200
