"""Why something cannot be traced, and where the user's code does it."""

import inspect
import linecache
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from types import FrameType, TracebackType
from typing import Any

from tensord.errors import ExportError

_LIBRARIES = sys.stdlib_module_names | {
    "tensord",
    "numpy",
    "pandas",
    "scipy",
    "sklearn",
    "lightgbm",
    "xgboost",
    "catboost",
    "pyarrow",
    "dateutil",
    "pytz",
    "six",
    "joblib",
}
_ACROSS_ROWS = frozenset(
    [
        "all",
        "any",
        "argmax",
        "argmin",
        "argsort",
        "average",
        "bfill",
        "corr",
        "count",
        "cov",
        "cummax",
        "cummin",
        "cumprod",
        "cumsum",
        "describe",
        "diff",
        "drop_duplicates",
        "dropna",
        "duplicated",
        "ewm",
        "expanding",
        "factorize",
        "ffill",
        "groupby",
        "head",
        "idxmax",
        "idxmin",
        "interpolate",
        "max",
        "mean",
        "median",
        "min",
        "mode",
        "nanmax",
        "nanmean",
        "nanmedian",
        "nanmin",
        "nanstd",
        "nansum",
        "nlargest",
        "nsmallest",
        "nunique",
        "pct_change",
        "percentile",
        "prod",
        "qcut",
        "quantile",
        "query",
        "rank",
        "resample",
        "roll",
        "rolling",
        "sample",
        "shift",
        "size",
        "sort",
        "sort_index",
        "sort_values",
        "std",
        "sum",
        "tail",
        "unique",
        "value_counts",
        "var",
    ]
)


def across_rows(what: str) -> ExportError:
    return ExportError(
        f"{what} looks across rows, so a record's result would depend on its batch. Compute what it needs from the "
        "training data beforehand and use that as a constant, or use a fitted transformer"
    )


def unknown(what: str) -> ExportError:
    return ExportError(f"{what} cannot be traced. Write it with arithmetic, numpy.where, map(dict) or tensord.ops")


def unknown_call(owner: str, name: str) -> ExportError:
    return (across_rows if name in _ACROSS_ROWS else unknown)(f"{owner}.{name}")


def check_arguments(name: str, function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    """A traced call takes only the arguments that its implementation lists."""
    try:
        inspect.signature(function).bind(*args, **kwargs)
    except TypeError as cause:
        raise ExportError(f"{name} cannot be traced with these arguments ({cause}): do without that one") from None


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]


def is_users(frame: FrameType) -> bool:
    return package_of(frame) not in _LIBRARIES


def at_line(reason: str, frame: FrameType, line: int) -> ExportError:
    path = frame.f_code.co_filename
    source = linecache.getline(path, line, frame.f_globals).strip()
    return ExportError(f"{reason}\n  {path}, line {line}: {source}".removesuffix(": "))


def located(error: Exception, trail: TracebackType | None) -> ExportError:
    """The error, with the innermost line of the user's own code that led to it."""
    if not isinstance(error, ExportError):
        error = ExportError(f"tracing raised {type(error).__name__}: {error}")
    for frame, line in reversed(list(traceback.walk_tb(trail))):
        if is_users(frame):
            return ExportError(at_line(error.reason, frame, line).reason, error.steps)
    return ExportError(error.reason, error.steps)
