"""The tree of a mail's parts.

The standard `email` parser has no limits and, read rightly, is over six times slower (`python -m benchmarks`).
This one finds boundaries by searching, and copies no body until it is asked for.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from moderation.engine.limits import MAX_HEADER_BYTES, MAX_MAIL_BYTES, MAX_MAIL_DEPTH, MAX_MAIL_PARTS
from moderation.engine.mail.decoding import base64_size, decode_transfer, read_parameter

_BLANK_LINE = re.compile(rb"\n\r?\n")
_HEADER_LINES = re.compile(rb"(?:(?:[!-9;-~]++[ \t]*+:|[ \t])[^\n]*+(?:\n|\Z))*+")
_FIELD = re.compile(
    rb"\n(?=[cfst])"  # spares most lines the alternatives
    rb"(subject|from|to|cc|content-(?:type|transfer-encoding|disposition))[ \t]*:(.*+(?:\n[ \t].*+)*+)",
    re.IGNORECASE,
)
_PREFIX = re.compile(rb"(?:\xef\xbb\xbf)?(?:>?From [^\n:][^\n]*\n)?")
_MEDIA_TYPE = re.compile(rb"([\w.+-]{1,60})\s*/\s*([\w.+-]{1,100})")
_TOKEN = re.compile(rb"[\w-]{1,40}")
_PARAMETER_WORD = re.compile(rb"[\w.:-]{1,60}")
_COMMENT = re.compile(rb"\([^()]*\)")
_MESSAGE_TYPES = ("message/rfc822", "message/global")
_MAX_SEARCHED_BYTES = 6 * MAX_MAIL_BYTES
_MAX_REMEMBERED_BYTES = 200
_STEP_COST = 1000  # a step in Python takes as long as searching this many bytes


class MailTooComplex(ValueError):
    """Mail past a limit on size, parts or nesting. The message says which."""


@dataclass(slots=True)
class Part:
    headers: dict[bytes, bytes]
    media_type: str
    charset: str
    encoding: str
    body: memoryview
    children: list[Part] = field(default_factory=list)

    def header(self, name: bytes) -> bytes:
        return self.headers.get(name, b"")

    def keyword(self, name: bytes) -> str:
        return _keyword(self.headers[name]) if name in self.headers else ""

    def parameter(self, name: bytes) -> str:
        return _parameter(self.header(b"content-type"), name)

    @property
    def is_message(self) -> bool:
        return self.media_type in _MESSAGE_TYPES

    def content(self, limit: int = MAX_MAIL_BYTES) -> bytes:
        """The first `limit` bytes of the body, decoded."""
        return decode_transfer(bytes(self.body[:limit]), self.encoding)

    def size(self) -> int:
        if self.encoding == "base64":
            return base64_size(bytes(self.body))
        return len(self.content() if self.encoding == "quoted-printable" else self.body)


def parse(raw: bytes) -> list[Part]:
    """The mail's tree, and a second one if clients would disagree about it."""
    if len(raw) > MAX_MAIL_BYTES:
        raise MailTooComplex(f"the mail is larger than {MAX_MAIL_BYTES >> 20} MB")
    if raw.find(b"\n", 0, len(raw) - 2) < 0:
        raw = raw.replace(b"\r", b"\n")
    parser = _Parser(is_lax=False)
    root = parser.message(memoryview(raw), depth=0)
    return [root, _Parser(is_lax=True).message(memoryview(raw), depth=0)] if parser.is_ambiguous else [root]


def body_start(raw: bytes) -> int:
    """The position after the first blank line."""
    if raw.startswith((b"\n", b"\r\n")):
        return raw.index(b"\n") + 1
    return blank.end() if (blank := _BLANK_LINE.search(raw)) else len(raw)


def _keyword(header: bytes) -> str:
    """The word that a header starts with, in lower case."""
    word = _TOKEN.search(_COMMENT.sub(b"", header))
    return word[0].decode().lower() if word else ""


def _parameter(header: bytes, name: bytes) -> str:
    """A parameter that is one word, in lower case."""
    word = _PARAMETER_WORD.search(read_parameter(header, name)[0])
    return word[0].decode().lower() if word else ""


def _read_format(content_type: bytes, transfer_encoding: bytes) -> tuple[str, str, str]:
    """The media type, the charset and the transfer encoding, each empty if it is not declared."""
    declared = _MEDIA_TYPE.search(_COMMENT.sub(b"", content_type).partition(b";")[0].strip()[:1000])
    media_type = b"/".join(declared.groups()).decode().lower() if declared else ""
    return media_type, _parameter(content_type, b"charset"), _keyword(transfer_encoding)


