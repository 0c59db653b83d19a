"""Keeps the heap small on Linux, whose C library holds on to the memory of freed frames."""

import ctypes
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
REUSED_BYTES = 32 * 2**20

_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None


def suit_heap_to_video() -> None:
    if mallopt := getattr(_LIBC, "mallopt", None):
        # With a heap for each thread, freed frames stay in one while another grows.
        mallopt(M_ARENA_MAX, 1)
        # What one frame has freed, the next needs, and fresh memory from the system is slow.
        mallopt(M_MMAP_THRESHOLD, REUSED_BYTES)
        mallopt(M_TRIM_THRESHOLD, REUSED_BYTES)


def give_back_free_memory() -> None:
    """Pictures of many sizes leave holes, which would add up in a long game."""
    if malloc_trim := getattr(_LIBC, "malloc_trim", None):
        malloc_trim(0)
