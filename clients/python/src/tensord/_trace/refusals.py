"""Why something cannot be traced, and where the user's code does it."""

import contextlib
import inspect
import linecache
import re
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from types import FrameType, TracebackType
from typing import Any, NoReturn

from tensord.errors import ExportError

_LIBRARIES = sys.stdlib_module_names | {
    "tensord",
    "numpy",
    "pandas",
    "polars",
    "scipy",
    "sklearn",
    "lightgbm",
    "xgboost",
    "catboost",
    "pyarrow",
    "dateutil",
    "pytz",
    "six",
    "typing_extensions",
    "joblib",
}
_LEARN_IT = "Learn it first, as m = train[name].mean(), and use that constant, or a fitted transformer"
_LEARN_A_TABLE = (
    "Learn the table first, as t = train.groupby(key)[name].mean(), then use df[key].map(t) or a left merge"
)
_SEND_HISTORY = "Send the earlier values with each record: as columns, or as a list for tensord.ops"
_NEAREST = {
    "all any argmax argmin average corr cov describe idxmax idxmin kurt kurtosis max mean median min mode "
    "nanmedian nanmin nanpercentile nanquantile nanstd nansum nanvar percentile prod ptp quantile sem skew std sum var "
    "nanmax nanmean amax amin agg aggregate size": _LEARN_IT,
    "crosstab group_by groupby over pivot_table": _LEARN_A_TABLE,
    "bincount count duplicated n_unique nunique unique value_counts": (
        "Learn the counts first, as t = train[name].value_counts(), then use df[name].map(t)"
    ),
    "factorize": "Learn the codes first, with an OrdinalEncoder or as a dict, then use transform or map",
    "argsort rank": (
        "Learn the order first, as s = numpy.sort(train[name]), then use numpy.searchsorted(s, df[name]); "
        "or fit a QuantileTransformer"
    ),
    "cut qcut": "Learn the edges first, with retbins=True on the training data, then use pandas.cut at those edges",
    "get_dummies": "Learn the columns first, then reindex(columns=...) to them; or fit a OneHotEncoder",
    "cummax cummin cumprod cumsum diff ewm expanding gradient pct_change resample roll rolling shift": _SEND_HISTORY,
    "cum_max cum_min cum_prod cum_sum ewm_mean rolling_mean rolling_sum": _SEND_HISTORY,
    "bfill ffill interpolate": "Use fillna with a value that is learnt first, or with another column",
    "fill_null": "Give it a value that is learnt first, or another column",
    "drop_duplicates head nlargest nsmallest sample sort sort_index sort_values tail": (
        "Do that to the training data beforehand, outside the function"
    ),
    "fit fit_predict fit_transform partial_fit score": (
        "Fit it first, outside the function, and call only its transform or predict inside"
    ),
}
_ACROSS_ROWS = {name: nearest for names, nearest in _NEAREST.items() for name in names.split()}
_FILTERS = {"dropna": "Use fillna, or give isna() as an output", "query": "Give the condition as an output"}
_TABLES = ("DataFrame", "Series", "ndarray", "numpy")  # what has rows, as a text or a time has not


def across_rows(what: str, call: str = "") -> ExportError:
    """The advice is that for `call`, or else for the first call that `what` names."""
    words = [call, *(word for word in re.findall(r"\w+", what.lower()) if word != "any")]
    named = (_ACROSS_ROWS[word] for word in words if word in _ACROSS_ROWS)
    nearest = next(named, "Learn what it needs first, from the training data, and use that as a constant")
    return ExportError(f"{what} looks across rows, so a record's result would depend on its batch. {nearest}")


def picks_rows(
    what: str, nearest: str = "To change some rows, use numpy.where or loc[mask, name] = ..."
) -> ExportError:
    return ExportError(
        f"{what} cannot be exported, since a pipeline gives one result for each record, in their order. "
        f"{nearest}; leave rows out before the function, or after it"
    )


