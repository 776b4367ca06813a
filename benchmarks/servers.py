"""Throwaway PostgreSQL and Redis servers on loopback, for the tests, the benchmarks and the fault drill."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, Self

import psycopg
import redis

CHROMIUM = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for[T](condition: Callable[[], T | None], seconds: float = 60, *, pause: float = 0.05) -> T:
    """The first true value of `condition()`. The limit only ends a wait that has failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still false after {seconds} s")
        time.sleep(pause)
    return value


def find_program(*names: str) -> str | None:
    """The path of the first that there is. Debian keeps servers out of a user's PATH."""
    postgres = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    folders = os.pathsep.join([os.environ["PATH"], "/usr/sbin", *postgres])
    return next(filter(None, (shutil.which(name, path=folders) for name in names)), None)


class Server:
    """Runs inside a `with` block, in a folder of its own under `parent`, and can be stopped and started meanwhile."""

    program: str
    stop_signal = signal.SIGTERM
    account: dict[str, Any] = {}

    def __init__(self, parent: Path | str = "/tmp") -> None:
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix=f"menshen-{self.program}-", dir=parent))

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        self.process = self._spawn(self.program, *self._options())
        wait_for(self._answers)

    def stop(self) -> None:
        """Without saving anything, as in a crash."""
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def _spawn(self, program: str, *options: str) -> subprocess.Popen[bytes]:
        with (self.folder / "log").open("a") as log:
            command = [find_program(program) or program, *options]
            return subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **self.account)

    def _options(self) -> list[str]:
        raise NotImplementedError

    def _answers(self) -> bool:
        raise NotImplementedError


class Redis(Server):
    program = "redis-server"

    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}/0"

    def flush(self) -> None:
        with redis.Redis.from_url(self.url) as client:
            client.flushall()

    def _options(self) -> list[str]:
        return ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def _answers(self) -> bool:
        return is_listening(self.port)


class Postgres(Server):
    """`settings` are the server's own, such as `fsync="off"`."""

    program = "postgres"
    stop_signal = signal.SIGQUIT
    account = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root

    def __init__(self, parent: Path | str = "/tmp", **settings: str) -> None:
        super().__init__(parent)
        self._settings = {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": "", **settings}
        self._numbers = count(1)
        if self.account:
            shutil.chown(self.folder, **self.account)
        options = ["--username=menshen", "--auth=trust", "--encoding=UTF8", "--no-sync"]
        # Production databases sort as a language does, not by bytes. ICU needs no locale installed on the machine.
        options += ["--locale=C", "--locale-provider=icu", "--icu-locale=en-US"]
        if self._spawn("initdb", "data", *options).wait():
            raise RuntimeError(self.log)

    def url(self, database: str = "postgres") -> str:
        return f"postgres://menshen@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        """The URL of an empty database."""
        name = f"menshen{next(self._numbers)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _options(self) -> list[str]:
        return ["-D", "data", *(f"--{name}={value}" for name, value in self._settings.items())]

    def _answers(self) -> bool:
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True
