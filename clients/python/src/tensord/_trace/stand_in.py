"""What all stand-ins share.

A stand-in has the pipeline's columns, and a few rows of what the library has in its place. Each call runs on those rows
too, so the library itself checks the arguments and decides the labels, the shape and the dtypes of the result.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NoReturn

import numpy as np

from tensord._arrays.exact import is_from
from tensord._graph import Table, Value
from tensord._trace.arithmetic import COMPARISONS, apply_ufunc
from tensord._trace.cells import Cells, any_gap, is_float, with_gaps
from tensord._trace.refusals import across_rows, check_arguments, unknown, unknown_call
from tensord._trace.times import apply_to_times
from tensord.errors import ExportError

Method = Callable[..., Any]
NUMPY_CALLS: dict[Any, Method] = {}  # the traced form of each NumPy function


class Opaque:
    """Stands for something of the library's that can be passed on, and refuses all else."""

    example: Any

    def __init__(self, example: Any) -> None:
        self.example = example

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "example" or not hasattr(type(self.example), name):
            raise AttributeError(f"{type(self.example).__name__!r} object has no attribute {name!r}")
        raise unknown_call(type(self.example).__name__, name)

    def __bool__(self) -> NoReturn:
        raise ExportError(
            "Python's if, and, or, not, min and max cannot follow a value that differs by record. "
            "Use numpy.where, numpy.select, &, |, ~, numpy.minimum or numpy.maximum"
        )

    def __len__(self) -> int:
        raise across_rows("len()")

    def __iter__(self) -> Iterator[Any]:
        raise ExportError("a loop over the rows cannot be traced: work on whole columns, as with .str or numpy.where")

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise unknown("a call that needs the column's actual values")

    __float__ = __int__ = __index__ = __format__ = __array__


class RowCount(Opaque):
    """`shape[0]`, which only `reshape` takes."""

    def __index__(self) -> NoReturn:
        raise across_rows("the number of rows")


