"""Webhook events. Each is written in the transaction that caused it, so none is lost and none is invented."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, cast

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from menshen.support.database import insert_rows, stored_now
from menshen.support.wake import wake
from moderation.engine.verdict import Action
from moderation.models import Decision, Delivery, Webhook
from moderation.services.answers import MessageStatus, answer, status_after

TASK = "moderation.tasks.deliver_webhooks"


class Scored(msgspec.Struct):
    id: str
    client_id: str | None
    scene: str
    status: MessageStatus
    action: Action | None
    score: float | None
    categories: Sequence[str]


class DecisionEvent(msgspec.Struct):
    """A decision on the message `id`. The highest `sequence` counts; `review` means that one was taken back."""

    sequence: int
    id: str
    client_id: str | None
    scene: str
    action: Action
    category: str | None
    decided_at: datetime
    expired: bool


class Event(msgspec.Struct):
    type: Literal["message.scored", "review.decided"]
    timestamp: datetime
    data: Scored | DecisionEvent


def announce_verdicts(clients: Mapping[str, int | None]) -> None:
    """`clients` gives the client of each message that a worker has just scored."""
    _announce([(client, message_id, None) for message_id, client in clients.items()])


def announce_decisions(decisions: Sequence[Decision]) -> None:
    _announce([(decision.client_id, decision.message_id.hex, decision.pk) for decision in decisions])


@transaction.atomic
def replay(deliveries: QuerySet[Delivery]) -> int:
    """Send them again now, under the same event ids."""
    now = timezone.now()
    resting = Webhook.objects.filter(pk__in=deliveries.values("webhook"), failed_rounds__gt=0)
    resting.update(busy_until=now, failed_rounds=0)
    wake(TASK)
    return deliveries.update(state=Delivery.State.PENDING, failures=0, due_at=now)


def event_of(delivery: Delivery) -> Event:
    if delivery.decision:
        return Event("review.decided", delivery.created_at, decision_event(delivery.decision))
    message, verdict = delivery.message, delivery.message.verdict
    said = answer(message.id.hex, message.scene_id, message.reference or None, "", verdict, shadow=message.shadow)
    status = status_after(verdict, shadow=message.shadow)
    data = Scored(message.id.hex, said.client_id, said.scene, status, said.action, said.score, said.categories)
    return Event("message.scored", delivery.created_at, data)


def decision_event(decision: Decision) -> DecisionEvent:
    message = decision.message
    return DecisionEvent(
        decision.pk,
        message.id.hex,
        message.reference or None,
        message.scene_id,
        cast(Action, decision.action),
        decision.category or None,
        decision.created_at,
        decision.expired,
    )


def _announce(events: Sequence[tuple[int | None, str, int | None]]) -> None:
    listening = Webhook.objects.filter(enabled=True, client__in={client for client, _, _ in events if client})
    webhooks: defaultdict[int | None, list[int]] = defaultdict(list)
    for client, pk in listening.values_list("client", "pk"):
        webhooks[client].append(pk)
    now = stored_now()
    if rows := [(pk, message, decision, now, now) for client, message, decision in events for pk in webhooks[client]]:
        insert_rows(Delivery, ("webhook_id", "message_id", "decision_id", "created_at", "due_at"), rows)
        wake(TASK)
