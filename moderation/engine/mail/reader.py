"""What a mail says: its headers, body, links and attachments, and the one text that is scored."""

import re

import msgspec

from moderation.engine.limits import MAX_TEXT_LENGTH
from moderation.engine.mail.contents import Attachment, Contents
from moderation.engine.mail.decoding import decode_header
from moderation.engine.mail.mime import body_start, parse

_USER_INFO = re.compile(r"(?<=//)[^/@]{20,}+@")
_NAME_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"?|\([^()]*\)|=\?[^?\s]+\?[BbQq]\?[^?]*\?=(?!@)')
_ADDRESS = re.compile(r"(?<![^\s<>,;:])[^\s<>,;:@]++@[^\s<>,;]+")
_ADDRESSING = re.compile(rb"^(?:subject|from|to|cc)[ \t]*:.*+(?:\n[ \t].*+)*+", re.IGNORECASE | re.MULTILINE)
_ADDRESSING_BYTES = 2**16
_MAX_ADDRESS_LIST = 20_000
_SCORED_LINK_LENGTH = 100


class Mail(msgspec.Struct, frozen=True):
    subject: str
    sender: str  # as shown, with the name
    body: str
    attachments: tuple[Attachment, ...]
    text: str  # what the lexicon and the classifier get
    problem: str | None  # why `text` is not all that the mail says; such mail must not be called clean
    headers: dict[bytes, bytes]  # as written

    @property
    def sender_address(self) -> str:
        """The address in angle brackets, not one that a display name only poses as."""
        text = _without_names(self.headers.get(b"from", b""))
        address = _ADDRESS.search(text, text.rfind("<") + 1)
        return address[0].lower() if address else ""

    @property
    def recipients(self) -> tuple[str, ...]:
        lists = (_without_names(self.headers[name]) for name in (b"to", b"cc") if name in self.headers)
        return tuple(dict.fromkeys(address for text in lists for address in _ADDRESS.findall(text)))


def read_mail(raw: bytes) -> Mail:
    """Read any bytes as a mail. Raises MailTooComplex past a limit, and nothing else."""
    root, *rivals = parse(raw)
    contents = Contents()
    contents.add(root, contents.shown)
    for rival in rivals:
        contents.add_rival(rival, root)
    charset = root.charset
    subject, sender = decode_header(root.header(b"subject"), charset), decode_header(root.header(b"from"), charset)
    body = "\n".join(filter(None, contents.shown))
    text, is_whole = _scored_text(subject, body, sender, contents)
    problem = None if is_whole and contents.is_whole else "the mail has more text or markup than can be checked"
    return Mail(subject, sender, body, tuple(contents.attachments), text, problem, root.headers)


def read_headers(raw: bytes) -> Mail:
    """The little that can be said of a mail past the limits: its subject, sender and recipients. Never raises."""
    start = raw[:_ADDRESSING_BYTES]
    return read_mail(b"\n".join([*_ADDRESSING.findall(start, 0, body_start(start)), b"", b""]))


def _scored_text(subject: str, body: str, sender: str, contents: Contents) -> tuple[str, bool]:
    """The text within the length limit, and whether everything that a reader may see is in it."""
    pieces = [
        subject,
        body,
        *_other_lines(contents.unshown, body),
        *dict.fromkeys([_scored_link(link) for link in contents.links if not link.startswith(("#", "cid:"))]),
        *[attachment.name for attachment in contents.attachments],
        sender,
        " ".join([f"mime:{trait}" for trait in sorted(contents.traits)]),
    ]
    text = "\n".join(filter(None, pieces))
    if len(text) > MAX_TEXT_LENGTH:  # blank padding says nothing, so it goes first
        text = "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))
    if len(text) > MAX_TEXT_LENGTH:
        half = MAX_TEXT_LENGTH // 2
        return f"{text[: half - 1]}\n{text[-half:]}", False
    return "\n".join([text, *contents.attached])[:MAX_TEXT_LENGTH], True


def _scored_link(link: str) -> str:
    """A long user name must not push the host out of the part that is scored."""
    return (_USER_INFO.sub("", link) if "@" in link else link)[:_SCORED_LINK_LENGTH]


def _other_lines(texts: list[str], body: str) -> list[str]:
    """The lines with a word that the body lacks. An honest alternative has few."""
    if not texts:
        return []
    known = set(body.split())
    lines = dict.fromkeys("\n".join(texts).split("\n"))
    return [line for line in lines if not known.issuperset(line.split())]


def _without_names(header: bytes) -> str:
    return _NAME_OR_COMMENT.sub(" ", header[:_MAX_ADDRESS_LIST].decode(errors="replace").replace("\0", ""))
