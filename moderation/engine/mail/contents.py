"""Sorting a mail's parts into what is shown, what is not, links and attachments."""

import re
from dataclasses import dataclass, field

from moderation.engine.limits import MAX_BODY_BYTES, MAX_BODY_LENGTH, MAX_HTML_TAGS
from moderation.engine.mail.decoding import decode_header, read_parameter, readings
from moderation.engine.mail.html import read_html
from moderation.engine.mail.mime import Part

_BODY_TYPES = ("text/plain", "text/html")
_ATTACHED_TEXTS = 5
_ATTACHED_TEXT_BYTES = 20_000
_META_CHARSET = re.compile(rb"""<meta[^<>]{1,200}?charset\s*=\s*["']?([\w-]{1,40})""", re.IGNORECASE)
_META_BYTES = 4096


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    type: str
    size: int


@dataclass(slots=True)
class Contents:
    shown: list[str] = field(default_factory=list)
    unshown: list[str] = field(default_factory=list)  # other alternatives and hidden HTML: some clients do show them
    attached: list[str] = field(default_factory=list)  # the starts of attached text files
    links: list[str] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    traits: set[str] = field(default_factory=set)
    _bytes: int = 0
    _length: int = 0
    _tags: int = 0

    @property
    def is_whole(self) -> bool:
        return self._bytes <= MAX_BODY_BYTES and self._length <= MAX_BODY_LENGTH and self._tags < MAX_HTML_TAGS

    def add(self, part: Part, texts: list[str]) -> None:
        """Read a part, with its text going to `texts`."""
        if part.media_type == "multipart/alternative":
            richest = max(map(_richness, part.children))
            for child in part.children:
                self.add(child, texts if _richness(child) == richest else self.unshown)
        elif part.is_message:
            self._add_message(part, texts)
        elif part.children:
            for child in part.children:
                self.add(child, texts)
        elif not _is_body(part):
            self._add_attachment(part)
        elif self.is_whole:
            self._bytes += len(part.body)
            best, *others = _readings(part, part.content(MAX_BODY_BYTES))
            texts.append(self._read(part, best))
            self.unshown.extend(self._read(part, text) for text in others if self.is_whole)

    def add_rival(self, rival: Part, root: Part) -> None:
        """Read the mail as other clients parse it. What they show differently is scored, but is not the body."""
        attachments, self.attachments = self.attachments, []
        self.add(rival, self.unshown)
        self.attachments = attachments + [each for each in self.attachments if each not in attachments]
        self.attached = list(dict.fromkeys(self.attached))
        for name in (b"subject", b"from"):
            if rival.header(name) != root.header(name):
                self.unshown.append(decode_header(rival.header(name), rival.charset))

    def _add_message(self, part: Part, texts: list[str]) -> None:
        [inner] = part.children
        if name := _file_name(part):
            self.attachments.append(Attachment(name, part.media_type, part.size()))
        texts.append(decode_header(inner.header(b"subject"), inner.charset))
        self.add(inner, texts)

    def _read(self, part: Part, text: str) -> str:
        if part.media_type != "text/html":
            self._length += len(text)
            return _plain_text(part, text[:MAX_BODY_LENGTH])
        page = read_html(text)
        self._tags += page.tags
        self._length += page.length
        self.links += page.links
        self.traits.add("html")
        if page.has_images:
            self.traits.add("images")
        if page.hidden_text:
            self.traits.add("hidden")
        self.unshown += filter(None, [page.hidden_text, page.asides])
        return page.text

    def _add_attachment(self, part: Part) -> None:
        self.attachments.append(Attachment(_file_name(part), part.media_type, part.size()))
        self.traits.add("images" if part.media_type.startswith("image/") else "attached")
        if part.media_type.startswith("text/") and len(self.attached) < _ATTACHED_TEXTS:
            self.attached.append(self._read(part, _readings(part, part.content(_ATTACHED_TEXT_BYTES))[0]))


def _is_body(part: Part) -> bool:
    if not part.media_type.startswith("text/"):
        return False
    disposition = part.keyword(b"content-disposition")
    return disposition != "attachment" and (
        disposition == "inline" or part.media_type in _BODY_TYPES or not _file_name(part)
    )


def _richness(part: Part) -> int:
    """Of alternatives, clients show HTML before plain text, and that before anything else."""
    if part.children:
        return max(map(_richness, part.children))
    return _BODY_TYPES.index(part.media_type) + 1 if part.media_type in _BODY_TYPES and part.body else 0


def _file_name(part: Part) -> str:
    name, charset = read_parameter(part.header(b"content-disposition"), b"filename")
    if not name:
        name, charset = read_parameter(part.header(b"content-type"), b"name")
    return decode_header(name, charset or part.charset, is_guess=not charset)


def _readings(part: Part, content: bytes) -> list[str]:
    charset = part.charset
    if not charset and part.media_type == "text/html" and (meta := _META_CHARSET.search(content, 0, _META_BYTES)):
        charset = meta[1].decode().lower().replace("utf-16", "utf-8")  # it was just read as ASCII
    return readings(content, charset)


def _plain_text(part: Part, text: str) -> str:
    text = text.replace("\r\n", "\n")
    if b"flowed" in part.header(b"content-type").lower() and part.parameter(b"delsp") == "yes":
        text = text.replace(" \n", "")  # RFC 3676: a soft break, which may fall inside a word
    return text.strip()
