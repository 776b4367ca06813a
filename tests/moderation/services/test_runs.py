from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from classifier.models import ModelVersion
from menshen.support.errors import Refusal
from moderation.models import Run
from moderation.services import nightly, runs
from tests.corpus import labelled, write_jsonl

MINING = Run.Kind.MINING


def days_pass(days):
    Run.objects.update(**{name: F(name) - timedelta(days=days) for name in ("started_at", "finished_at")})


def test_a_missed_night_is_caught_up_once(command, tmp_path):
    nightly.perform_runs()
    assert set(Run.objects.values_list("state", flat=True)) == {"skipped"}
    command("import_samples", write_jsonl(tmp_path / "samples.jsonl", labelled(60, 60)))
    nightly.perform_runs()
    assert Run.objects.count() == 3

    days_pass(3)
    for _ in range(2):
        nightly.perform_runs()
    assert (Run.objects.count(), ModelVersion.objects.count()) == (6, 1)


def test_a_night_with_no_new_samples_trains_nothing(trained):
    days_pass(1)
    nightly.perform_runs()
    assert "have not changed" in Run.objects.filter(scene="default").first().outcome
    assert ModelVersion.objects.count() == 1


@pytest.mark.parametrize(("each", "has_own"), [(3, False), (300, True)])
def test_a_night_does_not_swap_a_borrowed_model_for_one_of_a_few_samples(trained, command, tmp_path, each, has_own):
    command("import_samples", write_jsonl(tmp_path / "own.jsonl", labelled(each, each)), "--scene=mail")
    nightly.perform_runs()
    assert ModelVersion.objects.filter(scene="mail").exists() == has_own


def test_the_button_queues_one_run(trained, admin_client):
    for _ in range(2):
        admin_client.post("/admin/classifier/modelversion/train/default")
    nightly.perform_runs()
    assert ModelVersion.objects.count() == 2


def test_a_run_waits_for_another_of_its_kind_until_that_ones_lease_ends(db):
    now = timezone.now()
    elsewhere = Run.objects.create(kind=MINING, state="running", started_at=now, lease_until=now + runs.LEASE)
    waiting = runs.request_run(MINING, None)
    nightly.perform_runs()
    assert Run.objects.get(pk=waiting.pk).state == "queued"

    Run.objects.filter(pk=elsewhere.pk).update(lease_until=now)
    nightly.perform_runs()
    assert [Run.objects.get(pk=run.pk).state for run in (elsewhere, waiting)] == ["failed", "skipped"]


def test_a_host_that_saw_the_night_due_too_late_queues_no_second_run(db):
    runs.request_nightly_run(MINING, None)
    runs.request_nightly_run(MINING, None)
    runs.perform_queued(Run.objects.get(), lambda run, progress: runs.Outcome("Done.", {}))
    runs.request_nightly_run(MINING, None)
    assert Run.objects.get().state == "done"


def test_a_run_that_was_given_up_stores_nothing(db):
    def stall(run, progress):
        Run.objects.update(lease_until=timezone.now())
        runs.fail_abandoned_runs()
        runs.confirm_lease(run)

    with pytest.raises(Refusal, match="given up"):
        runs.perform_now(MINING, None, stall, print)
    assert Run.objects.get().state == "failed"


def test_a_failure_is_recorded_and_tried_again_later(db):
    with pytest.raises(ZeroDivisionError):
        runs.perform_now(MINING, None, lambda run, progress: 1 / 0, print)
    assert (Run.objects.get().outcome, runs.is_due(MINING, None)) == ("ZeroDivisionError: division by zero", False)
    Run.objects.update(finished_at=timezone.now() - runs.RETRY_AFTER)
    assert runs.is_due(MINING, None)
