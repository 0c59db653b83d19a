"""Keeps the heap small on Linux, whose C library holds on to the memory of freed frames."""

import ctypes
import sys

M_ARENA_MAX = -8  # from glibc's malloc.h

_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None


def share_one_heap() -> None:
    """With a heap for each thread, freed frames stay in one while another grows."""
    if mallopt := getattr(_LIBC, "mallopt", None):
        mallopt(M_ARENA_MAX, 1)


def give_back_free_memory() -> None:
    """Pictures of many sizes leave holes, which would add up in a long game."""
    if malloc_trim := getattr(_LIBC, "malloc_trim", None):
        malloc_trim(0)
