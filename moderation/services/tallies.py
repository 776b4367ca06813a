"""Daily counts. A worker adds up what has settled; a reader adds the last minutes itself."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Max, OuterRef, QuerySet, Subquery, Sum
from django.utils import timezone

from menshen.support.database import lock
from moderation.models import Action, Decision, EntryHit, Message, Status
from moderation.models.messages import Tally, first_id_at, moment_of

SETTLES_IN = timedelta(minutes=2)  # a row can commit this long after its time was stamped
STEP = timedelta(hours=6)
Kind = Tally.Kind


class Key(NamedTuple):
    kind: str
    day: date
    scene: str
    name: str
    action: str


def update_tallies() -> None:
    """Count all that has settled since the last call."""
    settled = timezone.now() - SETTLES_IN
    if pending := Message.objects.filter(status=Status.PENDING).order_by("pk").values_list("pk", flat=True).first():
        settled = min(settled, moment_of(pending))
    cursor = counted_until()
    for start, end in _spans(cursor, settled):
        if counts := _count(start, end):
            if not _add(counts, cursor, end):
                return
            cursor = end


def read_tallies(first_day: date, scene: str | None = None) -> Counter[Key]:
    """The counts from `first_day` until now. All but verdicts are summed into that day, and words into no scene."""
    stored = Tally.objects.filter(day__gte=first_day, **({"scene": scene} if scene else {}))
    while True:
        cursor = counted_until()
        counts = _as_counts(stored.filter(kind=Kind.VERDICT))
        for word, count in stored.filter(kind=Kind.WORD).values_list("name").annotate(Sum("count")):
            counts[Key(Kind.WORD, first_day, "", word, "")] = count
        others = stored.filter(kind__in=[Kind.DECISION, Kind.OUTCOME])
        for kind, slug, name, action, count in others.values_list("kind", "scene", "name", "action").annotate(
            Sum("count")
        ):
            counts[Key(kind, first_day, slug, name, action)] = count
        if cursor == counted_until():  # or else the worker has just added some that would be counted twice
            break
    for start, end in _spans(max(cursor, start_of(first_day)), timezone.now() + timedelta(seconds=1)):
        for key, count in _count(start, end).items():
            if scene in (None, key.scene):
                day = key.day if key.kind == Kind.VERDICT else first_day
                counts[key._replace(day=day, scene="" if key.kind == Kind.WORD else key.scene)] += count
    return counts


def counted_until() -> datetime:
    """All that happened before this moment is in the stored counts."""
    return Tally.objects.aggregate(until=Max("counted_until"))["until"] or datetime.fromtimestamp(0, UTC)


def start_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def _as_counts(tallies: QuerySet[Tally]) -> Counter[Key]:
    return Counter({Key(*key): count for *key, count in tallies.values_list(*Key._fields, "count")})


def _spans(start: datetime, end: datetime) -> Iterator[tuple[datetime, datetime]]:
    """Spans that cover all that happened from `start` to `end`. None crosses midnight."""
    while start < end:
        message = Message.objects.filter(pk__gte=first_id_at(start)).order_by("pk").values_list("pk", flat=True).first()
        decided = Decision.objects.filter(created_at__gte=start).order_by("created_at")
        moments = [moment_of(message)] if message else []
        moments += decided.values_list("created_at", flat=True)[:1]
        if not moments or (first := max(start, min(moments))) >= end:
            return
        stop = min(end, first + STEP, start_of(timezone.localdate(first) + timedelta(days=1)))
        yield first, stop
        start = stop


def _count(start: datetime, end: datetime) -> Counter[Key]:
    day, low, high = timezone.localdate(start), first_id_at(start), first_id_at(end)
    counts: Counter[Key] = Counter()
    messages = Message.objects.filter(pk__gte=low, pk__lt=high).exclude(status=Status.PENDING)
    for scene, action, count in messages.values_list("scene", "action").annotate(Count("pk")):
        counts[Key(Kind.VERDICT, day, scene, "", action)] = count
    hits = EntryHit.objects.filter(message__gte=low, message__lt=high)
    for scene, word, count in hits.values_list("message__scene", "word").annotate(Count("pk")):
        counts[Key(Kind.WORD, day, scene, word, "")] = count
    counts.update(_count_decisions(start, end))
    return counts


def _count_decisions(start: datetime, end: datetime) -> Counter[Key]:
    day = timezone.localdate(start)
    counts: Counter[Key] = Counter()
    by_people = Decision.objects.filter(expired=False)
    earlier = by_people.filter(message=OuterRef("message"), pk__lt=OuterRef("pk")).order_by("-pk")
    decisions = by_people.filter(created_at__gte=start, created_at__lt=end)
    columns = ("message__scene", "message__action", "reviewer", "action", "undo", "spread")
    rows = Counter(decisions.values_list(*columns, Subquery(earlier.values("action")[:1])))
    for (scene, verdict, reviewer, action, undo, spread, replaced), count in rows.items():
        if reviewer and not (undo and spread):
            move = "undo" if undo else "spread" if spread else action
            counts[Key(Kind.DECISION, day, scene, str(reviewer), move)] += count
        if verdict == Action.REVIEW:
            counts[Key(Kind.OUTCOME, day, scene, "", action)] += count
            if replaced:  # only a message's latest decision counts
                counts[Key(Kind.OUTCOME, day, scene, "", replaced)] -= count
    return counts


@transaction.atomic
def _add(counts: Counter[Key], cursor: datetime, until: datetime) -> bool:
    """Add one span's counts, unless another worker has moved the cursor."""
    lock("tallies")
    if counted_until() != cursor:
        return False
    before = _as_counts(Tally.objects.filter(kind__in=Kind.values, day=next(iter(counts)).day))
    rows = [
        Tally(
            kind=key.kind,
            day=key.day,
            scene_id=key.scene,
            name=key.name,
            action=key.action,
            count=before[key] + count,
            counted_until=until,
        )
        for key, count in counts.items()
    ]
    Tally.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=Key._fields, update_fields=["count", "counted_until"]
    )
    return True
