"""What all stand-ins share.

A stand-in has the pipeline's columns, and a few rows of what the library has in its place. Each call runs on those rows
too, so the library itself checks the arguments and decides the labels, the shape and the dtypes of the result.
"""

from __future__ import annotations

import contextlib
import datetime
import functools
import itertools
import operator
import weakref
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, ClassVar, NoReturn

import numpy as np

from tensord._arrays.exact import is_from
from tensord._graph import Input, Sparse, Table, Value, op, require
from tensord._trace.arithmetic import COMPARISONS, DIVISIONS, apply_ufunc, divided
from tensord._trace.calendar_cells import SPANS
from tensord._trace.cells import Cells, any_gap, is_float, is_missing, with_gaps
from tensord._trace.integers import is_mixed, upstream
from tensord._trace.lists import by_item, check_goes_by_item
from tensord._trace.memory import after_write
from tensord._trace.refusals import across_rows, by_position, check_arguments, refusing, unknown, unknown_call
from tensord._trace.spelt_numbers import spellings
from tensord._trace.times import apply_to_times, count_of
from tensord.errors import ExportError

Method = Callable[..., Any]
NUMPY_CALLS: dict[Any, Method] = {}  # the traced form of each NumPy function
_ALIVE: ContextVar[list[weakref.ref[StandIn]]] = ContextVar("alive")


@contextlib.contextmanager
def sharing_memory() -> Iterator[None]:
    """A write to one of the stand-ins made meanwhile reaches those that are views of the same memory."""
    token = _ALIVE.set([])
    try:
        yield
    finally:
        _ALIVE.reset(token)


class HookableError(ExportError):
    """What was refused may be traced once the user's functions have the code of `per_value.hooks`."""


class RowLoopError(HookableError):
    """Python has asked a stand-in for its rows."""


class Opaque:
    """Stands for something of the library's that can be passed on, and refuses all else."""

    example: Any

    def __init__(self, example: Any) -> None:
        self.example = example

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "example" or not hasattr(type(self.example), name):
            raise AttributeError(f"{type(self.example).__name__!r} object has no attribute {name!r}")
        if isinstance(self, OneValue):  # a row is a Series too, but its items are one record's
            raise unknown(f"{type(self.example).__name__}.{name} of one record")
        return refusing(type(self.example).__name__, name, getattr(type(self.example), name))

    def __bool__(self) -> NoReturn:
        raise ExportError(
            "Python's if, and, or, not, min and max cannot follow a value that differs by record. "
            "Use numpy.where, numpy.select, &, |, ~, numpy.minimum or numpy.maximum"
        )

    def __len__(self) -> int:
        raise across_rows("len()")

    def __iter__(self) -> Iterator[Any]:
        raise RowLoopError("a loop over the rows cannot be traced: use apply, a list comprehension or whole columns")

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise HookableError(unknown("a call that needs the column's actual values").reason)

    __float__ = __int__ = __index__ = __complex__ = __reduce_ex__ = __array__

    def __repr__(self, *_: Any) -> NoReturn:
        raise ExportError(
            "str, repr and formatting cannot follow a value that differs by record. "
            "Use astype(str), .str and + on whole columns"
        )

    __str__ = __format__ = __repr__

    def __hash__(self) -> NoReturn:
        raise HookableError(
            "a set or a dict cannot be asked for a value that differs by record. Use isin or map(dict) on the column"
        )

    def __eq__(self, other: object) -> Any:
        raise unknown(f"comparing this {type(self.example).__name__}")


class OneValue(Opaque):
    """Stands for one record's value, or row."""

    __array_priority__ = __pandas_priority__ = 10_000

    def through(self, function: Method, args: Any, kwargs: Any) -> Any:
        """What the function gives for one value."""
        raise NotImplementedError


class RowCount(Opaque):
    """`shape[0]`, which only `reshape` and the makers of constants take."""

    def __init__(self, owner: StandIn) -> None:
        super().__init__(owner.example.shape[0] if hasattr(owner.example, "shape") else len(owner.example))
        self.owner = owner

    def __index__(self) -> NoReturn:
        raise HookableError(across_rows("the number of rows").reason)

    def __eq__(self, other: object) -> Any:
        return isinstance(other, RowCount) or not self > other

    def __gt__(self, other: object) -> Any:
        return (type(other) is int and other == 0) or self.__index__()  # a batch is never empty

    def __repr__(self, *_: Any) -> Any:
        return "rows"  # so that a shape can be printed

    __str__ = __format__ = __repr__

    __hash__ = __index__


