"""Writing the whole database, as it is at one moment, to a file."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

from django.db import connection
from django.utils import timezone

from menshen.support.errors import Refusal
from moderation.services.backups.archive import (
    FORMAT,
    Manifest,
    Row,
    StoredTable,
    is_backup,
    new_archive,
    write_manifest,
    write_table,
)
from moderation.services.backups.schema import Table, applied_migrations, fields_of, is_transient, tables_after
from moderation.services.backups.sql import current_database, snapshot

Advance = Callable[[int], object]  # is told how many more rows are done
ROWS_A_REPORT = 1000


def back_up(path: Path, *, overwrite: bool = False, advance: Advance = lambda rows: None) -> Manifest:
    try:
        _check_free(path, overwrite)
        with new_archive(path) as archive, snapshot():
            made_at = timezone.now()
            if not (migrations := applied_migrations()):
                raise Refusal("The database is empty. Do MENSHEN_HOME and DATABASE_URL name the right one?")
            tables = tables_after(migrations, "The database")
            stored = {name: _copy(table, archive, advance) for name, table in tables.items() if not is_transient(table)}
            manifest = Manifest(FORMAT, made_at, connection.vendor, migrations, stored)
            write_manifest(archive, manifest)
            _check_free(path, overwrite)
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror}.") from error
    return manifest


def _check_free(path: Path, overwrite: bool) -> None:
    if path.exists() and not (path.is_file() and is_backup(path)):
        raise Refusal(f"{path} exists, and is not a backup. Give the name of a new file.", code="conflict")
    if path.exists() and not overwrite:
        raise Refusal(f"{path} exists. Give another name, or --overwrite.", code="conflict")


def _copy(table: Table, archive: ZipFile, advance: Advance) -> StoredTable:
    database = current_database()
    with closing(database.read(table)) as rows:
        count = write_table(archive, table._meta.db_table, _reported(rows, advance))
    return StoredTable(list(fields_of(table)), count, database.last_id(table) if table._meta.auto_field else 0)


def _reported(rows: Iterable[Row], advance: Advance) -> Iterator[Row]:
    count = 0
    for count, row in enumerate(rows, 1):
        yield row
        if count % ROWS_A_REPORT == 0:
            advance(ROWS_A_REPORT)
    advance(count % ROWS_A_REPORT)
