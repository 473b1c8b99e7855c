"""Times a call in this process."""

import ctypes
import time
from collections.abc import Callable

SAMPLE_SECONDS = 0.01


def keep_freed_memory() -> None:
    """Some peers can only allocate their result. This has glibc hand them warm pages rather than fresh ones."""
    trim_threshold, mmap_max = -1, -4
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, 2**31 - 1)
    libc.mallopt(mmap_max, 0)


def seconds_per_call(call: Callable[[], object], clock: Callable[[], float] = time.thread_time) -> float:
    """The first call, which finds the cache as the previous contender left it, is not counted."""
    call()
    calls, start = 0, clock()
    while (elapsed := clock() - start) < SAMPLE_SECONDS:
        for _ in range(calls + 1):
            call()
        calls += calls + 1
    return elapsed / calls
