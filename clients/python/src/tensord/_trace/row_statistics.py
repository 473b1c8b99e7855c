"""Statistics of each row of a table, beyond the sums and extremes of `columnwise`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tensord._graph import Value, op, require
from tensord._trace import columnwise
from tensord._trace.cells import Cells, constants, is_gap, with_gaps
from tensord._trace.columnwise import along_rows
from tensord._trace.refusals import across_rows, unknown
from tensord._trace.stand_in import StandIn, dtypes_of

# Beyond these, rounding decides a row's higher moments, and pandas' releases differ in what they take for 0.
_CLEAR_SHARE, _CLEAR_WIDTH, _LARGEST_CLEAR = 1e-2, 1e-3, 1e70


def _count(flags: Value) -> Value:
    return along_rows("ReduceSum", flags.cast("int64"))


def _floats(x: StandIn) -> Value:
    if "string" in x.table.dtypes or any(d.kind in "mM" or hasattr(d, "categories") for d in dtypes_of(x.example)):
        raise unknown("this statistic of text, times or categories")
    return x.table.matrix("float64")


def in_order(matrix: Value) -> Value:
    """NaN comes last."""
    return op("TopK", matrix, np.int64(matrix.shape[0]), axis=1, largest=False)


def _at(matrix: Value, places: Value) -> Value:
    return op("Squeeze", op("GatherElements", matrix, op("Unsqueeze", places, [1]), axis=1), [1])


def _unless_gap(result: Value, matrix: Value, skipna: bool) -> Value:
    return result if skipna else with_gaps(result, along_rows("ReduceMax", op("IsNaN", matrix)))


def _variance(x: StandIn, out: Any, skipna: bool, ddof: int = 1) -> Value:
    matrix = _floats(x)
    gaps = op("IsNaN", matrix)
    count = _count(~gaps).cast("float64")
    mean = along_rows("ReduceSum", op("Where", gaps, 0.0, matrix)) / count
    apart = op("Unsqueeze", mean, [1]) - matrix
    spread = along_rows("ReduceSum", op("Where", gaps, 0.0, apart * apart)) / (count - ddof)
    result = _unless_gap(with_gaps(spread, count <= ddof), matrix, skipna).cast(np.dtype(out.dtype.type).name)
    is_narrow_numpy = result.dtype != "float64" and not hasattr(x.example, "iloc")  # which adds in that dtype
    return result.approximate() if is_narrow_numpy else result


def _deviation(x: StandIn, out: Any, skipna: bool, ddof: int = 1) -> Value:
    return op("Sqrt", _variance(x, out, skipna, ddof))


def _shape_of_spread(power: int) -> Callable[..., Value]:
    """The unbiased skew (3) or excess kurtosis (4). Each release of pandas adds the moments in its own way."""

    def statistic(x: StandIn, out: Any, skipna: bool) -> Value:
        if out.dtype != np.float64:
            raise unknown("skew or kurt of anything but float64 (use astype(float))")
        matrix = _floats(x)
        gaps = op("IsNaN", matrix)
        n = _count(~gaps).cast("float64")

        def total(terms: Value) -> Value:
            return along_rows("ReduceSum", op("Where", gaps, 0.0, terms)).approximate()

        apart = matrix - op("Unsqueeze", total(matrix) / n, [1])
        squares = apart * apart
        second = total(squares)
        if power == 3:
            result = n * op("Sqrt", n - 1) / (n - 2) * (total(squares * apart) / (second * op("Sqrt", second)))
        else:
            ratio = n * (n + 1) * total(squares * squares) / (second * second)
            result = (ratio - 3 * (n - 1)) * (n - 1) / ((n - 2) * (n - 3))
        least = along_rows("ReduceMin", op("Where", gaps, np.float64(np.inf), matrix))
        greatest = along_rows("ReduceMax", op("Where", gaps, np.float64(-np.inf), matrix))
        size, width = op("Max", abs(least), abs(greatest)), greatest - least
        is_clear = (width > op("Max", size * _CLEAR_SHARE, _CLEAR_WIDTH)) & (size < _LARGEST_CLEAR)
        result = require(result, is_clear | (n < power), "a row's values are too alike or too large for a skew or kurt")
        return _unless_gap(with_gaps(result, n < power), matrix, skipna)

    return statistic


def _median(x: StandIn, out: Any, skipna: bool) -> Value:
    matrix = _floats(x).cast(np.dtype(out.dtype.type).name)
    count, ordered = _count(~op("IsNaN", matrix)), in_order(matrix)
    low, high = _at(ordered, op("Max", count - 1, 0) / 2), _at(ordered, count / 2)
    return _unless_gap(op("Where", (count % 2).equals(1), low, (low + high) / 2), matrix, skipna)


def _quantile(x: StandIn, out: Any, skipna: bool, q: Any) -> Value:
    if np.ndim(q):
        raise unknown("several quantiles in one call")
    matrix = _floats(x)
    last, ordered = op("Max", _count(~op("IsNaN", matrix)) - 1, 0), in_order(matrix)
    place = last.cast("float64") * q
    below = op("Floor", place)
    low, high = _at(ordered, below.cast("int64")), _at(ordered, op("Min", below.cast("int64") + 1, last))
    share, step = place - below, high - low
    result = op("Where", share < 0.5, low + step * share, high - step * (1 - share))
    return _unless_gap(result, matrix, skipna).cast(np.dtype(out.dtype.type).name)


def _standard_error(x: StandIn, out: Any, skipna: bool, ddof: int = 1) -> Value:
    deviation = _deviation(x, out, skipna, ddof)
    return deviation / op("Sqrt", _present(x, out, skipna).cast(deviation.dtype))


def _product(x: StandIn, out: Any, skipna: bool) -> Value:
    matrix = _floats(x)
    if out.dtype.kind != "f" and not any(dtype.startswith("float") for dtype in x.table.dtypes):
        return along_rows("ReduceProd", x.table.matrix(np.dtype(out.dtype.type).name))
    matrix = matrix.cast("float32") if out.dtype == np.float32 else matrix
    return along_rows("ReduceProd", op("Where", op("IsNaN", matrix), matrix.operand(1), matrix) if skipna else matrix)


def _present(x: StandIn, out: Any, skipna: bool) -> Value:
    return _count(~columnwise.isna(x, x.example.isna()).matrix())


def _distinct(x: StandIn, out: Any, skipna: bool, dropna: bool = True) -> Value:
    if set(x.table.dtypes) == {"string"}:
        texts = x.table.matrix()
        gaps = is_gap(Cells(texts))
        count = op("SequenceLength", op("SequenceFilter", texts, op("SequenceDistinct", texts)))
        return count - along_rows("ReduceMax", gaps).cast("int64") if dropna else count
    is_whole = all(dtype == "int64" for dtype in x.table.dtypes) and all(d.kind == "i" for d in dtypes_of(x.example))
    ordered = in_order(x.table.matrix() if is_whole else _floats(x))
    gaps, width = is_gap(Cells(ordered)), x.table.width
    count = _count(~gaps)
    if width > 1:
        before, after = (op("Gather", ordered, np.arange(start, start + width - 1), axis=1) for start in (0, 1))
        count = count - _count(before.equals(after))
    return count if dropna else count + along_rows("ReduceMax", gaps).cast("int64")


def _label_of_extreme(is_largest: bool) -> Callable[..., Value]:
    def label(x: StandIn, out: Any, skipna: bool) -> Value:
        matrix = _floats(x)
        gaps = op("IsNaN", matrix)
        if set(x.table.dtypes) == {"int64"}:
            matrix = x.table.matrix()
        else:
            matrix = op("Where", gaps, np.float64(-np.inf if is_largest else np.inf), matrix)
        best = op("ArgMax" if is_largest else "ArgMin", matrix, axis=1, keepdims=False)
        has_none = along_rows("ReduceMin" if skipna else "ReduceMax", gaps)
        best = require(best, ~has_none, "the row has no greatest or least value, for its gaps")
        return op("Gather", constants(list(x.example.columns)), best)

    return label


# Each takes the table, the library's result, whether gaps are skipped, and the library's other options.
STATISTICS: dict[str, Callable[..., Value]] = {
    "var": _variance,
    "std": _deviation,
    "sem": _standard_error,
    "skew": _shape_of_spread(3),
    "kurt": _shape_of_spread(4),
    "kurtosis": _shape_of_spread(4),
    "median": _median,
    "quantile": _quantile,
    "prod": _product,
    "product": _product,
    "count": _present,
    "nunique": _distinct,
    "idxmax": _label_of_extreme(is_largest=True),
    "idxmin": _label_of_extreme(is_largest=False),
}


def of_rows(name: str, x: StandIn, out: Any, axis: Any, skipna: bool, **options: Any) -> Value:
    if name in columnwise.REDUCTIONS:
        return columnwise.reduced(name, x, out, axis, skipna)
    if x.ndim != 2 or axis not in (1, -1, "columns"):
        raise across_rows(f"{name} along any axis but 1")
    return STATISTICS[name](x, out, skipna, **options)