class StandIn(Opaque):
    __array_priority__ = __pandas_priority__ = 10_000  # a real array or frame leaves an operator to the stand-in
    _kinds: ClassVar[dict[str, type[StandIn]]] = {}
    table: Table

    def __init_subclass__(cls, stands_for: tuple[str, ...] = ()) -> None:
        cls._kinds.update(dict.fromkeys(stands_for, cls))

    def __init__(self, example: Any, table: Table) -> None:
        vars(self).update(example=example, table=table)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance(x, pandas.DataFrame)` takes the branch that it takes on real data."""
        return type(self.example)

    @property
    def ndim(self) -> int:
        return getattr(self.example, "ndim", 1)

    @property
    def shape(self) -> tuple[Any, ...]:
        return RowCount(self.example.shape[0]), *self.example.shape[1:]

    def become(self, other: StandIn) -> StandIn:
        vars(self).update(vars(other))
        return self

    def cells(self, positions: list[int] | None = None) -> Cells:
        """Columns of one dtype: `[B]` for one of them, and `[B,K]` for more."""
        positions = positions or [0]
        value = self.table.column(positions[0]) if len(positions) == 1 else self.table.select(positions).matrix()
        return Cells(value, dtypes_of(self.example)[positions[0]])

    def tensor(self) -> Value:
        return self.table.column(0) if self.ndim == 1 else self.table.matrix()

    def offer(self, constants: Any) -> None:
        """Has the proof try these, since the result changes at them."""
        plain = [x for x in np.asarray(constants, object).flat if isinstance(x, (str, int, float, np.number))]
        for i, (dtype, held) in enumerate(zip(dtypes_of(self.example), self.table.dtypes, strict=True)):
            if dtype.kind not in "mM":
                self.table.offer(i, [x for x in plain if isinstance(x, str) == (held == "string")])

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> StandIn:
        if method != "__call__" or kwargs:
            raise unknown(f"{ufunc.__name__} with {', '.join(kwargs) or method}")
        if ufunc is np.matmul:
            return NUMPY_CALLS[np.dot](*inputs)  # type: ignore[no-any-return]
        return applied(ufunc, ufunc, *inputs)

    def __array_function__(self, function: Any, _: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if function not in NUMPY_CALLS:
            raise unknown_call("numpy", function.__name__)
        return NUMPY_CALLS[function](*args, **kwargs)


def dtypes_of(example: Any) -> list[Any]:
    if is_from(example, "pandas", "DataFrame"):
        return list(example.dtypes)
    shape: tuple[int, ...] = getattr(example, "shape", ())
    return [getattr(example, "dtype", np.dtype(object))] * (shape[1] if len(shape) > 1 else 1)


def holds_stand_in(given: Any) -> bool:
    if isinstance(given, Opaque):
        return True
    if type(given) is dict:
        return any(map(holds_stand_in, given.values()))
    return type(given) in (list, tuple) and any(map(holds_stand_in, given))


def examples(given: Any) -> Any:
    """The same arguments, with its example in place of each stand-in."""
    if isinstance(given, Opaque):
        return given.example
    if type(given) is dict:
        return {key: examples(value) for key, value in given.items()}
    return type(given)(map(examples, given)) if type(given) in (list, tuple) else given


def stand_in(example: Any, columns: Table | Value) -> StandIn:
    kind = next(
        (StandIn._kinds[base.__name__] for base in type(example).__mro__ if base.__name__ in StandIn._kinds), None
    )
    if kind is None:
        raise unknown(f"a {type(example).__name__}")
    return kind(example, columns if isinstance(columns, Table) else Table.of(columns))


def traced(library: Method, implementation: Method, name: str) -> Method:
    """`implementation` takes the library's result on the examples, then its arguments, and gives the columns."""

    def call(*args: Any, **kwargs: Any) -> StandIn:
        check_arguments(name, implementation, (None, *args), kwargs)
        out = library(*examples(args), **examples(kwargs))
        return stand_in(out, implementation(out, *args, **kwargs))

    return call


def method(implementation: Method, name: str = "") -> Method:
    """A traced method of a stand-in. The library's result comes after `self`."""
    name = name or implementation.__name__

    def call(self: Any, /, *args: Any, inplace: bool = False, **kwargs: Any) -> StandIn | None:
        check_arguments(name, implementation, (self, None, *args), kwargs)
        out = getattr(self.example, name)(*examples(args), **examples(kwargs))
        result = stand_in(out, implementation(self, out, *args, **kwargs))
        if not inplace:
            return result
        self.become(result)
        return None

    return call


def _conformed(value: Value, dtype: Any) -> Value:
    """In the library's dtype, unless it is a float that carries the gaps of integers or bools."""
    if dtype.kind not in "biuf" or value.dtype == "string" or (is_float(value) and dtype.kind != "f"):
        return value
    return value.cast(np.dtype(dtype.type).name)


def _by_column(constant: Any, out: Any) -> Any:
    """A scalar, or an array with an item for each column of `out`."""
    if np.ndim(constant) == 0:
        return constant[()] if isinstance(constant, np.ndarray) else constant
    if is_from(constant, "pandas", "Series") and hasattr(out, "columns"):
        return constant.reindex(out.columns).to_numpy()
    array = np.asarray(constant)
    if array.ndim == out.ndim and len(array) != 1:
        raise across_rows("a constant with a value for each row")
    return np.broadcast_to(array.reshape(-1), len(dtypes_of(out)))


def _lined_up(operand: Any, out: Any, down_rows: bool) -> Any:
    if not isinstance(operand, StandIn):
        return _by_column(operand, out)
    if operand.ndim != out.ndim and not down_rows:
        raise across_rows("broadcasting a column along the rows of a table (use x[:, None], or axis=0)")
    if hasattr(operand.example, "columns") and hasattr(out, "columns") and not operand.columns.equals(out.columns):
        return operand[out.columns]  # type: ignore[index]
    return operand


def elementwise(out: Any, compute: Callable[..., Value], *operands: Any, down_rows: bool = False) -> Table:
    """Calls `compute(dtype of the result, *cells)` once for each run of columns that are alike in every operand.

    With `down_rows`, an operand of one dimension has a value for each row of a table.
    """
    operands = tuple(_lined_up(operand, out, down_rows) for operand in operands)
    results = dtypes_of(out)
    wide = [x for x in operands if isinstance(x, StandIn) and x.table.width > 1]
    kinds = list(zip(results, *(x.table.dtypes for x in wide), *(dtypes_of(x.example) for x in wide), strict=True))

    def cells(operand: Any, run: list[int]) -> Cells:
        if not isinstance(operand, StandIn):
            if not isinstance(operand, np.ndarray):
                return Cells(operand)
            return Cells(operand[run] if len(run) > 1 else operand[run[0]])
        if operand.table.width > 1:
            return operand.cells(run)
        return operand.cells() if len(run) == 1 else Cells(operand.table.matrix(), operand.cells().dtype)

    blocks = []
    for (dtype, *_), group in itertools.groupby(range(len(results)), kinds.__getitem__):
        run = list(group)
        blocks.append(Table.of(_conformed(compute(dtype, *(cells(x, run) for x in operands)), dtype)))
    return Table.join(blocks)


def ufunc_cells(ufunc: np.ufunc, dtype: Any, *operands: Cells) -> Value:
    if any(x.is_time for x in operands):
        return apply_to_times(ufunc, dtype, *operands)
    result = apply_ufunc(ufunc, *operands)
    if ufunc.__name__ in COMPARISONS and not isinstance(dtype, np.dtype):  # pandas' nullable dtypes give NA for NA
        return with_gaps(result, any_gap(*operands))
    return result


def applied(ufunc: np.ufunc, library: Method, *operands: Any, down_rows: bool = False) -> StandIn:
    """The ufunc's result, of the kind that `library` gives for the same operands."""
    out = library(*examples(operands))
    if hasattr(out, "iloc") and ufunc in BINARY.values():  # pandas takes NumPy's numbers for Python's, which are weak
        operands = tuple(x.item() if isinstance(x, np.generic) and x.dtype.kind in "iuf" else x for x in operands)
    if ufunc.__name__ in COMPARISONS:
        for column, other in itertools.permutations(operands):
            if isinstance(column, StandIn) and not isinstance(other, Opaque):
                column.offer(other)
    return stand_in(out, elementwise(out, functools.partial(ufunc_cells, ufunc), *operands, down_rows=down_rows))


BINARY = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "floordiv": np.floor_divide,
    "mod": np.remainder,
    "pow": np.power,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
ORDERINGS = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}
_UNARY = {"neg": np.negative, "pos": np.positive, "abs": np.absolute, "invert": np.invert}


def _define_operator(name: str, ufunc: Any) -> None:
    library = getattr(operator, f"__{name}__")
    setattr(StandIn, f"__{name}__", lambda *operands: applied(ufunc, library, *operands))
    if name in BINARY:
        setattr(StandIn, f"__r{name}__", lambda self, other: applied(ufunc, library, other, self))
        setattr(StandIn, f"__i{name}__", lambda self, other: self.become(applied(ufunc, library, self, other)))


for _name, _ufunc in (BINARY | ORDERINGS | _UNARY).items():
    _define_operator(_name, _ufunc)
