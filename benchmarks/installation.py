"""The processes of a throwaway installation."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.servers import Postgres, Redis, free_port, is_listening, wait_for

ROOT = Path(__file__).resolve().parents[1]
MANAGE = [sys.executable, str(ROOT / "manage.py")]


class Listener(NamedTuple):
    pid: int
    port: int


class Installation:
    """On SQLite, unless it is given `servers`. It takes no setting from the environment."""

    def __init__(self, home: Path, servers: tuple[Postgres, Redis] | None = None) -> None:
        self.home = home
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("MENSHEN_")}
        self.env |= {"MENSHEN_HOME": str(home), "DATABASE_URL": "", "REDIS_URL": ""}
        if servers:
            self.env |= {"DATABASE_URL": servers[0].new_database(), "REDIS_URL": servers[1].url}

    @contextmanager
    def running(self, command: Sequence[object], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
        defaults: dict[str, Any] = {"env": self.env, "stdout": sys.stderr}  # stdout is for the figures
        with subprocess.Popen(list(map(str, command)), **defaults | options) as process:
            try:
                yield process
            finally:
                process.terminate()

    @contextmanager
    def listening(self, *command: object) -> Iterator[Listener]:
        """A server, once it listens on the port that it is given."""
        port = free_port()
        with self.running([*command, f"--port={port}"]) as process:
            wait_for(lambda: process.poll() is not None or is_listening(port), 300)
            yield Listener(process.pid, port)
