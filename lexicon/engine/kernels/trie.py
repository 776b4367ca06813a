"""A trie in one open-addressed array: a node is its slot, so a step down reads one cache line."""

from collections.abc import Sequence

import numpy as np

from lexicon.engine.folding import code_points
from lexicon.engine.kernels import inner, integer, kernel
from lexicon.engine.kernels.layout import NO_NODE, NODE, ROOT, WORD_PAIR_BITS

NO_VALUE = -1
LOW_BITS = 0xFFFFFFFF  # masking with them also shows the compiler that an index is not negative


def build_trie(keys: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A trie with no values yet, and the node at which each key ends."""
    symbols, bounds = code_points(keys)
    node_count = len(symbols)
    for slots_per_node in (1.25, 2.5):  # the first round only counts the nodes
        trie = np.full(int(node_count * slots_per_node) + 8, np.array((NO_NODE, 0, NO_VALUE, 0), NODE))
        trie["parent"][[NO_NODE, ROOT]] = len(trie)  # taken, and nobody's children
        ends = _insert(trie, symbols, bounds)
        node_count = int(np.count_nonzero(trie["parent"] != NO_NODE))
    return trie, ends


def first_nodes(trie: np.ndarray, symbol_count: int) -> np.ndarray:
    """The root's child for each symbol."""
    nodes = np.full(symbol_count, NO_NODE)
    children = np.flatnonzero(trie["parent"] == ROOT)
    nodes[trie["symbol"][children]] = children
    return nodes


@kernel
def build_pairs(symbols: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """A filter of the keys' first two symbols, for `may_be_pair`."""
    pairs = np.zeros(1 << WORD_PAIR_BITS - 3, np.uint8)
    for key in range(len(bounds) - 1):
        if bounds[key + 1] - bounds[key] > 1:
            bit = _pair_bit(symbols[bounds[key]], symbols[bounds[key] + 1])
            pairs[bit >> 3] |= 1 << (bit & 7)
    return pairs


@inner
def may_be_pair(pairs: np.ndarray, first: int, second: int) -> int:
    """1 if a key may begin with these two symbols, and otherwise 0."""
    bit = _pair_bit(first, second)
    return pairs[bit >> 3] >> (bit & 7) & 1


@inner
def _pair_bit(first: int, second: int) -> int:
    return _hash(integer(first), second) >> 32 - WORD_PAIR_BITS


@inner
def child(trie: np.ndarray, node: int, symbol: int) -> int:
    if not trie[node].child_bits >> (symbol & 31) & 1:
        return NO_NODE
    slot = _slot(trie, node, symbol)
    return NO_NODE if trie[slot].parent == NO_NODE else slot


@inner
def may_have_child(trie: np.ndarray, node: int, symbol: int) -> bool:
    """A test without branches that is sometimes wrongly true. NO_NODE has no children."""
    return (node != NO_NODE) & (trie[_first_slot(trie, node, symbol)].parent != NO_NODE)


@inner
def _first_slot(trie: np.ndarray, node: int, symbol: int) -> int:
    return (_hash(node, symbol) * len(trie) >> 32) & LOW_BITS


@inner
def _hash(first: int, second: int) -> int:
    return (first * 0x9E3779B1 + second * 0x85EBCA6B) & LOW_BITS


@inner
def _slot(trie: np.ndarray, node: int, symbol: int) -> int:
    slot = _first_slot(trie, node, symbol)
    while trie[slot].parent != NO_NODE and (trie[slot].parent != node or trie[slot].symbol != symbol):
        slot = (slot + 1 if slot + 1 < len(trie) else 0) & LOW_BITS
    return slot


@kernel
def _insert(trie: np.ndarray, symbols: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    ends = np.empty(len(bounds) - 1, np.uint32)
    for key in range(len(ends)):
        node = integer(ROOT)
        for position in range(bounds[key], bounds[key + 1]):
            symbol = symbols[position]
            slot = _slot(trie, node, symbol)
            trie[slot].parent = node
            trie[slot].symbol = symbol
            trie[node].child_bits |= 1 << (symbol & 31)
            node = slot
        ends[key] = node
    return ends
