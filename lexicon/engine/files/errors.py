"""The one error that reading a file raises."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

# zipfile raises RuntimeError for a password or an unknown method, and ValueError for a bad name or offset.
_DAMAGE = (EOFError, RuntimeError, ValueError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)


class InputError(ValueError):
    """A file that cannot be read. The message names the file, the line and the cause."""


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn the failures of the file system and of unpacking into an InputError."""
    try:
        yield
    except InputError:
        raise
    except (OSError, *_DAMAGE) as error:
        cause = getattr(error, "strerror", None) or f"the file is damaged, cut short or locked ({error})"
        raise InputError(f"{name}: {cause}") from error


def quoted(value: object) -> str:
    """A value from a file, short and printable enough for a message."""
    shown = repr(value)
    return shown if len(shown) <= 60 else f"{shown[:60]}…"
