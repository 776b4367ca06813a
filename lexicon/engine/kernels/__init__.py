"""The matcher's inner loops, compiled by Numba."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from lexicon.engine.jit import inner, kernel

__all__ = ["inner", "integer", "kernel", "unsigned"]

# Casts. Numba compiles a function again for each mix of integer types that it is called with.
integer = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint32)
