"""Runs a source's rows on all cores, in order, and sets the bad ones apart."""

import os
import re
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from tensord._backfill.source import MOST_ROWS, BackfillError, Rows, Source
from tensord.errors import TensordError

FIRST_ROWS = 16  # of a batch, until the size of a row's outputs is known
BATCH_BYTES = 4 << 20
BYTES_IN_FLIGHT = 64 << 20  # of outputs, however many cores there are


class Reject(NamedTuple):
    row: int
    code: str
    error: str
    record: str


@dataclass
class Outcome:
    table: pa.Table | None  # of the good rows, if there are any
    rejects: list[Reject]


def _without_place_in_batch(message: str) -> str:
    """The row was run alone, so the engine calls it record 0."""
    message = re.sub(r"^line \d+: ", "", message)
    message = re.sub(r"\brecords\[0\](\.|: )|\brecord 0: |(,| in| of| at) record 0\b", "", message)
    return re.sub(r"\brecords\[0\]|\brecord 0\b", "the row", message)


def _sift(source: Source, rows: Rows, first_row: int) -> Iterator[pa.RecordBatch | Reject]:
    """Halves a batch that fails, so a row is run at most once for each halving, however many are bad."""
    try:
        yield source.transform(rows)
        return
    except TensordError as error:
        if len(rows) == 1:
            if error.status >= 500:  # not the row's fault
                raise
            yield Reject(first_row, error.code, _without_place_in_batch(str(error)), source.text_of(rows))
            return
    half = len(rows) // 2
    yield from _sift(source, rows[:half], first_row)
    yield from _sift(source, rows[half:], first_row + half)


def _run(source: Source, rows: Rows, first_row: int, stops_at_bad_row: bool) -> Outcome:
    batches, rejects = [], []
    for piece in _sift(source, rows, first_row):
        if not isinstance(piece, Reject):
            batches.append(piece)
        elif stops_at_bad_row:
            raise BackfillError(
                f"row {piece.row}: {piece.error} (rows count from 0; --rejects FILE sets bad ones aside)"
            )
        else:
            rejects.append(piece)
    return Outcome(pa.Table.from_batches(batches).combine_chunks() if batches else None, rejects)


def outcomes(source: Source, stops_at_bad_row: bool) -> Generator[Outcome, None, None]:
    cores = len(os.sched_getaffinity(0))
    most_running = 2 * cores
    batch_bytes = min(BATCH_BYTES, BYTES_IN_FLIGHT // most_running)
    running: deque[Future[Outcome]] = deque()
    batch_rows, first_row = FIRST_ROWS, 0
    pool = ThreadPoolExecutor(cores)
    try:
        for block in source.blocks():
            start = 0
            while start < len(block):
                rows = block[start : start + batch_rows]
                start += len(rows)
                running.append(pool.submit(_run, source, rows, first_row, stops_at_bad_row))
                first_row += len(rows)
                if len(running) < most_running:
                    continue
                outcome = running.popleft().result()
                if outcome.table is not None:
                    fitting = batch_bytes * outcome.table.num_rows // max(1, outcome.table.nbytes)
                    batch_rows = max(1, min(MOST_ROWS, fitting))
                yield outcome
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
