"""Telling mail from other files, and splitting an mbox."""

import re
from collections.abc import Iterator

from lexicon.engine.files.text import format_suffix
from moderation.engine.limits import MAX_MAIL_BYTES
from moderation.engine.records.paths import is_in_maildir
from moderation.engine.records.sources import Source

_FIELD = rb"[A-Za-z][\w.-]{0,76}:"
_AFTER_FROM = rb"[^\n]{0,500}\n(?=" + _FIELD + rb")"
_MBOX_START = re.compile(rb"\s*From " + _AFTER_FROM)
# Not every writer escapes a "From " in a body, so a new mail also needs a header, and a blank line or a time.
_MBOX_BREAK = re.compile(rb"\nFrom (?:(?<=\n\nFrom )|(?<=\n\r\nFrom )|(?=[^\n]{0,200} \d\d:\d\d))" + _AFTER_FROM)
_LONGEST_BREAK = 1024
_ESCAPED_FROM = re.compile(rb"\n>(?=>*From )")
_HEADER_LINES = re.compile(rb"(?:\xef\xbb\xbf)?(?:" + _FIELD + rb"[^\n]*\n(?:[ \t][^\n]*\n)*+)*+")
_MAIL_FIELD = re.compile(
    rb"(?im)^(?:\xef\xbb\xbf)?(from|to|subject|date|received|return-path|delivered-to|message-id|mime-version|content-type):"
)
_MAY_START_MAIL = re.compile(rb"(?i)From \S+@|(?:from|to|cc|subject|date|received|sender|[a-z]+(?:-[a-z0-9]+)+):")
_SNIFF_BYTES = 2**16


def read_mails(source: Source) -> Iterator[tuple[str, bytes]] | None:
    """Each mail's place and bytes, cut just past the size limit; None if the source is not mail."""
    suffix = format_suffix(source.name)
    if suffix in (".csv", ".tsv", ".jsonl", ".xlsx"):
        return None
    is_one_mail = suffix == ".eml" or is_in_maildir(source.name)
    if not is_one_mail:
        _await_headers(source)
        if _MBOX_START.match(source.head):
            return ((f"{source.name}, mail {number}", raw) for number, raw in enumerate(_split_mbox(source), 1))
    if is_one_mail or _starts_with_headers(source.head) or (suffix == ".mbox" and source.head):
        return iter([(source.name, source.read(MAX_MAIL_BYTES + 1))])
    return None


def _await_headers(source: Source) -> None:
    """On a pipe, wait only while all that has come could be the headers of a mail."""
    while _MAY_START_MAIL.match(source.head) and len(source.head) < _SNIFF_BYTES:
        start = source.head.find(b"\n") + 1 if source.head.startswith(b"From ") else 0
        if b"\n" in source.head[_end_of_headers(source.head, start) :] or not source.extend_head():
            return


def _end_of_headers(head: bytes, start: int = 0) -> int:
    return headers.end() if (headers := _HEADER_LINES.match(head, start)) else start


def _starts_with_headers(head: bytes) -> bool:
    end = _end_of_headers(head)
    fields = {field.lower() for field in _MAIL_FIELD.findall(head, 0, end)}
    return len(fields) >= (1 if head.startswith((b"\n", b"\r\n"), end) else 2)


def _split_mbox(source: Source) -> Iterator[bytes]:
    source.head = _MBOX_START.sub(b"", source.head, count=1)
    mail, pending = bytearray(), b""
    for chunk in source.chunks():
        *finished, pending = _MBOX_BREAK.split(pending + chunk)
        for ending in finished:
            yield _unescape(mail + ending)
            mail.clear()
        # The tail is held back, since a break may straddle two chunks.
        if len(mail) <= MAX_MAIL_BYTES:
            mail += pending[:-_LONGEST_BREAK]
        pending = pending[-_LONGEST_BREAK:]
    yield _unescape(mail + pending)


def _unescape(mail: bytearray) -> bytes:
    return bytes(mail) if len(mail) > MAX_MAIL_BYTES else _ESCAPED_FROM.sub(b"\n", mail)
