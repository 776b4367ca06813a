"""What people say of messages, and the samples that follow from it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Case, QuerySet, Value, When
from django.utils import timezone
from django.utils.translation import gettext as _

from menshen.support.database import lock
from menshen.support.errors import Refusal
from moderation.engine.text import digest
from moderation.models import Decision, EntryHit, Label, Message, QueueItem, Reason, Sample, Status
from moderation.services import webhooks

Outcome = Literal["pass", "block"]
DOUBLE_CLICK = timedelta(seconds=5)
LABELS = {"pass": Label.HAM, "block": Label.SPAM}
OUTCOMES: dict[str, Outcome] = {Label.HAM: "pass", Label.SPAM: "block"}
UPHELD = {"block": Value(True), "pass": Case(When(action__in=["review", "block"], then=Value(False)))}


class Standing(NamedTuple):
    """The columns of a message that a decision sets."""

    status: str
    decided_action: str
    decided_category: str
    decided_at: datetime | None
    expired: bool


@transaction.atomic
def decide(message_id: UUID, action: Outcome, *, category: str = "", reviewer: User | None) -> Decision:
    message = lock_message(message_id)
    if message.erased or message.status == Status.PENDING:
        raise Refusal(_("This message was erased, or has no verdict yet."), code="conflict")
    if not QueueItem.objects.filter(message=message).exists():
        same = said_already(message_id, action, category, reviewer) if reviewer else None
        if same and not same.spread and timezone.now() - same.created_at < DOUBLE_CLICK:
            return same
    [decision] = record([message], action, category=category, reviewer=reviewer)
    keep_sample(message)
    return decision


def said_already(message_id: UUID, action: Outcome, category: str, reviewer: User) -> Decision | None:
    """The message's latest decision, if it is just this one."""
    latest = Decision.objects.filter(message=message_id).order_by("-pk").first()
    asked = (reviewer.pk, action, category if action == "block" else "")
    return latest if latest and (latest.reviewer_id, latest.action, latest.category) == asked else None


def lock_decisions() -> None:
    """Taken first by all that changes decisions, claims or samples, which therefore cannot deadlock.

    Decisions then commit in order, so a feed's cursor skips none.
    """
    lock("decisions")


def lock_message(message_id: UUID) -> Message:
    """Take `lock_decisions`, and read the message afresh."""
    lock_decisions()
    if not (message := Message.objects.select_for_update().filter(pk=message_id).first()):
        raise Refusal(_("This message has been removed."), code="not_found")
    return message


def record(
    messages: Sequence[Message], action: Outcome, *, category: str = "", reviewer: User | None, expired: bool = False
) -> list[Decision]:
    """Give the messages one outcome, and take them off the queue. The caller holds `lock_decisions`."""
    ids, now = [message.pk for message in messages], timezone.now()
    category = category if action == "block" else ""
    items = QueueItem.objects.filter(pk__in=ids)
    known = [
        *Decision.objects.filter(message__in=ids).order_by("pk").values_list("message", "wave", "audit"),
        *((pk, wave, reason == Reason.AUDIT) for pk, wave, reason in items.values_list("pk", "wave", "reason")),
    ]
    waves, audited = {pk: wave for pk, wave, _audit in known}, {pk for pk, _wave, audit in known if audit}
    items.delete()

    decisions = Decision.objects.bulk_create(
        Decision(
            message_id=message.pk,
            client_id=message.client_id,
            action=action,
            category=category,
            reviewer=reviewer,
            created_at=now,
            audit=message.pk in audited,
            expired=expired,
            spread=position > 0 and not expired,
            wave=waves.get(message.pk),
        )
        for position, message in enumerate(messages)
    )
    set_standing(messages, Standing(Status.DONE, action, category, now, expired))
    webhooks.announce_decisions(decisions)
    return decisions


def set_standing(messages: Sequence[Message], standing: Standing) -> None:
    """Write it on the messages, with what it says of their hits."""
    ids = [message.pk for message in messages]
    Message.objects.filter(pk__in=ids).update(**standing._asdict())
    for message in messages:
        message.status, message.decided_action, message.decided_category, message.decided_at, message.expired = standing
    upheld = None if standing.expired else UPHELD.get(standing.decided_action)
    EntryHit.objects.filter(message__in=ids).update(upheld=upheld)


def keep_sample(message: Message) -> None:
    """Make the message's sample say what its standing decision says."""
    if digest(message.text) != message.digest:
        return  # of some mail only the subject is kept, which must not be learned as the whole
    sample = {
        "scene_id": message.scene_id,
        "client_id": message.client_id,
        "digest": message.digest,
        "label": LABELS[message.decided_action],
        "category": message.decided_category,
        "created_at": message.decided_at,
    }
    Sample.objects.update_or_create(message=message, defaults=sample)


def decided_by_people() -> QuerySet[Message]:
    """The messages whose standing decision is somebody's word, which an expiry is not."""
    return Message.objects.filter(decided_at__isnull=False, expired=False)
