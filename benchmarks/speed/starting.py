"""The rows of starting: one `scan`, and everything until the first verdict."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import psutil

from benchmarks.installation import ROOT, Installation, Listener
from benchmarks.servers import free_port, wait_for
from benchmarks.speed.clients import BARE_VIEW, Web
from benchmarks.speed.costs import Cost, Row, cpu_seconds, family, peak_megabytes, time_command, typical
from benchmarks.speed.inputs import SMALL
from benchmarks.speed.site import Site

START = [ROOT / "scripts/start"]
ROUNDS = 3


def starting(site: Site) -> Iterator[Row]:
    site.train()
    line = site.folder / "line.txt"
    line.write_text("低价香*煙批发\n", encoding="utf-8")
    ours = typical([site.run("scan", line) for _ in range(ROUNDS)])
    cut = [sys.executable, "-W", "ignore", "-m", "jieba", "--quiet", line]
    jieba = typical([time_command(cut, env={**site.env, "TMPDIR": str(site.folder.parent)}) for _ in range(ROUNDS)])
    yield Row("`scan` of one line", "start", ours, {"`python -m jieba`": jieba})

    time_command([ROOT / "scripts/setup"])  # an install is no part of a start
    bare = {"a bare DRF view": _time_start(site, BARE_VIEW, site.env)}
    yield Row("`scripts/start`, warm, to its first verdict", "start", _time_start(site, START, site.env), bare)
    if site.size == SMALL:  # a first start has no data, so it has no size
        with tempfile.TemporaryDirectory() as empty:
            env = Installation(Path(empty, "home")).env | {"NUMBA_CACHE_DIR": f"{empty}/compiled"}
            cost = _time_start(site, START, env, "/healthz")
        yield Row("`scripts/start`, cold: no tables, compiled code or database", "start", cost)


def _time_start(site: Site, command: Sequence[object], env: dict[str, str], path: str = "/api/v1/moderate") -> Cost:
    """Until `path` answers. The CPU includes that of helpers that have ended; the memory does not."""
    headers, port, started = site.credentials, free_port(), time.perf_counter()
    with site.running([*command, f"--port={port}"], env=env, stdout=subprocess.DEVNULL) as process:

        def answers() -> bool:
            if process.poll() is not None:
                raise subprocess.CalledProcessError(process.returncode, process.args)
            with suppress(ConnectionError), closing(Web(Listener(process.pid, port), headers)) as web:
                return bool(web.request(path, None if path == "/healthz" else b'{"text": "hello"}'))
            return False

        wait_for(answers, 600)
        clock, pids = time.perf_counter() - started, family(process.pid)
        ended = sum(psutil.Process(process.pid).cpu_times()[2:4])
        return Cost(cpu_seconds(pids) + ended, clock, clock, peak_megabytes(pids))
