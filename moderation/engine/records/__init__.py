"""Samples and texts to scan, from files, folders, archives and standard input."""

from moderation.engine.records.paths import total_bytes
from moderation.engine.records.reader import BATCH_RECORDS, Record, in_batches, read_records

__all__ = ["BATCH_RECORDS", "Record", "in_batches", "read_records", "total_bytes"]
