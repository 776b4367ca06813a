"""The one error that reading a file raises."""

import lzma
import tarfile
import zipfile
import zlib
from compression.zstd import ZstdError

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, ZstdError)
# zipfile raises RuntimeError for a password or an unknown method, and ValueError for a bad name or offset.
_DAMAGE = (EOFError, RuntimeError, ValueError, tarfile.TarError, *ZIP_ERRORS)


class InputError(ValueError):
    """A file that cannot be read. The message names the file, the line and the cause."""


class reading:
    """Turns the failures of the file system and of unpacking into an InputError."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error and isinstance(error, (OSError, *_DAMAGE)) and not isinstance(error, InputError):
            cause = getattr(error, "strerror", None) or f"the file is damaged, cut short or locked ({error})"
            raise InputError(f"{self._name}: {cause}") from error


def quoted(value: object) -> str:
    """A value from a file, short and printable enough for a message."""
    shown = repr(value)
    return shown if len(shown) <= 60 else f"{shown[:60]}…"
