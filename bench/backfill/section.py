"""Times tensord and polars in turn, from a file to Parquet, and checks that both wrote the same table."""

import os

# polars reads this once, as it is imported.
os.environ["POLARS_MAX_THREADS"] = "1"

import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl
import tensord
from tensord._backfill.run import backfill

from bench.backfill.recipes import CHAIN, PEOPLE, VECTORS, WIDE, Recipe
from bench.report import Figure, Result
from bench.rounds import Spread, interleave, ratios
from bench.settings import BenchError, Settings
from bench.timing import seconds_per_call

SAMPLE_ROWS = 500


@dataclass(frozen=True)
class Format:
    extension: str
    write: Callable[[pl.DataFrame, Path], object]
    scan: Callable[[Path], pl.LazyFrame]
    target: float


CSV = Format("csv", pl.DataFrame.write_csv, pl.scan_csv, 1)
QUOTED_CSV = Format("csv", partial(pl.DataFrame.write_csv, quote_style="non_numeric"), pl.scan_csv, 1)
JSON_LINES = Format("jsonl", pl.DataFrame.write_ndjson, pl.scan_ndjson, 1)
PARQUET = Format("parquet", partial(pl.DataFrame.write_parquet, compression="snappy"), pl.scan_parquet, 0.7)

CASES = {
    "40 steps, CSV with quotes, 50,000 rows": (CHAIN, CSV, 50_000),
    "40 steps, CSV with quotes, 500,000 rows": (CHAIN, CSV, 500_000),
    "40 steps, JSON Lines, 500,000 rows": (CHAIN, JSON_LINES, 500_000),
    "40 steps, Parquet, 50,000 rows": (CHAIN, PARQUET, 50_000),
    "40 steps, Parquet, 500,000 rows": (CHAIN, PARQUET, 500_000),
    "100 columns, CSV, 30,000 rows": (WIDE, CSV, 30_000),
    "100 columns, Parquet, 30,000 rows": (WIDE, PARQUET, 30_000),
    "One-hots, CSV with quotes, 200,000 rows": (PEOPLE, QUOTED_CSV, 200_000),
    "One-hots, JSON Lines, 200,000 rows": (PEOPLE, JSON_LINES, 200_000),
    "One-hots, Parquet, 200,000 rows": (PEOPLE, PARQUET, 200_000),
    "One-hots in a vector, CSV with quotes, 200,000 rows": (VECTORS, QUOTED_CSV, 200_000),
    "One-hots in a vector, Parquet, 200,000 rows": (VECTORS, PARQUET, 200_000),
}


def contenders(recipe: Recipe, form: Format, rows: int, folder: Path) -> dict[str, Callable[[], object]]:
    """Each writes the Parquet file of its name."""
    table, source, exported = recipe.table(rows), folder / f"in.{form.extension}", folder / "measured.json"
    form.write(table, source)
    tensord.export(recipe.features, table[:SAMPLE_ROWS].to_pandas(), exported)
    features = recipe.features({name: pl.col(name) for name in table.columns})

    def ours() -> None:
        backfill(tensord.load(exported), source, folder / "tensord.parquet", keep=[], rejects=None)

    def theirs() -> None:
        form.scan(source).select(**features).sink_parquet(folder / "polars.parquet", compression="snappy")

    return {"tensord": ours, "polars": theirs}


def measure(name: str, rounds: int) -> Result:
    recipe, form, rows = CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        calls = contenders(recipe, form, rows, Path(folder))
        # The process's clock, since both hand the work to threads of their own.
        timed = {contender: partial(seconds_per_call, call, time.process_time) for contender, call in calls.items()}
        seconds = interleave(timed, rounds)
        ours, theirs = (Path(folder, f"{contender}.parquet") for contender in calls)
        if not pl.read_parquet(ours).equals(pl.read_parquet(theirs)):
            raise BenchError(f"{name}: the answers of polars and tensord differ")
        size = ours.stat().st_size / theirs.stat().st_size
    figures = [
        Figure("speed over polars", Spread.of(ratios(seconds["polars"], seconds["tensord"])), at_least=form.target),
        Figure("file size over polars'", Spread.of([size])),
        Figure("tensord CPU", Spread.of([sample * 1e3 for sample in seconds["tensord"]]), unit=" ms"),
    ]
    return Result(name, figures, {"seconds": seconds})


def run(settings: Settings) -> Iterator[Result]:
    if settings.isa != "auto":
        yield Result("back-fill", [], note="is not measured: in process, the engine picks its own instruction set.")
        return
    for name in CASES:
        if settings.only in name:
            yield measure(name, settings.rounds)
