import os
import socket
from contextlib import ExitStack, closing

import psutil
import pytest
from django.db import OperationalError, connection

from menshen.support.postgres import base

pytestmark = pytest.mark.only_on("postgres")


def serve_request(link):
    """The id of the server's process."""
    link.close_if_unusable_or_obsolete()  # as Django does when a request starts
    with link.cursor() as cursor:
        return cursor.execute("SELECT pg_backend_pid()").fetchone()[0]


def test_a_connection_is_kept_until_the_server_ends_it_and_no_request_fails(db):
    with closing(connection.copy()) as link, connection.cursor() as cursor:
        first = serve_request(link)
        assert serve_request(link) == first
        cursor.execute("SELECT pg_terminate_backend(%s, 20000)", [first])
        assert serve_request(link) != first


def test_the_check_sends_no_query(db):
    with closing(connection.copy()) as link, connection.cursor() as cursor:
        process = serve_request(link)
        assert link.is_usable()
        cursor.execute("SELECT query FROM pg_stat_activity WHERE pid = %s", [process])
        assert cursor.fetchone() == ("SELECT pg_backend_pid()",)


def test_a_slow_query_is_waited_for_but_a_frozen_server_is_not(db, postgres, monkeypatch):
    monkeypatch.setattr(base, "SILENCE_SECONDS", 0.1)
    with closing(connection.copy()) as link, ExitStack() as thaw:
        link.cursor().execute("SELECT pg_sleep(0.5)")
        for process in map(psutil.Process, [postgres.process.pid, serve_request(link)]):
            process.suspend()
            thaw.callback(process.resume)
        with pytest.raises(OperationalError, match="answers neither"):
            serve_request(link)
        thaw.close()
        assert serve_request(link)


def test_the_server_ends_waits_for_locks_and_dead_hosts_unless_told_otherwise(db):
    with closing(connection.copy()) as link:
        link.settings_dict["OPTIONS"]["options"] = "-c tcp_keepalives_count=7"
        names = ["lock_timeout", "tcp_keepalives_idle", "tcp_keepalives_count"]
        assert [link.cursor().execute(f"SHOW {name}").fetchone()[0] for name in names] == ["1min", "10", "7"]


def test_the_timeouts_reach_the_socket(db):
    connection.ensure_connection()
    with socket.socket(fileno=os.dup(connection.connection.fileno())) as link:
        assert link.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
        assert link.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL) == 1
