"""Turning files into records."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import msgspec

from lexicon.engine.files.columns import as_text, is_blank
from lexicon.engine.files.errors import InputError, quoted, reading
from lexicon.engine.files.tables import Table, read_tables
from moderation.engine.limits import MAX_TEXT_LENGTH
from moderation.engine.mail import Mail, MailTooComplex, read_mail
from moderation.engine.records.labels import COLUMNS, Label, parse_label, samples_without_header
from moderation.engine.records.mailboxes import read_mails
from moderation.engine.records.paths import STDIN, files_under
from moderation.engine.records.sources import Meter, Source, unpack

BATCH_RECORDS = 4000  # to judge at once: each batch must first fetch the tables into the processor's cache
BATCH_CHARACTERS = 1_000_000


class Record(msgspec.Struct, frozen=True, gc=False):
    """A text or a mail. With a `problem`, not all of it could be read, so it must not be called clean."""

    text: str
    label: Label | None = None
    category: str = ""
    where: str = ""
    mail: Mail | None = None
    problem: str | None = None


def read_records(
    paths: Sequence[str],
    *,
    label: str | None = None,
    need_label: bool = False,
    on_bytes: Callable[[int], None] | None = None,
) -> Iterator[Record]:
    """The records of files, folders and "-", in order. `label` is for those that have none."""
    labeller = _Labeller(cast(Label | None, label), need_label)
    for source in _sources(paths, on_bytes or (lambda count: None)):
        if (mails := read_mails(source)) is not None:
            for where, raw in mails:
                yield _mail_record(raw, labeller.label(None, where), where)
        else:
            for table in read_tables(source.name, source.chunks(), COLUMNS, samples_without_header):
                yield from _table_records(table, labeller)


def in_batches(records: Iterable[Record], size: int) -> Iterator[list[Record]]:
    """Up to `size` records at a time, and fewer when they are long."""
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
        if batch:  # every record before the bad one is still handed on
            yield batch
        raise
    if batch:
        yield batch


@dataclass(frozen=True, slots=True)
class _Labeller:
    given: Label | None
    needed: bool

    def label(self, written: object, where: str) -> Label | None:
        if written is None and not self.needed:
            return self.given
        own = None if written is None else parse_label(written)
        if own is None and is_blank(written):
            if self.needed and not self.given:
                raise InputError(f"{where}: no label; give it one, or pass --label spam or --label ham")
            return self.given
        if own is None and (self.needed or self.given):
            raise InputError(f"{where}: the label is {quoted(written)}; write spam or ham")
        if self.given and own != self.given:
            raise InputError(f"{where}: labelled {own}, which disagrees with --label {self.given}")
        return own


def _table_records(table: Table, labeller: _Labeller) -> Iterator[Record]:
    for where, values in table.rows:
        text = as_text(values["text"], where)
        if len(text) > MAX_TEXT_LENGTH:
            raise InputError(f"{where}: the text is longer than {MAX_TEXT_LENGTH:,} characters")
        written, category = values.get("label"), values.get("category")
        # Many tables of samples call their label column "category" or "type".
        if written is None and table.kind != "json" and parse_label(category) and not str(category)[0].isdigit():
            written, category = category, None
        category = "" if category is None else as_text(category, where).strip()
        yield Record(text, labeller.label(written, where), category, where)


def _mail_record(raw: bytes, label: Label | None, where: str) -> Record:
    try:
        mail = read_mail(raw)
    except MailTooComplex as error:
        return Record("", label, where=where, problem=str(error))
    return Record(mail.text, label, where=where, mail=mail, problem=mail.problem)


def _sources(paths: Sequence[str], on_bytes: Callable[[int], None]) -> Iterator[Source]:
    # Listed first, so that a mistyped last path fails before the work starts.
    files = [file for path in paths for file in ([None] if path == STDIN else files_under(Path(path)))]
    for file in files:
        if file is None:
            yield from unpack("standard input", Meter(cast(io.BufferedReader, sys.stdin.buffer), on_bytes))
        else:
            yield from _file_sources(file, on_bytes)


def _file_sources(path: Path, on_bytes: Callable[[int], None]) -> Iterator[Source]:
    unreported = path.stat().st_size if path.is_file() else sys.maxsize

    def advance(count: int) -> None:
        # Parts of a zip are read twice and others never, yet the reports must add up to the file's size.
        nonlocal unreported
        count = min(count, unreported)
        unreported -= count
        on_bytes(count)

    with reading(str(path)), path.open("rb") as stream:
        yield from unpack(str(path), Meter(stream, advance))
    if path.is_file():
        advance(unreported)
