"""Numba's compiler, with a disk cache that loads quickly and is never stale. The classifier uses it too."""

import hashlib
import inspect
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, cast, overload

from numba import njit, typeof
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.runtime import rtsys

from lexicon.engine.cache import read_or_have_built

logger = logging.getLogger(__name__)


@overload
def kernel[Function: Callable[..., Any]](function: Function) -> Function: ...
@overload
def kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, **options: Any) -> Any:
    """Compile a function that Python calls, and keep the machine code on disk. It runs without the GIL.

    It may use numbers, arrays and tuples. Strings, sets and dicts need the parts of Numba that loading leaves out.
    """
    if function is None:
        return partial(kernel, **options)
    # Numba's cache sees changes to the function's own file only, and it names its files after the function.
    digest = _digest(Path(inspect.getfile(function)).parent)
    function.__qualname__ += f"_{digest}"
    dispatcher = _compile(function, nogil=True, **options)
    dispatcher._cache = _MachineCode(function, digest)
    return dispatcher


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. It cannot allocate, and so need not count references."""
    return _compile(function, _nrt=False, forceinline=True, no_cpython_wrapper=True)


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    options["no_cfunc_wrapper"] = True  # each wrapper left out shortens the first start
    return njit(**options)(function)


def unchecked[Function: Callable[..., Any]](compiled: Function) -> Function:
    """Call a kernel without checking its arguments, whose types must always be those of the first call.

    Numba takes some microseconds to find the type of a named tuple of arrays: as long as a short text takes.
    """
    entry_point = None

    def call(*arguments: Any) -> Any:
        nonlocal entry_point
        entry_point = entry_point or cast(Any, compiled).compile(tuple(map(typeof, arguments)))
        return entry_point(*arguments)

    return cast(Function, call)


class _Packing(CompileResultCacheImpl):
    def reduce(self, compiled: Any) -> tuple:
        # Loading the environment of a function that the kernel calls imports its module, and most hold nothing.
        *parts, environments = super().reduce(compiled)
        return *parts, tuple(environment for environment in environments if environment.consts)


class _MachineCode(FunctionCache):
    """Loads a kernel without importing the compiler, and SciPy with it, which take 0.3 s and 50 MB."""

    _impl_class = _Packing

    def __init__(self, function: Callable[..., Any], digest: str) -> None:
        super().__init__(function)
        self._digest = digest

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # in the place of `context.refresh()`
        return read_or_have_built(lambda: self._read(signature, context))

    def _read(self, signature: Any, context: Any) -> Any:
        try:
            return self._load_overload(signature, context)
        except Exception as error:  # a damaged file can raise anything
            logger.warning("Compiling again what cannot be read in %s: %s", self.cache_path, error)
            self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            self._remove_stale()
            super().save_overload(signature, compiled)
        except OSError as error:
            logger.warning("Cannot keep compiled code, so the next start will compile it again: %s", error)

    def _remove_stale(self) -> None:
        """Numba never deletes a file, and every upgrade brings new names."""
        for file in Path(self.cache_path).glob("*.nb[ci]"):
            if self._digest not in file.name:
                with suppress(OSError):  # another process was quicker, or the file is not ours
                    file.unlink()


@cache
def _digest(folder: Path) -> str:
    """Covers all that a kernel may be made of: its folder, the engine that this is a part of, and the options here."""
    folders = [folder, folder.parent] if folder.parent.name == "engine" else [folder]
    sources = [Path(__file__), *sorted(source for each in folders for source in each.glob("*.py"))]
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:12]
