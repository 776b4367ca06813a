from unittest.mock import Mock, call

import pytest
from django.db import OperationalError
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from classifier.models import Activation, ModelVersion
from lexicon.models import LexiconVersion
from moderation.models import Delivery, Message, Process, Run, Webhook
from moderation.services import processes, serving
from moderation.services.monitoring import troubles
from tests.moderation.services.times import ago

TOKEN = "0123456789abcdef" * 2


@pytest.fixture(autouse=True)
def reports_at_once(monkeypatch):
    monkeypatch.setattr(processes, "REPORT_SECONDS", 0)


@pytest.fixture
def workers(db):
    serving.report("scoring"), processes.report("training"), processes.report("delivery")


def kinds():
    return [trouble.kind for trouble in troubles()]


def scrape():
    serving.report("web")
    response = Client().get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
    return [sample for family in text_string_to_metric_families(response.text) for sample in family.samples]


def total(samples, name, **labels):
    return sum(s.value for s in samples if s.name == f"menshen_{name}" and labels.items() <= s.labels.items())


def test_metrics_are_off_by_default_and_need_their_own_token(api, settings):
    assert Client().get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = TOKEN
    for header in ("", "Bearer ", "Bearer ÿ", f"Basic {TOKEN}", f"Bearer {api.secret}"):
        assert Client().get("/metrics", headers={"Authorization": header}).status_code == 401


def test_metrics_give_latency_actions_backlog_versions_and_runs(
    api, trained, list_word, settings, django_capture_on_commit_callbacks
):
    settings.METRICS_TOKEN = TOKEN
    list_word("香烟"), list_word("赌博", "block")
    before = scrape()
    with django_capture_on_commit_callbacks(execute=True):
        api.send("/api/v1/moderate/batch", {"items": [{"text": "赌博"}, {"text": "赌博啊"}, {"text": "香烟"}]})
    api.send("/api/v1/messages", {"text": "你好"})
    api.get("/api/v1/no/such/route")
    after = scrape()

    def growth(name, **labels):
        return total(after, name, **labels) - total(before, name, **labels)

    assert growth("verdicts_total", scene="default", action="block") == 2
    assert growth("request_seconds_bucket", route="api/v1/moderate/batch", le="+Inf") == 1
    assert growth("responses_total", route="api/v1/messages", status="202") == 1
    assert growth("responses_total", route="unknown", status="404") == 1
    assert (total(after, "pending_messages"), total(after, "queue_items", scene="default")) == (1, 1)
    assert total(after, "lexicon_version") == 2
    assert total(after, "model_version", scene="default") == ModelVersion.objects.get().pk
    finished = Run.objects.get().finished_at.timestamp()
    assert total(after, "last_run_timestamp_seconds", kind="training", state="done") == pytest.approx(finished, abs=1)
    assert total(after, "troubles", kind="worker_missing") == 3


def test_a_process_is_ready_only_while_the_database_takes_its_writes(transactional_db, monkeypatch):
    def fail(*args, **kwargs):
        raise OperationalError("database or disk is full")

    assert Client().get("/readyz").status_code == 200
    monkeypatch.setattr(Process, "save", fail)
    assert [Client().get(probe).status_code for probe in ("/healthz", "/readyz")] == [200, 503]


def test_the_dashboard_warns_of_a_silent_worker(workers, admin_client):
    assert "Needs attention" not in admin_client.get("/dashboard/").text
    Process.objects.filter(role="delivery").update(seen_at=ago(seconds=40))
    assert "The delivery worker is silent" in admin_client.get("/dashboard/").text


def test_a_training_worker_that_is_busy_is_not_missing(workers):
    Process.objects.filter(role="training").update(seen_at=ago(minutes=10))
    assert kinds() == ["worker_missing"]
    Run.objects.create(kind="mining", state="running", lease_until=ago(seconds=-60))
    assert kinds() == []


def test_a_failed_run_is_shown_until_the_same_job_succeeds(workers, admin_client):
    ended = {"nightly": True, "finished_at": timezone.now()}
    failed = Run.objects.create(kind="training", scene_id="default", state="failed", **ended)
    Run.objects.create(kind="training", scene_id="mail", state="done", **ended)
    Run.objects.create(kind="training", scene_id="default")
    assert f"/run/{failed.pk}/" in admin_client.get("/dashboard/").text
    Run.objects.create(kind="training", scene_id="default", state="done", **ended)
    assert kinds() == []


def test_messages_that_wait_too_long_are_a_trouble(workers, api):
    api.send("/api/v1/messages", {"text": "你好"})
    assert kinds() == []
    Message.objects.update(created_at=ago(minutes=2))
    assert kinds() == ["scoring_late"]


def test_events_that_a_receiver_does_not_take_are_a_trouble(workers, api):
    webhook = Webhook.objects.create(client=api.key.client, url="https://example.com/")
    Delivery.objects.create(webhook=webhook, message_id=api.moderate("你好")["id"])
    assert kinds() == []
    Delivery.objects.update(created_at=ago(hours=2))
    assert kinds() == ["webhook_late"]
    Webhook.objects.update(enabled=False)
    assert kinds() == []


def test_a_missing_worker_counts_as_zero(db, settings):
    settings.METRICS_TOKEN = TOKEN
    counts = {sample.labels["role"]: sample.value for sample in scrape() if sample.name == "menshen_processes"}
    assert counts == {"web": 1, "scoring": 0, "training": 0, "delivery": 0}


def test_reports_go_on_after_one_fails(transactional_db, monkeypatch):
    report = Mock(side_effect=[MemoryError, True, SystemExit])
    monkeypatch.setattr(serving, "report", report)
    with pytest.raises(SystemExit):
        serving._keep_reporting("web")
    assert report.call_args_list == [call("web")] * 3


def test_a_version_that_a_process_does_not_take_up_is_a_trouble(workers, trained, list_word):
    list_word("香烟")
    assert kinds() == []
    for published in (LexiconVersion, Activation):
        published.objects.update(created_at=ago(minutes=1))
    Process.objects.update(seen_at=timezone.now())
    assert kinds() == ["version_refused"] * 2
    serving.report("scoring")
    assert kinds() == []


def test_processes_that_are_long_gone_are_forgotten(db):
    Process.objects.create(name="web@old:1", role="web", seen_at=ago(days=2))
    processes.report("delivery")
    assert Process.objects.get().role == "delivery"
