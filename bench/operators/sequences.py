# mypy: disable-error-code="import-not-found, import-untyped"
"""Operators along sequences against polars and pandas. Each gets its table beforehand, in the form that suits it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from bench.engine.library import Arg, Ragged
from bench.kernels.arrays import Array
from bench.operators.case import Case, Group

SHORT_ROWS, LONG_ROWS = (10_000, 2, 20), (4, 100_000, 100_001)
"""How many, and the range of their lengths."""
TOLERANCE = 1e-6
"""The peers' rolling deviations lose that much."""


class Rows:
    def __init__(self, name: str, count: int, shortest: int, longest: int) -> None:
        random = np.random.default_rng(0)
        self.name = name
        self.lengths = random.integers(shortest, longest, count)
        offsets, size = np.cumsum([0, *self.lengths]), self.lengths.sum()
        self.x = Ragged(random.normal(100, 10, size), offsets)
        self.keys = Ragged(random.integers(min(longest // 4, 1000), size=size), offsets)
        self.times = Ragged(random.integers(1, 9, size).cumsum(), offsets)
        columns = {"row": np.repeat(np.arange(count), self.lengths), "x": self.x.values}
        columns |= {"key": self.keys.values, "time": self.times.values}
        self.pandas = pd.DataFrame(columns)
        self.polars = pl.DataFrame(columns).set_sorted("row")
        self.lists = pl.Series(self.x.tolist())

    def over(self, expression: Any) -> Callable[[], Any]:
        return lambda: self.polars.select(expression.over("row")).to_series()

    def grouped(self, method: Callable[[Any], Any]) -> Callable[[], Any]:
        return lambda: method(self.pandas.groupby("row", sort=False)["x"])

    def case(
        self, op: str, inputs: list[Array | Ragged], polars: Callable[[], Any], pandas: Callable[[], Any], **args: Arg
    ) -> Case:
        variant = " ".join([str(args.get("mode", "")), *["by time"] * any(x is self.times for x in inputs), self.name])
        return Case(op, variant.strip(), inputs, {"polars": polars, "pandas": pandas}, args, TOLERANCE, items_of)


def items_of(answer: Any) -> Array:
    """Flat, with NaN for a null."""
    if isinstance(answer, pl.Series) and answer.dtype == pl.List:
        answer = answer.explode()
    return np.asarray(answer.values if isinstance(answer, Ragged) else answer, np.float64).ravel()


def _call(method: str, *args: Any) -> Callable[[Any], Any]:
    return lambda target: getattr(target, method)(*args)


def pools(rows: Rows) -> Iterator[Case]:
    pool = partial(rows.case, "SequencePool", [rows.x])
    for mode in ("std", "median", "last"):
        yield pool(getattr(rows.lists.list, mode), rows.grouped(_call(mode)), mode=mode)
    starts = rows.x.offsets[:-1]
    yield pool(rows.lists.list.arg_max, rows.grouped(lambda x: x.idxmax() - starts), mode="argmax")
    quantile = pl.col("x").quantile(0.9, "linear")
    yield pool(
        lambda: rows.polars.group_by("row", maintain_order=True).agg(quantile)["x"],
        rows.grouped(_call("quantile", 0.9)),
        mode="quantile",
        q=0.9,
    )
    yield rows.case(
        "SequenceGroupPool",
        [rows.x, rows.keys],
        lambda: rows.polars.group_by("row", "key", maintain_order=True).agg(pl.col("x").sum())["x"],
        lambda: rows.pandas.groupby(["row", "key"], sort=False)["x"].sum(),
        mode="sum",
    )


def scans(rows: Rows) -> Iterator[Case]:
    x, scan = pl.col("x"), partial(rows.case, "SequenceScan", [rows.x])
    yield scan(rows.over(x.cum_sum()), rows.grouped(_call("cumsum")), mode="sum")
    yield scan(rows.over(x.cum_max()), rows.grouped(_call("cummax")), mode="max")
    yield scan(
        rows.over(x.ewm_mean(alpha=0.1)), rows.grouped(lambda x: x.ewm(alpha=0.1).mean()), mode="ewma", alpha=0.1
    )
    yield rows.case("SequenceShift", [rows.x], rows.over(x.shift()), rows.grouped(_call("shift")))


def windows(rows: Rows) -> Iterator[Case]:
    x, window = pl.col("x"), 5 if rows.lengths.max() < 100 else 100
    for mode in ("mean", "max", "std"):
        polars = rows.over(getattr(x, f"rolling_{mode}")(window, min_samples=1))
        pandas = rows.grouped(partial(lambda mode, x: getattr(x.rolling(window, 1), mode)(), mode))
        yield rows.case("SequenceRolling", [rows.x], polars, pandas, mode=mode, window=window)
    span = 4 * window
    timed = rows.pandas.set_index(pd.to_datetime(rows.pandas["time"], unit="s"))
    yield rows.case(
        "SequenceRolling",
        [rows.x, rows.times],
        rows.over(x.rolling_sum_by("time", f"{span}i")),
        lambda: timed.groupby("row", sort=False)["x"].rolling(f"{span}s").sum(),
        mode="sum",
        window=span,
    )


def layouts(rows: Rows) -> Iterator[Case]:
    lengths = pl.DataFrame({"length": rows.lengths})
    yield rows.case(
        "SequenceRange",
        [rows.lengths],
        lambda: lengths.select(pl.int_ranges(0, "length")).to_series(),
        rows.grouped(_call("cumcount")),
    )
    kept = int(rows.lengths.max()) // 4
    yield rows.case(
        "SequenceSlice", [rows.x], partial(rows.lists.list.tail, kept), rows.grouped(_call("tail", kept)), start=-kept
    )

    size, row, table = 3, pl.col("row"), rows.pandas
    window = pl.concat_arr([pl.col("x").shift(-i) for i in range(size)]).filter(row == row.shift(1 - size))

    def pandas() -> Any:
        shifted = pd.concat([table["x"].shift(-i) for i in range(size)], axis=1)
        return shifted[table["row"] == table["row"].shift(1 - size)]

    yield rows.case("SequenceWindows", [rows.x], lambda: rows.polars.select(window).to_series(), pandas, size=size)


def softmax(rows: Rows) -> Case:
    def polars() -> Any:
        x = pl.col("x")
        powers = rows.polars.select("row", (x - x.max().over("row")).exp())
        return powers.select(x / x.sum().over("row")).to_series()

    def pandas() -> Any:
        table = rows.pandas
        powers = np.exp(table["x"] - table.groupby("row", sort=False)["x"].transform("max"))
        return powers / powers.groupby(table["row"], sort=False).transform("sum")

    return rows.case("SequenceSoftmax", [rows.x], polars, pandas)


def groups() -> Iterator[Group]:
    for rows, target in [(Rows("on short rows", *SHORT_ROWS), 2), (Rows("on long rows", *LONG_ROWS), 1)]:
        cases = [*pools(rows), *scans(rows), *windows(rows), *layouts(rows), softmax(rows)]
        yield Group(f"Sequences, {rows.name}", cases, target)