_recall_format = lru_cache(maxsize=512)(_read_format)  # most mail is in one of a few formats


class _Parser:
    """If lax, the last of a repeated field counts, and any line that starts with a boundary opens a part."""

    def __init__(self, *, is_lax: bool) -> None:
        self._is_lax, self.is_ambiguous = is_lax, False
        self._parts = self._header_bytes = self._searched_bytes = 0

    def message(self, data: memoryview, depth: int) -> Part:
        prefix = _PREFIX.match(data)
        return self._part(data[prefix.end() if prefix else 0 :], depth, "text/plain")

    def _part(self, data: memoryview, depth: int, default_type: str) -> Part:
        self._parts += 1
        if self._parts > MAX_MAIL_PARTS:
            raise MailTooComplex(f"the mail has more than {MAX_MAIL_PARTS:,} parts")
        if depth > MAX_MAIL_DEPTH:
            raise MailTooComplex(f"the mail is nested more than {MAX_MAIL_DEPTH} levels deep")
        headers, body = self._split_headers(data)
        content_type, transfer = headers.get(b"content-type", b""), headers.get(b"content-transfer-encoding", b"")
        is_short = len(content_type) + len(transfer) <= _MAX_REMEMBERED_BYTES
        media_type, charset, encoding = (_recall_format if is_short else _read_format)(content_type, transfer)
        part = Part(headers, media_type or default_type, charset, encoding, body)
        if part.is_message:
            if part.encoding in ("base64", "quoted-printable"):
                self._charge(2 * len(body))
                body = memoryview(part.content())
            part.children = [self.message(body, depth + 1)]
        elif part.media_type.startswith("multipart/"):
            child_type = "message/rfc822" if part.media_type == "multipart/digest" else "text/plain"
            sections = list(islice(self._sections(part), MAX_MAIL_PARTS))
            part.children = [self._part(section, depth + 1, child_type) for section in sections]
            if not part.children:  # clients show such a body as it stands
                part.media_type = "text/plain"
        return part

    def _split_headers(self, data: memoryview) -> tuple[dict[bytes, bytes], memoryview]:
        window = data[: MAX_HEADER_BYTES + 1]
        lines = _HEADER_LINES.match(window)
        end = lines.end() if lines else 0
        gap = 1 if data[end : end + 1] == b"\n" else 2 if data[end : end + 2] == b"\r\n" else 0
        block = b"\n" + data[:end]
        # A stray line ends the headers, and is shown as body. Clients still obey the fields that follow it.
        if end and not gap and (blank := _BLANK_LINE.search(window, end)) and _FIELD.search(window, end, blank.end()):
            block, end = b"\n" + data[: blank.start()], blank.end()
        self._header_bytes += end
        if self._header_bytes > MAX_HEADER_BYTES:
            raise MailTooComplex(f"the mail has more than {MAX_HEADER_BYTES >> 20} MB of headers")
        fields = [(name.lower(), value.translate(None, b"\r\n").strip()) for name, value in _FIELD.findall(block)]
        headers = dict(fields if self._is_lax else reversed(fields))
        self.is_ambiguous |= len(headers) < len(fields) and len(headers) < len(set(fields))
        return headers, data[end + gap :]

    def _sections(self, part: Part) -> Iterator[memoryview]:
        boundary, _ = read_parameter(part.header(b"content-type"), b"boundary")
        if not boundary:
            return
        self._charge(len(part.body))
        body, marker = b"".join((b"\n", part.body, b"\n")), b"\n--" + boundary.rstrip()
        start, position = None, 0
        while (found := body.find(marker, position)) >= 0:
            position = body.find(b"\n", found + len(marker))
            rest = body[found + len(marker) : position].strip()
            if rest not in (b"", b"--") and not self._is_lax:  # perhaps a longer boundary that starts like this one
                self.is_ambiguous = True
                self._charge(_STEP_COST)
                continue
            if start is not None:
                yield part.body[start : max(start, found - 1 - (body[found - 1] == ord("\r")))]
            if rest and not self._is_lax:
                self.is_ambiguous |= body.find(marker, position) >= 0
                return
            start = position
        if start is not None:  # cut short before the closing boundary
            yield part.body[start:]

    def _charge(self, size: int) -> None:
        """Each level of nesting goes through its bytes again, so size and depth share one limit."""
        self._searched_bytes += size
        if self._searched_bytes > _MAX_SEARCHED_BYTES:
            raise MailTooComplex("the mail is too deeply nested for its size")
