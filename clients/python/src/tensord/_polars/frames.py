"""Stand-ins for a DataFrame, a LazyFrame and a Series. Each call also runs on a few real rows."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tensord._graph import Table
from tensord._lowering.joins import matching_rows
from tensord._polars.callbacks import NUMPY_CURVES, NUMPY_METHODS
from tensord._polars.casts import cast
from tensord._polars.choices import key
from tensord._polars.columns import Column, Fault, across_rows, gathered, unknown
from tensord._polars.expressions import Scope, check_version, with_rows
from tensord._polars.lists import fields
from tensord._polars.tables import column_of, table_of
from tensord._proof.polars_rows import as_example, to_polars
from tensord._trace.fitted_calls import rebound
from tensord._trace.integers import plain
from tensord._trace.patches import swapped
from tensord._trace.refusals import picks_rows
from tensord._trace.stand_in import Opaque, RowCount, StandIn, examples, stand_in
from tensord.errors import ExportError

FRAME_METHODS = (
    *("cast", "clone", "collect", "drop", "fill_nan", "fill_null", "get_column", "hstack", "join", "lazy"),
    *("max_horizontal", "mean_horizontal", "min_horizontal", "pipe", "rechunk", "rename", "select", "sum_horizontal"),
    *("to_numpy", "to_pandas", "to_series", "unnest", "with_columns"),
)
_ACROSS_ROWS = """bottom_k count describe gather_every group_by group_by_dynamic
    head height interpolate is_duplicated is_empty is_unique join_asof limit max mean median min n_unique null_count
    pivot quantile reverse rolling sample shift slice sort std sum tail to_dummies top_k transpose unique unpivot
    value_counts var with_row_index""".split()  # noqa: SIM905
_FILTERS = ("drop_nans", "drop_nulls", "explode", "filter", "remove")
_ABOUT_COLUMNS = ("columns", "dtypes", "schema", "width", "collect_schema", "get_column_index", "name", "dtype")
_OPERATORS = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")


class _Traced(Opaque):
    __array_priority__ = 10_000

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance` takes the branch that it takes on real data."""
        return type(self.example)

    @property
    def shape(self) -> tuple[Any, ...]:
        return RowCount(self.example.shape[0]), *self.example.shape[1:]

    def __getattr__(self, name: str) -> Any:
        if name in _ABOUT_COLUMNS:
            return getattr(self.example, name)
        if name in ("_df", "_ldf", "_s"):
            raise ExportError('this call needs the actual rows. In an expression, write pl.col("x") and not df["x"]')
        if name.startswith("_") or name == "example" or not hasattr(type(self.example), name):
            raise AttributeError(f"{type(self.example).__name__!r} object has no attribute {name!r}")
        if name in _FILTERS:
            raise picks_rows(
                f"{type(self.example).__name__}.{name}", "Use fill_null, or give the condition as an output"
            )
        raise (across_rows if name in _ACROSS_ROWS else unknown)(f"{type(self.example).__name__}.{name}")

    def __bool__(self) -> Any:
        raise ExportError(
            "Python's if, and, or and not cannot follow a value that differs by record. Use pl.when, & or |"
        )

    def table(self) -> Table:
        raise NotImplementedError

    def to_pandas(self) -> StandIn:
        return stand_in(self.example.to_pandas(), self.table())

    def to_numpy(self, **options: Any) -> StandIn:
        if options.get("structured"):
            raise unknown("to_numpy with structured")
        array, table = self.example.to_numpy(**options), self.table()
        if any(dtype == pl.Date for dtype in getattr(self.example, "dtypes", None) or [self.example.dtype]):
            raise unknown("to_numpy of dates")
        if array.dtype.kind == "f":  # its integers are rounded now
            table = Table.join([Table.of(plain(table.column(i))) for i in range(table.width)])
        has_gaps = any(dtype.startswith("float") for dtype in table.dtypes)
        if array.dtype.kind == "f" or (array.dtype.kind in "biu" and not has_gaps):
            table = table.cast(array.dtype.name)
        return stand_in(np.array(array), table)

    def as_result(self) -> StandIn:
        """For what follows the function, which has pandas' form of every table."""
        return stand_in(as_example(self.example), self.table())

    def pipe(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return function(self, *args, **kwargs)


def _flat(given: Iterable[Any]) -> Iterator[Any]:
    for one in given:
        if not isinstance(one, (Opaque, pl.Series, pl.Expr)) and isinstance(one, (list, tuple, Iterator)):
            yield from _flat(one)
        else:
            yield one


class Frame(_Traced):
    def __init__(self, example: Any, columns: Mapping[str, Column], faults: Sequence[Fault] = ()) -> None:
        """A lazy frame has an eager one in `_rows`."""
        super().__init__(example)
        self._rows: pl.DataFrame = example.collect() if isinstance(example, pl.LazyFrame) else example
        self._columns = {
            name: replace(columns[name], faults=()) if columns[name].faults else columns[name]
            for name in self._rows.columns
        }
        self._faults = tuple(dict.fromkeys([*faults, *(fault for x in columns.values() for fault in x.faults)]))

    def _after(self, rows: pl.DataFrame, columns: Mapping[str, Column]) -> Frame:
        return Frame(rows.lazy() if isinstance(self.example, pl.LazyFrame) else rows, columns, self._faults)

    def table(self) -> Table:
        return table_of(list(self._columns.values()), self._rows, self._faults)

    def _computed(self, given: Iterable[Any], named: Mapping[str, Any], keeps_others: bool) -> Frame:
        scope, columns, arguments = Scope(self._rows, self._columns), [], []
        for name, one in [*((None, one) for one in _flat(given)), *named.items()]:
            if type(one) is Series:
                columns.append(one.column)
                argument: Any = one.example
            elif isinstance(one, (Opaque, pl.Series, np.ndarray)):
                raise ExportError("a new column must be an expression, or a Series that is computed from the frame")
            else:
                argument = one if isinstance(one, pl.Expr) else pl.col(one) if isinstance(one, str) else pl.lit(one)
                columns += [with_rows(x, list(self._columns.values())) for x in scope.lowered(argument)]
            arguments.append(argument if name is None else argument.alias(name))
        made = self._rows.select(arguments)
        if made.width != len(columns):
            raise unknown("expression with these several results")
        if made.height != self._rows.height and not keeps_others:
            raise across_rows("a select of nothing but constants")
        new = dict(zip(made.columns, columns, strict=True))
        if keeps_others:
            return self._after(self._rows.with_columns(arguments), self._columns | new)
        return self._after(made, new)

    def select(self, *expressions: Any, **named: Any) -> Frame:
        return self._computed(expressions, named, keeps_others=False)

    def with_columns(self, *expressions: Any, **named: Any) -> Frame:
        return self._computed(expressions, named, keeps_others=True)

    select_seq, with_columns_seq = select, with_columns

    def hstack(self, columns: Any) -> Frame:
        added = [Series(x, columns._column(x.name)) for x in columns._rows] if type(columns) is Frame else columns
        self._rows.hstack(examples(added))
        return self.with_columns(added)

    def drop(self, *names: Any, strict: bool = True) -> Frame:
        return self._after(self._rows.drop(*names, strict=strict), self._columns)

    def rename(self, mapping: Any, *, strict: bool = True) -> Frame:
        rows = self._rows.rename(mapping, strict=strict)
        return self._after(rows, dict(zip(rows.columns, self._columns.values(), strict=True)))

    def cast(self, dtypes: Any, *, strict: bool = True) -> Frame:
        rows = self._rows.cast(dtypes, strict=strict)
        return self._after(rows, {name: cast(x, rows.schema[name], strict=strict) for name, x in self._columns.items()})

    def _filled(self, method: str, hole: Any, value: Any, **options: Any) -> Frame:
        """polars shows which columns it fills, in a row of nothing but holes."""
        if isinstance(value, pl.Expr):
            return self.with_columns(getattr(pl.all() if hole is None else pl.selectors.float(), method)(value))
        schema = self._rows.schema
        holes = pl.DataFrame({name: [hole if dtype.is_float() else None] for name, dtype in schema.items()}, schema)
        after = getattr(holes, method)(value, **options)
        names = [name for name in schema if not after[name].equals(holes[name])]
        return self.with_columns(getattr(pl.col(name), method)(value, **options) for name in names)

    def fill_null(self, value: Any = None, strategy: str | None = None) -> Frame:
        if strategy not in (None, "zero", "one"):
            raise across_rows(f"fill_null(strategy={strategy!r})")
        return self._filled("fill_null", None, value, strategy=strategy)

    def fill_nan(self, value: Any) -> Frame:
        return self._filled("fill_nan", np.nan, value)

    def unnest(self, *names: Any, **options: Any) -> Frame:
        rows = self._rows.unnest(*names, **options)
        opened = (
            self._rows.select(*names).columns
            if names
            else [n for n, x in self._columns.items() if x.dtype == pl.Struct]
        )
        columns = [y for name, x in self._columns.items() for y in (fields(x).values() if name in opened else [x])]
        beside = list(self._columns.values())
        return self._after(rows, {name: with_rows(x, beside) for name, x in zip(rows.columns, columns, strict=True)})

    def join(self, other: Any, on: Any = None, how: str = "inner", **options: Any) -> Frame:
        if isinstance(other, Opaque):
            raise across_rows("a join with a frame that is computed from the same rows")
        if how != "left" or options.get("maintain_order") in ("right", "right_left"):
            raise ExportError(f'a join with how={how!r} may drop, add or move rows. Use how="left"')
        known = {"left_on", "right_on", "suffix", "validate", "nulls_equal", "coalesce", "maintain_order"}
        if unread := sorted(set(options) - known):
            raise unknown(f"join with {unread[0]}")
        table = other.lazy().collect()
        options["maintain_order"] = "left"
        rows = self._rows.join(table, on, "left", **options)
        ours, theirs = (list(_flat([options.get(side) if on is None else on])) for side in ("left_on", "right_on"))
        left = self.select([(pl.col(x) if isinstance(x, str) else x).alias(str(i)) for i, x in enumerate(ours)])
        pairs = zip(left._columns.values(), table.select(theirs).iter_columns(), strict=True)
        places = matching_rows([key(x, cells, options.get("nulls_equal", False)) for x, cells in pairs])
        columns = dict(self._columns)
        for name in rows.columns[len(columns) :]:
            is_renamed = name not in table.columns
            columns[name] = gathered(
                table[name.removesuffix(options.get("suffix", "_right")) if is_renamed else name], places
            )
        return left._after(rows, columns)

    def lazy(self) -> Frame:
        return Frame(self._rows.lazy(), self._columns, self._faults)

    def collect(self, **_: Any) -> Frame:
        return Frame(self.example.collect(), self._columns, self._faults)

    def clone(self) -> Frame:
        return self

    rechunk = __copy__ = clone

    def _column(self, name: str) -> Column:
        return replace(self._columns[name], faults=self._faults)

    def get_column(self, name: str) -> Series:
        return Series(self.example.get_column(name), self._column(name))

    def to_series(self, index: int = 0) -> Series:
        return self.get_column(self._rows.columns[index])

    def sum_horizontal(self, **options: Any) -> Series:
        return self.select(sum=pl.sum_horizontal(pl.all(), **options)).to_series()

    def mean_horizontal(self, **options: Any) -> Series:
        return self.select(mean=pl.mean_horizontal(pl.all(), **options)).to_series()

    def min_horizontal(self) -> Series:
        return self.select(min=pl.min_horizontal(pl.all())).to_series()

    def max_horizontal(self) -> Series:
        return self.select(max=pl.max_horizontal(pl.all())).to_series()

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def __getitem__(self, which: Any) -> Frame | Series:
        has_all_rows = type(which) is tuple and len(which) == 2 and type(which[0]) is slice and which[0] == slice(None)
        names = [] if isinstance(which, Opaque) else list(_flat([which]))
        if not has_all_rows and not (names and all(isinstance(name, str) for name in names)):
            raise picks_rows("choosing rows", "To change some rows, use pl.when")
        chosen = self.example[which]
        return self.get_column(chosen.name) if isinstance(chosen, pl.Series) else self._after(chosen, self._columns)


class Series(_Traced):
    """Its methods are those of an expression on its column."""

    def __init__(self, example: pl.Series, column: Column) -> None:
        super().__init__(example)
        self.column = column

    def table(self) -> Table:
        return table_of([replace(self.column, faults=())], self.example.to_frame(), self.column.faults)

    def to_frame(self, name: str | None = None) -> Frame:
        rows = self.example.to_frame(name)
        return Frame(rows, {rows.columns[0]: self.column})

    def alias(self, name: str) -> Series:
        return Series(self.example.alias(name), self.column)

    rename = alias

    def through(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Series:
        """`function` takes Series and expressions alike."""
        read: dict[str, Series] = {}

        def as_expression(given: Any) -> Any:
            if type(given) is not Series:
                return given
            read[name := f"series {len(read)}"] = given
            return pl.col(name)

        expression = function(*map(as_expression, args), **{name: as_expression(x) for name, x in kwargs.items()})
        rows = pl.DataFrame({name: x.example for name, x in read.items()})
        [column] = Scope(rows, {name: x.column for name, x in read.items()}).lowered(expression)
        example = function(*examples(args), **examples(kwargs))
        if example.dtype != column.dtype:
            raise unknown(f"Series gives {example.dtype} here and its expression {column.dtype}, so this")
        return Series(example, column)

    def __getattr__(self, name: str) -> Any:
        if name in ("str", "dt", "list", "struct"):
            return _Namespace(self, name)
        if name.startswith("_") or name in _ABOUT_COLUMNS or not (hasattr(pl.Expr, name) and hasattr(pl.Series, name)):
            return super().__getattr__(name)
        return lambda *args, **kwargs: self.through(lambda x, *a, **k: getattr(x, name)(*a, **k), self, *args, **kwargs)

    def __array_ufunc__(self, ufunc: np.ufunc, how: str, *inputs: Any, **options: Any) -> Series:
        names = {"add": "add", "subtract": "sub", "multiply": "mul", "divide": "truediv"}
        if how == "__call__" and not options and ufunc.__name__ in names:
            return self.through(getattr(operator, names[ufunc.__name__]), *inputs)
        if how != "__call__" or options or ufunc.__name__ not in NUMPY_METHODS | NUMPY_CURVES:
            raise unknown(f"Series in numpy.{ufunc.__name__}")
        method = NUMPY_METHODS.get(ufunc.__name__)
        return self.through(operator.methodcaller(method) if method else ufunc, self)

    def __getitem__(self, _: Any) -> Any:
        raise picks_rows("choosing rows", "To change some rows, use pl.when")


def _operator(name: str, is_reflected: bool = False) -> Callable[..., Series]:
    function = getattr(operator, f"__{name}__")
    return lambda self, *other: self.through(function, *((*other, self) if is_reflected else (self, *other)))


for _name in (*_OPERATORS, "eq", "ne", "lt", "le", "gt", "ge", "neg", "abs", "invert"):
    setattr(Series, f"__{_name}__", _operator(_name))
for _name in _OPERATORS:
    setattr(Series, f"__r{_name}__", _operator(_name, is_reflected=True))


class _Namespace:
    def __init__(self, series: Series, space: str) -> None:
        self._series, self._space = series, space

    def __getattr__(self, name: str) -> Callable[..., Series]:
        def method(x: Any, *args: Any, **kwargs: Any) -> Any:
            return getattr(getattr(x, self._space), name)(*args, **kwargs)

        return lambda *args, **kwargs: self._series.through(method, self._series, *args, **kwargs)


def polars_stand_in(x: Table) -> Frame | Series:
    rows = to_polars(x.example)
    if isinstance(rows, pl.Series):
        return Series(rows, column_of(x.column(0), rows.dtype))
    schema = rows.collect_schema()
    return Frame(rows, {name: column_of(x.column(i), dtype) for i, (name, dtype) in enumerate(schema.items())})


def _concat(items: Sequence[Any], *, how: str = "vertical", **_: Any) -> Frame:
    if not how.startswith("horizontal"):
        raise across_rows("pl.concat, unless it is horizontal,")
    first, *others = (x.to_frame() if type(x) is Series else x for x in items)
    if any(type(x) is not Frame for x in (first, *others)):
        raise unknown("concat with a frame that is not computed from the same rows")
    return functools.reduce(Frame.hstack, others, first)


def _data_frame(data: Any) -> Frame:
    columns = [x.alias(name) if type(x) is Series else x for name, x in data.items()] if type(data) is dict else data
    if type(columns) is not list or any(type(x) is not Series for x in columns):
        raise unknown("DataFrame of anything but a list or a dict of Series")
    return _concat(columns, how="horizontal")


def _result(given: Any) -> Any:
    return given.as_result() if issubclass(type(given), _Traced) else given


class OnPolars:
    """A function of polars' frames, as one that the tracer can call."""

    def __init__(self, function: Callable[[Any], Any], x: Table) -> None:
        check_version()
        self.func = getattr(function, "func", function)  # whose names the tracer patches
        self._function, self._x = function, x

    def __call__(self, _: StandIn) -> Any:
        swaps = {"concat": _concat, "DataFrame": _data_frame}
        with swapped({pl: swaps}, getattr(self.func, "__globals__", {})):
            result = rebound(self._function)(polars_stand_in(self._x))
        return {name: _result(x) for name, x in result.items()} if isinstance(result, Mapping) else _result(result)
