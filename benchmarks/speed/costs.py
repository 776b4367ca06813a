"""Measuring CPU, latency and peak memory, of this process or of others."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import msgspec
import psutil

CALLS_FOR_P99 = 200


class Cost(msgspec.Struct, frozen=True):
    """In seconds. `cpu` and `clock` are for one unit of work; the latencies are for one call, which may hold many."""

    cpu: float
    clock: float
    latency: float
    megabytes: float  # the peak of the largest process
    p99: float | None = None

    def per(self, units: float) -> Self:
        return msgspec.structs.replace(self, cpu=self.cpu / units, clock=self.clock / units)


class Row(msgspec.Struct, frozen=True):
    """A peer that is not installed has no cost."""

    interface: str
    unit: str
    cost: Cost
    peers: Mapping[str, Cost | None] = {}


class Meter:
    """What processes and their descendants spend from now on. With none named, it is this one."""

    def __init__(self, *pids: int) -> None:
        self._pids = [member for pid in pids for member in family(pid)] or [os.getpid()]
        for pid in self._pids:
            Path(f"/proc/{pid}/clear_refs").write_text("5")  # sets the peak back to what is in use
        self._cpu, self._started = cpu_seconds(self._pids), time.perf_counter()

    def cost(self, latencies: Sequence[float] = ()) -> Cost:
        """Of one call, if each took one of `latencies`; or else of all the work."""
        clock, cpu = time.perf_counter() - self._started, cpu_seconds(self._pids) - self._cpu
        latencies = latencies or [clock]
        p99 = statistics.quantiles(latencies, n=100)[-1] if len(latencies) >= CALLS_FOR_P99 else None
        return Cost(cpu, clock, statistics.median(latencies), peak_megabytes(self._pids), p99).per(len(latencies))


def time_calls[T](call: Callable[[T], object], arguments: Sequence[T], *pids: int, clients: int = 1) -> Cost:
    """The cost of one call. The first argument only warms up, unless it is the only one."""

    def timed(argument: T) -> float:
        started = time.perf_counter()
        call(argument)
        return time.perf_counter() - started

    call(arguments[0])
    with ThreadPoolExecutor(clients) as threads:
        meter = Meter(*pids)
        return meter.cost(list((threads.map if clients > 1 else map)(timed, arguments[1:] or arguments)))


def time_batches[T](call: Callable[[Sequence[T]], object], items: Sequence[T], size: int, *pids: int) -> Cost:
    """The cost of one item. Those that do not fill a batch are left out."""
    batches = [items[start : start + size] for start in range(0, len(items) - size + 1, size)]
    return time_calls(call, batches, *pids).per(size)


def time_once(work: Callable[[], object], *pids: int) -> Cost:
    meter = Meter(*pids)
    work()
    return meter.cost()


def time_command(command: Sequence[object], *, good_codes: Collection[int] = (0,), **options: Any) -> Cost:
    """The whole cost of a process, its start included. `options` are those of `Popen`."""
    started, peak = time.perf_counter(), 0.0
    with subprocess.Popen(list(map(str, command)), **{"stdout": subprocess.DEVNULL, **options}) as process:
        try:
            # The peak is watched, since the one that `wait4` gives can be that of the parent at the fork.
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                peak = max(peak, peak_megabytes([process.pid]))
                time.sleep(min((time.perf_counter() - started) / 20, 0.01))
        finally:
            process.terminate()
    clock, (_, status, usage) = time.perf_counter() - started, ended
    if (code := os.waitstatus_to_exitcode(status)) not in good_codes:
        raise subprocess.CalledProcessError(code, process.args)
    return Cost(usage.ru_utime + usage.ru_stime, clock, clock, peak)


def typical(costs: Sequence[Cost]) -> Cost:
    """The median by the clock."""
    return sorted(costs, key=lambda cost: cost.clock)[len(costs) // 2]


def family(pid: int) -> list[int]:
    return [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]


def cpu_seconds(pids: Sequence[int]) -> float:
    # The id that clock_getcpuclockid(3) gives on Linux. psutil counts in steps of 10 ms.
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)


def peak_megabytes(pids: Sequence[int]) -> float:
    statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in pids)
    return max(map(int, re.findall(r"VmHWM:\s*(\d+)", statuses)), default=0) / 1024
