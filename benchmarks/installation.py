"""A throwaway installation for benchmarks, driven through `manage.py`."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py")]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU-s, {self.peak_megabytes:.0f} MB"


class Installation:
    def __init__(self, home: Path) -> None:
        self.home = home
        kept = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")}
        self.env = {**kept, "MENSHEN_HOME": str(home)}
        self.run("migrate")

    def run(self, *arguments: object, keep_output: bool = True) -> Cost:
        started = time.perf_counter()
        stdout = subprocess.PIPE if keep_output else subprocess.DEVNULL
        with subprocess.Popen([*MANAGE, *map(str, arguments)], env=self.env, stdout=stdout, text=True) as process:
            output = process.stdout.read() if process.stdout else ""
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{arguments[0]} failed")
        return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)

    @contextmanager
    def running(self, *command: object, port: int | None = None) -> Iterator[psutil.Process]:
        """A long-lived process, once it listens on `port`."""
        with subprocess.Popen(list(map(str, command)), env=self.env) as process:
            try:
                while port and process.poll() is None and not _listens(port):
                    time.sleep(0.1)
                yield psutil.Process(process.pid)
            finally:
                process.terminate()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def cpu_seconds(process: psutil.Process) -> float:
    return sum(sum(member.cpu_times()[:2]) for member in [process, *process.children(recursive=True)])


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
