"""What a mail says: its headers, body, links and attachments, and the one text that is scored."""

import re
from dataclasses import dataclass

from moderation.engine.limits import MAX_TEXT_LENGTH
from moderation.engine.mail.contents import Attachment, Contents
from moderation.engine.mail.decoding import decode_header
from moderation.engine.mail.mime import parse

_URL = re.compile(r"https?://[!#-&(-;=?-~]*[\w/=]", re.ASCII)
_USER_INFO = re.compile(r"(?<=//)[^/@]{20,}+@")
_NAME_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"?|\([^()]*\)|=\?[^?\s]+\?[BbQq]\?[^?]*\?=(?!@)')
_ADDRESS = re.compile(r"(?<![^\s<>,;:])[^\s<>,;:@]++@[^\s<>,;]+")
_MAX_ADDRESS_LIST = 20_000
_SCORED_LINK_LENGTH = 100


@dataclass(frozen=True, slots=True)
class Mail:
    subject: str
    sender: str  # as shown, with the name
    sender_address: str
    recipients: tuple[str, ...]  # the addresses in To and Cc
    body: str
    links: tuple[str, ...]
    attachments: tuple[Attachment, ...]
    text: str  # what the lexicon and the classifier get
    problem: str | None = None  # why `text` is not all that the mail says; such mail must not be called clean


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
    written_links = _URL.findall(body, 0, MAX_TEXT_LENGTH)
    targets = [link for link in contents.links if not link.startswith(("#", "cid:"))]
    text, is_whole = _scored_text(subject, body, sender, targets, contents)
    problem = None if is_whole and contents.is_whole else "the mail has more text or markup than can be checked"
    return Mail(
        subject=subject,
        sender=sender,
        sender_address=_sender_address(root.header(b"from")),
        recipients=tuple(dict.fromkeys(_addresses(root.header(b"to")) + _addresses(root.header(b"cc")))),
        body=body,
        links=tuple(dict.fromkeys(targets + written_links)),
        attachments=tuple(contents.attachments),
        text=text,
        problem=problem,
    )


def _scored_text(subject: str, body: str, sender: str, links: list[str], contents: Contents) -> tuple[str, bool]:
    """The text within the length limit, and whether everything that a reader may see is in it."""
    pieces = [
        subject,
        body,
        *_other_lines(contents.unshown, body),
        *dict.fromkeys(_USER_INFO.sub("", link)[:_SCORED_LINK_LENGTH] for link in links),
        *(attachment.name for attachment in contents.attachments),
        sender,
        " ".join(f"mime:{trait}" for trait in sorted(contents.traits)),
    ]
    text = "\n".join(filter(None, pieces))
    if len(text) > MAX_TEXT_LENGTH:  # blank padding says nothing, so it goes first
        text = "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))
    if len(text) > MAX_TEXT_LENGTH:
        half = MAX_TEXT_LENGTH // 2
        return f"{text[: half - 1]}\n{text[-half:]}", False
    return "\n".join([text, *contents.attached])[:MAX_TEXT_LENGTH], True


def _other_lines(texts: list[str], body: str) -> list[str]:
    """The lines with a word that the body lacks. An honest alternative has few."""
    if not texts:
        return []
    known = set(body.split())
    lines = dict.fromkeys("\n".join(texts).split("\n"))
    return [line for line in lines if not known.issuperset(line.split())]


def _without_names(header: bytes) -> str:
    return _NAME_OR_COMMENT.sub(" ", header[:_MAX_ADDRESS_LIST].decode(errors="replace").replace("\0", ""))


def _addresses(header: bytes) -> list[str]:
    return _ADDRESS.findall(_without_names(header)) if header else []


def _sender_address(header: bytes) -> str:
    """The address in angle brackets, not one that a display name only poses as."""
    text = _without_names(header)
    address = _ADDRESS.search(text, text.rfind("<") + 1)
    return address[0].lower() if address else ""
