"""Real messages against a realistic installation: a model trained on `spam_zh`, and 10,000 entries."""

import subprocess
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import count, cycle
from pathlib import Path
from typing import Any

import psutil
from django.db import connection

from benchmarks.corpora import rare_words, shuffled_rows
from benchmarks.drill.audit import Findings, is_settled
from benchmarks.drill.client import NO_ANSWER
from benchmarks.drill.cluster import Cluster
from benchmarks.drill.script import connect, skip_tonight
from benchmarks.installation import MANAGE
from benchmarks.servers import wait_for
from moderation.models import Webhook
from moderation.services.first_run import fill_empty_lexicon

ENTRIES = 10_000
CONNECTIONS = 4
SWAPS = 200
MOST_MEGABYTES = 400
SERVING = {"web": "web --port", "scoring worker": "worker scoring"}


class Load:
    def __init__(self, site: Cluster, data: Path) -> None:
        words = site.folder / "words.txt"
        words.write_text("\n".join(rare_words(ENTRIES)))
        fill_empty_lexicon()
        samples = data / "messages" / "spam_zh" / "train.jsonl.gz"
        for command in (["import_lexicon", words, "--action=observe"], ["import_samples", samples], ["train"]):
            subprocess.run([*MANAGE, *map(str, command)], stdout=subprocess.DEVNULL, check=True)
        skip_tonight()
        site.start(copies=1)
        self.site, (self.api, self.receiver) = site, connect(site)
        self._texts = cycle(row["text"] for row in shuffled_rows(data, "spam_zh", "test"))
        self._numbers = count()

    @property
    def retries(self) -> int:
        return self.api.statuses[NO_ANSWER] + self.api.statuses[503]

    def send(self, route: str, messages: int, batch: int = 0) -> None:
        """Return once all that follows from the messages is done."""
        bodies = [
            {"items": [self._item() for _ in range(batch)]} if batch else self._item()
            for _ in range(messages // (batch or 1))
        ]
        with ThreadPoolExecutor(CONNECTIONS) as senders:
            for answer in senders.map(lambda body: self.api.insist(route, body), bodies):
                assert "error" not in answer, answer
        wait_for(is_settled, 600)

    def finds(self, word: str) -> bool:
        return any(hit["word"] == word for hit in self.api.insist("moderate", {"text": word, "store": False})["hits"])

    def _item(self) -> dict[str, Any]:
        number = next(self._numbers)
        return {"text": next(self._texts), "client_id": f"post-{number}", "author": f"user-{number * 7919 % 50_000}"}


def capacity(site: Cluster, options: Namespace) -> Findings:
    """The CPU and the disk that a message takes, by each way in."""
    load, messages = Load(site, options.data), options.messages
    load.send("moderate/batch", 10_000, 100)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as autovacuum does in a new site's first minute
    parts = {**SERVING, "delivery worker": "worker delivery", "PostgreSQL and Redis": "127.0.0.1"}
    totals = ["Messages a CPU-second", "Bytes a message", "Messages a second"]
    print(f"| µs of CPU a message | {' | '.join([*parts, *totals])} |")
    ways = {
        "Batches of 100": ("moderate/batch", messages, 100, False),
        "One by one": ("moderate", messages // 10, 0, False),
        "Asynchronous": ("messages", messages // 10, 0, False),
        "Asynchronous, with a webhook": ("messages", messages // 10, 0, True),
    }
    for name, (route, amount, batch, announced) in ways.items():
        Webhook.objects.update(enabled=announced)
        size, cpu, started = _stored_bytes(), _cpu_seconds(site, parts), time.monotonic()
        load.send(route, amount, batch)
        seconds = time.monotonic() - started
        spent = [after - before for before, after in zip(cpu, _cpu_seconds(site, parts), strict=True)]
        figures = [*(part / amount * 1e6 for part in spent), amount / sum(spent), (_stored_bytes() - size) / amount]
        print(f"| {name} | {' | '.join(f'{figure:,.0f}' for figure in [*figures, amount / seconds])} |", flush=True)
    yield "Every request was answered at the first try.", load.retries


def soak(site: Cluster, options: Namespace) -> Findings:
    """The memory of the serving processes, over many messages and lexicon versions."""
    load = Load(site, options.data)
    Webhook.objects.update(enabled=False)
    print(f"| Messages | Swaps | {' | '.join(f'{name}, MB | peak' for name in SERVING)} |")
    each, readings = options.messages // SWAPS, []
    for swap in range(1, SWAPS + 1):
        word = f"浸泡新词{swap}号"
        load.api.insist("entries", {"word": word})
        load.send("moderate/batch", each * 98 // 100, batch=each * 98 // 100 // 10)
        load.send("messages", each // 100)
        load.send("moderate", each // 100)
        wait_for(partial(load.finds, word))
        if swap % (SWAPS // 10) == 0:
            readings.append([size for kind in SERVING.values() for size in _megabytes(site.processes(kind))])
            print(f"| {swap * each:,} | {swap} | {' | '.join(map(str, readings[-1]))} |", flush=True)
    grown = [last > first * 1.05 for first, last in zip(readings[1], readings[-1], strict=True)]
    yield "Memory grew by less than 5% over the last four fifths.", sum(grown)
    yield f"No serving process ever held {MOST_MEGABYTES} MB.", sum(size >= MOST_MEGABYTES for size in readings[-1])
    yield "No process was restarted, and no request repeated.", load.retries + site.log.read_text().count("restarting")


def _megabytes(processes: list[psutil.Process]) -> list[int]:
    """The resident size of the largest, now and at its peak."""
    largest = max(processes, key=lambda process: process.memory_info().rss)
    status = dict(line.split(":", 1) for line in Path(f"/proc/{largest.pid}/status").read_text().splitlines())
    return [int(status[name].split()[0]) // 1024 for name in ("VmRSS", "VmHWM")]


def _cpu_seconds(site: Cluster, parts: dict[str, str]) -> list[float]:
    def spent(process: psutil.Process) -> float:
        with suppress(psutil.NoSuchProcess):
            return sum(process.cpu_times()[:4])  # with its children that have ended
        return 0

    return [sum(map(spent, site.processes(kind))) for kind in parts.values()]


def _stored_bytes() -> int:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_database_size(current_database())")
        else:
            cursor.execute("SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()")
        return cursor.fetchone()[0]
