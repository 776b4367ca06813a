"""Headers that only the filter may write, in mail that arrives with them."""

import re

from moderation.engine.mail.mime import body_start

_TAG_NAME = rb"x-(?:spam|menshen)(?:[-_][!-9;-~]*+)?"
_VALUE = rb"[ \t]*+:.*+(?:\n[ \t].*+)*+\n?"
_IS_TAG_NAME = re.compile(_TAG_NAME, re.IGNORECASE)
_TAG = re.compile(rb"^(" + _TAG_NAME + rb")" + _VALUE, re.IGNORECASE | re.MULTILINE)
_SIGNATURE = re.compile(rb"^(?:dkim|arc-message)-signature" + _VALUE, re.IGNORECASE | re.MULTILINE)


def is_tag(name: bytes) -> bool:
    return bool(_IS_TAG_NAME.fullmatch(name.strip()))


def without_tags(head: bytes) -> bytes:
    return _TAG.sub(b"", head)


def without_unsigned_tags(raw: bytes) -> bytes:
    """A sender's own filter may write X-Spam headers that its signature then covers. Only those stay."""
    start = body_start(raw)
    head = raw[:start]
    signed = {name for field in _SIGNATURE.findall(head) for name in _signed_names(field) if name.startswith(b"x-spam")}
    return _TAG.sub(lambda tag: tag[0] if tag[1].lower() in signed else b"", head) + raw[start:]


def _signed_names(signature: bytes) -> list[bytes]:
    """The `h` tag of RFC 6376."""
    tags = b"".join(signature.partition(b":")[2].split()).split(b";")
    return next((tag[2:].lower().split(b":") for tag in tags if tag.startswith(b"h=")), [])
