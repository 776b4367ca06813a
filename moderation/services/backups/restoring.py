"""Making an unused installation what a backup holds, in one transaction."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from operator import ne
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import msgspec
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from menshen.support.database import DATABASE_ERRORS, forget_overwritten, lock
from menshen.support.errors import Refusal
from moderation.services.backups.archive import Manifest, read_table, verify
from moderation.services.backups.fitting import fitted
from moderation.services.backups.schema import (
    Migrations,
    Table,
    applied_migrations,
    fields_of,
    is_transient,
    stored_as,
    tables_after,
)
from moderation.services.backups.sql import current_database, execute, quoted

Progress = Callable[[float, str], None]
TYPES = {"DateTimeField": datetime | None, "BinaryField": bytes | None}  # JSON has the others
# Their rows come from `migrate` and from idle workers, or else from a user or a key, which other tables show.
FILLED_UNASKED = {
    *("contenttypes.ContentType", "auth.Permission", "auth.Group", "auth.Group_permissions"),
    *("lexicon.Category", "moderation.Scene", "moderation.Run"),
}


class Restored(NamedTuple):
    manifest: Manifest
    changed: Counter[str]  # values that PostgreSQL could not hold as they were, by column


def restore(path: Path, progress: Progress = lambda fraction, stage: None) -> Restored:
    progress(0, "checking the file")
    manifest = verify(path)
    tables = tables_after(manifest.migrations, str(path))
    columns = {name: set(fields_of(table)) for name, table in tables.items() if not is_transient(table)}
    if columns != {name: set(table.columns) for name, table in manifest.tables.items()}:
        raise Refusal(f"{path} does not hold the tables that its migrations make.")
    try:
        # SQLite can change tables only with its foreign keys off, which must be said outside a transaction.
        with ZipFile(path) as archive, connection.constraint_checks_disabled(), transaction.atomic():
            _drop_unused_tables()
            _migrate_to(manifest.migrations)
            changed = _load(archive, manifest, tables, progress)
            _continue_ids(manifest, tables)
            progress(1, "migrating")
            call_command("migrate", verbosity=0, skip_checks=True)
            # Again, since SQLite forgets them when a migration rebuilds a table.
            _continue_ids(manifest, tables_after(applied_migrations(), "The database"))
    except (*DATABASE_ERRORS, msgspec.DecodeError, OSError) as error:
        raise Refusal(f"Nothing was restored: {_first_cause(error)}") from error
    forget_overwritten()
    return Restored(manifest, changed)


def _drop_unused_tables() -> None:
    lock("restore")
    database = current_database()
    tables = tables_after(applied_migrations(), "The database")
    database.lock(tables)
    for name, table in tables.items():
        shows_use = not is_transient(table) and table._meta.label not in FILLED_UNASKED
        if shows_use and execute(f"SELECT 1 FROM {quoted(name)} LIMIT 1"):
            raise Refusal(
                f"This installation is in use: {name} has rows. Restore into a new MENSHEN_HOME or an empty database.",
                code="conflict",
            )
    database.drop(tables)
    if tables:
        MigrationRecorder(connection).flush()


def _migrate_to(migrations: Migrations) -> None:
    executor = MigrationExecutor(connection)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate([], [step for step in everything if (step[0].app_label, step[0].name) in migrations])


def _load(archive: ZipFile, manifest: Manifest, tables: dict[str, Table], progress: Progress) -> Counter[str]:
    database, loaded = current_database(), 0
    must_fit = (manifest.database, connection.vendor) == ("sqlite", "postgresql")
    changed: Counter[str] = Counter()
    with database.loading(tables):
        for name, stored in manifest.tables.items():
            fields = [fields_of(tables[name])[column] for column in stored.columns]
            types = [TYPES.get(stored_as(field).get_internal_type(), Any) for field in fields]
            for rows in read_table(archive, name, types):
                columns: list[Any] = list(zip(*rows, strict=True))
                for position, field in enumerate(fields if must_fit else ()):
                    given, columns[position] = columns[position], fitted(field, columns[position])
                    if columns[position] is not given:
                        changed[f"{name}.{field.column}"] += sum(map(ne, given, columns[position], strict=True))
                database.load(name, stored.columns, columns)
                loaded += len(rows)
                progress(loaded / manifest.rows, name)
    return +changed


def _continue_ids(manifest: Manifest, tables: dict[str, Table]) -> None:
    """No id is given out twice, not even that of a row that has been removed."""
    database = current_database()
    for name in tables.keys() & manifest.tables.keys():
        table, last = tables[name], manifest.tables[name].last_id
        if table._meta.label == "moderation.Decision":
            # Clients have seen decisions that came after the backup, and would skip new ones with those numbers.
            last += max((timezone.now() - manifest.made_at) // timedelta(milliseconds=1), 0)
        if table._meta.auto_field and last > database.last_id(table):
            database.set_last_id(table, last)


def _first_cause(error: BaseException) -> str:
    """Rolling back can fail too, and hide what went wrong. The lines after the first would quote a row."""
    while error.__context__:
        error = error.__context__
    return str(error).partition("\n")[0]
