"""SpamAssassin's spamd protocol, without the socket."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from moderation.mail.errors import ProtocolError
from moderation.mail.tags import REQUIRED_POINTS, Tags
from moderation.services.mail_intake import Filtered

MAX_REQUEST_BYTES = 256 * 2**20  # the most that spamc sends
MAX_HEAD_LINES = 50
MAX_REPORTED_HITS = 20
COMMANDS = ("CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS", "TELL", "PING", "SKIP")
PONG = b"SPAMD/1.5 0 PONG\r\n"
# The codes of sysexits.h.
DATA_ERROR, UNAVAILABLE, TEMPORARY_FAILURE, PROTOCOL_ERROR = 65, 69, 75, 76
_FIRST_LINE = re.compile(r"([A-Z_]+) SPAMC/(\d{1,3})\.(\d{1,3})")


class RequestError(ProtocolError):
    def __init__(self, message: str, code: int = PROTOCOL_ERROR) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True, slots=True)
class Request:
    command: str
    version: tuple[int, int]
    headers: dict[str, str]  # in lower case
    length: int | None  # None: the mail ends when the client stops sending

    @property
    def is_compressed(self) -> bool:
        return "compress" in self.headers

    @property
    def wants_mail_back(self) -> bool:
        return self.command in ("PROCESS", "HEADERS")

    def asks_to(self, header: str) -> bool:
        """Whether TELL's `set` or `remove` header names the local database. There is no remote one."""
        return "local" in self.headers.get(header, "")


def parse_first_line(line: bytes) -> tuple[str, tuple[int, int]]:
    found = _FIRST_LINE.fullmatch(line.decode("latin-1").strip())
    if not found or found[1] not in COMMANDS:
        raise RequestError("the first line is not a spamd command")
    return found[1], (int(found[2]), int(found[3]))


def parse_request(command: str, version: tuple[int, int], lines: Sequence[bytes]) -> Request:
    fields = (line.decode("latin-1").lower().partition(":") for line in lines)
    headers = {name.strip(): value.strip() for name, _, value in fields}
    length = headers.get("content-length")
    if length is not None and not re.fullmatch("[0-9]{1,18}", length):
        raise RequestError("Content-length is not a number")
    if length:
        check_size(int(length))
    if headers.get("compress", "zlib") != "zlib":
        raise RequestError("the only compression is zlib")
    return Request(command, version, headers, int(length) if length else None)


def check_size(size: int) -> None:
    if size > MAX_REQUEST_BYTES:
        raise RequestError(f"the mail is larger than {MAX_REQUEST_BYTES >> 20} MB", DATA_ERROR)


def success(*headers: str) -> bytes:
    return "\r\n".join(["SPAMD/1.1 0 EX_OK", *headers, "", ""]).encode()


def failure(code: int, reason: str) -> bytes:
    return f"SPAMD/1.0 {code} {reason}\r\n".encode()


def verdict_head(request: Request, tags: Tags, length: int) -> bytes:
    """The reply, up to a body of `length` bytes."""
    spam = f"Spam: {tags.is_spam} ; {tags.points:.1f} / {REQUIRED_POINTS}"
    # Exim speaks 1.2, and would take a length for the start of the report.
    knows_length = request.version >= (1, 3) or request.wants_mail_back
    return success(f"Content-length: {length}", spam) if knows_length and request.command != "CHECK" else success(spam)


def verdict_reply(request: Request, filtered: Filtered, tags: Tags) -> bytes:
    """The whole reply to a command that does not ask for the mail back."""
    body = b""
    if request.command == "SYMBOLS":
        body = ",".join(tags.symbols).encode()
    elif request.command == "REPORT" or (request.command == "REPORT_IFSPAM" and tags.is_spam):
        body = _report(filtered, tags)
    return verdict_head(request, tags, len(body)) + body


def _report(filtered: Filtered, tags: Tags) -> bytes:
    """For people. It may go into a header or an SMTP reply, so it quotes nothing from the mail."""
    answer = filtered.answer
    lines = [f"Menshen: {answer.action}, decided by {answer.decided_by}."]
    if answer.score is not None:
        lines.append(f"Probability of spam: {answer.score:.4f}")
    if filtered.problem:
        lines.append(f"Not read in full: {filtered.problem}.")
    words = list(dict.fromkeys(f"{hit.word} ({hit.category}, {hit.action})" for hit in answer.hits))
    lines += [f"Hit: {word}" for word in words[:MAX_REPORTED_HITS]]
    return "\n".join([*lines, f"Symbols: {', '.join(tags.symbols)}", f"Id: {answer.id}", ""]).encode()
