"""glibc keeps freed memory for the thread that used it, so a process would hold its largest build for good."""

import ctypes

_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # other C libraries have none


def release_free_memory() -> None:
    if _malloc_trim:
        _malloc_trim(ctypes.c_size_t(0))
