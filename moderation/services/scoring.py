"""Scoring pending messages. The lease only saves double work; the lock on writing gives each one verdict."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from menshen.support.database import DATABASE_ERRORS
from menshen.support.errors import Refusal
from moderation.engine.verdict import Verdict
from moderation.models import Message, Status
from moderation.models.messages import moment_of
from moderation.services.counters import scoring_delay_seconds
from moderation.services.judging import judge
from moderation.services.scenes import served_scene
from moderation.services.verdicts import Arrival, store_verdicts
from moderation.services.webhooks import announce_verdicts

logger = logging.getLogger(__name__)
TASK = "moderation.tasks.score_pending"
LEASE = timedelta(seconds=15)
BATCH_MESSAGES = 1000
BATCH_CHARACTERS = 2_000_000


def drain_pending() -> None:
    while claimed := _claim():
        score_messages(claimed)
        scoring_delay_seconds.observe((timezone.now() - moment_of(claimed[0])).total_seconds())


def score_messages(message_ids: Sequence[UUID | str]) -> None:
    """Give a verdict to those of the messages that are still pending."""
    pending = _pending().filter(pk__in=message_ids)
    rows = list(pending.values_list("pk", "scene_id", "text", "digest"))
    scenes = {slug: served_scene(slug) for slug in {row[1] for row in rows}}
    arrivals = [Arrival(pk.hex, scenes[slug], text, digest) for pk, slug, text, digest in rows]
    for arrival, verdict in zip(arrivals, _judge(arrivals), strict=True):
        arrival.verdict = verdict
    with transaction.atomic():
        clients = {pk.hex: client for pk, client in pending.select_for_update().values_list("pk", "client")}
        store_verdicts([arrival for arrival in arrivals if arrival.id in clients])
        announce_verdicts(clients)


def _judge(arrivals: Sequence[Arrival]) -> list[Verdict]:
    """A text that the pipeline fails on goes to a reviewer. Left pending, it would hold up its batch for ever."""
    try:
        return judge([new.text for new in arrivals], [new.digest for new in arrivals], [new.served for new in arrivals])
    except (Refusal, MemoryError, *DATABASE_ERRORS):
        raise
    except Exception:
        if half := len(arrivals) // 2:
            return _judge(arrivals[:half]) + _judge(arrivals[half:])
        [plain] = judge(["门神"], [], [arrivals[0].served])  # raises too, unless the text is to blame
        logger.exception("Message %s could not be judged, so it goes to review.", arrivals[0].id)
        return [Verdict("review", None, (), (), None, "error", plain.versions)]


def _pending() -> QuerySet[Message]:
    return Message.objects.filter(status=Status.PENDING).order_by("pk")


def _claim() -> list[UUID]:
    now = timezone.now()
    free = _pending().filter(Q(lease_until=None) | Q(lease_until__lt=now))
    if not free.exists():  # most wake-ups find nothing, and need not take the write lock
        return []
    with transaction.atomic():
        claimed, characters = [], 0
        for pk, length in free.select_for_update(skip_locked=True).values_list("pk", Length("text"))[:BATCH_MESSAGES]:
            claimed.append(pk)
            characters += length
            if characters > BATCH_CHARACTERS:
                break
        Message.objects.filter(pk__in=claimed).update(lease_until=now + LEASE)
    return claimed
