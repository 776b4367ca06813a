"""Judging the records of files, in constant memory. Stores nothing."""

from collections.abc import Iterable, Iterator

from lexicon.engine.files import InputError
from moderation.engine.policy import mark_unread
from moderation.engine.records import Record
from moderation.engine.text import digest, storable
from moderation.engine.verdict import Verdict
from moderation.services.judging import judge
from moderation.services.scenes import ServedScene

BATCH_RECORDS = 1000
BATCH_CHARACTERS = 1_000_000


def scan(
    records: Iterable[Record], served: ServedScene, *, batch_records: int = BATCH_RECORDS, with_rulings: bool = True
) -> Iterator[list[tuple[Record, str, Verdict]]]:
    """Batches of records, each with its storable text and its verdict, in input order."""
    for batch in _batches(records, batch_records):
        texts = [storable(record.text) for record in batch]
        verdicts = judge(texts, [digest(text) for text in texts] if with_rulings else [], [served] * len(batch))
        for record, verdict in zip(batch, verdicts, strict=True):
            if record.problem:
                mark_unread(verdict)
        yield list(zip(batch, texts, verdicts, strict=True))


def _batches(records: Iterable[Record], size: int) -> Iterator[list[Record]]:
    batch: list[Record] = []
    characters = 0
    try:
        for record in records:
            batch.append(record)
            characters += len(record.text)
            if len(batch) >= size or characters >= BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    except InputError:
        if batch:  # every record before the bad one gets its verdict
            yield batch
        raise
    if batch:
        yield batch
