"""A step is what one key press in the queue decides: an item and the members of its wave. One undo takes it back."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from menshen.support.database import insert_rows
from menshen.support.errors import Refusal
from moderation.models import Decision, Message, QueueItem, Reason, Sample
from moderation.models.decisions import Receipt
from moderation.services import claims, waves, webhooks
from moderation.services.decisions import (
    LABELS,
    Outcome,
    Standing,
    keep_sample,
    lock_decisions,
    record,
    said_already,
    set_standing,
)

UNDO_WINDOW = timedelta(hours=1)
# A wave that still runs a day later teaches the model once more.
SAMPLE_INTERVAL = timedelta(days=1)
ITEM_COLUMNS = ("scene_id", "category", "reason", "note", "risk", "turn", "doublings")


class Before(msgspec.Struct):
    """A message and its queue item, as they were before a decision."""

    standing: Standing
    had_sample: bool
    item: dict[str, Any]
    queued_at: datetime


def decide_step(
    seat: UUID, first_id: UUID, member_ids: Sequence[UUID], action: Outcome, *, category: str = "", reviewer: User
) -> int:
    """Decide an item and those of the named members that may follow it. Returns how many were decided."""
    if action == "pass" and member_ids:
        messages = Message.objects.select_related("mail").in_bulk([first_id, *member_ids])
        if first_message := messages.pop(first_id, None):
            member_ids = list(waves.pass_spreads_to(first_message, list(messages.values())))

    with transaction.atomic():
        lock_decisions()
        own = claims.unclaimed(or_held_by=seat).select_related("message").defer("message__text")
        items = own.in_bulk([first_id, *member_ids])
        if not (first := items.pop(first_id, None)):
            return _repeated_step(first_id, action, category, reviewer)
        step = [first, *(item for item in items.values() if _may_follow(item, first))]
        befores = _befores(step)
        needs_sample = not _wave_has_sample(first, action)
        decisions = record([item.message for item in step], action, category=category, reviewer=reviewer)
        if needs_sample:
            keep_sample(first.message)
        rows = ((made.pk, decisions[0].pk, before) for made, before in zip(decisions, befores, strict=True))
        insert_rows(Receipt, ("decision_id", "step", "before_json"), rows)
    return len(step)


def last_step(reviewer: User) -> int | None:
    """The step that the reviewer's next undo takes back."""
    return _receipts_of(reviewer).order_by("-pk").values_list("step", flat=True).first()


@transaction.atomic
def undo_step(step: int, *, reviewer: User) -> list[UUID]:
    """Put a step's messages back as they were, except those decided again or erased since. Returns their ids."""
    lock_decisions()
    receipts = _receipts_of(reviewer).filter(step=step)
    later = Decision.objects.filter(message=OuterRef("decision__message"), pk__gt=OuterRef("pk"))
    standing = receipts.filter(~Exists(later), decision__message__erased=False).order_by("pk")
    undone = [
        (receipt.decision, msgspec.json.decode(receipt.before_json, type=Before))
        for receipt in standing.select_related("decision__message").defer("decision__message__text")
    ]
    Receipt.objects.filter(pk__in=list(receipts.values_list("pk", flat=True))).delete()
    _restore_messages(undone)
    _restore_items(undone)
    webhooks.announce_decisions(Decision.objects.bulk_create(_reversal(*pair, reviewer) for pair in undone))
    return [decision.message_id for decision, _before in undone]


def drop_old_receipts() -> None:
    recent = Decision.objects.filter(pk=OuterRef("pk"), created_at__gte=timezone.now() - UNDO_WINDOW)
    if old := list(Receipt.objects.filter(~Exists(recent)).values_list("pk", flat=True)[:5000]):
        with transaction.atomic():
            lock_decisions()
            Receipt.objects.filter(pk__in=old).delete()


def _receipts_of(reviewer: User) -> QuerySet[Receipt]:
    # A subquery, so that the few receipts lead the search, and not the reviewer's many decisions.
    own = Decision.objects.filter(pk=OuterRef("pk"), reviewer=reviewer, created_at__gte=timezone.now() - UNDO_WINDOW)
    return Receipt.objects.filter(Exists(own))


def _may_follow(item: QueueItem, first: QueueItem) -> bool:
    return first.wave is not None and item.wave == first.wave and item.reason == first.reason == Reason.VERDICT


def _repeated_step(first_id: UUID, action: Outcome, category: str, reviewer: User) -> int:
    """A page that lost our answer sends its step again, which is no conflict."""
    same = said_already(first_id, action, category, reviewer)
    if same and (count := Receipt.objects.filter(step=same.pk).count()):
        return count
    raise Refusal(_("Not saved: that item has been decided, erased or taken by someone else."), code="conflict")


def _wave_has_sample(first: QueueItem, action: Outcome) -> bool:
    if first.wave is None or first.reason != Reason.VERDICT:
        return False
    recent = Decision.objects.filter(wave=first.wave, spread=False, created_at__gte=timezone.now() - SAMPLE_INTERVAL)
    return recent.filter(message__sample__label=LABELS[action]).exists()


def _befores(items: Sequence[QueueItem]) -> list[str]:
    ids = [item.pk for item in items]
    sampled = set(Sample.objects.filter(message__in=ids).values_list("message", flat=True))
    befores = []
    for item in items:
        message = item.message
        standing = Standing(*(getattr(message, name) for name in Standing._fields))
        columns = {name: getattr(item, name) for name in ITEM_COLUMNS}
        before = Before(standing, item.pk in sampled, columns, item.queued_at)
        befores.append(msgspec.json.encode(before).decode())
    return befores


def _restore_messages(undone: Sequence[tuple[Decision, Before]]) -> None:
    alike: defaultdict[Standing, list[Message]] = defaultdict(list)
    for decision, before in undone:
        alike[before.standing].append(decision.message)
    for standing, messages in alike.items():
        set_standing(messages, standing)

    had_sample = {decision.message_id: before.had_sample for decision, before in undone}
    Sample.objects.filter(message__in=[pk for pk, had in had_sample.items() if not had]).delete()
    for sample in Sample.objects.filter(message__in=had_sample).select_related("message"):
        assert sample.message
        keep_sample(sample.message)


def _restore_items(undone: Sequence[tuple[Decision, Before]]) -> None:
    items = [
        QueueItem(message_id=decision.message_id, wave=decision.wave, queued_at=before.queued_at, **before.item)
        for decision, before in undone
    ]
    reported_since = QueueItem.objects.filter(pk__in=[item.pk for item in items])
    notes = dict(reported_since.values_list("pk", "note"))
    reported_since.delete()
    for item in items:
        item.note = notes.get(item.pk) or item.note
    QueueItem.objects.bulk_create(items)


def _reversal(decision: Decision, before: Before, reviewer: User) -> Decision:
    return Decision(
        message_id=decision.message_id,
        client_id=decision.client_id,
        action=before.standing.decided_action or "review",
        category=before.standing.decided_category,
        reviewer=reviewer,
        audit=decision.audit,
        expired=before.standing.expired,
        undo=True,
        spread=decision.spread,
        wave=decision.wave,
    )
