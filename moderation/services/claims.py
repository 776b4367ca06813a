"""Who looks at what. A seat belongs to one open queue page, and its claim lapses unless it is renewed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from moderation.engine.waves.screens import MAX_MEMBERS, fill_screen
from moderation.models import QueueItem, Reason
from moderation.services import waves
from moderation.services.decisions import lock_decisions

LEASE = timedelta(minutes=2)
GROUPED_AT_A_CLAIM = 20  # what came since the last background round


@dataclass(frozen=True, slots=True)
class Wish:
    """What a reviewer wants to see. Skipping an item skips its wave."""

    scene: str = ""
    category: str = ""
    skipped: Sequence[UUID] = ()


@dataclass(frozen=True, slots=True)
class Claim:
    item: QueueItem
    members: list[QueueItem]


def waiting(wish: Wish) -> QuerySet[QueueItem]:
    chosen = {"scene": wish.scene, "category": wish.category}
    return QueueItem.objects.filter(**{name: value for name, value in chosen.items() if value})


def unclaimed(*, or_held_by: UUID | None = None) -> QuerySet[QueueItem]:
    free = Q(claimed_by=None) | Q(claimed_until__lt=timezone.now())
    return QueueItem.objects.filter(free | Q(claimed_by=or_held_by))


def wave_size(item: QueueItem) -> int:
    return _wave_of(item).count()


def claim_next(seat: UUID, wish: Wish, *, preferred: UUID | None = None) -> Claim | None:
    """Give up what the seat holds, and take the first free item with as much of its wave as one screen shows."""
    waves.group_some(GROUPED_AT_A_CLAIM)
    with transaction.atomic():
        lock_decisions()
        _release(seat)
        item = unclaimed().filter(pk=preferred).first() if preferred else None
        if not (item := item or _first_free(wish)):
            return None
        ids = [item.pk, *_members_to_show(item)]
        QueueItem.objects.filter(pk__in=ids).update(claimed_by=seat, claimed_until=timezone.now() + LEASE)
        held = QueueItem.objects.select_related("message__mail").in_bulk(ids)
    return Claim(held[item.pk], [held[pk] for pk in ids[1:]])


@transaction.atomic
def renew(seat: UUID, message_id: UUID) -> bool:
    """Extend the seat's claim, and say whether the item is still its own."""
    lock_decisions()
    held = QueueItem.objects.filter(claimed_by=seat)
    held.update(claimed_until=timezone.now() + LEASE)
    return held.filter(pk=message_id).exists()


@transaction.atomic
def release(seat: UUID) -> None:
    lock_decisions()
    _release(seat)


def _release(seat: UUID) -> None:
    QueueItem.objects.filter(claimed_by=seat).update(claimed_by=None, claimed_until=None)


def _first_free(wish: Wish) -> QueueItem | None:
    free = unclaimed() & waiting(wish)
    if wish.skipped:
        skipped = QueueItem.objects.filter(pk__in=wish.skipped, reason=Reason.VERDICT).exclude(wave=None)
        skipped_waves = list(skipped.values_list("wave", flat=True))
        free = free.exclude(pk__in=wish.skipped).exclude(wave__in=skipped_waves, reason=Reason.VERDICT)
    return free.order_by("turn").first()


def _wave_of(item: QueueItem) -> QuerySet[QueueItem]:
    """An audit, a report or feedback is about one message, so each stands alone."""
    if item.wave is None or item.reason != Reason.VERDICT:
        return QueueItem.objects.filter(pk=item.pk)
    return QueueItem.objects.filter(wave=item.wave, reason=Reason.VERDICT)


def _members_to_show(first: QueueItem) -> list[UUID]:
    free = unclaimed() & _wave_of(first)
    wave = free.order_by("turn").values_list("pk", "message__digest", Length("message__text"))
    return fill_screen(wave.get(pk=first.pk), *wave.exclude(pk=first.pk)[:MAX_MEMBERS])
