import hashlib

from lexicon.engine.terms import UNSTORABLE

_EMPTY = hashlib.blake2b(digest_size=16)


def storable(text: str) -> str:
    """`text` with U+FFFD for each NUL and lone surrogate, which databases refuse. Offsets do not move."""
    try:
        text.encode()  # finds a surrogate ten times as fast as the pattern does
    except UnicodeEncodeError:
        return UNSTORABLE.sub("\ufffd", text)
    return text.replace("\0", "\ufffd")


def digest(text: str) -> str:
    """Identifies a storable text, to find its exact repeats."""
    hashed = _EMPTY.copy()  # a third faster than setting up a new one
    hashed.update(text.encode())
    return hashed.hexdigest()
