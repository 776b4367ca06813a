"""What a mail says: its headers, body, links and attachments, and the one text that is scored."""

from dataclasses import dataclass

from moderation.engine.limits import MAX_TEXT_LENGTH
from moderation.engine.mail.decoding import decode_header, decode_text
from moderation.engine.mail.html import read_html
from moderation.engine.mail.mime import Part, parse


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    type: str
    size: int


@dataclass(frozen=True, slots=True)
class Mail:
    subject: str
    sender: str
    recipients: tuple[str, ...]
    body: str
    links: tuple[str, ...]
    attachments: tuple[Attachment, ...]
    text: str
    problem: str | None = None


def _texts(part: Part) -> list[str]:
    if part.media_type.startswith("text/"):
        text = decode_text(part.content(), part.charset)
        return [read_html(text).text if part.media_type == "text/html" else text]
    return [text for child in part.children for text in _texts(child)]


def read_mail(raw: bytes) -> Mail:
    root = parse(raw)
    subject, sender = (decode_header(root.header(name), root.charset) for name in (b"subject", b"from"))
    body = "\n".join(_texts(root))
    return Mail(subject, sender, (), body, (), (), f"{subject}\n{body}"[:MAX_TEXT_LENGTH])
