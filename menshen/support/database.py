"""What the ORM does too slowly, or not at all."""

import threading
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

import msgspec
from django.db import DEFAULT_DB_ALIAS, DatabaseError, InterfaceError, connection, connections, models, transaction
from django.utils import timezone

DATABASE_ERRORS = (DatabaseError, InterfaceError)
LONG_LOG_PAGES = 4000
CHECKPOINT_TRIES = 20
_turn = threading.Lock()


def lock(name: str) -> None:
    """Hold `name` until the transaction ends. On SQLite a transaction already holds the only write lock."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [zlib.crc32(name.encode())])


@contextmanager
def atomic_in_turn() -> Iterator[None]:
    """A transaction for which this process's threads queue. Left to SQLite they poll, and one can lose for a second."""
    database = connections[DEFAULT_DB_ALIAS]
    # Inside a transaction, a thread already has what those in the queue are waiting for.
    queues = database.vendor == "sqlite" and not database.in_atomic_block
    with _turn if queues else nullcontext(), transaction.atomic():
        yield


def forget_overwritten() -> None:
    """Empty SQLite's log, which still holds the pages as they were. If a reader is in the way, later writes do it."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            (patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
            cursor.execute("PRAGMA busy_timeout = 200")  # writers wait while this does
            try:
                cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                cursor.execute(f"PRAGMA busy_timeout = {int(patience)}")


def shorten_log() -> None:
    """SQLite starts its log afresh only in a pause, which writers in several processes may never leave."""
    if connection.vendor != "sqlite":
        return
    for _ in range(CHECKPOINT_TRIES):
        with connection.cursor() as cursor:
            busy, pages, copied = cursor.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        if busy:  # with another's checkpoint
            time.sleep(0.01)
        elif pages > LONG_LOG_PAGES and copied > pages - LONG_LOG_PAGES // 2:
            forget_overwritten()
        else:  # it is short, or held by a long reader such as a backup, for which writers must not wait
            return


def stored_now() -> Any:
    """The present moment, in the form that `insert_rows` and `update_rows` take."""
    return connection.ops.adapt_datetimefield_value(timezone.now())


def insert_rows(model: type[models.Model], columns: tuple[str, ...], rows: Iterable[tuple[Any, ...]]) -> None:
    """Insert values that are ready for the driver, several times faster than `bulk_create`.

    Other columns take their defaults, which must be constants. Call it inside a transaction, with `rows` that make
    no queries.
    """
    target, defaults = _insert_target(model, columns)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # Five times as fast as INSERT, and the server's log of a failed statement then holds no text.
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row + defaults)
        else:
            slots = ", ".join(["%s"] * (len(columns) + len(defaults)))
            cursor.executemany(f"INSERT INTO {target} VALUES ({slots})", [row + defaults for row in rows])


def update_rows(model: type[models.Model], columns: tuple[str, ...], rows: Sequence[tuple[Any, ...]]) -> None:
    """Like `insert_rows`, for texts, numbers and flags in rows that exist. Each row ends with its primary key."""
    key = str(model._meta.pk.column)
    table, *names = map(connection.ops.quote_name, (model._meta.db_table, *columns))
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            records = [dict(zip((*columns, key), row, strict=True)) for row in rows]
            cursor.execute(
                f"UPDATE {table} SET {', '.join(f'{name} = given.{name}' for name in names)}"
                f" FROM json_populate_recordset(NULL::{table}, %s) AS given WHERE {table}.{key} = given.{key}",
                [msgspec.json.encode(records).decode()],
            )
        else:
            assignments = ", ".join(f"{name} = %s" for name in names)
            cursor.executemany(f"UPDATE {table} SET {assignments} WHERE {key} = %s", rows)


@cache
def _insert_target(model: type[models.Model], columns: tuple[str, ...]) -> tuple[str, tuple[Any, ...]]:
    """The table with its list of columns, and the values of those that were not given."""
    others = [
        field
        for field in model._meta.concrete_fields
        if field.column not in columns and not isinstance(field, models.AutoField)
    ]
    quote = connection.ops.quote_name
    names = ", ".join(quote(str(column)) for column in (*columns, *(field.column for field in others)))
    defaults = tuple(field.get_db_prep_save(field.get_default(), connection) for field in others)
    return f"{quote(model._meta.db_table)} ({names})", defaults
