"""glibc keeps freed memory for the thread that used it, so a process would hold its largest build for good."""

import ctypes

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from malloc.h
LARGE_BLOCK_BYTES = 2 * 2**20

_libc = ctypes.CDLL(None)
_is_glibc = hasattr(_libc, "malloc_trim")


def release_free_memory() -> None:
    if _is_glibc:
        _libc.malloc_trim(ctypes.c_size_t(0))


def keep_little_free_memory() -> None:
    """Left to itself, glibc lets each thread keep up to 64 MB, which `release_free_memory` does not reach."""
    if _is_glibc:
        _libc.mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES)
        _libc.mallopt(M_TRIM_THRESHOLD, 2 * LARGE_BLOCK_BYTES)
