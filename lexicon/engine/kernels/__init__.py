"""The matcher's inner loops, compiled by Numba."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from lexicon.engine.jit import inner, kernel

__all__ = ["enlarged", "inner", "integer", "kernel", "unsigned"]

# Casts. Numba compiles a function again for each mix of integer types that it is called with.
integer = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint32)


@kernel
def enlarged(rows: np.ndarray, count: int, needed: int) -> np.ndarray:
    """An array with room for twice the rows needed, that begins with the first `count` of these."""
    larger = np.empty(2 * needed, rows.dtype)
    for index in range(count):  # a slice takes much longer to compile
        larger[index] = rows[index]
    return larger
