"""The matcher's inner loops, compiled by Numba."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts. Numba compiles a function again for each mix of integer types that it is called with.
integer = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint32)

_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk."""
    # Numba's cache sees changes to the function's own file only, and it names its files after the function.
    function.__qualname__ += f"_{_SOURCES.hexdigest()[:12]}"
    return _compile(function, cache=True, nogil=True)


def inner(function: Function) -> Function:
    """Compile a function that only kernels call. It cannot allocate, and so need not count references."""
    return _compile(function, _nrt=False, forceinline=True, no_cpython_wrapper=True)


def _compile(function: Function, **options: Any) -> Function:
    options["no_cfunc_wrapper"] = True  # each wrapper left out shortens the first start
    return cast(Function, njit(**options)(function))
