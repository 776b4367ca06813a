"""The rows of the pages, the exports and the review queue, on a site with 30 days of traffic."""

from collections.abc import Iterator
from functools import partial

from benchmarks.speed import peers
from benchmarks.speed.browser import time_queue
from benchmarks.speed.clients import serving
from benchmarks.speed.costs import Row, time_calls, time_once
from benchmarks.speed.site import Site

REQUESTS = 3


def pages(site: Site) -> Iterator[Row]:
    site.fill()
    addresses = site.call("access.list_pages")
    with serving(site) as web:
        for title, address in addresses.items():
            yield Row(title, "page", time_calls(web.request, [address] * (1 + REQUESTS), web.pid))


def exporting(site: Site) -> Iterator[Row]:
    site.fill()
    database, counts = site.home / "menshen.sqlite3", site.call("access.count_rows")
    with serving(site) as web:
        web.request("/admin/lexicon/entry/")
        for interface, unit, address, table in (
            ("the history as CSV", "message", "/admin/moderation/message/export.csv", "moderation_message"),
            ("the lexicon as CSV", "entry", "/admin/lexicon/entry/export.csv", "lexicon_entry"),
            ("the lexicon as xlsx", "entry", "/admin/lexicon/entry/export.xlsx", "lexicon_entry"),
        ):
            cost = time_once(partial(web.request, address), web.pid).per(counts[table])
            yield Row(interface, unit, cost, {"sqlite3 `-csv`": peers.sqlite_export(database, table, counts[table])})


def queue(site: Site) -> Iterator[Row]:
    site.fill()
    yield Row("grouping into waves", "item", site.once("waves", partial(site.call, "background.time_grouping")))
    with serving(site) as web:
        for interface, cost in time_queue(web, site.credentials["Cookie"], site.size.calls // 10).items():
            yield Row(f"Chromium, {interface}", "step", cost)