def by_position(what: str) -> ExportError:
    return ExportError(
        f"{what} goes by a row's place in the sample, which a new record does not have. "
        "Use one constant for all rows, a column of the input, or map(dict) on a key"
    )


def unknown(what: str) -> ExportError:
    return ExportError(f"{what} cannot be traced. Write it with arithmetic, numpy.where, map(dict) or tensord.ops")


def unknown_call(
    owner: str, name: str, function: Any = None, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
) -> ExportError:
    """The arguments of `function`, where they are known, tell a call along each row from one down the columns."""
    what = f"{owner}.{name}"
    if owner not in _TABLES or (name not in _ACROSS_ROWS and name not in _FILTERS):
        return unknown(what)
    given = dict(kwargs or {})
    with contextlib.suppress(TypeError, ValueError):
        bound = inspect.signature(function).bind(*args, **given)
        bound.apply_defaults()
        given |= bound.arguments
    along_row = [1, "columns", *[-1] * (owner == "numpy" and bool(args) and getattr(args[0], "ndim", 1) == 2)]
    is_along_row = isinstance(given.get("axis"), (int, str)) and given["axis"] in along_row
    if name in _FILTERS:
        if is_along_row:
            return across_rows(f"{what} of columns")
        return picks_rows(what, _FILTERS[name])
    if is_along_row and name != "sample":
        return ExportError(f"{what} along each row cannot be traced. Write it with the columns themselves, as a - b")
    return across_rows(what, name)


def refusing(owner: str, name: str, method: Any) -> Callable[..., NoReturn]:
    """Stands for a method whose arguments decide why it is refused. Any other is refused at once."""
    if not callable(method) or (name not in _ACROSS_ROWS and name not in _FILTERS):
        raise unknown_call(owner, name)

    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise unknown_call(owner, name, method, (None, *args), kwargs)

    return refuse


def check_arguments(name: str, function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    """A traced call takes only the arguments that its implementation lists."""
    try:
        inspect.signature(function).bind(*args, **kwargs)
    except TypeError as cause:
        raise ExportError(f"{name} cannot be traced with these arguments ({cause}): do without that one") from None


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]


def is_library(module_globals: Mapping[str, Any]) -> bool:
    return str(module_globals.get("__name__", "")).partition(".")[0] in _LIBRARIES


def is_users(frame: FrameType) -> bool:
    return not is_library(frame.f_globals)


def at_line(reason: str, frame: FrameType, line: int) -> ExportError:
    path = frame.f_code.co_filename
    source = linecache.getline(path, line, frame.f_globals).strip()
    return ExportError(f"{reason}\n  {path}, line {line}: {source}".removesuffix(": "))


def at_users_line(error: ExportError) -> ExportError:
    """For a refusal that is raised later, if at all: with the line of the user's that is running now."""
    caller = next((frame for frame, _ in traceback.walk_stack(None) if is_users(frame)), None)
    return at_line(error.reason, caller, caller.f_lineno) if caller else error


def _blame(trail: TracebackType | None) -> str:
    """Names the library's function that the user's line called, where the error comes from within that."""
    frames = [frame for frame, _ in traceback.walk_tb(trail)]
    last = max((i for i, frame in enumerate(frames) if is_users(frame)), default=len(frames))
    called = frames[last + 1 : last + 2]
    if not called or package_of(called[0]) == "tensord":
        return ""
    name = getattr(called[0].f_code, "co_qualname", called[0].f_code.co_name)
    return (
        f". So {name} of {package_of(called[0])} cannot be traced with these arguments: "
        "write it with the calls that docs/exportable.md lists"
    )


def located(error: Exception, trail: TracebackType | None) -> ExportError:
    """The error, with the innermost line of the user's own code that led to it."""
    if not isinstance(error, ExportError):
        error = ExportError(f"tracing raised {type(error).__name__}: {error}{_blame(trail)}")
    for frame, line in reversed(list(traceback.walk_tb(trail))):
        if is_users(frame):
            return ExportError(at_line(error.reason, frame, line).reason, error.steps, error.others)
    return ExportError(error.reason, error.steps, error.others)
