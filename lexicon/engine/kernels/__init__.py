"""The matcher's inner loops, compiled by Numba."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk."""
    # Numba's cache sees changes to the function's own file only, and it names its files after the function.
    function.__qualname__ += f"_{_SOURCES.hexdigest()[:12]}"
    return cast(Function, njit(cache=True, nogil=True, no_cfunc_wrapper=True)(function))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call. It cannot allocate, and so need not count references to arrays."""
    return cast(Function, njit(_nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)(function))
