"""What people say of messages, and the samples that follow from it."""

from typing import Literal
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from menshen.support.database import lock
from menshen.support.errors import Refusal
from moderation.models import Decision, EntryHit, Label, Message, QueueItem, Sample, Status
from moderation.services import webhooks

LABELS = {"pass": Label.HAM, "block": Label.SPAM}


@transaction.atomic
def decide(
    message_id: UUID,
    action: Literal["pass", "block"],
    *,
    category: str = "",
    reviewer: User | None,
    only_if_waiting: bool = False,
) -> Decision:
    """Record a decision. With `only_if_waiting`, the second of two reviewers who click together is refused."""
    lock("decisions")  # they commit in the order of their ids, so a feed's cursor skips none
    message = Message.objects.select_for_update().get(pk=message_id)
    if message.erased or message.status == Status.PENDING:
        raise Refusal(_("This message was erased, or has no verdict yet."), code="conflict")
    was_waiting = QueueItem.objects.filter(message=message).delete()[0]
    if only_if_waiting and not was_waiting:
        raise Refusal(_("Someone has already decided this message."), code="conflict")

    category = category if action == "block" else ""
    decision = Decision.objects.create(
        message=message, client_id=message.client_id, action=action, category=category, reviewer=reviewer
    )
    message.status, message.decided_action = Status.DONE, action
    message.decided_category, message.decided_at = category, decision.created_at
    message.save(update_fields=["status", "decided_action", "decided_category", "decided_at"])
    hits = EntryHit.objects.filter(message=message)
    hits.update(upheld=True if action == "block" else None)
    if action == "pass":
        hits.filter(action__in=["review", "block"]).update(upheld=False)
    sample = {"scene_id": message.scene_id, "client_id": message.client_id, "digest": message.digest}
    sample |= {"label": LABELS[action], "category": category, "created_at": decision.created_at}
    Sample.objects.update_or_create(message=message, defaults=sample)
    webhooks.announce_decisions([decision])
    return decision
