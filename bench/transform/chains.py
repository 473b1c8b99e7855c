"""A long chain of cheap steps through `run`, against the NumPy function that it was exported from."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import tensord
from numpy.typing import NDArray

from bench.report import Figure, Result
from bench.rounds import Spread, interleave, ratios
from bench.settings import BenchError, Settings
from bench.timing import seconds_per_call

Columns = Mapping[str, NDArray[np.float64]]

ROW_COUNTS = (100_000, 1_000_000, 10_000_000)
YEARS = 10  # of four steps each


def savings(table: Columns) -> Columns:
    balance = table["opening"]
    for year in range(YEARS):
        interest, fee = 1.01 + year / 100, 2.5 + year
        balance = (balance * interest + table["deposit"]) * table["after_tax"] - fee
    return {"balance": balance}


def accounts(rows: int) -> Columns:
    random = np.random.default_rng(0)
    return {name: random.random(rows) for name in ("opening", "deposit", "after_tax")}


def measure(name: str, rows: int, rounds: int) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "savings.json")
        tensord.export(savings, pd.DataFrame(accounts(200)), path)
        pipeline = tensord.load(path)
    table = dict(accounts(rows))
    if not np.array_equal(pipeline.run(table)["balance"], savings(table)["balance"]):
        raise BenchError(f"{name}: the answers of NumPy and tensord differ")
    calls: dict[str, Callable[[], object]] = {"tensord": partial(pipeline.run, table), "NumPy": partial(savings, table)}
    seconds = interleave({contender: partial(seconds_per_call, call) for contender, call in calls.items()}, rounds)
    figures = [
        Figure("speed over NumPy", Spread.of(ratios(seconds["NumPy"], seconds["tensord"])), at_least=1.5),
        Figure("tensord rows a CPU second", Spread.of([rows / sample for sample in seconds["tensord"]]), unit=""),
    ]
    return Result(name, figures, {"seconds": seconds})


def run(settings: Settings) -> Iterator[Result]:
    for rows in ROW_COUNTS:
        name = f"{4 * YEARS} arithmetic steps, {rows:,} rows"
        if settings.only in name:
            yield measure(name, rows, settings.rounds)
