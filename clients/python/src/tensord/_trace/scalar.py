"""The stand-in for the one value that `apply`, `map` and `numpy.vectorize` hand to a function.

It holds the whole column, and gives each operation the meaning that it has for Python's value or NumPy's scalar.
"""

import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from tensord._graph import Value, op, require
from tensord._trace import integers, python_numbers
from tensord._trace.cells import Cells, constants, for_each, is_gap, is_missing, pick, settled, with_gaps
from tensord._trace.refusals import package_of, unknown
from tensord._trace.stand_in import BINARY, ORDERINGS, UNARY, OneValue, Opaque, StandIn, stand_in
from tensord._trace.watch import check_not_a_type_test, on_one_value
from tensord.errors import ExportError

_SERIES = pd.Series  # the class itself, also while its name is swapped
_TEXT_METHODS = frozenset(
    {"lower", "upper", "strip", "lstrip", "rstrip", "removeprefix", "removesuffix", "startswith", "endswith"}
)


def _column_of(value: Value, like: StandIn) -> Any:
    """A Series. The examples' numbers do not matter, but their dtype does."""
    cells = ["1"] * len(like.example) if value.dtype == "string" else np.ones(len(like.example), value.dtype)
    index = getattr(like.example, "index", None) if hasattr(like.example, "iloc") else None
    return stand_in(_SERIES(cells, index, object if value.dtype == "string" else None), value)


