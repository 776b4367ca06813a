"""The little that can be said of a mail past the limits."""

import re

from moderation.engine.mail.reader import Mail, read_mail

_SEARCHED_BYTES = 2**16
_BLANK_LINE = re.compile(rb"\n\r?\n")
_ADDRESSING = re.compile(rb"^(?:subject|from|to|cc)[ \t]*:.*+(?:\n[ \t].*+)*+", re.IGNORECASE | re.MULTILINE)


def read_headers(raw: bytes) -> Mail:
    """The mail's subject, sender and recipients, as a mail without a body. Never raises."""
    head = _BLANK_LINE.split(raw[:_SEARCHED_BYTES], 1)[0]
    return read_mail(b"\n".join([*_ADDRESSING.findall(head), b"", b""]))