class StandIn(Opaque):
    __array_priority__ = __pandas_priority__ = 10_000  # a real array or frame leaves an operator to the stand-in
    _kinds: ClassVar[dict[str, type[StandIn]]] = {}
    table: Table

    def __init_subclass__(cls, stands_for: tuple[str, ...] = ()) -> None:
        cls._kinds.update(dict.fromkeys(stands_for, cls))

    def __init__(self, example: Any, table: Table) -> None:
        vars(self).update(example=example, table=table)
        _ALIVE.get([]).append(weakref.ref(self))

    def __copy__(self, *_: Any) -> Any:
        return self.copy()

    __deepcopy__ = __copy__

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance(x, pandas.DataFrame)` takes the branch that it takes on real data."""
        return type(self.example)

    @property
    def ndim(self) -> int:
        return getattr(self.example, "ndim", 1)

    @property
    def shape(self) -> tuple[Any, ...]:
        return RowCount(self), *self.example.shape[1:]

    def become(self, other: StandIn) -> StandIn:
        vars(self).update(vars(other))
        return self

    def write(self, table: Table, change: Callable[[Any], object]) -> StandIn:
        """Takes `table` as its columns. `change` makes the same write on the example, in place."""
        old = self.table
        change(self.example)
        alive = _ALIVE.get([])
        alive[:] = [reference for reference in alive if reference() is not None]
        for other in [reference() for reference in alive]:
            if other is not None and other is not self:
                vars(other)["table"] = after_write(other.table, other.example, old, table, self.example)
        vars(self)["table"] = table
        return self

    def overwrite(self, result: StandIn, change: Callable[[Any], object]) -> StandIn:
        """Writes a result of its own shape into it. An array keeps its dtype, and pandas takes the result's."""
        if isinstance(self.example, np.ndarray) and self.example.dtype != object:
            result = result.astype(self.example.dtype)
        return self.write(result.table, change)

    def cells(self, positions: list[int] | None = None) -> Cells:
        """Columns of one dtype: `[B]` for one of them, and `[B,K]` for more."""
        positions = positions or [0]
        value = self.table.column(positions[0]) if len(positions) == 1 else self.table.select(positions).matrix()
        return Cells(value, dtypes_of(self.example)[positions[0]])

    def tensor(self) -> Value:
        return self.table.column(0) if self.ndim == 1 else self.table.matrix()

    def offer(self, constants: Any) -> None:
        """Has the proof try these in the inputs that it is computed from, since the result changes at them."""
        plain = [x for x in np.asarray(constants, object).flat if isinstance(x, (str, int, float, np.number))]
        derived = []
        for i, (dtype, held) in enumerate(zip(dtypes_of(self.example), self.table.dtypes, strict=True)):
            if dtype.kind in "mM":
                self._offer_time(i, constants, dtype)
            elif self.table.source(i):
                self.table.offer(i, [x for x in plain if isinstance(x, str) == (held == "string")])
            else:
                derived.append(i)
        blocks = [part.block for part in self.table.select(derived).parts] if derived else []
        values = upstream(block for block in blocks if isinstance(block, Value))
        plain += spellings(values, plain)
        for value in values:
            if isinstance(value.origin, Input) and "unit" not in value.origin.keys:
                for source in value.origin.sources:
                    source.offered.extend(x for x in plain if isinstance(x, str) == (value.dtype == "string"))

    def _offer_time(self, position: int, constant: Any, dtype: Any) -> None:
        source = self.table.source(position)
        if source and isinstance(constant, (str, datetime.datetime, datetime.timedelta)) and not is_missing(constant):
            source.offered.append(count_of(constant, dtype))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if method == "__call__" and list(kwargs) == ["out"]:
            return into(kwargs["out"][0], ufunc(*inputs))
        if method == "__call__" and kwargs.keys() == {"out", "where"}:
            [out] = kwargs["out"]
            return into(out, np.where(kwargs["where"], ufunc(*inputs), out))
        if method != "__call__" or kwargs:
            raise unknown(f"{ufunc.__name__} with {', '.join(kwargs) or method}")
        if ufunc is np.divmod:
            return np.floor_divide(*inputs), np.remainder(*inputs)
        if ufunc.nout > 1:
            raise unknown(f"the ufunc {ufunc.__name__}")
        if ufunc is np.matmul:
            return NUMPY_CALLS[np.dot](*inputs)
        return applied(ufunc, ufunc, *inputs)

    def __array_function__(self, function: Any, _: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if function not in NUMPY_CALLS:
            raise unknown_call("numpy", function.__name__, function, args, kwargs)
        out = kwargs.pop("out", None)
        result = NUMPY_CALLS[function](*args, **kwargs)
        return result if out is None else into(out, result)


def into(out: Any, result: StandIn) -> StandIn:
    """NumPy's `out=`."""
    if not isinstance(out, StandIn) or not isinstance(out.example, np.ndarray) or out.shape != result.shape:
        raise unknown("out= with anything but a traced array of the result's shape")
    return out.overwrite(result, lambda example: np.copyto(example, result.example))


def dtypes_of(example: Any) -> list[Any]:
    if is_from(example, "pandas", "DataFrame"):
        return list(example.dtypes)
    shape: tuple[int, ...] = getattr(example, "shape", ())
    return [getattr(example, "dtype", np.dtype(object))] * (shape[1] if len(shape) > 1 else 1)


_PLAIN = frozenset([str, int, float])  # pandas passes long lists of these to the NumPy functions that are swapped


def holds_stand_in(given: Any) -> bool:
    if isinstance(given, Opaque):
        return True
    if type(given) is dict:
        return any(map(holds_stand_in, given.values()))
    if type(given) not in (list, tuple):
        return False
    return not _PLAIN.issuperset(map(type, given)) and any(map(holds_stand_in, given))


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
        self.write(result.table, lambda x: getattr(x, name)(*examples(args), inplace=True, **examples(kwargs)))
        return None

    return call


def _conformed(value: Value, dtype: Any) -> Value:
    """In the library's dtype, unless it is a float that carries the gaps of integers or bools."""
    if dtype.kind not in "biuf" or value.dtype == "string" or (is_float(value) and dtype.kind != "f"):
        return value
    return value.cast(np.dtype(dtype.type).name)


def _by_column(constant: Any, out: Any) -> Any:
    """A scalar, or an array with an item for each column of `out`."""
    if type(constant) is dict and hasattr(out, "columns"):
        return np.array([constant.get(label, np.nan) for label in out.columns])
    if np.ndim(constant) == 0:
        return constant[()] if isinstance(constant, np.ndarray) else constant
    if is_from(constant, "pandas", "Series") and hasattr(out, "columns"):
        return constant.reindex(out.columns).to_numpy()
    array = np.asarray(constant)
    if array.ndim == out.ndim and len(array) != 1:
        raise by_position("a constant with a value for each row")
    return np.broadcast_to(array.reshape(-1), len(dtypes_of(out)))


def _lined_up(operand: Any, out: Any, down_rows: bool) -> Any:
    if not isinstance(operand, StandIn):
        return _by_column(operand, out)
    if operand.ndim != out.ndim and not down_rows:
        raise across_rows("broadcasting a column along the rows of a table (use x[:, None], or axis=0)")
    if hasattr(operand.example, "columns") and hasattr(out, "columns") and not operand.columns.equals(out.columns):
        return operand[out.columns]  # type: ignore[index]
    return operand


def _exact_columns(x: StandIn, picks: bool) -> list[int | None]:
    """The position of each column whose digits a matrix would lose, and None for the others."""
    blocks = [part.block for part in x.table.parts for _ in part.positions]
    may_get_gaps = picks and hasattr(x.example, "iloc")
    return [
        i if is_mixed(block) or (dtype.kind in "iu" and (may_get_gaps or not isinstance(dtype, np.dtype))) else None
        for i, (block, dtype) in enumerate(zip(blocks, dtypes_of(x.example), strict=True))
    ]


def elementwise(
    out: Any, compute: Callable[..., Value], *operands: Any, down_rows: bool = False, picks: bool = False
) -> Table:
    """Calls `compute(dtype of the result, *cells)` once for each run of columns that are alike in every operand.

    With `down_rows`, an operand of one dimension has a value for each row of a table. With `picks`, pandas may
    give integers a gap, so each such column is computed by itself.
    """
    operands = tuple(_lined_up(operand, out, down_rows) for operand in operands)
    results = dtypes_of(out)
    wide = [x for x in operands if isinstance(x, StandIn) and x.table.width > 1]
    alone = [_exact_columns(x, picks) for x in wide]
    kinds = list(
        zip(results, *alone, *(x.table.dtypes for x in wide), *(dtypes_of(x.example) for x in wide), strict=True)
    )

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
    if dtype.kind == "m" or any(x.is_time for x in operands):
        return apply_to_times(ufunc, dtype, *operands)
    is_narrow = dtype.kind in "iu" and np.dtype(dtype.type).itemsize < 8
    result = apply_ufunc(ufunc, *operands, may_wrap=is_narrow)
    if ufunc.__name__ in COMPARISONS and not isinstance(dtype, np.dtype):  # pandas' nullable dtypes give NA for NA
        return with_gaps(result, any_gap(*operands))
    return result


def _zero_gives_floats(library: Method, operands: tuple[Any, ...]) -> bool:
    top, bottom = examples(operands)
    with np.errstate(all="ignore"):
        return all(dtype.kind == "f" for dtype in dtypes_of(library(top, bottom * 0)))


def _division_cells(ufunc: np.ufunc, zero_gives_floats: Callable[[], bool], dtype: Any, a: Cells, b: Cells) -> Value:
    if any(x.is_time or x.is_text or x.is_category for x in (a, b)):
        return ufunc_cells(ufunc, dtype, a, b)
    return divided(ufunc, a, b, zero_gives_floats)


def _holds_lists(operand: Any) -> bool:
    return isinstance(operand, StandIn) and any(
        part.block.ragged for part in operand.table.parts if isinstance(part.block, Value)
    )


def _applied_to_items(ufunc: np.ufunc, library: Method, operands: list[Any]) -> StandIn:
    check_goes_by_item(ufunc, examples(operands))
    result = by_item(ufunc, [x.tensor() if isinstance(x, StandIn) else x for x in operands], examples(operands))
    return stand_in(library(*examples(operands)), result)


def _is_dates(x: Any) -> bool:
    if not isinstance(x, StandIn):
        return type(x) is datetime.date
    return is_from(x.example, "pandas", "Series") and x.example.dtype == object and x.tensor() in SPANS


def _as_midnights(x: Any) -> Any:
    """The differences of dates are held as pandas' durations, though it may have them as Python's."""
    if not isinstance(x, StandIn):
        return np.datetime64(x, "s")
    start = require(
        SPANS[x.tensor()].start, ~any_gap(x.cells()), "a date is missing, and pandas cannot subtract it alone"
    )
    return stand_in(x.example.astype("M8[s]"), start)


def applied(ufunc: np.ufunc, library: Method, *operands: Any, down_rows: bool = False) -> StandIn:
    """The ufunc's result, of the kind that `library` gives for the same operands."""
    if any(map(_holds_lists, operands)):
        return _applied_to_items(ufunc, library, list(operands))
    if ufunc is np.subtract and all(map(_is_dates, operands)):
        library(*examples(operands))
        operands = tuple(map(_as_midnights, operands))
    out = library(*examples(operands))
    if hasattr(out, "iloc") and ufunc in BINARY.values():  # pandas takes NumPy's numbers for Python's, which are weak
        operands = tuple(x.item() if isinstance(x, np.generic) and x.dtype.kind in "iuf" else x for x in operands)
    if ufunc.__name__ in COMPARISONS:
        for column, other in itertools.permutations(operands):
            if isinstance(column, StandIn) and not isinstance(other, Opaque):
                column.offer(other)
    compute = functools.partial(ufunc_cells, ufunc)
    if ufunc.__name__ in DIVISIONS and isinstance(operands[1], StandIn):
        compute = functools.partial(_division_cells, ufunc, functools.partial(_zero_gives_floats, library, operands))
    table = elementwise(out, compute, *operands, down_rows=down_rows)
    if hasattr(out, "tocsr") and table.graph.stores_zeros and ufunc in _KEEPING_ENTRIES:
        table = _at_stored_entries(table, operands)
    return stand_in(out, table)


_KEEPING_ENTRIES = (np.multiply, np.divide, np.power, np.negative, np.absolute)


def _at_stored_entries(result: Table, operands: tuple[Any, ...]) -> Table:
    """SciPy keeps a lone sparse operand's entries, even where they become 0. Of two, it keeps what is not 0."""
    sparse = [x for x in operands if isinstance(x, StandIn) and hasattr(x.example, "tocsr")]
    if len(sparse) != 1 or sparse[0].table.width != result.width:
        return result
    stored = sparse[0].table.rows().indices
    return Table.of(Sparse(stored, op("SequenceGather", result.matrix(), stored), result.width))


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
    "lshift": np.left_shift,
    "rshift": np.right_shift,
}
ORDERINGS = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}
UNARY = {"neg": np.negative, "pos": np.positive, "abs": np.absolute, "invert": np.invert}


def _define_operator(name: str, ufunc: Any) -> None:
    library = getattr(operator, f"__{name}__")
    setattr(StandIn, f"__{name}__", lambda *operands: applied(ufunc, library, *operands))
    if name in BINARY:
        setattr(StandIn, f"__r{name}__", lambda self, other: applied(ufunc, library, other, self))
        in_place = getattr(operator, f"__i{name}__")

        def update(self: StandIn, other: Any) -> StandIn:
            result = applied(ufunc, library, self, other)
            return result if _holds_lists(self) else self.overwrite(result, lambda x: in_place(x, examples(other)))

        setattr(StandIn, f"__i{name}__", update)


for _name, _ufunc in (BINARY | ORDERINGS | UNARY).items():
    _define_operator(_name, _ufunc)
