"""Exports a generated function on tame rows, and compares it with itself on each hostile row alone."""

import re
import warnings
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import tensord

from tests.support.export import verdict_on
from tests.support.function_grammar import COLUMNS, LONG, hostile_rows, source_of, tame_rows

NAMES = {
    "np": np,
    "pd": pd,
    "LONG": LONG,
    "PARIS": ZoneInfo("Europe/Paris"),
    "SIZES": pd.CategoricalDtype(["S", "M", "L"]),
}


def _cells(result):
    """Python's values, whose == rounds no long integer, with None for a gap."""
    cells = (result.astype(object).to_numpy() if hasattr(result, "iloc") else np.asarray(result)).ravel().tolist()
    return [None if pd.isna(cell) else cell.item() if isinstance(cell, np.generic) else cell for cell in cells]


def _first_wrong_row(function, pipeline, rows):
    """A row that either side refuses has no two values to differ."""
    for i in range(len(rows)):
        row = rows.iloc[i : i + 1]
        try:
            got = _cells(pipeline.run(row)["features"])
        except tensord.TensordError:
            continue
        try:
            want = _cells(function(row.copy()))
        except (ArithmeticError, TypeError, ValueError, AttributeError):
            continue
        if got != want:
            return f"{row.to_dict('records')[0]} gives {got}, and the library {want}"
    return None


def _runnable(seed):
    """The first function from this seed on that the library itself runs on the tame rows."""
    for attempt in range(100):
        source, names = source_of(f"{seed}.{attempt}"), {"__name__": "generated", **NAMES}
        exec(source, names)
        labels = [label for label in COLUMNS if re.search(rf"[dr]\.{label}\b|'{label}'", source)]
        try:
            names["function"](tame_rows(labels))
        except (ArithmeticError, TypeError, ValueError, AttributeError):
            continue
        return source, names["function"], labels
    raise AssertionError(f"seed {seed} gives no function that runs")


def outcome(seed):
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        source, function, labels = _runnable(seed)
        rows = hostile_rows(labels, seed)
        return verdict_on(
            source, function, tame_rows(labels), lambda pipeline: _first_wrong_row(function, pipeline, rows)
        )
