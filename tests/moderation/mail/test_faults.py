"""The real listeners, behind Postfix, while PostgreSQL crashes or no file can be written."""

import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import psycopg
import pytest

from benchmarks.servers import Postgres, free_port, is_listening, wait_for
from tests.mail_servers import ask_spamd, launched
from tests.moderation.mail.mails import CLEAN, mail

PRIVATE = "between you and me"
SMALL = mail(f"{CLEAN} {PRIVATE}", subject=PRIVATE)
LARGE = SMALL + b"more\r\n" * 50_000  # waits in a file
ANSWERED, DEFERRED = (b"0 EX_OK", "250"), (b"75 EX_TEMPFAIL", "451")


class Listeners:
    def __init__(self, postfix):
        self.postfix, self.spamd_port, self.processes = postfix, free_port(), []

    def check(self, raw=SMALL):
        return ask_spamd(self.spamd_port, b"PROCESS SPAMC/1.5\r\n\r\n" + raw).split(b"\r\n")[0].partition(b" ")[2]

    def answers(self, raw=SMALL):
        reply = self.postfix.swaks(raw)
        assert reply.startswith("250") or "mail filter is unavailable" in reply  # ours, and not Postfix's fallback
        return self.check(raw), reply[:3]

    def limit_files(self, size):
        for process in self.processes:
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@contextmanager
def running(site, postfix):
    site.run("migrate")
    listeners = Listeners(postfix)
    ports = {"milter": postfix.milter_port, "spamd": listeners.spamd_port}
    with ExitStack() as stack:
        for name, port in ports.items():
            process = stack.enter_context(launched(site, name, "--port", port, stderr=subprocess.PIPE, text=True))
            listeners.processes.append(process)
        wait_for(lambda: all(map(is_listening, ports.values())), 300)
        yield listeners
        for process in listeners.processes:
            process.terminate()
            log = process.communicate(timeout=60)[1]
            assert process.returncode == 0 and "try again" in log and PRIVATE not in log and CLEAN not in log, log


def count(url, rows):
    with psycopg.connect(url) as database:
        return database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


@pytest.mark.only_on("postgres")
def test_mail_is_deferred_only_while_postgresql_is_down(postfix, sink, installation):
    with Postgres(fsync="off") as server:
        installation.env["DATABASE_URL"] = url = server.new_database()
        with running(installation, postfix) as listeners:
            with ThreadPoolExecutor(50) as clients:
                assert set(clients.map(listeners.check, [SMALL] * 100)) == {ANSWERED[0]}
            assert listeners.answers() == ANSWERED
            assert (
                count(url, "pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()") <= 2 * 5
            )
            server.stop()
            server.start()
            assert listeners.answers() == ANSWERED
            server.stop()
            assert listeners.answers() == DEFERRED
            server.start()
            assert listeners.answers() == ANSWERED
            assert count(url, "moderation_mailrecord") == 106
    wait_for(lambda: len(sink.mails) == 3)


@pytest.mark.only_on("sqlite")
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_mail_is_deferred_only_while_no_file_can_be_written(postfix, sink, installation):
    with running(installation, postfix) as listeners:
        assert listeners.answers() == ANSWERED
        listeners.limit_files(0)
        assert listeners.answers() == listeners.answers(LARGE) == DEFERRED
        listeners.limit_files(resource.RLIM_INFINITY)
        assert listeners.answers() == listeners.answers(LARGE) == ANSWERED
    wait_for(lambda: len(sink.mails) == 3)
