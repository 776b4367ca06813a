import threading
from datetime import timedelta
from ipaddress import ip_network
from uuid import UUID

import pytest
import standardwebhooks
from django.db import transaction
from django.utils import timezone

from moderation.engine import sending
from moderation.models import Attempt, Delivery, Webhook
from moderation.services import deliveries, scoring
from moderation.services.decisions import decide
from moderation.services.deliveries import RETRY_SECONDS, deliver_due
from moderation.services.webhooks import replay
from tests.conftest import Api
from tests.receiver import Receiver


@pytest.fixture
def receiver():
    receiver = Receiver().start()
    yield receiver
    receiver.stop()


@pytest.fixture
def webhook(api, receiver, settings):
    settings.WEBHOOK_NETWORKS = (ip_network("127.0.0.1"),)
    return Webhook.objects.create(client=api.key.client, url=receiver.url)


@pytest.fixture
def scored(api, webhook):
    sent = api.send("/api/v1/messages", {"text": "私信内容", "client_id": "7"}).json()
    scoring.drain_pending()
    return UUID(sent["id"])


def deliver_later():
    """Deliver as if every wait were over."""
    Webhook.objects.update(busy_until=timezone.now())
    Delivery.objects.update(due_at=timezone.now())
    deliver_due()


def test_events_are_signed_and_carry_no_text(api, webhook, receiver, scored):
    api.moderate("同步的不发")
    decide(UUID(Api("other").moderate("别家的不发")["id"]), "pass", reviewer=None)
    decide(scored, "block", category="fraud", reviewer=None)
    deliver_due()
    verifier = standardwebhooks.Webhook(webhook.secret)
    events = {event["type"]: event["data"] for event in (verifier.verify(*request) for request in receiver.requests)}
    assert (len(receiver.requests), events["message.scored"]["action"]) == (2, "pass")
    assert events["review.decided"] == api.get("/api/v1/decisions").json()["results"][0]
    assert not any("私信".encode() in body for body, _ in receiver.requests)


def test_an_event_is_undone_with_its_transaction(webhook, scored):
    with transaction.atomic():
        decide(scored, "block", reviewer=None)
        transaction.set_rollback(True)
    assert [delivery.event_type for delivery in Delivery.objects.all()] == ["message.scored"]


@pytest.mark.parametrize("fault", ["down", "hangs up", "slow", "error"])
def test_a_failing_receiver_gets_the_event_in_the_end(receiver, scored, fault, monkeypatch):
    receiver.status = {"hangs up": None, "error": 500}.get(fault, 200)
    if fault == "down":
        receiver.stop()
    with monkeypatch.context() as patch:
        if fault == "slow":
            patch.setattr(sending, "TIMEOUT_SECONDS", 0.3)
            receiver.may_answer.clear()
        deliver_due()
    assert (Delivery.objects.get().state, Attempt.objects.count()) == ("pending", 1)

    receiver.stop()
    receiver.start().status = 200
    deliver_later()
    assert Delivery.objects.get().state == "delivered"
    assert len({headers["webhook-id"] for _, headers in receiver.requests}) == 1


def test_it_gives_up_in_the_end_and_a_replay_sends_again(receiver, scored):
    receiver.status = 500
    for _ in range(len(RETRY_SECONDS) + 3):
        deliver_later()
    assert (Delivery.objects.get().state, len(receiver.requests)) == ("failed", len(RETRY_SECONDS) + 1)
    receiver.status = 204
    replay(Delivery.objects.all())
    deliver_due()
    assert Delivery.objects.get().state == "delivered"


def test_retry_after_is_heeded_and_gone_disables(receiver, scored):
    receiver.status, receiver.headers = 429, {"Retry-After": "600"}
    deliver_due()
    assert Delivery.objects.get().due_at > timezone.now() + timedelta(seconds=500)
    receiver.status = 410
    deliver_later()
    assert not Webhook.objects.get().enabled


def test_a_redirect_is_not_followed(receiver, scored):
    receiver.status, receiver.headers = 307, {"Location": f"{receiver.url}/elsewhere"}
    deliver_due()
    assert (len(receiver.requests), Attempt.objects.get().outcome) == (1, "HTTP 307")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_is_refused_by_default(receiver, scored, settings, host):
    settings.WEBHOOK_NETWORKS = ()
    Webhook.objects.update(url=f"http://{host}:{receiver.port}/hook")
    deliver_due()
    assert not receiver.requests
    assert "Blocked" in Attempt.objects.get().outcome


def test_the_admin_refuses_a_private_address_and_shows_the_log(admin_client, api, receiver, scored, settings):
    deliver_due()
    assert "HTTP 200" in admin_client.get(f"/admin/moderation/delivery/{Delivery.objects.get().pk}/change/").text
    settings.WEBHOOK_NETWORKS = ()
    page = admin_client.post("/admin/moderation/webhook/add/", {"client": api.key.client_id, "url": receiver.url})
    assert "MENSHEN_WEBHOOK_NETWORKS" in page.text
    assert Webhook.objects.count() == 1


def test_slow_receivers_cannot_take_every_thread(api, webhook, scored, monkeypatch):
    def wake_up_while_sending(url, secret, events, allowed):
        deliver_due()
        at_once.append(Webhook.objects.filter(busy_until__gt=timezone.now()).count())
        return [sending.Reply(200, "HTTP 200")]

    at_once = []
    Delivery.objects.create(webhook=Webhook.objects.create(client=api.key.client, url=webhook.url), message_id=scored)
    monkeypatch.setattr(deliveries, "_senders", threading.Semaphore(1))
    monkeypatch.setattr(deliveries, "send_events", wake_up_while_sending)
    deliver_due()
    assert at_once == [1, 1]
    assert Delivery.objects.filter(state="delivered").count() == 2
