"""Runs tasks on several threads, with the outcome that one thread would have."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

from tensord._engine.native import native

Result = TypeVar("Result")

SECONDS_ALONE = 0.001  # work that ends sooner would not repay the start of threads

_worker = threading.local()


def raise_if_abandoned() -> None:
    """The engine calls this during a long run, since only the main thread sees Ctrl-C."""
    abandoned: threading.Event | None = getattr(_worker, "abandoned", None)
    if abandoned and abandoned.is_set():
        raise CancelledError


def in_order(tasks: Iterable[Callable[[], Result]], threads: int | None) -> Generator[Result, None, None]:
    """Each task's result, up to the first that raises. Close it to stop the rest. None is a thread for each core.

    Only the caller's thread takes from `tasks`, and at most two for each thread ahead of the results.
    """
    remaining = iter(tasks)
    alone_until = time.perf_counter() + SECONDS_ALONE
    for task in remaining:
        yield task()
        if threads != 1 and time.perf_counter() >= alone_until:
            threads = threads or native().usable_cores()
            if threads > 1:
                yield from _on_threads(remaining, threads)
                return


def _on_threads(tasks: Iterator[Callable[[], Result]], threads: int) -> Iterator[Result]:
    abandoned = threading.Event()
    pool = ThreadPoolExecutor(threads, "tensord", lambda: setattr(_worker, "abandoned", abandoned))
    running: deque[Callable[[], Result]] = deque()  # each waits for a result
    try:
        while True:
            try:
                task = next(tasks, None)
            except Exception:
                yield from (result() for result in running)  # an earlier task's error comes first
                raise
            if task is None:
                break
            try:
                running.append(pool.submit(task).result)
            except RuntimeError:  # the system has no more threads, or the main one has ended
                running.append(task)
            if len(running) == 2 * threads:
                yield running.popleft()()
        while running:
            yield running.popleft()()
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
