"""The whole pipeline through each interface, with a trained model and 10,000 entries.

python -m benchmarks.interfaces DATA [--home FOLDER]     (a folder that was used before skips the set-up)
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import django
import jieba
import psutil

from benchmarks.corpora import shuffled_rows
from benchmarks.installation import MANAGE, Installation, cpu_seconds, free_port

ENTRIES = 10_000
SINGLE, BATCH = "/api/v1/moderate", "/api/v1/moderate/batch"
ROUNDS = 5
WRK_SCRIPT = """
local bodies = {}
for line in io.lines("%s") do bodies[#bodies + 1] = line end
local n = 0
request = function() n = n + 1; return wrk.format("POST", nil, nil, bodies[n %% #bodies + 1]) end
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    corpus = options.data / "messages" / "spam_zh"
    texts = [row["text"] for row in shuffled_rows(options.data, "spam_zh", "test")]
    with tempfile.TemporaryDirectory() as scratch:
        site = Installation(options.home or Path(scratch))
        if not (site.home / "words.txt").exists():
            set_up(site, corpus)
        time_scan(site, texts)
        time_http(site, texts)
        time_library(site, texts)


def set_up(site: Installation, corpus: Path) -> None:
    print("import_samples:", site.run("import_samples", corpus / "train.jsonl.gz"))
    print("train:", site.run("train"))
    print(site.run("evaluate", corpus / "test.jsonl.gz").output)
    with jieba.get_dict_file() as dictionary:
        rows = [line.decode().split() for line in dictionary]
    rare = random.Random(1).sample(
        [word for word, count, _ in rows if int(count) < 30 and 2 <= len(word) <= 5], ENTRIES
    )
    (site.home / "words.txt").write_text("\n".join(rare), encoding="utf-8")
    print("import_lexicon, with its backtest:", site.run("import_lexicon", site.home / "words.txt"))


def time_scan(site: Installation, texts: list[str]) -> None:
    def scan(rows: list[str]) -> float:
        path = site.home / "texts.jsonl"
        with path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in rows)
        cost = site.run("scan", path, keep_output=False)
        print(f"scan of {len(rows):,}: {cost}")
        return cost.cpu_seconds

    start_up = min(scan(texts[:1]) for _ in range(2))
    scan(texts)
    rate = 10 * len(texts) / (scan(texts * 10) - start_up)
    jieba.dt.tmp_dir = str(site.home / "tmp")
    jieba.initialize()
    peer = 10_000 / cpu_of(lambda: [jieba.lcut(text) for text in texts[:10_000]])
    print(f"scan: {rate:,.0f} messages a CPU-second, start-up aside; jieba.lcut alone: {peer:,.0f}")


def time_http(site: Installation, texts: list[str]) -> None:
    key = site.run("create_api_key", "benchmark").output.strip()
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    singles = [json.dumps({"text": text}) for text in texts[:10_000]]
    batches = [json.dumps({"items": [{"text": text} for text in texts[n : n + 100]]}) for n in range(0, 20_000, 100)]

    def cost(server: psutil.Process, port: int, route: str, bodies: Sequence[str]) -> float:
        with closing(HTTPConnection("127.0.0.1", port)) as web:
            before = cpu_seconds(server)
            for body in bodies:
                web.request("POST", route, body, headers)
                response = web.getresponse()
                response.read()
                assert response.status == 200, response.status
            return (cpu_seconds(server) - before) / len(bodies)

    port, bare_port = free_port(), free_port()
    bare_command = [sys.executable, "-m", "granian", "--interface=wsgi", "--blocking-threads=8", "--log-level=error"]
    with (
        site.running(*MANAGE, "web", f"--port={port}", port=port) as ours,
        site.running(*bare_command, f"--port={bare_port}", "benchmarks.bare_view:application", port=bare_port) as bare,
    ):
        # In turns, so that a busy spell of the machine hits both alike.
        turns = [singles[n * 1000 : (n + 1) * 1000] for n in range(ROUNDS)]
        costs = [(cost(ours, port, SINGLE, turn), cost(bare, bare_port, SINGLE, turn)) for turn in turns]
        single, yardstick = (min(column) for column in zip(*costs, strict=True))
        print(
            f"HTTP single: {single * 1e3:.2f} CPU-ms, {single / yardstick:.2f}× the bare view's {yardstick * 1e3:.2f}"
        )
        batch = min(cost(ours, port, BATCH, batches[n::ROUNDS]) for n in range(ROUNDS))
        print(f"HTTP batches of 100: {batch * 1e4:.0f} µs of CPU a message")
        for route, bodies in ((SINGLE, singles), (BATCH, batches)):
            print(f"wrk {route}:", wrk(site, f"http://127.0.0.1:{port}{route}", headers, bodies))
        print(f"web process: {max(child.memory_info().rss for child in ours.children()) / 2**20:.0f} MB")


def wrk(site: Installation, url: str, headers: dict[str, str], bodies: list[str]) -> str:
    if not shutil.which("wrk"):
        return "wrk is not installed"
    (site.home / "bodies.txt").write_text("\n".join(bodies))
    (site.home / "post.lua").write_text(WRK_SCRIPT % (site.home / "bodies.txt"))
    command = ["wrk", "-t1", "-c4", "-d8s", "--latency", f"-s{site.home / 'post.lua'}", url]
    command += [f"-H{name}: {value}" for name, value in headers.items()]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    figures = re.findall(r"^\s*(50%|99%|Requests/sec:|Non-2xx.*:|Socket errors:)\s+(.+)", report, re.MULTILINE)
    return ", ".join(" ".join(figure) for figure in figures) + " (4 connections)"


def time_library(site: Installation, texts: list[str]) -> None:
    os.environ.clear()
    os.environ.update(site.env, DJANGO_SETTINGS_MODULE="menshen.settings")
    django.setup()
    from lexicon.services.versions import live_lexicon  # noqa: PLC0415  (these need the set-up above)
    from moderation.engine.pipeline import moderate  # noqa: PLC0415
    from moderation.services import messages, scenes, scoring, serving  # noqa: PLC0415

    serving.start("scoring")
    lexicon, served = live_lexicon.get(), scenes.served_scene("default")

    def judge(rows: list[str], size: int) -> None:
        for n in range(0, len(rows), size):
            moderate(rows[n : n + size], lexicon, served.policy, served.scorer, {})

    print(f"library, batches of 1,000: {len(texts) / cpu_of(lambda: judge(texts, 1000)):,.0f} messages a CPU-second")
    print(f"library, one at a time: {cpu_of(lambda: judge(texts[:5000], 1)) / 5000 * 1e6:.0f} µs a message")
    messages.accept_messages([messages.Submission(text) for text in texts], None)
    started, seconds = time.perf_counter(), cpu_of(scoring.drain_pending)
    elapsed = time.perf_counter() - started
    print(f"the scoring task: {len(texts) / elapsed:,.0f} messages a second, {len(texts) / seconds:,.0f} a CPU-second")


def cpu_of(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


if __name__ == "__main__":
    main()
