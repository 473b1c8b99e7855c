"""Runs a source's rows on all cores, in order."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor

from tensord._backfill.source import MOST_ROWS, USUAL_ROWS, Outcome, Source
from tensord._engine.native import native

FIRST_ROWS = 16  # of a batch, until the size of a row's outputs is known
BATCH_BYTES = 4 << 20
BYTES_IN_FLIGHT = 64 << 20  # of outputs, however many cores there are
LONG_BATCH_WORK = 32 << 20  # which also bounds the bytes of intermediates in a batch of more than the usual rows


def _rows_after(outcome: Outcome, batch_bytes: int) -> int:
    rows = len(outcome.good_rows)
    by_work = max(USUAL_ROWS, LONG_BATCH_WORK * rows // max(1, outcome.work))
    return max(1, min(MOST_ROWS, by_work, batch_bytes * rows // max(1, outcome.size)))


def outcomes(source: Source) -> Generator[Outcome, None, None]:
    cores = native().usable_cores()
    most_running = 2 * cores
    batch_bytes = min(BATCH_BYTES, BYTES_IN_FLIGHT // most_running)
    running: deque[Future[Outcome]] = deque()
    batch_rows = FIRST_ROWS
    pool = ThreadPoolExecutor(cores)
    tasks = source.tasks(lambda: batch_rows)
    try:
        for number, task in enumerate(tasks):
            running.append(pool.submit(task))
            if number and len(running) < most_running:  # the first runs alone, so that only one is small
                continue
            outcome = running.popleft().result()
            if outcome.good_rows:
                batch_rows = _rows_after(outcome, batch_bytes)
            yield outcome
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
