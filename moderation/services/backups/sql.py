"""Moving whole tables in and out, which each database does in its own way."""

from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

from django.db import connection
from django.db.models import BinaryField

from menshen.support.database import DATABASE_ERRORS
from moderation.services.backups.archive import Row
from moderation.services.backups.schema import Table, fields_of

SQLITE_CACHE_KILOBYTES = 64_000


class Sqlite:
    begin_snapshot = "BEGIN DEFERRED"  # Django's transactions are IMMEDIATE, and would stop every writer

    def read(self, table: Table) -> Generator[Row]:
        # Damage can turn bytes into text, which must not spoil the whole backup.
        columns = (
            f"CAST({quoted(column)} AS BLOB)" if isinstance(field, BinaryField) else quoted(column)
            for column, field in fields_of(table).items()
        )
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {', '.join(columns)} FROM {quoted(_name(table))}")
            yield from cursor

    def load(self, table: str, columns: Sequence[str], values: Sequence[Sequence[Any]]) -> None:
        """Insert rows that are given column by column."""
        statement = f"INSERT INTO {quoted(table)} ({quoted(*columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
        with connection.cursor() as cursor:
            cursor.executemany(statement, list(zip(*map(_with_sqlite_times, values), strict=True)))

    def last_id(self, table: Table) -> int:
        return max(
            (seq for (seq,) in execute("SELECT seq FROM sqlite_sequence WHERE name = %s", _name(table))), default=0
        )

    def set_last_id(self, table: Table, last: int) -> None:
        execute("DELETE FROM sqlite_sequence WHERE name = %s", _name(table))
        execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", _name(table), last)

    def lock(self, tables: Collection[str]) -> None:
        """A transaction already holds the only write lock."""

    def drop(self, tables: Collection[str]) -> None:
        for table in tables:
            execute(f"DROP TABLE {quoted(table)}")

    @contextmanager
    def loading(self, tables: Collection[str]) -> Iterator[None]:
        """Empty the tables, let rows come in any order, and check the foreign keys at the end."""
        for table in tables:
            execute(f"DELETE FROM {quoted(table)}")
        execute(f"PRAGMA cache_size = -{SQLITE_CACHE_KILOBYTES}")
        # An index is built much faster at once than row by row.
        indexes = execute("SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL")
        for name, _ in indexes:
            execute(f"DROP INDEX {quoted(name)}")
        yield
        for _, definition in indexes:
            execute(definition)
        connection.check_constraints(list(tables))


class Postgres:
    begin_snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL statement_timeout = 0"

    def read(self, table: Table) -> Generator[Row]:
        with connection.cursor() as cursor, connection.wrap_database_errors:
            yield from cursor.stream(f"SELECT {quoted(*fields_of(table))} FROM {quoted(_name(table))}")

    def load(self, table: str, columns: Sequence[str], values: Sequence[Sequence[Any]]) -> None:
        statement = f"COPY {quoted(table)} ({quoted(*columns)}) FROM STDIN"
        with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
            for row in zip(*values, strict=True):
                copy.write_row(row)

    def last_id(self, table: Table) -> int:
        return execute(f"SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM {_sequence(table)}")[0][0]

    def set_last_id(self, table: Table, last: int) -> None:
        execute("SELECT setval(%s, %s)", _sequence(table), last)

    def lock(self, tables: Collection[str]) -> None:
        execute("SET LOCAL statement_timeout = 0")
        if tables:
            execute(f"LOCK TABLE {quoted(*tables)}")

    def drop(self, tables: Collection[str]) -> None:
        if tables:
            execute(f"DROP TABLE {quoted(*tables)}")

    @contextmanager
    def loading(self, tables: Collection[str]) -> Iterator[None]:
        execute(f"SET CONSTRAINTS ALL IMMEDIATE; TRUNCATE {quoted(*tables)}")
        # Left in place, each key would hold a pending check for every row in the server's memory.
        keys = execute(
            "SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid) FROM pg_constraint"
            " WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])",
            list(tables),
        )
        for table, name, _ in keys:
            execute(f"ALTER TABLE {table} DROP CONSTRAINT {quoted(name)}")
        yield
        execute(f"ANALYZE {quoted(*tables)}")
        for table, name, definition in keys:
            execute(f"ALTER TABLE {table} ADD CONSTRAINT {quoted(name)} {definition}")


def current_database() -> Sqlite | Postgres:
    return Postgres() if connection.vendor == "postgresql" else Sqlite()


@contextmanager
def snapshot() -> Iterator[None]:
    """All that is read inside it is from one moment. Writers go on meanwhile."""
    execute(current_database().begin_snapshot)
    try:
        yield
    finally:
        with suppress(*DATABASE_ERRORS):  # a lost connection has its own error
            execute("ROLLBACK")


def execute(statement: str, *values: Any) -> list[Row]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else []


def quoted(*names: str) -> str:
    return ", ".join(map(connection.ops.quote_name, names))


def _name(table: Table) -> str:
    return table._meta.db_table


def _sequence(table: Table) -> str:
    return execute("SELECT pg_get_serial_sequence(%s, %s)", _name(table), table._meta.pk.column)[0][0]


def _with_sqlite_times(column: Sequence[Any]) -> Sequence[Any]:
    """SQLite compares times as text, so they must have Django's form: UTC, without saying so."""
    if isinstance(next(filter(None, column), None), datetime):
        return [moment and str(moment.replace(tzinfo=None)) for moment in column]
    return column
