import sqlite3
from contextlib import closing

import pytest
from django.db import connection

from menshen.environment import KEPT_LOG_BYTES
from menshen.support import database

pytestmark = pytest.mark.only_on("sqlite")
LARGE_WRITE = f"CREATE TABLE large AS SELECT zeroblob({KEPT_LOG_BYTES + 2**20})"


@pytest.fixture
def link(db, tmp_path, monkeypatch):
    with closing(connection.copy()) as link:
        link.settings_dict["NAME"] = tmp_path / "db"
        link.cursor().execute("CREATE TABLE small (number)")
        monkeypatch.setattr(database, "connection", link)
        yield link


def test_the_log_shrinks_again_after_a_large_write(link, tmp_path):
    link.cursor().execute(LARGE_WRITE)
    assert (tmp_path / "db-wal").stat().st_size > KEPT_LOG_BYTES
    link.cursor().execute("INSERT INTO small VALUES (1)")
    assert (tmp_path / "db-wal").stat().st_size <= KEPT_LOG_BYTES


def test_a_long_log_is_emptied_but_writers_never_wait_for_a_long_reader(link, tmp_path):
    statements = []
    link.connection.set_trace_callback(statements.append)
    with closing(sqlite3.connect(tmp_path / "db")) as reader:
        reader.executescript("BEGIN; SELECT * FROM small")
        link.cursor().execute(LARGE_WRITE)
        database.shorten_log()
        assert not any("TRUNCATE" in statement for statement in statements)
    database.shorten_log()
    assert (tmp_path / "db-wal").stat().st_size == 0
