"""Sending the webhook events that are due. One worker thread has a webhook at a time, under a lease."""

import random
import threading
from datetime import datetime, timedelta

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from moderation.engine.sending import TIMEOUT_SECONDS, Reply, send_events
from moderation.models import Attempt, Delivery, Webhook
from moderation.services.webhooks import event_of

AT_ONCE = 16
LEASE = timedelta(seconds=TIMEOUT_SECONDS + 10)
MINUTE, HOUR = 60, 3600
RETRY_SECONDS = (5, 15, MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR)
LONGEST_REST = 5 * MINUTE
SLOW_DOWN = (None, 429, 502, 503, 504)
GONE = 410
# Of the delivery worker's 16 threads. Slow receivers must leave some to release mail, tend the queue and report.
SENDERS = 10
_senders = threading.Semaphore(SENDERS)


def deliver_due() -> None:
    if _senders.acquire(blocking=False):
        try:
            _send_rounds()
        finally:
            _senders.release()


def _send_rounds() -> None:
    while webhook := _claim():
        due = _due().filter(webhook=webhook).select_related("message", "decision__message").order_by("due_at")
        deliveries = list(due.defer("message__text", "decision__message__text")[:AT_ONCE])
        events = [(delivery.event_id, msgspec.json.encode(event_of(delivery))) for delivery in deliveries]
        _record(webhook, deliveries, send_events(webhook.url, webhook.secret, events, settings.WEBHOOK_NETWORKS))


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=Delivery.State.PENDING, due_at__lte=timezone.now())


def _claim() -> Webhook | None:
    now = timezone.now()
    free = Webhook.objects.filter(enabled=True, busy_until__lte=now)
    for webhook in free.filter(Exists(_due().filter(webhook=OuterRef("pk")))).order_by("busy_until"):
        if free.filter(pk=webhook.pk).update(busy_until=now + LEASE):
            return webhook
    return None


@transaction.atomic
def _record(webhook: Webhook, deliveries: list[Delivery], replies: list[Reply]) -> None:
    now = timezone.now()
    if not _release(webhook, replies, now):  # deleted meanwhile
        return
    sent = list(zip(deliveries, replies, strict=True))
    Attempt.objects.bulk_create(Attempt(delivery=delivery, outcome=reply.outcome) for delivery, reply in sent)
    delivered = [delivery.pk for delivery, reply in sent if reply.delivered]
    Delivery.objects.filter(pk__in=delivered).update(state=Delivery.State.DELIVERED)
    for delivery, reply in sent:
        if not reply.delivered:
            if delivery.failures < len(RETRY_SECONDS):
                gap = max(RETRY_SECONDS[delivery.failures] * random.uniform(0.8, 1.2), reply.retry_after)
                delivery.due_at = now + timedelta(seconds=gap)
            else:
                delivery.state = Delivery.State.FAILED
            delivery.failures += 1
            delivery.save(update_fields=["state", "failures", "due_at"])


def _release(webhook: Webhook, replies: list[Reply], now: datetime) -> bool:
    """End the lease. A receiver that is down or overloaded gets a rest, so its backlog keeps its attempts."""
    struggling = bool(replies) and all(reply.status in SLOW_DOWN for reply in replies)
    failed_rounds = webhook.failed_rounds + 1 if struggling else 0
    asked = max((reply.retry_after for reply in replies if not reply.delivered), default=0)
    rest = max(min(2 ** min(failed_rounds, 10) - 1, LONGEST_REST), asked)
    row = Webhook.objects.filter(pk=webhook.pk)
    if any(reply.status == GONE for reply in replies):
        row.update(enabled=False)
    return bool(row.update(busy_until=now + timedelta(seconds=rest), failed_rounds=failed_rounds))
