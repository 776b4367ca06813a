"""Erasing messages: the text, the author, and all that was made from them. That a verdict was given remains."""

from itertools import batched
from uuid import UUID

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from menshen.support.database import forget_overwritten
from moderation.models import EntryHit, MailRecord, Message, Sample, Status
from moderation.services import queue
from moderation.services.decisions import lock_decisions
from moderation.services.samples import note_erasure


def erase_messages(messages: QuerySet[Message]) -> int:
    ids = list(messages.filter(erased=False).values_list("pk", flat=True))
    for chunk in batched(ids, 200):
        _erase(chunk)
    if ids:
        forget_overwritten()
    return len(ids)


@transaction.atomic
def _erase(ids: tuple[UUID, ...]) -> None:
    lock_decisions()
    messages = list(Message.objects.filter(pk__in=ids).order_by("pk").select_for_update().only("verdict_json"))
    for message in messages:
        if verdict := message.verdict:
            verdict.hits = ()
            message.verdict_json = msgspec.json.encode(verdict).decode()
    Message.objects.bulk_update(messages, ["verdict_json"])
    Message.objects.filter(pk__in=ids).update(erased=True, text="", digest="", author="", status=Status.DONE)
    samples = Sample.objects.filter(message__in=ids)
    note_erasure(list(samples.values_list("scene", flat=True)))
    samples.delete()
    EntryHit.objects.filter(message__in=ids).delete()
    MailRecord.objects.filter(message__in=ids).delete()
    queue.forget(ids)
