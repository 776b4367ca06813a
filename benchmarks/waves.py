"""How often waves mix labels, and how many decisions they save if every message of a test set waited at once.

python -m benchmarks.waves DATA_FOLDER
"""

import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import shuffled_rows
from moderation.engine.waves.differences import addresses
from moderation.engine.waves.grouping import Outline, join_wave, keys_of, outlines
from moderation.engine.waves.screens import fill_screen

SETS = ("variant_sms", "spam_zh")


class Row(NamedTuple):
    text: str
    label: str


def group(rows: list[Row]) -> list[list[Row]]:
    firsts: dict[int, tuple[int, Outline]] = {}
    waves = defaultdict(list)
    for number, (row, outline) in enumerate(zip(rows, outlines([row.text for row in rows]), strict=True)):
        waves[join_wave(number, outline, keys_of(outline, "default"), firsts)].append(row)
    return list(waves.values())


def clear(wave: list[Row]) -> tuple[int, int]:
    """The key presses and the wrong outcomes of a reviewer who reads only the first text of each screen."""
    presses = wrong = 0
    found = addresses([row.text for row in wave]) if len(wave) > 1 else [set()]
    left = list(range(len(wave)))
    while left:
        first, *others = left
        shown = fill_screen(*[(at, wave[at].text, len(wave[at].text)) for at in left])
        follow = {at for at in shown if wave[first].label == "spam" or found[at] <= found[first]}
        presses, wrong = presses + 1, wrong + sum(wave[at].label != wave[first].label for at in follow)
        left = [at for at in others if at not in follow]
    return presses, wrong


def main(data: Path) -> None:
    outlines(["门神"])  # loads the tables
    for name in SETS:
        rows = [Row(row["text"], row["label"]) for row in shuffled_rows(data, name, "test")]
        started = time.process_time()
        waves = group(rows)
        speed = len(rows) / (time.process_time() - started)
        several = [wave for wave in waves if len(wave) > 1]
        mixed = sum(len({row.label for row in wave}) > 1 for wave in several)
        presses, wrong = map(sum, zip(*map(clear, waves), strict=True))
        print(
            f"{name}: {len(rows):,} messages, {len({row.text for row in rows}):,} distinct; {speed:,.0f} a CPU-second"
        )
        print(f"  waves of two or more: {len(several):,}; with mixed labels: {mixed} ({mixed / len(several):.2%})")
        print(f"  decisions saved: {len(rows) - presses:,} ({1 - presses / len(rows):.1%}); wrong outcomes: {wrong}")
        spam = [row for row in rows if row.label == "spam"]
        saved = len(spam) - sum(clear(wave)[0] for wave in group(spam))
        print(f"  on its {len(spam):,} spam messages alone: {saved:,} ({saved / len(spam):.1%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
