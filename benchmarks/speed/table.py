"""The rows measured so far, and their table."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec

from benchmarks.speed.costs import Cost, Row
from benchmarks.speed.inputs import SIZES, TENFOLD, USUAL

NONE = "—"
LEGEND = """\
A cost is the CPU for one unit / the median latency of one call / the peak memory of the largest process.
Growth is from the usual size to ten times that, in CPU for one unit and in memory: CPU ×1.0 is linear in the units.
The rate, the p99 and the peer's cost are at the {size} size. Lead is the peer's CPU over Menshen's, at each size."""


class Entry(msgspec.Struct):
    feature: str
    size: str
    row: Row


class Table:
    """Rows are kept in a file as they come. A row that is measured again replaces the earlier one."""

    def __init__(self, path: Path, features: Sequence[str]) -> None:
        self._path, self._features = path, features
        path.touch()

    def add(self, feature: str, size: str, row: Row) -> str:
        """Keep the row, and return it as a line for a log."""
        with self._path.open("ab") as file:
            file.write(msgspec.json.encode(Entry(feature, size, row)) + b"\n")
        peers = "".join(f"; {name}: {_cost(cost)}" for name, cost in row.peers.items())
        return f"[{size}] {feature}, {row.interface}, per {row.unit}: {_cost(row.cost)}{peers}"

    def markdown(self) -> str:
        entries = msgspec.json.Decoder(Entry).decode_lines(self._path.read_bytes())
        lines: defaultdict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
        for entry in (entry for feature in self._features for entry in entries if entry.feature == feature):
            lines[entry.feature, entry.row.interface][entry.size] = entry.row
        sizes = [size for size in SIZES if any(entry.size == size for entry in entries)] or [USUAL.name]
        shown = USUAL.name if USUAL.name in sizes else sizes[-1]
        header = ["Feature", "Interface", "Unit", *(size.capitalize() for size in sizes), "Growth: CPU, memory"]
        header += ["Units a second", "p99", "Fastest peer", "Its cost", "Lead"]
        body = [[*names, *_cells(rows, sizes, shown)] for names, rows in lines.items()]
        table = "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *body])
        return "\n\n".join([table, LEGEND.format(size=shown), "\n".join(f"- {SIZES[size]}" for size in sizes)])


def _cells(rows: dict[str, Row], sizes: list[str], shown: str) -> list[str]:
    row = rows.get(shown) or next(iter(rows.values()))
    costs = {size: measured.cost for size, measured in rows.items()}
    rate = 1 / row.cost.clock
    return [
        row.unit,
        *(_cost(costs.get(size)) for size in sizes),
        _growth(costs.get(USUAL.name), costs.get(TENFOLD.name)),
        f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}",
        _duration(row.cost.p99) if row.cost.p99 else NONE,
        *_peer_cells(row, [rows.get(size) for size in sizes]),
    ]


def _growth(usual: Cost | None, tenfold: Cost | None) -> str:
    if not (usual and tenfold):
        return NONE
    return f"×{tenfold.cpu / usual.cpu:.1f}, ×{tenfold.megabytes / usual.megabytes:.1f}"


def _peer_cells(shown: Row, rows: list[Row | None]) -> list[str]:
    if not (peers := {name: cost for name, cost in shown.peers.items() if cost}):
        return [NONE] * 3
    name = min(peers, key=lambda name: peers[name].cpu)
    leads = (_ratio(peer.cpu / row.cost.cpu) if row and (peer := row.peers.get(name)) else NONE for row in rows)
    return [name, _cost(peers[name]), " / ".join(leads)]


def _cost(cost: Cost | None) -> str:
    return f"{_duration(cost.cpu)} / {_duration(cost.latency)} / {cost.megabytes:,.0f} MB" if cost else NONE


def _duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{_ratio(seconds * scale)} {unit}"


def _ratio(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2g}"
