"""The rows of exporting, backing up and restoring."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed import peers
from benchmarks.speed.clients import serving
from benchmarks.speed.costs import Row, time_once
from benchmarks.speed.inputs import TENFOLD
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


def backing_up(site: Site) -> Iterator[Row]:
    site.fill()
    rows = sum(site.call("access.count_rows").values())
    with tempfile.TemporaryDirectory(dir=site.folder) as scratch:
        backup = Path(scratch, "backup.zip")
        cost = site.run("backup", backup).per(rows)
        yield Row("`backup`", "row", cost, {"sqlite3 `.dump`": peers.sqlite_export(site.database, ".dump", rows)})
        if site.size != TENFOLD:  # it takes minutes there
            empty = Site(Path(scratch), site.size, site.inputs.data, site.servers)
            (Path(scratch) / "cache").symlink_to(site.home / "cache")
            yield Row("`restore`", "row", empty.run("restore", backup).per(rows))
