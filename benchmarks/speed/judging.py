"""The rows of matching, scoring and the whole pipeline."""

import json
import random
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.hostile import hostile_mails
from benchmarks.installation import MANAGE
from benchmarks.servers import wait_for
from benchmarks.speed import peers
from benchmarks.speed.clients import BARE_VIEW, Web, ask_spamd, serving, time_scan
from benchmarks.speed.costs import Cost, Row, time_batches, time_calls, time_once
from benchmarks.speed.inputs import CORPUS, UNPROFILED_CORPUS, USUAL
from benchmarks.speed.site import Site

LIBRARY_ROWS = {"batch": f"library, batches of {peers.BATCH:,}", "single": "library, one text"}
HTTP_BATCH = 100
CLIENTS = 4
EDITS = 4
SCAN_ROUNDS = 5
JIEBA = "`jieba.lcut` alone"
MAIL_BYTES_PER_MESSAGE = 25  # 25 MB at ten times the usual size


def matching(site: Site) -> Iterator[Row]:
    site.import_entries()
    ours = site.call("library.time_matching")
    theirs = {peer.__name__: site.call_peer(peer) or {} for peer in (peers.ahocorasick_rs, peers.pyahocorasick)}
    for key, interface in (LIBRARY_ROWS | {"exact": f"{LIBRARY_ROWS['batch']}, exact entries"}).items():
        beside = {name: costs.get("batch" if key == "exact" else key) for name, costs in theirs.items()}
        yield Row(interface, "text", ours[key], beside)
    yield Row("library, building", "entry", ours["build"], {name: costs.get("build") for name, costs in theirs.items()})
    with serving(site) as web:
        # Each edit follows the last one's swap, so it waits as long as any can for the next check.
        yield Row("HTTP, from an edit to its first hit", "edit", time_calls(_add_word, [web] * (1 + EDITS), web.pid))


def scoring(site: Site) -> Iterator[Row]:
    site.train()
    ours, theirs = site.call("library.time_scoring"), site.call_peer(peers.fasttext_score) or {}
    for key, interface in LIBRARY_ROWS.items():
        yield Row(interface, "text", ours[key], {"fastText": theirs.get(key)})


def pipeline(site: Site) -> Iterator[Row]:
    site.fill()
    ours, jieba = site.call("library.time_pipeline"), {JIEBA: site.call_peer(peers.jieba_cut)}
    for key, interface in LIBRARY_ROWS.items():
        yield Row(interface, "text", ours[key], jieba)
    yield _scan_row(site, "`scan`, start-up aside", CORPUS)
    yield _scan_row(site, f"`scan`, start-up aside, `{UNPROFILED_CORPUS}`", UNPROFILED_CORPUS)

    texts = site.inputs.read_texts()
    with serving(site) as web, serving(site, *BARE_VIEW) as bare:
        for interface, measure in _http_rows(texts, site.size.calls).items():
            yield Row(interface, "text", measure(web), {"a bare DRF view, one insert": measure(bare)})
        with site.running([*MANAGE, "worker", "scoring"]) as worker:
            cost = time_calls(partial(_send_and_await, web), texts[: site.size.calls // 20], web.pid, worker.pid)
            yield Row("async, one text, until its verdict is read", "text", cost)
            yield Row("async, a backlog, one worker", "text", site.call("background.time_draining", worker.pid))


def _scan_row(site: Site, interface: str, corpus: str) -> Row:
    """It takes turns with its peer, since the machine's speed drifts. The round with the median lead counts."""
    rounds = [
        (time_scan(site, site.inputs.texts(corpus), site.size.texts), site.call_peer(peers.jieba_cut, corpus))
        for _ in range(SCAN_ROUNDS if site.size == USUAL else 1)
    ]
    ours, jieba = sorted(rounds, key=lambda costs: costs[1].cpu / costs[0].cpu)[len(rounds) // 2]
    return Row(interface, "text", ours, {JIEBA: jieba})


def hostile(site: Site) -> Iterator[Row]:
    """The inputs that cost the most for their length."""
    site.train()
    for name, cost in site.call("library.time_hostile_texts").items():
        yield Row(f"matcher, {name}", "character", cost)
    with site.listening(*MANAGE, "spamd") as spamd:
        ask_spamd(spamd.port, b"Subject: hello\n\nhello\n")
        costs = {
            name: time_once(partial(ask_spamd, spamd.port, raw), spamd.pid).per(len(raw) / 1e6)
            for name, raw in hostile_mails(site.size.messages * MAIL_BYTES_PER_MESSAGE)
        }
    yield Row("spamd, an attachment", "MB", costs.pop("attachment"))
    yield Row(f"spamd, the slowest of {len(costs)} other mails", "MB", max(costs.values(), key=lambda cost: cost.cpu))


def _http_rows(texts: list[str], calls: int) -> dict[str, Callable[[Web], Cost]]:
    def singles(web: Web, clients: int = 1) -> Cost:
        bodies = [json.dumps({"text": text}).encode() for text in texts[: calls * 2]]
        return time_calls(partial(web.request, "/api/v1/moderate"), bodies, web.pid, clients=clients)

    def batches(web: Web) -> Cost:
        items = [{"text": text} for text in texts[: calls * 20]]
        return time_batches(lambda some: web.post("/api/v1/moderate/batch", items=some), items, HTTP_BATCH, web.pid)

    return {
        "HTTP, one text": singles,
        f"HTTP, one text, {CLIENTS} clients": partial(singles, clients=CLIENTS),
        f"HTTP, batches of {HTTP_BATCH}": batches,
    }


def _add_word(web: Web) -> None:
    word = "".join(random.sample("星钻彩紫晶盘翠羽返霜岚湾", 6))  # a kept site has those of earlier runs
    web.post("/api/v1/entries", word=word)
    wait_for(lambda: word in [hit["word"] for hit in web.post("/api/v1/moderate", text=word, store=False)["hits"]])


def _send_and_await(web: Web, text: str) -> None:
    path = f"/api/v1/messages/{web.post('/api/v1/messages', text=text)['id']}"
    wait_for(lambda: json.loads(web.request(path))["status"] != "pending", pause=0.01)
