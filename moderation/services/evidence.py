"""What a reviewer weighs besides the text: the author's record, and how like messages were decided."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet, Value
from django.db.models.functions import Coalesce, Left, NullIf

from moderation.engine.waves.grouping import outlines, similarity
from moderation.models import Decision, EntryHit, Message, QueueItem
from moderation.services import waves
from moderation.services.decisions import decided_by_people
from moderation.services.history import by_same_author

RECORD_LENGTH = 50
SHOWN = 3
CANDIDATES = 12  # from each source
COMPARED_LENGTH = 500
MIN_SIMILARITY = 0.1


class Excerpt(NamedTuple):
    pk: UUID
    scene: str
    text: str
    outcome: str
    category: str
    created_at: datetime


class Record(NamedTuple):
    """The author's latest other messages with this client."""

    counts: list[tuple[str, int]]  # by outcome
    latest: list[Excerpt]


def hit_spans(message: Message) -> list[tuple[int, int, str]]:
    """What to highlight. Of a mail that passed only the subject is kept, so its hits can lie beyond the text."""
    hits = verdict.hits if (verdict := message.verdict) else ()
    return [(hit.start, hit.end, "hit") for hit in hits if message.text[hit.start : hit.end] == hit.text]


def record_of(message: Message, on_screen: Collection[UUID]) -> Record | None:
    if not message.author:
        return None
    judged = by_same_author(message).exclude(pk=message.pk).exclude(action="")
    others = _excerpts(judged.order_by("-pk")[:RECORD_LENGTH])
    counts = Counter(other.outcome for other in others).most_common()
    return Record(counts, [other for other in others if other.pk not in on_screen][:SHOWN])


def precedents_of(item: QueueItem) -> list[Excerpt]:
    """Decided messages of the scene that are much like this one, or that hit the same listed word."""
    [outline] = outlines([item.message.text])
    near = Decision.objects.filter(wave__in={item.wave, *waves.waves_near(outline, item.scene_id)}, spread=False)
    alike = set(near.filter(expired=False).order_by("-pk").values_list("message", flat=True)[:CANDIDATES])
    same_word = _decided_with_its_word(item.message)
    decided = decided_by_people().filter(pk__in=(alike | same_word) - {item.pk}, erased=False)
    found = {past.text: past for past in _excerpts(decided.order_by("decided_at")) if past.scene == item.scene_id}
    own, *others = outlines([item.message.text[:COMPARED_LENGTH], *found])
    likeness = {past: similarity(own, other) for past, other in zip(found.values(), others, strict=True)}
    kept = [past for past in likeness if likeness[past] >= MIN_SIMILARITY or past.pk in same_word]
    return sorted(kept, key=lambda past: -likeness[past])[:SHOWN]


def _decided_with_its_word(message: Message) -> set[UUID]:
    verdict = message.verdict
    word = next((hit.word for hit in verdict.hits if hit.action != "observe"), "") if verdict else ""
    hits = EntryHit.objects.filter(word=word).order_by("-message_id").values_list("message", flat=True)
    # `in`, because a bare boolean test does not use the index.
    return {pk for upheld in (True, False) for pk in hits.filter(upheld__in=[upheld])[:CANDIDATES]}


def _excerpts(messages: QuerySet[Message]) -> list[Excerpt]:
    outcome = Coalesce(NullIf("decided_action", Value("")), "action")
    columns = ("pk", "scene", Left("text", COMPARED_LENGTH), outcome, "decided_category", "created_at")
    return [Excerpt(*row) for row in messages.values_list(*columns)]
