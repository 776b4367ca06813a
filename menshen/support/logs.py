"""Keeps users' text and secrets out of the logs."""

import logging
import re
import threading
import traceback

# These speak of the machine. Any other error's message may quote the value that caused it.
QUOTABLE = {
    "OSError",
    "MemoryError",
    "ImportError",
    "OperationalError",
    "InterfaceError",
    "InternalError",
    "ProgrammingError",
    "RedisError",
    "ImproperlyConfigured",
    "Refusal",
    "SnapshotError",
    "ModelError",
}
SECRET = re.compile(r"\b(?:msk|whsec)_[\w+/=]+|(?<=://)[^/\s]*(?=@)")


class DiscreetFormatter(logging.Formatter):
    """Names an error, and where it arose, without what it says of the data."""

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        copy = logging.makeLogRecord({**vars(record), "exc_info": None, "exc_text": None})
        if isinstance(copy.args, tuple):
            copy.args = tuple(describe(value) if isinstance(value, BaseException) else value for value in copy.args)
        line = super().format(copy)
        if error:
            line = "\n".join([line.replace(repr(error), type(error).__name__), *_trace(error)])  # Celery quotes it
        return SECRET.sub("…", line)


def log_thread_error(failure: threading.ExceptHookArgs) -> None:
    """For `threading.excepthook`, whose default prints all that an error says."""
    if failure.exc_type is not SystemExit:
        logging.getLogger(__name__).error("A thread failed.", exc_info=failure.exc_value)


def describe(error: BaseException) -> str:
    if QUOTABLE.isdisjoint(kind.__name__ for kind in type(error).__mro__):
        return type(error).__name__
    first_line = str(error).partition("\n")[0]  # PostgreSQL quotes the row in the next
    return f"{type(error).__name__}: {first_line}"


def _trace(last: BaseException) -> list[str]:
    chain: list[BaseException] = []
    error: BaseException | None = last
    while error and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return [
        f"Traceback (most recent call last):\n{''.join(traceback.format_tb(error.__traceback__))}{describe(error)}"
        for error in reversed(chain)
    ]
