from uuid import UUID

import pytest
from django.apps import apps

from moderation.models import Decision, Message, QueueItem, Sample, Scene
from moderation.services import scoring
from moderation.services.decisions import decide
from moderation.services.samples import current_samples
from tests.conftest import Api
from tests.corpus import write_jsonl


@pytest.fixture
def trusted(db):
    return Api("app", scopes=["moderate", "trusted"])


@pytest.mark.parametrize(("suffix", "body"), [("feedback", {"label": "spam"}), ("reports", {"reason": "骗子"})])
def test_feedback_and_reports_only_queue_the_message(api, suffix, body):
    route = f"/api/v1/messages/{api.moderate('你好')['id']}/{suffix}"
    answers = [api.send(route, body).json() for _ in range(2)]
    assert [(answer["action"], answer["decision"]) for answer in answers] == [("pass", None)] * 2
    assert (QueueItem.objects.count(), Sample.objects.count()) == (1, 0)


def test_feedback_that_agrees_costs_no_reviewer(api):
    route = f"/api/v1/messages/{api.moderate('你好')['id']}/feedback"
    assert api.send(route, {"label": "ham"}).status_code == 200
    assert api.send(route, {"label": "spam", "category": "自己编的"}).json()["error"]["field"] == "category"
    assert not QueueItem.objects.exists()


def test_a_client_neither_sees_nor_changes_imported_samples(trusted, command, tmp_path):
    path = write_jsonl(tmp_path / "mail.jsonl", [{"text": text, "label": "ham"} for text in ("私信", "先发的")])
    first = trusted.send("/api/v1/samples", {"text": "先发的", "label": "spam"}).json()
    command("import_samples", path)
    assert trusted.get("/api/v1/samples").json()["results"] == [first]
    assert {sample.text: sample.is_spam for sample in current_samples()} == {"私信": False, "先发的": True}
    trusted.delete(f"/api/v1/samples/{first['id']}")
    assert {sample.text: sample.is_spam for sample in current_samples()} == {"私信": False, "先发的": False}


def test_a_sample_corrects_the_clients_own_decision(trusted):
    trusted.send(f"/api/v1/messages/{trusted.moderate('好的')['id']}/feedback", {"label": "spam"})
    assert trusted.send("/api/v1/samples", {"text": "好的", "label": "ham"}).json()["label"] == "ham"
    assert ([sample.is_spam for sample in current_samples()], trusted.moderate("好的")["action"]) == ([False], "pass")


def test_trusted_feedback_is_one_decision_and_one_sample(trusted):
    route = f"/api/v1/messages/{trusted.send('/api/v1/messages', {'text': '你好'}).json()['id']}/feedback"
    for _ in range(2):
        assert trusted.send(route, {"label": "spam", "category": "fraud"}).json()["decision"]["action"] == "block"
    assert list(Sample.objects.values_list("label", "category")) == [("spam", "fraud")]
    assert (Decision.objects.count(), QueueItem.objects.count()) == (1, 0)


def test_the_feed_gives_each_of_a_clients_decisions_once(api):
    other = Api("other")
    for client, number in [(api, 0), (other, 1), (api, 2), (api, 3)]:
        decide(UUID(client.moderate(f"第{number}条", client_id=number)["id"]), "block", reviewer=None)
    first = api.get("/api/v1/decisions", {"limit": 2}).json()
    second = api.get("/api/v1/decisions", {"after": first["next"]}).json()
    assert [event["client_id"] for event in first["results"] + second["results"]] == ["0", "2", "3"]
    assert (first["more"], second["more"]) == (True, False)
    assert api.get("/api/v1/decisions", {"after": second["next"]}).json() == {**second, "results": []}
    assert api.get("/api/v1/decisions", {"after": "x"}).json()["error"]["field"] == "after"


def test_erasure_leaves_the_text_in_no_table(api, list_word):
    list_word("香烟")
    sent = api.moderate("秘密香yan批发", author="小号甲")
    decide(UUID(sent["id"]), "block", reviewer=None)
    api.send(f"/api/v1/messages/{sent['id']}/reports", {"reason": "秘密"})
    assert api.delete(f"/api/v1/messages/{sent['id']}").status_code == 204

    stored = str([list(model.objects.values()) for model in apps.get_app_config("moderation").get_models()])
    assert not any(piece in stored for piece in ("秘密", "香yan", "小号甲"))
    assert (Sample.objects.count(), Decision.objects.count()) == (0, 1)
    assert Scene.objects.get(slug="default").samples_erased_at
    after = api.get(f"/api/v1/messages/{sent['id']}").json()
    assert (after["masked"], after["erased"]) == (None, True)
    assert api.moderate("秘密香yan批发")["decided_by"] == "lexicon"


def test_erasing_an_author_touches_only_that_clients_author(api):
    api.moderate("一", author="a")
    api.send("/api/v1/messages", {"text": "二", "author": "a"})
    api.moderate("三", author="b")
    Api("other").moderate("四", author="a")
    assert api.send("/api/v1/erasures", {"author": "a"}).json() == {"erased": 2}
    assert api.send("/api/v1/erasures", {"author": ""}).status_code == 400
    scoring.drain_pending()
    assert sorted(Message.objects.values_list("text", flat=True)) == ["", "", "三", "四"]


def test_samples_are_a_resource_that_hides_other_clients(trusted):
    other = Api("other", scopes=["moderate", "trusted"])
    decide(UUID(other.moderate("同一句话")["id"]), "pass", reviewer=None)
    other.send("/api/v1/samples", {"text": "别家的", "label": "ham"})
    made = trusted.send("/api/v1/samples", {"text": "同一句话", "label": "ham"}).json()
    assert trusted.send("/api/v1/samples", {"text": "同一句话", "label": "ham"}).json()["id"] == made["id"]
    assert trusted.get("/api/v1/samples").json()["results"] == [made]

    route = f"/api/v1/samples/{made['id']}"
    assert other.get(route).status_code == 404
    assert trusted.send(route, {"label": "spam"}, "PATCH").json()["label"] == "spam"
    assert trusted.delete(route).status_code == 204
    assert list(Sample.objects.values_list("label", flat=True)) == ["ham", "ham"]
