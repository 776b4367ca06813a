"""Where a mail waits. It is whole in memory only while it is judged."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from tempfile import SpooledTemporaryFile

from moderation.engine.limits import MAX_MAIL_BYTES

CHUNK_BYTES = 2**16
_MEMORY_BYTES = 2**18


class Spool:
    """A full disk fails the reading, not the writing: the client listens for an answer only once it has sent all."""

    def __init__(self) -> None:
        self.size = 0
        self._file = SpooledTemporaryFile(_MEMORY_BYTES)  # noqa: SIM115  (`close` closes it)
        self._error: OSError | None = None

    def write(self, data: bytes) -> None:
        self.size += len(data)
        if self._error is None:
            try:
                self._file.write(data)
            except OSError as error:
                self._error = error
                self.close()

    def read(self) -> bytes:
        """The mail; of one that is too large, just enough for the reader to say so."""
        self._seek(0)
        return self._file.read(min(self.size, MAX_MAIL_BYTES + 1))

    def chunks(self, start: int = 0) -> Iterator[bytes]:
        self._seek(start)
        return iter(partial(self._file.read, CHUNK_BYTES), b"")

    def close(self) -> None:
        with suppress(OSError):  # it tries once more to write what is buffered
            self._file.close()

    def _seek(self, position: int) -> None:
        if self._error:
            raise self._error
        self._file.seek(position)
