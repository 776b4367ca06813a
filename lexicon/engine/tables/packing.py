"""Packs the readings of disguises into the arrays that `kernels.layout` describes."""

import numpy as np

from lexicon.engine.folding import code_points
from lexicon.engine.kernels import layout
from lexicon.engine.kernels.trie import NO_VALUE, build_trie, first_nodes
from lexicon.engine.tables.disguises import Reading
from lexicon.engine.terms import KINDS

# A reading that costs this much more than its characters do as plain text is not worth trying.
HOPELESS_COST = 2.0


def pack_readings(readings: list[Reading], symbols: dict[str, int], characters: np.ndarray) -> dict[str, np.ndarray]:
    """The tables of disguises. Also fills in the fields of `characters` that point into them."""
    ids = {written: index for index, written in enumerate(sorted({reading.written for reading in readings}))}
    points, bounds = code_points(list(ids))
    first_characters, is_single = points[bounds[:-1]], np.diff(bounds) == 1
    rows = _cheapest_rows(readings, ids, symbols)
    as_plain_text = np.add.reduceat(characters["surprisal"][points], bounds[:-1])
    rows = rows[rows["cost"] <= as_plain_text[rows["disguise"]] + HOPELESS_COST]

    # The branches to a character's own symbol go last, outside every disguise's range.
    branches, owners = _branches(rows)
    is_own = is_single[owners] & (branches["symbol"] == characters["symbol"][first_characters[owners]])
    order = np.lexsort([branches["least_cost"], owners, is_own])
    branches = branches[order]
    owners, own_owners = np.split(owners[order], [np.count_nonzero(~is_own)])

    disguises = np.zeros(len(ids), layout.DISGUISE)
    disguises["length"] = np.diff(bounds)
    disguises["first_branch"] = np.searchsorted(owners, np.arange(len(ids)))
    disguises["last_branch"] = np.searchsorted(owners, np.arange(len(ids)), side="right")
    signs = np.append(np.flatnonzero(branches["symbol"] < layout.FIRST_SYLLABLE), len(branches))
    disguises["first_sign_branch"] = signs[np.searchsorted(signs, disguises["first_branch"])]
    disguises["shorter"] = [_longest_prefix(written, ids) for written in ids]
    trie, nodes = build_trie(list(ids))
    trie["value"][nodes] = np.arange(len(ids))

    firsts = first_nodes(trie, len(characters))
    characters["disguise_node"] = np.where(trie["child_bits"][firsts] > 0, firsts, layout.NO_NODE)
    characters["continues_disguise"][points[bounds[:-1][~is_single] + 1]] = True
    characters["disguise"] = trie["value"][firsts]
    characters["own_branch"] = layout.AS_WRITTEN
    characters["own_branch"][first_characters[own_owners]] = np.arange(len(owners), len(branches))
    characters["least_cost"] = layout.IMPOSSIBLE
    has_branches = is_single & (disguises["first_branch"] < disguises["last_branch"])
    cheapest = branches["least_cost"][disguises["first_branch"][has_branches]]
    characters["least_cost"][first_characters[has_branches]] = cheapest
    return {
        "disguise_trie": trie,
        "disguises": disguises,
        "branches": branches,
        "readings": rows[["character", "cost", "kind"]].astype(layout.READING),
    }


def _cheapest_rows(readings: list[Reading], ids: dict[str, int], symbols: dict[str, int]) -> np.ndarray:
    """The readings in order of disguise and symbol. Of several routes to one character, the cheapest is kept."""
    rows = np.array(
        [
            (ids[written], symbols[syllable] if syllable else ord(meant), ord(meant or "\0"), cost, KINDS.index(kind))
            for written, syllable, meant, cost, kind in readings
        ],
        [("disguise", "i4"), ("symbol", "i4"), *layout.READING.descr],
    )
    rows = rows[np.lexsort([rows[name] for name in ("kind", "cost", "character", "symbol", "disguise")])]
    return rows[_group_starts(rows[["disguise", "symbol", "character"]])]


def _branches(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A branch for each disguise and symbol, and the disguise that owns it."""
    starts = _group_starts(rows[["disguise", "symbol"]])
    branches = np.zeros(len(starts), layout.BRANCH)
    branches["symbol"] = rows["symbol"][starts]
    branches["least_cost"] = np.minimum.reduceat(rows["cost"], starts)
    branches["first_reading"], branches["last_reading"] = starts, [*starts[1:], len(rows)]
    return branches, rows["disguise"][starts]


def _group_starts(keys: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])


def _longest_prefix(written: str, ids: dict[str, int]) -> int:
    return next((ids[written[:end]] for end in range(len(written) - 1, 0, -1) if written[:end] in ids), NO_VALUE)
