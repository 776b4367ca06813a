"""Grouping what waits into waves, and what a pass may spread to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import Count, F
from django.db.models.functions import Left

from menshen.support.database import insert_rows, update_rows
from moderation.engine.waves.differences import addresses
from moderation.engine.waves.grouping import MAX_LENGTH, Outline, join_wave, keys_of, outlines
from moderation.models import Message, QueueItem, Reason
from moderation.models.mail import MailRecord
from moderation.models.queue import DOUBLING_HEAD_START, WaveKey, turn_of
from moderation.services.decisions import lock_decisions


def group_some(limit: int) -> int:
    """Put up to `limit` of the items that have no wave into one, and return how many there were."""
    ungrouped = QueueItem.objects.filter(wave=None).order_by("turn")
    rows = list(ungrouped.values_list("pk", "scene", Left("message__text", MAX_LENGTH))[:limit])
    if not rows:
        return 0
    mail = MailRecord.objects.filter(pk__in=[pk for pk, _, _ in rows])
    read_in_part = set(mail.exclude(body_kept=True, problem="").values_list("pk", flat=True))
    # The comparing holds no lock. Two workers that race may split a wave, which only costs a key press.
    shapes = dict(zip([pk for pk, _, _ in rows], outlines([text for _, _, text in rows]), strict=True))
    keys = {pk: [] if pk in read_in_part else keys_of(shapes[pk], scene) for pk, scene, _ in rows}
    firsts = _firsts({key for own in keys.values() for key in own})
    waves = {pk: join_wave(pk, outline, keys[pk], firsts) for pk, outline in shapes.items()}
    _store(waves, {key: wave for key, (wave, _) in firsts.items() if wave in waves})
    return len(rows)


def waves_near(outline: Outline, scene: str) -> list[UUID]:
    """The waves, past ones too, whose first text may be like this one."""
    return list(WaveKey.objects.filter(pk__in=keys_of(outline, scene)).values_list("message", flat=True))


def pass_spreads_to(first: Message, others: Sequence[Message]) -> set[UUID]:
    """Those of `others` that bring no address and no listed word that the reviewer did not pass in `first`.

    Never mail: its sender and attachments are not in its text, and a release cannot be taken back.
    """
    if not others:
        return set()
    passed, *found = addresses([message.text for message in (first, *others)])
    words = _words(first)
    return {
        message.pk
        for message, own in zip(others, found, strict=True)
        if own <= passed and _words(message) <= words and not hasattr(message, "mail")
    }


def _words(message: Message) -> set[str]:
    verdict = message.verdict
    return {hit.word for hit in verdict.hits if hit.action != "observe"} if verdict else set()


def _firsts(keys: Iterable[int]) -> dict[int, tuple[UUID, Outline]]:
    waves = dict(WaveKey.objects.filter(pk__in=keys).values_list("key", "message"))
    firsts = Message.objects.filter(pk__in=set(waves.values()), erased=False)
    texts = dict(firsts.values_list("pk", Left("text", MAX_LENGTH)))
    shapes = dict(zip(texts, outlines(list(texts.values())), strict=True))
    return {key: (wave, shapes[wave]) for key, wave in waves.items() if wave in shapes}


@transaction.atomic
def _store(waves: dict[UUID, UUID], new_keys: dict[int, UUID]) -> None:
    lock_decisions()
    # Some may have been decided, erased or grouped meanwhile.
    items = QueueItem.objects.filter(pk__in=waves).values_list("pk", "wave", "queued_at", "risk")
    turns = {pk: turn_of(queued_at, risk) for pk, wave, queued_at, risk in items if wave is None}
    changes = [(waves[pk].hex, turn, 0, pk.hex) for pk, turn in turns.items()]
    update_rows(QueueItem, ("wave", "turn", "doublings"), changes)

    rows = {key: wave.hex for key, wave in new_keys.items() if wave in turns}
    WaveKey.objects.filter(pk__in=rows).delete()
    insert_rows(WaveKey, ("key", "message_id"), rows.items())
    _move_up({waves[pk] for pk in turns if waves[pk] != pk})


def _move_up(grown: set[UUID]) -> None:
    """Give each member the head start of its wave's size. Older members are rewritten only when that doubles."""
    members = QueueItem.objects.filter(reason=Reason.VERDICT)
    by_doublings: defaultdict[int, list[UUID | None]] = defaultdict(list)
    for wave, size in members.filter(wave__in=grown).values_list("wave").annotate(size=Count("*")):
        by_doublings[size.bit_length() - 1].append(wave)
    for doublings, waves in by_doublings.items():
        members.filter(wave__in=waves).exclude(doublings=doublings).update(
            turn=F("turn") + (F("doublings") - doublings) * float(DOUBLING_HEAD_START), doublings=doublings
        )
