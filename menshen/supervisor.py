"""Runs child processes, restarts one that dies, and takes them all down with it."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import FrameType

logger = logging.getLogger(__name__)
STOP_SECONDS = 5.0
STEADY_SECONDS = 10.0
LONGEST_PAUSE = 10.0


def _spawn(arguments: Sequence[str]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "menshen.child", *arguments],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.PIPE,
        start_new_session=True,
    )


def run_once(arguments: Sequence[str]) -> None:
    with _spawn(arguments) as process:
        process.wait()


class Child:
    """One `menshen.child` process, in a process group of its own with whatever it starts."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.arguments = arguments
        self._pause = 0.0
        self._restart_at: float | None = None
        self._start()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        self._process = _spawn(self.arguments)

    def keep_alive(self) -> None:
        now = time.monotonic()
        if self._restart_at is not None:
            if now >= self._restart_at:
                self._restart_at = None
                self._start()
        elif (status := self._process.poll()) is not None:
            self._kill_group()
            steady = now - self._started_at > STEADY_SECONDS
            self._pause = 0.0 if steady else min(self._pause * 2 + 0.25, LONGEST_PAUSE)
            self._restart_at = now + self._pause
            logger.warning("`%s` ended with status %s; restarting it.", " ".join(self.arguments), status)

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def stop_by(self, deadline: float) -> None:
        if self._restart_at is None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(deadline - time.monotonic(), 0))
            self._kill_group()

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()


def supervise(commands: Sequence[Sequence[str]], *, is_ready: Callable[[], bool], on_ready: Callable[[], None]) -> None:
    """Keep a child running for each command, until Ctrl-C or a signal to end. The first starts alone."""
    stopping = announced = False

    def stop(number: int, frame: FrameType | None) -> None:
        nonlocal stopping
        stopping = True

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup keeps its meaning
            signal.signal(number, stop)
    children = [Child(commands[0])]
    try:
        while not stopping:
            for child in children:
                child.keep_alive()
            if not announced and is_ready():
                children += map(Child, commands[1:])  # sooner, they would take its share of the cores
                on_ready()
                announced = True
            time.sleep(0.1)
    finally:
        for child in children:
            child.ask_to_stop()
        deadline = time.monotonic() + STOP_SECONDS
        for child in children:
            child.stop_by(deadline)
