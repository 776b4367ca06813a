from contextlib import closing

import pytest
import redis
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from benchmarks.servers import free_port
from menshen.support.errors import Refusal
from menshen.support.preflight import check_servers

PASSWORD = "hunter2"


@pytest.fixture
def migrated(db, monkeypatch):
    monkeypatch.setattr(connection, "close", lambda: None)  # it would end the test's transaction


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize("arguments", [["web"], ["migrate"]])
def test_an_unreachable_database_stops_the_start_with_one_line(install, arguments):
    with install(DATABASE_URL=f"postgres://me:{PASSWORD}@127.0.0.1:{free_port()}/menshen") as site:
        done = site.run(*arguments, check=False)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert "DATABASE_URL" in line and "refused" in line and PASSWORD not in line


def test_a_database_of_an_older_version_stops_the_start(migrated):
    check_servers()
    MigrationRecorder(connection).record_unapplied("sessions", "0001_initial")
    with pytest.raises(Refusal, match="`migrate`"):
        check_servers()
    with pytest.raises(CommandError, match="`migrate`"):
        call_command("spamd", "--scene=none")


@pytest.mark.only_on("postgres")
def test_more_web_processes_than_the_database_has_connections_for(migrated, settings, monkeypatch, caplog):
    monkeypatch.setenv("PGAPPNAME", "")
    check_servers(web=True)
    assert not caplog.text
    settings.WEB_WORKERS = 8
    check_servers(web=True)
    assert "MENSHEN_WEB_WORKERS=8" in caplog.text and "max_connections is 100" in caplog.text


@pytest.mark.only_on("sqlite")
def test_start_stops_when_its_processes_would_refuse_to_run(install):
    with install(REDIS_URL=f"redis://127.0.0.1:{free_port()}/0?no_such_option=1") as site:
        done = site.run("start", "--port", site.port, check=False)
    assert done.returncode == 1 and "REDIS_URL" in done.stderr


@pytest.mark.only_on("postgres")
def test_web_servers_on_one_database_need_one_secret_key(migrated, settings, monkeypatch, caplog):
    def start_beside_the_first():
        connection.cursor().execute("SELECT pg_stat_clear_snapshot()")
        check_servers(web=True)

    monkeypatch.setenv("PGAPPNAME", "")
    check_servers(web=True)
    with closing(connection.copy()) as first_server:
        first_server.connect()
        start_beside_the_first()
        settings.SECRET_KEY = "generated on another host"
        with pytest.raises(Refusal, match="MENSHEN_SECRET_KEY"):
            start_beside_the_first()
        settings.SECRET_KEY_IS_GENERATED = False
        start_beside_the_first()
    assert "MENSHEN_SECRET_KEY" in caplog.text


@pytest.mark.only_on("sqlite")
def test_redis_may_be_down(migrated, settings, caplog):
    settings.REDIS_URL = f"redis://:{PASSWORD}@127.0.0.1:{free_port()}"
    check_servers()
    assert "REDIS_URL" in caplog.text and PASSWORD not in caplog.text


@pytest.mark.only_on("sqlite")
def test_a_wrong_password_for_redis_stops_the_start(migrated, settings, redis_url):
    with redis.Redis.from_url(redis_url) as client:
        client.config_set("requirepass", "right")
    settings.REDIS_URL = redis_url.replace("//", "//:right@")
    check_servers()
    for wrong in (redis_url, redis_url.replace("//", f"//:{PASSWORD}@")):
        settings.REDIS_URL = wrong
        with pytest.raises(Refusal, match="REDIS_URL") as refusal:
            check_servers()
        assert PASSWORD not in str(refusal.value)
