"""Exports generated Python on one value or row, and compares it with Python itself on each hostile row alone."""

import functools
import linecache
import re
import warnings

import numpy as np
import pandas as pd
import tensord

from tests.support.export import verdict_on
from tests.support.function_grammar import hostile_rows, tame_rows
from tests.support.value_grammar import HELPERS, NAMES, source_of

# Why a pipeline may refuse a record for which Python has a result. A gap in text is no output.
_LIMITS = re.compile("too large|too long|a text is missing|cannot hold this integer|NaN is looked for|None from NaN")


def defined(source, name, names):
    """Runs the text as a notebook runs a cell."""
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    exec(compile(source, name, "exec"), names)
    return names


@functools.cache
def _names():
    return defined(HELPERS, "<helpers>", {"__name__": "generated", **NAMES})


@functools.cache
def _tame(labels):
    return tame_rows(list(labels))


@functools.cache
def _hostile(labels, seed):
    rows = hostile_rows(list(labels), seed)
    return [rows.iloc[i : i + 1] for i in range(len(rows))]


def _cell(result):
    cell = result.iloc[0] if hasattr(result, "iloc") else result.ravel()[0]
    return None if pd.isna(cell) else cell.item() if isinstance(cell, np.generic) else cell


def _first_wrong_row(function, pipeline, rows):
    for row in rows:
        try:
            want = _cell(function(row))
        except Exception as error:
            want = error
        try:
            got = _cell(pipeline.run(row)["features"])
        except tensord.TensordError as error:
            if isinstance(want, Exception) or _LIMITS.search(str(error)) or row.isna().any(axis=None):
                continue
            got = error
        if got != want:
            return f"{row.to_dict('records')[0]} gives {got!r}, and Python {want!r}"
    return None


def _runnable(seed):
    """The first function from this seed on that Python runs on the tame rows, and whose results an output can hold."""
    for attempt in range(200):
        source, labels = source_of(f"{seed}.{attempt}")
        function = defined(source, "<generated>", dict(_names()))["function"]
        try:
            results = function(_tame(tuple(labels))).tolist()
        except Exception:
            continue
        if len({isinstance(cell, str) for cell in results}) == 1 and not all(map(pd.isna, results)):
            return source, function, tuple(labels)
    raise AssertionError(f"seed {seed} gives no function that runs")


def outcome(seed):
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        source, function, labels = _runnable(seed)
        rows = _hostile(labels, seed % 4)
        return verdict_on(source, function, _tame(labels), lambda pipeline: _first_wrong_row(function, pipeline, rows))
