"""The rows of exporting."""

from collections.abc import Iterator
from functools import partial

from benchmarks.speed import peers
from benchmarks.speed.clients import serving
from benchmarks.speed.costs import Row, time_once
from benchmarks.speed.site import Site

EXPORTS = (
    ("the history as CSV", "message", "/admin/moderation/message/export.csv", "moderation_message"),
    ("the lexicon as CSV", "entry", "/admin/lexicon/entry/export.csv", "lexicon_entry"),
    ("the lexicon as xlsx", "entry", "/admin/lexicon/entry/export.xlsx", "lexicon_entry"),
)


def exporting(site: Site) -> Iterator[Row]:
    site.fill()
    counts = site.call("access.count_rows")
    with serving(site) as web:
        web.request("/admin/lexicon/entry/")
        for interface, unit, address, table in EXPORTS:
            cost = time_once(partial(web.request, address), web.pid).per(counts[table])
            peer = peers.sqlite_export(site.database, f"SELECT * FROM {table}", counts[table])
            yield Row(interface, unit, cost, {"sqlite3 `-csv`": peer})
