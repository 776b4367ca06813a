from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session

from menshen.support.errors import Refusal
from moderation.engine.records import Record
from moderation.models import Attempt, Delivery, Message, Run, Sample, SampleImport, Scene, Webhook
from moderation.services import housekeeping
from moderation.services.sample_imports import import_samples
from tests.moderation.console.site import arrive
from tests.moderation.services.times import ago

pytestmark = pytest.mark.django_db


def test_the_delivery_log_keeps_a_month_and_all_that_has_not_arrived(monkeypatch):
    monkeypatch.setattr(housekeeping, "BATCH", 2)
    [message] = arrive(["你好"], timedelta(days=999))
    webhook = Webhook.objects.create(client=message.client, url="https://example.com/")

    def delivery(state, made, tried):
        row = Delivery.objects.create(
            webhook=webhook, message=message, state=state, created_at=ago(days=made), due_at=ago(days=tried)
        )
        return Attempt.objects.create(delivery=row, outcome="200").delivery_id

    kept = {delivery("pending", 50, 50), delivery("failed", 49, 46), delivery("delivered", 45, 1)}
    for _ in range(4):
        delivery("delivered", 31, 31)
    kept.add(delivery("delivered", 29, 29))
    housekeeping.clean_up()
    assert set(Attempt.objects.values_list("delivery", flat=True)) == kept
    assert (Delivery.objects.count(), Message.objects.count()) == (4, 1)


def test_old_runs_go_but_the_last_of_their_kind():
    rows = [("done", 200), ("done", 100), ("skipped", 91), ("skipped", 89), ("skipped", 1)]
    runs = [Run.objects.create(kind="mining", state=state, finished_at=ago(days=days)) for state, days in rows]
    housekeeping.clean_up()
    assert set(Run.objects.all()) == {runs[1], *runs[3:]}


def test_expired_sessions_and_abandoned_imports_go():
    for key, days in (("old", 1), ("new", -1)):
        Session.objects.create(session_key=key, expire_date=ago(days=days))
        batch = SampleImport.objects.create(source=key, alive_at=ago(days=days))
        Sample.objects.create(scene_id="default", batch=batch, text=key)
    housekeeping.clean_up()
    assert (Session.objects.get().pk, Sample.objects.get().text) == ("new", "new")


def test_an_import_that_counts_as_abandoned_cannot_finish():
    def stalling():
        yield Record(text="你好", label="ham")
        SampleImport.objects.update(alive_at=ago(days=1))

    with pytest.raises(Refusal, match="given up"):
        import_samples(stalling(), Scene.objects.get(slug="default"), source="a slow pipe")
    assert not Sample.objects.exists()
