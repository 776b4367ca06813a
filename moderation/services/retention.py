"""Removing a scene's old messages, in short steps. Each is looked at once; one that must stay is noted for later."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import accumulate, chain
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import BooleanField, Exists, ExpressionWrapper, Min, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, Length
from django.utils import timezone

from lexicon.models import Candidate
from moderation.models import Decision, Delivery, HeldMail, Message, QueueItem, RetentionMark, Sample, Scene, Spared
from moderation.models.messages import Status, first_id_at
from moderation.services.decisions import decided_by_people, lock_decisions
from moderation.services.tallies import counted_until

BATCH = 200
BATCH_SIZE = 10_000_000  # characters of text and bytes of mail
READ_IN_A_STEP = 10_000  # messages of all scenes
AUDITS_SHOWN_FOR = timedelta(days=31)  # the dashboard's longest period
TIME_TO_REPLAY = timedelta(days=30)  # after a webhook event has failed for good
LOOK_AGAIN_IN = timedelta(days=1)
LOOK_AT_SAMPLE_IN = timedelta(days=7)
OPPOSITE = {"pass": "block", "block": "pass"}


def remove_old_messages(scene: str) -> Iterator[None]:
    """Yields after each step, so that the caller can pause or stop. Several may run at once."""
    examples = _examples_of_candidates()
    while (cutoff := _cutoff(scene)) and _go_on(scene, cutoff, examples):
        yield
    due = Spared.objects.filter(scene=scene, due_at__lte=timezone.now()).order_by("due_at")
    while (cutoff := _cutoff(scene)) and (ids := _batch(due, "message__")):
        _remove_or_spare(ids, scene, cutoff, examples)
        yield


def _cutoff(scene: str) -> datetime | None:
    """What happened before it may go. That is never something that the tallies have yet to count."""
    days = Scene.objects.get(slug=scene).retention_days
    return min(timezone.now() - timedelta(days=days), counted_until()) if days else None


def _go_on(scene: str, cutoff: datetime, examples: set[UUID]) -> bool:
    """Deal with the next messages after the scene's mark, and say whether there were any."""
    passed = RetentionMark.objects.get_or_create(scene_id=scene)[0].passed
    ahead = Message.objects.filter(pk__gt=passed, pk__lt=first_id_at(cutoff)).order_by("pk")
    all_ids = ahead.values_list("pk", flat=True)
    if not (end := all_ids[READ_IN_A_STEP - 1 :].first() or all_ids.last()):
        return False
    ids = _batch(ahead.filter(pk__lte=end, scene=scene))
    with transaction.atomic():
        # It matches nothing if another round has taken this step meanwhile.
        if RetentionMark.objects.filter(scene=scene, passed=passed).update(passed=ids[-1] if ids else end) and ids:
            _remove_or_spare(ids, scene, cutoff, examples)
    return True


def _batch(rows: QuerySet[Message] | QuerySet[Spared], path: str = "") -> list[UUID]:
    """The first ids: as many as one short transaction can remove."""
    size = Length(f"{path}text") + Coalesce(Length(f"{path}mail__source__raw"), 0)
    found = list(rows.values_list("pk", size)[:BATCH])
    sizes_before = accumulate((size for _, size in found), initial=0)
    return [pk for (pk, _), before in zip(found, sizes_before, strict=False) if before < BATCH_SIZE]


@transaction.atomic
def _remove_or_spare(ids: list[UUID], scene: str, cutoff: datetime, examples: set[UUID]) -> None:
    # With these locks, a decision, a report or a replayed webhook lands wholly before or after.
    lock_decisions()
    list(Delivery.objects.filter(message__in=ids).select_for_update().values_list("pk"))
    found = Message.objects.filter(pk__in=ids).values_list("pk", _exists(Sample.objects.all()), _is_needed(cutoff))
    held_back = examples | _overruling(ids, scene)
    now, spared, unneeded = timezone.now(), [], []
    for pk, is_sample, is_needed in found:
        # A spared message is younger than the cutoff if the period has been made longer since.
        if is_sample or is_needed or pk in held_back or pk >= first_id_at(cutoff):
            due_at = now + (LOOK_AT_SAMPLE_IN if is_sample else LOOK_AGAIN_IN)
            spared.append(Spared(message_id=pk, scene_id=scene, due_at=due_at))
        else:
            unneeded.append(pk)
    Spared.objects.bulk_create(spared, update_conflicts=True, unique_fields=["message"], update_fields=["due_at"])
    Message.objects.filter(pk__in=unneeded).only("pk").delete()


def _is_needed(cutoff: datetime) -> ExpressionWrapper:
    lately_decided = Q(created_at__gte=cutoff) | Q(audit=True, created_at__gte=timezone.now() - AUDITS_SHOWN_FOR)
    lately_failed = Q(state=Delivery.State.FAILED, due_at__gte=timezone.now() - TIME_TO_REPLAY)
    is_needed = (
        Q(status=Status.PENDING)
        | _exists(QueueItem.objects.all())
        | _exists(Decision.objects.filter(lately_decided))
        | _exists(Delivery.objects.filter(Q(state=Delivery.State.PENDING) | lately_failed))
        | Exists(HeldMail.objects.filter(pk=OuterRef("pk"), released_at=None))
    )
    return ExpressionWrapper(is_needed, BooleanField())


def _exists(rows: QuerySet[Any]) -> Exists:
    return Exists(rows.filter(message=OuterRef("pk")))


def _overruling(ids: list[UUID], scene: str) -> set[UUID]:
    """Those whose decision overrules an earlier one on the same text, which would otherwise apply to repeats again."""
    own = decided_by_people().filter(pk__in=ids, erased=False)
    decided = list(own.values_list("pk", "digest", "decided_action", "decided_at"))
    alike = decided_by_people().filter(digest__in={row[1] for row in decided}, scene=scene)
    earliest = alike.values_list("digest", "decided_action").annotate(Min("decided_at"))
    first = {(key, action): at for key, action, at in earliest}
    return {pk for pk, key, action, at in decided if at and first.get((key, OPPOSITE[action]), at) < at}


def _examples_of_candidates() -> set[UUID]:
    pending = Candidate.objects.filter(state=Candidate.State.PENDING)
    return set(map(UUID, chain.from_iterable(pending.values_list("example_messages", flat=True))))
