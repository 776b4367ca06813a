import hashlib
import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """`text` with U+FFFD for each NUL and lone surrogate, which databases refuse. Offsets do not move."""
    return _UNSTORABLE.sub("\ufffd", text)


def digest(text: str) -> str:
    """Identifies a storable text, to find its exact repeats."""
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
