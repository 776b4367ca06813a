"""An installation of several supervised processes on loopback. This process joins it, and can use its services."""

import io
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import django
import psutil
from django.core.management import call_command

from benchmarks.servers import Postgres, Redis, free_port
from menshen.supervisor import Child

MODES = ("scaled", "embedded")


class Cluster:
    postgres: Postgres | None = None
    redis: Redis | None = None

    def __init__(self, folder: Path, log: Path, stack: ExitStack) -> None:
        self.folder, self.log, self._stack = folder, log, stack
        self.ports: list[int] = []

    def command(self, *arguments: object) -> str:
        """Run a management command in this process."""
        printed = io.StringIO()
        call_command(*map(str, arguments), stdout=printed)
        return printed.getvalue()

    def start(self, *, copies: int) -> None:
        """Run `copies` web processes and scoring workers, and one of each other kind. Any that dies is restarted."""
        self.ports = [free_port() for _ in range(copies)]
        webs = [["web", f"--port={port}"] for port in self.ports]
        workers = [["worker", queue] for queue in ["scoring"] * copies + ["training", "delivery"]]
        children = [Child(arguments) for arguments in (*webs, *workers, ["beat"])]
        stopping = threading.Event()

        def supervise() -> None:
            while not stopping.wait(0.1):
                for child in children:
                    child.keep_alive()
            for child in children:
                child.stop_by(0)

        supervisor = threading.Thread(target=supervise)
        supervisor.start()
        self._stack.callback(supervisor.join)
        self._stack.callback(stopping.set)

    def processes(self, kind: str) -> list[psutil.Process]:
        """Those whose command line has `kind`, such as "worker scoring", with all that they have started."""
        found = []
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                if kind in " ".join(child.cmdline()):
                    found += [child, *child.children(recursive=True)]
        return found


@contextmanager
def cluster(mode: str, folder: Path, log: Path) -> Iterator[Cluster]:
    """A migrated installation in `folder`. What it and this process log goes to `log`."""
    with ExitStack() as stack:
        site = Cluster(folder, log, stack)
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        os.environ.update(MENSHEN_HOME=str(folder / "home"), MENSHEN_WEBHOOK_NETWORKS="127.0.0.1")
        os.environ["DJANGO_SETTINGS_MODULE"] = "menshen.settings"
        if mode == "scaled":
            folder.chmod(0o711)  # PostgreSQL may run under another account
            site.postgres, site.redis = stack.enter_context(Postgres(folder)), stack.enter_context(Redis(folder))
            os.environ.update(DATABASE_URL=site.postgres.new_database(), REDIS_URL=site.redis.url)
        stack.callback(os.dup2, os.dup(sys.stderr.fileno()), sys.stderr.fileno())
        os.dup2(stack.enter_context(log.open("a")).fileno(), sys.stderr.fileno())
        django.setup()
        site.command("migrate")
        yield site
