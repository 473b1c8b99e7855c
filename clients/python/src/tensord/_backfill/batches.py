"""Runs a source's rows on all cores, in order."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor

from tensord._backfill.source import MOST_ROWS, Outcome, Source
from tensord._engine.native import native

FIRST_ROWS = 16  # of a batch, until the size of a row's outputs is known
BATCH_BYTES = 4 << 20
BYTES_IN_FLIGHT = 64 << 20  # of outputs, however many cores there are


def outcomes(source: Source) -> Generator[Outcome, None, None]:
    cores = native().usable_cores()
    most_running = 2 * cores
    batch_bytes = min(BATCH_BYTES, BYTES_IN_FLIGHT // most_running)
    running: deque[Future[Outcome]] = deque()
    batch_rows = FIRST_ROWS
    pool = ThreadPoolExecutor(cores)
    tasks = source.tasks(lambda: batch_rows)
    try:
        for task in tasks:
            running.append(pool.submit(task))
            if len(running) < most_running:
                continue
            outcome = running.popleft().result()
            if good := outcome.good_rows:
                batch_rows = max(1, min(MOST_ROWS, batch_bytes * len(good) // max(1, outcome.size)))
            yield outcome
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
