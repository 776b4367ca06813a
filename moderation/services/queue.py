"""What waits for a reviewer: how it enters, and the round that groups it and ends overdue waits."""

import time
from collections.abc import Sequence
from datetime import timedelta
from random import random
from typing import cast
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from lexicon.models.entries import MAX_CATEGORY_LENGTH
from menshen.support.database import insert_rows, stored_now
from moderation.engine.verdict import Verdict
from moderation.models import Message, QueueItem, Reason, Scene, Status
from moderation.models.decisions import Receipt
from moderation.models.queue import WaveKey, turn_of
from moderation.services import claims, steps, waves
from moderation.services.decisions import Outcome, lock_decisions, record

NEUTRAL_RISK = 0.5
BATCH = 200
ROUND_SECONDS = 2  # for each of a round's jobs; the next round goes on
LONGEST_WAIT_HOURS = 24 * 365 * 100


def admit(judged: Sequence[tuple[str, Scene, Verdict]]) -> None:
    """Queue those of the newly judged messages that need a person, and a random share of the others."""
    picked = [
        (message_id, scene, verdict)
        for message_id, scene, verdict in judged
        if verdict.action == "review" or random() * 100 < scene.audit_percent
    ]
    if not picked:
        return
    now, stored = timezone.now(), stored_now()
    rows = []
    for message_id, scene, verdict in picked:
        if verdict.action == "review":
            reason, category, risk = Reason.VERDICT, _category(verdict), _risk(verdict)
        else:
            # If the verdict decided which audits get done, the audited rates would be biased.
            reason, category, risk = Reason.AUDIT, "", NEUTRAL_RISK
        rows.append((message_id, scene.slug, category, risk, reason.value, stored, turn_of(now, risk)))
    insert_rows(QueueItem, ("message_id", "scene_id", "category", "risk", "reason", "queued_at", "turn"), rows)


def raise_for_review(message: Message, reason: Reason, note: str = "") -> None:
    """Queue a judged message, unless it already waits. Its outcome stands until someone decides."""
    verdict = message.verdict
    assert verdict
    risk = max(_risk(verdict), NEUTRAL_RISK)  # a low score is just what is being disputed
    fields = {"scene_id": message.scene_id, "category": _category(verdict), "reason": reason, "note": note}
    QueueItem.objects.update_or_create(
        message=message,
        defaults={"note": note} if note else {},
        create_defaults={**fields, "risk": risk, "turn": turn_of(timezone.now(), risk)},
    )


def forget(message_ids: Sequence[UUID]) -> None:
    """Drop all that the queue holds of messages that are being erased."""
    QueueItem.objects.filter(message__in=message_ids).delete()
    WaveKey.objects.filter(message__in=message_ids).delete()
    Receipt.objects.filter(decision__message__in=message_ids).delete()


def tend() -> None:
    """The queue's background round. Several may run at once."""
    steps.drop_old_receipts()
    deadline = time.monotonic() + ROUND_SECONDS
    for scene in Scene.objects.exclude(overdue_action="wait"):
        while _expire_some(scene) == BATCH and time.monotonic() < deadline:
            pass
    deadline = time.monotonic() + ROUND_SECONDS
    while waves.group_some(BATCH) == BATCH and time.monotonic() < deadline:
        pass


def _expire_some(scene: Scene) -> int:
    """Only messages that a client still holds back expire: any other already has its outcome."""
    since = timezone.now() - timedelta(hours=min(scene.overdue_hours, LONGEST_WAIT_HOURS))
    overdue = claims.unclaimed().filter(
        scene=scene, reason=Reason.VERDICT, queued_at__lt=since, message__status=Status.IN_REVIEW
    )
    if not (found := list(overdue.values_list("pk", flat=True)[:BATCH])):
        return 0
    with transaction.atomic():
        lock_decisions()
        messages = Message.objects.filter(pk__in=overdue.filter(pk__in=found).values("pk")).only("client")
        record(list(messages), cast(Outcome, scene.overdue_action), reviewer=None, expired=True)
    return len(found)


def _category(verdict: Verdict) -> str:
    """A model takes its categories from imported samples, where they can be longer than a decision's."""
    return verdict.categories[0][:MAX_CATEGORY_LENGTH] if verdict.categories else ""


def _risk(verdict: Verdict) -> float:
    return NEUTRAL_RISK if verdict.score is None else verdict.score
