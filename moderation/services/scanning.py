"""Judging the records of files, in constant memory. Stores nothing."""

from collections.abc import Iterable, Iterator

from moderation.engine.policy import mark_unread
from moderation.engine.records import BATCH_RECORDS, Record, in_batches
from moderation.engine.text import digest, storable
from moderation.engine.verdict import Verdict
from moderation.services.judging import judge
from moderation.services.scenes import ServedScene


def scan(
    records: Iterable[Record], served: ServedScene, *, batch_records: int = BATCH_RECORDS, with_rulings: bool = True
) -> Iterator[list[tuple[Record, str, Verdict]]]:
    """Batches of records, each with its storable text and its verdict, in input order."""
    for batch in in_batches(records, batch_records):
        texts = [storable(record.text) for record in batch]
        verdicts = judge(texts, [digest(text) for text in texts] if with_rulings else [], [served] * len(batch))
        for record, verdict in zip(batch, verdicts, strict=True):
            if record.problem:
                mark_unread(verdict)
        yield list(zip(batch, texts, verdicts, strict=True))
