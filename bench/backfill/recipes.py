"""Seeded tables, each with a function to export and the same in polars."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

WIDE_COLUMNS = [f"x{number}" for number in range(100)]
CATEGORIES = {name: [f"{name} {number}" for number in range(8)] for name in ("town", "job", "plan")}


@dataclass(frozen=True)
class Recipe:
    table: Callable[[int], pl.DataFrame]
    features: Callable[[Any], dict[str, Any]]
    """Takes columns by name: pandas' for the export, and polars' expressions for the peer."""


def _chain_table(rows: int) -> pl.DataFrame:
    """Nothing reads the note, which CSV must put in quotes."""
    numbers = np.random.default_rng(0).normal(size=(3, rows))
    return pl.DataFrame(dict(zip("abc", numbers, strict=True))).with_columns(note=pl.lit("late, again"))


def _chain(columns: Any) -> dict[str, Any]:
    value = columns["a"]
    for turn in range(10):
        value = (value * (1 + turn / 16) + columns["b"]) * columns["c"] - (turn + 0.5)
    return {"y": value}


def _wide_table(rows: int) -> pl.DataFrame:
    numbers = np.random.default_rng(0).normal(50, 20, (len(WIDE_COLUMNS), rows)).round(3)
    return pl.DataFrame(dict(zip(WIDE_COLUMNS, numbers, strict=True)))


def _scaled(columns: Any) -> dict[str, Any]:
    return {f"{name}_scaled": (columns[name] - 50) * 0.05 for name in WIDE_COLUMNS}


def _people_table(rows: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    texts = {name: pl.Series(values).gather(rng.integers(0, len(values), rows)) for name, values in CATEGORIES.items()}
    return pl.DataFrame({"age": rng.integers(18, 90, rows), "income": rng.lognormal(10, 1, rows).round(2), **texts})


def _one_hots(columns: Any) -> dict[str, Any]:
    marks = {
        value.replace(" ", "_"): (columns[name] == value) * 1.0
        for name, values in CATEGORIES.items()
        for value in values
    }
    return {"decades": columns["age"] * 0.1, "thousands": columns["income"] * 0.001, **marks}


def _vector(columns: Any) -> dict[str, Any]:
    """One column, as an export from scikit-learn gives."""
    parts = list(_one_hots(columns).values())
    if isinstance(parts[0], pl.Expr):
        return {"features": pl.concat_arr([part.cast(pl.Float64) for part in parts])}
    return {"features": np.column_stack(parts)}


CHAIN = Recipe(_chain_table, _chain)
WIDE = Recipe(_wide_table, _scaled)
PEOPLE = Recipe(_people_table, _one_hots)
VECTORS = Recipe(_people_table, _vector)