class Scalar(OneValue):
    def __init__(self, column: Any, is_numpy: bool = False, skipped: Value | None = None) -> None:
        """The function is not called for the rows that are `skipped`, so none of them may be refused."""
        vars(self).update(example=column.example, _column=column, _is_numpy=is_numpy, _skipped=skipped)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        if package_of(sys._getframe(1)) == "tensord":
            return type(self)
        raise ExportError("the type of a record's value cannot be tested, since a gap has another. Use pandas.isna")

    def _like(self, column: Any, is_numpy: bool = False) -> "Scalar":
        return Scalar(
            _column_of(column, self._column) if isinstance(column, Value) else column, is_numpy, self._skipped
        )

    def _require(self, x: Value, condition: Value, message: str) -> Value:
        return require(x, condition if self._skipped is None else condition | self._skipped, message)

    @property
    def _is_number(self) -> bool:
        x = self._column.cells()
        return not (x.is_text or x.is_time or x.value.ragged)

    def _present(self) -> Any:
        """The column of texts, for what Python cannot do with a gap."""
        x = self._column.cells()
        return stand_in(self.example, self._require(x.value, ~is_gap(x), "a text is missing"))

    def through(self, function: Callable[..., Any], args: Any, kwargs: Any, is_numpy: bool = False) -> Any:
        def column(x: Any) -> Any:
            if type(x) in (list, tuple):
                return type(x)(map(column, x))
            if not isinstance(x, Scalar):
                return x
            return x._column.to_numpy() if is_numpy and x._column.ndim == 1 else x._column

        result = function(*map(column, args), **{name: column(x) for name, x in kwargs.items()})
        if result.ndim == 2 and isinstance(self, Row):
            return Row(result)
        if result.ndim != 1:
            raise unknown("an array of one record's values")
        if not hasattr(result.example, "iloc"):
            result = stand_in(_SERIES(result.example, self.example.index), result.table)
        return self._like(result, is_numpy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return self.through(getattr(ufunc, method), inputs, kwargs, is_numpy=True)

    def __array_function__(self, function: Any, _: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self.through(function, args, kwargs, is_numpy=True)

    def _in_python(self, compute: Callable[[list[Any]], Value], *operands: Any) -> "Scalar":
        """Computes on numbers. A column that has ints in some rows and floats in others is computed both ways."""
        values = [x._column.tensor() if isinstance(x, Scalar) else x for x in operands]
        if not any(map(integers.is_mixed, values)):
            return self._like(compute(values))
        rows, exact = None, []
        for value in values:
            whole = integers.whole_of(value) or integers.Whole(value, None)
            rows = integers.both(rows, whole.rows)
            exact.append(whole.integers if whole.rows is None else op("Where", whole.rows, whole.integers, 1))
        on_integers, on_floats = compute(exact), compute(values)
        if on_integers.dtype == on_floats.dtype:
            return self._like(op("Where", rows, on_integers, on_floats))
        return self._like(integers.mixed(integers.Whole(on_integers, rows), on_floats))

    def _operate(self, ufunc: np.ufunc, library: Callable[..., Any], *operands: Any) -> Any:
        scalars = [x for x in operands if isinstance(x, Scalar)]
        others = [x for x in operands if not isinstance(x, Scalar)]
        if not isinstance(self, Row) and any(isinstance(x, Opaque) or np.ndim(x) for x in others):
            raise unknown("arithmetic between one record's value and a column or an array")
        if any(x._is_numpy for x in scalars) or any(isinstance(x, np.number) for x in operands):
            return self.through(library, operands, {}, is_numpy=all(x._is_number for x in scalars))
        is_equality = ufunc in (np.equal, np.not_equal)
        if any(isinstance(x.example.dtype, pd.api.extensions.ExtensionDtype) and x._is_number for x in scalars):
            is_arithmetic = ufunc not in ORDERINGS.values() and not ufunc.__name__.startswith(("bitwise", "invert"))
            if is_arithmetic and not any(map(is_missing, others)):
                return self._beside_na(ufunc, library, operands)
            return self.through(library, operands, {})
        if not all(x._is_number for x in scalars) or any(isinstance(x, str) or x is None for x in operands):
            if not is_equality:
                operands = tuple(
                    x._like(x._present()) if isinstance(x, Scalar) and x._column.cells().is_text else x
                    for x in operands
                )
            return self.through(library, operands, {})
        if ufunc in ORDERINGS.values():
            for x in scalars:
                x._column.offer(others)
        return self._in_python(lambda values: python_numbers.computed(ufunc, values, self._require), *operands)

    def _beside_na(self, ufunc: np.ufunc, library: Callable[..., Any], operands: tuple[Any, ...]) -> "Scalar":
        """Python's arithmetic where a gap is pandas.NA. NaN carries it meanwhile."""

        def with_nan(x: Scalar) -> Scalar:
            is_bool = x.example.dtype.kind == "b"
            return x._like(_as_python(x._column.astype("Int64") if is_bool else x._column, gap_is_nan=True))

        result = self._operate(ufunc, library, *(with_nan(x) if isinstance(x, Scalar) else x for x in operands))
        value = result._column.tensor()
        return self._like(stand_in(result.example.astype("Int64" if integers.whole_of(value) else "Float64"), value))

    def __round__(self, ndigits: int | None = None) -> "Scalar":
        if self._is_numpy and ndigits is not None:
            return self._like(self._column.round(ndigits), is_numpy=True)
        if not self._is_number:
            raise unknown("round of anything but a number")
        return self._in_python(
            lambda values: python_numbers.rounded(values[0], ndigits, self._require), self._like(_widened(self._column))
        )

    def _replace(self, old: str, new: str, count: int = -1, /) -> "Scalar":
        return self._like(self._present().str.replace(old, new, n=count, regex=False))

    def __getitem__(self, key: Any) -> Any:
        if not self._column.cells().is_text or self._column.tensor().ragged:
            raise unknown("an index into anything but text")
        picked = self._like(self._present().str[key])
        return picked if isinstance(key, slice) else self._like(picked._present())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        x = self._column.cells()
        if x.is_text and name == "replace":
            return self._replace
        if x.is_text and name in _TEXT_METHODS:
            return lambda *args: self._like(_without_gaps(getattr(self._present().str, name)(*args)))
        if self._is_numpy and name in ("round", "clip", "astype"):
            return lambda *args, **kwargs: self.through(operator.methodcaller(name, *args, **kwargs), [self], {}, True)
        raise ExportError(f".{name} of one record's value cannot be traced: work on whole columns, as with .str or .dt")

    def __len__(self) -> int:
        raise ExportError("len() of one record's value cannot be traced: use .str.len() on the column")


def _without_gaps(column: Any) -> Any:
    """Of a result whose gaps were refused on the way in."""
    return column if column.cells().is_text else column.astype(bool)


class Row(Scalar):
    """What `apply(axis=1)` hands over: NumPy's scalars if the columns share a dtype, and else Python's values."""

    def __init__(self, frame: Any) -> None:
        dtypes = set(frame.dtypes)
        dtype = frame.example.iloc[0].dtype
        if dtype.kind in "biuf" and dtypes != {dtype}:
            frame = frame.astype(dtype)
        super().__init__(frame.copy(), is_numpy=True)
        vars(self).update(_has_numpy_values=isinstance(dtype, np.dtype) and dtype.kind in "biuf")

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, (Opaque, list, slice)):
            raise unknown("a row's index other than one label")
        column = self._column[key]
        return Scalar(column, is_numpy=True) if self._has_numpy_values else Scalar(_as_python(column))

    def __setitem__(self, key: Any, value: Any) -> None:
        self._column[key] = value._column if isinstance(value, Scalar) else value

    def __contains__(self, label: Any) -> bool:
        return label in self._column

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if hasattr(_SERIES, name) or name not in self._column:
            raise unknown(f".{name} of a row (for a column of that name, write row[{name!r}])")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def _widened(column: Any) -> Any:
    """Numbers in the widths of Python's."""
    x = column.cells()
    if integers.is_mixed(x.value):
        whole = integers.whole_of(x.value)
        assert whole
        wide = integers.Whole(whole.integers.cast("int64"), whole.rows)
        return _column_of(integers.mixed(wide, x.value.cast("float64")), column)
    value = settled(x) if x.dtype.kind == "b" else x.value
    if value.dtype == "uint64":
        value = require(value, value < 2**63, "an integer is too large for int64")
    return _column_of(value.cast({"f": "float64", "b": "bool"}.get(np.dtype(value.dtype).kind, "int64")), column)


def _as_python(column: Any, gap_is_nan: bool = False) -> Any:
    """The column with the values that Python is handed."""
    x = column.cells()
    if x.is_time or x.value.ragged:
        return column
    if x.is_text:
        return column if getattr(x.dtype, "na_value", None) is pd.NA else column.astype(object)
    if getattr(x.dtype, "na_value", None) is pd.NA and not gap_is_nan:
        return column.astype({"f": "Float64", "b": "boolean"}.get(x.dtype.kind, "Int64"))
    if whole := integers.whole_of(x.value, x.dtype):
        column = stand_in(column.example, integers.mixed(whole, x.value))
    return _widened(column)


def _result(given: Any, like: StandIn) -> Any:
    if isinstance(given, Scalar):
        return given._column
    if isinstance(given, Opaque) or not (is_missing(given) or np.isscalar(given)):
        raise unknown("a function of one value that gives anything but one value")
    return _column_of(for_each(like.table.column(0), constants([given])[0]), like)


def _gap_is_nan(series: Any) -> bool:
    """What pandas hands over for the gap of a nullable number differs by its version."""
    seen: list[Any] = []
    if getattr(series.dtype, "na_value", None) is pd.NA and series.dtype.kind in "iuf":
        _SERIES([None], dtype=series.dtype).map(seen.append)
    return bool(seen) and seen[0] is not pd.NA


def mapped(series: Any, function: Callable[[Any], Any], skips_gaps: bool = False) -> Any:
    x = series.cells()
    column, gaps = _as_python(series, _gap_is_nan(series)), is_gap(x) if skips_gaps or x.is_category else None
    if gaps is not None and not x.is_text and not x.is_time and not x.value.ragged:
        column = column.fillna(1)
    check_not_a_type_test(function)
    with on_one_value():
        result = _result(function(Scalar(column, skipped=gaps if skips_gaps else None)), series)
    value = result.tensor()
    if skips_gaps and gaps is not None and not result.cells().is_time:
        value = with_gaps(value, gaps) if "int" not in value.dtype else pick(Cells(gaps), Cells(None), Cells(value))
    if x.is_category:  # pandas maps the categories, and keeps the dtype if they stay distinct
        assert gaps is not None
        return stand_in(
            series.example.map(function), value if skips_gaps else require(value, ~gaps, "a category is missing")
        )
    example = result.example.infer_objects() if value.dtype == "string" else result.example
    return stand_in(example.rename(series.name), value)


def by_row(frame: Any, function: Callable[[Any], Any]) -> Any:
    row = Row(frame)
    with on_one_value():
        result = _result(function(row), frame)
    return result.rename(None) if result.ndim == 1 else result


def vectorized(vectorize: np.vectorize, *args: Any, **kwargs: Any) -> Any:
    if vectorize.signature or vectorize.excluded:
        raise unknown("numpy.vectorize with a signature or with excluded arguments")
    check_not_a_type_test(vectorize.pyfunc)
    like = next(x for x in (*args, *kwargs.values()) if isinstance(x, StandIn))

    def one(x: Any) -> Any:
        if not isinstance(x, StandIn):
            return x
        if x.ndim != 1 or x.cells().is_time:
            raise unknown("numpy.vectorize on a table or on times")
        return Scalar(_as_python(stand_in(_SERIES(np.asarray(x.example)), x.table)))

    scalars, named = list(map(one, args)), {name: one(x) for name, x in kwargs.items()}
    with on_one_value():
        result = _result(vectorize.pyfunc(*scalars, **named), like).to_numpy(copy=True)
    return result.astype(vectorize.otypes[0]) if vectorize.otypes else result


def _define_operator(name: str, ufunc: Any) -> None:
    operate = getattr(operator, f"__{name}__")
    setattr(Scalar, f"__{name}__", lambda self, *other: self._operate(ufunc, operate, self, *other))
    if name in BINARY:
        setattr(Scalar, f"__r{name}__", lambda self, other: self._operate(ufunc, operate, other, self))


for _name, _ufunc in (BINARY | ORDERINGS | UNARY).items():
    _define_operator(_name, _ufunc)
