"""Checks that polars gives our answer, then times both in turn, and two threads against one."""

import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import tensord

from bench.report import Figure, Result
from bench.rounds import Samples, Spread, interleave, ratios
from bench.settings import BenchError, Settings
from bench.timing import seconds_per_call
from bench.transform import chains, peers, pipelines, tables

if TYPE_CHECKING:
    import polars as pl

POLARS_ENGINES: tuple[Literal["in-memory", "streaming"], ...] = ("in-memory", "streaming")
# The logarithms may differ in their last bit. Every other output must be equal.
TOLERANCES = {"dense": 3e-7}


@dataclass(frozen=True)
class Case:
    table: Callable[[], pa.Table]
    pipeline: Callable[[], pipelines.Document]
    recipe: "Callable[[pl.LazyFrame], pl.LazyFrame]"


CASES = {
    "Criteo as lines": Case(tables.criteo_lines, pipelines.criteo_lines, peers.criteo_lines),
    "Criteo as typed columns": Case(tables.criteo_columns, pipelines.criteo_columns, peers.criteo_columns),
    "DIN": Case(tables.din, pipelines.din, peers.din),
    "History": Case(tables.history, pipelines.history, peers.history),
}


def load(document: pipelines.Document) -> tensord.Pipeline:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "measured.json")
        path.write_text(json.dumps(document))
        return tensord.load(path)


def same_column(ours: pa.Array, theirs: pa.Array, tolerance: float) -> bool:
    if pa.types.is_nested(ours.type):
        same_lengths = np.array_equal(pc.list_value_length(ours), pc.list_value_length(theirs))
        return same_lengths and same_column(ours.flatten(), theirs.flatten(), tolerance)
    return ours.type == theirs.type and np.allclose(ours, theirs, rtol=tolerance, atol=0)


def check_answers(name: str, ours: pa.Table, theirs: pa.Table) -> None:
    if ours.column_names != theirs.column_names or len(ours) != len(theirs):
        raise BenchError(f"{name}: polars and tensord give other columns or rows")
    for output in ours.column_names:
        tolerance = TOLERANCES.get(output, 0)
        if not same_column(ours[output].combine_chunks(), theirs[output].combine_chunks(), tolerance):
            raise BenchError(f"{name}: the answers of polars and tensord differ in {output}")


def two_threads_over_one(pipeline: tensord.Pipeline, table: pa.Table, rounds: int) -> Samples:
    def wall_seconds(threads: int) -> float:
        return seconds_per_call(partial(pipeline.transform, table, threads=threads), time.perf_counter)

    seconds = interleave({"one": partial(wall_seconds, 1), "two": partial(wall_seconds, 2)}, rounds)
    return ratios(seconds["one"], seconds["two"])


def measure(name: str, case: Case, rounds: int) -> Result:
    table, pipeline = case.table(), load(case.pipeline())
    query = case.recipe(peers.frame_of(table))
    calls: dict[str, Callable[[], object]] = {"tensord": partial(pipeline.transform, table, threads=1)}
    for engine in POLARS_ENGINES:
        check_answers(name, pipeline.transform(table), query.collect(engine=engine).to_arrow())
        calls[engine] = partial(query.collect, engine=engine)

    # The process's clock, since polars hands the work to a thread of its own.
    timed = {contender: partial(seconds_per_call, call, time.process_time) for contender, call in calls.items()}
    seconds = interleave(timed, rounds)
    fastest = min(POLARS_ENGINES, key=lambda engine: statistics.median(seconds[engine]))
    figures = [
        Figure("speed over polars", Spread.of(ratios(seconds[fastest], seconds["tensord"])), at_least=1),
        Figure("two threads over one", Spread.of(two_threads_over_one(pipeline, table, rounds)), at_least=1.7),
    ]
    for label, samples in ("tensord", seconds["tensord"]), ("polars", seconds[fastest]):
        rates = [len(table) / sample for sample in samples]
        figures.append(Figure(f"{label} rows a CPU second", Spread.of(rates), unit=""))
    return Result(name, figures, {"polars engine": fastest, "seconds": seconds})


def run(settings: Settings) -> Iterator[Result]:
    if settings.isa != "auto":
        yield Result("transform", [], note="is not measured: in process, the engine picks its own instruction set.")
        return
    for name, case in CASES.items():
        if settings.only in name:
            yield measure(name, case, settings.rounds)
    yield from chains.run(settings)
