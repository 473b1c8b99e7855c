"""Walks an expression. Its serialised form names each node; polars itself gives the names, dtypes and constants."""

import functools
import inspect
import io
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from tensord._graph import Value
from tensord._polars.callbacks import NUMPY_CURVES, NUMPY_METHODS, callback_of, mapped
from tensord._polars.choices import branch_faults
from tensord._polars.columns import ALL, Column, across_rows, for_each, of_literal, unknown
from tensord._polars.entries import Entry
from tensord._polars.lists import fields
from tensord._polars.lowered import ENTRIES
from tensord._polars.numbers import stepped
from tensord._trace.watch import unwatched
from tensord.errors import ExportError

OLDEST, NEWEST = (1, 31), 2  # the oldest release, and the newest major one
_NAMESPACES = ("Boolean", "Business", "ListExpr", "Pow", "StringExpr", "StructExpr", "TemporalExpr", "Trigonometry")
_SELECTIONS = ("Column", "Selector", "Wildcard", "Columns", "DtypeColumn", "IndexColumn", "Nth")
_RENAMINGS = ("Alias", "KeepName", "RenameAlias")
# What `list.eval` may do with all of a list, which is how polars 2 writes these entries.
_WHOLE_LISTS = {
    "Agg.NUnique": "NUnique",
    "Unique": "Unique",
    "Reverse": "Reverse",
    "Boolean.Any": "Any",
    "Boolean.All": "All",
}
_IN_ANY_ORDER = ("ListExpr.Length", "ListExpr.Sort")
_PREFIXES = {"StringExpr": "str.", "TemporalExpr": "dt.", "ListExpr": "list.", "StructExpr": "struct."}
_ACROSS_ROWS = re.compile(
    r"Agg\..*|Over|Window|Len|Filter|Sort|SortBy|Gather.*|Slice|Explode|Rolling.*|Shift.*|Cum.*|Diff|PctChange|Rank|"
    r"Reverse|Unique.*|ValueCounts|QCut|Mode|DropN.*|Interpolate.*|Ewm.*|Arg.*|TopK.*|Random|Range|Rle.*|RLE.*|Skew|"
    r"Kurtosis|Entropy|NullCount|Product|Peak.*|Hist|Correlation|SearchSorted|ApproxNUnique|StringExpr.ConcatVertical|"
    r"Boolean\.(Any|All|IsUnique|IsDuplicated|Is(First|Last)Distinct)"
)


def check_version() -> None:
    version = tuple(map(int, re.findall(r"\d+", pl.__version__)[:2]))
    if version < OLDEST or version[0] > NEWEST:
        oldest = ".".join(map(str, OLDEST))
        raise ExportError(f"polars' expressions are read from version {oldest} to {NEWEST}.x, and not {pl.__version__}")


def _variant(node: Any) -> tuple[str, Any]:
    return (node, None) if isinstance(node, str) else next(iter(node.items()))


def _node(expression: pl.Expr) -> tuple[str, dict[str, Any]]:
    """The key in the table, and the options."""
    with unwatched():  # a Python function in it is pickled
        try:
            kind, body = _variant(json.loads(expression.meta.serialize(format="json")))
        except pl.exceptions.PolarsError as cause:
            raise unknown(f"expression that it cannot serialise ({str(cause).splitlines()[0]})") from None
    if kind == "BinaryExpr":
        return body["op"], {}
    if kind == "Cast":
        return kind, {name: option for name, option in body.items() if name != "expr"}
    if kind == "Agg":
        return f"Agg.{_variant(body)[0]}", {}
    if kind != "Function":
        return kind, {}
    key, options = _variant(body["function"])
    if key in _NAMESPACES:
        name, options = _variant(options)
        key = f"{key}.{name}"
    return key, options if isinstance(options, dict) else {} if options is None else {"option": options}


@functools.cache
def _order(key: str, count: int) -> list[int]:
    """Where `meta.pop` has each operand."""
    if key != "Ternary":
        return list(reversed(range(count)))
    popped = [x.meta.output_name() for x in pl.when("0").then("1").otherwise("2").meta.pop()]
    return [popped.index(name) for name in "012"]


def _operands(expression: pl.Expr, key: str) -> list[pl.Expr]:
    if key in _RENAMINGS and not _pops_names():
        return [expression.meta.undo_aliases()]
    try:
        popped = expression.meta.pop()
    except (pl.exceptions.InvalidOperationError, pl.exceptions.ColumnNotFoundError):
        # The oldest versions cannot pop what has a selector or a list.eval in it.
        return _deserialised_operands(expression)
    return [popped[i] for i in _order(key, len(popped))]


@functools.cache
def _pops_names() -> bool:
    return bool(pl.col("x").alias("y").meta.pop())


def _deserialised_operands(expression: pl.Expr) -> list[pl.Expr]:
    kind, body = _variant(json.loads(expression.meta.serialize(format="json")))
    ports = ("left", "right", "predicate", "truthy", "falsy", "expr", "evaluation")
    nodes = body[:1] if kind == "Exclude" else body.get("input") or [body[port] for port in ports if port in body]
    return [pl.Expr.deserialize(io.StringIO(json.dumps(node)), format="json") for node in nodes]


def _with_stable_order(lists: pl.Expr) -> pl.Expr:
    """`list.unique` leaves the order open, which does no harm where the next step does not look at it."""
    key = _node(lists)[0]
    if key not in ("Eval", "ListExpr.Unique") or not lists.meta.eq((inner := _operands(lists, key)[0]).list.unique()):
        return lists
    return inner.list.unique(maintain_order=True)


def _shown(key: str) -> str:
    space, _, name = key.rpartition(".")
    return _PREFIXES.get(space, "") + re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()


def _refusal(key: str) -> ExportError:
    if _ACROSS_ROWS.fullmatch(key):
        return across_rows("over" if key == "Window" else _shown(key))
    return unknown(_shown(key))


class Scope:
    """The columns that expressions read."""

    def __init__(self, example: pl.DataFrame, columns: Mapping[str, Column]) -> None:
        self._rows, self._empty, self._columns = example, example.clear(), columns

    def lowered(self, expression: pl.Expr) -> list[Column]:
        """A column for each of its results."""
        key, options = _node(expression)
        if key in _SELECTIONS or (key == "Exclude" and _node(_operands(expression, key)[0])[0] in (*_SELECTIONS, key)):
            return [self._columns[name] for name in self._empty.select(expression).columns]
        if key == "Literal":
            return [of_literal(expression)]
        if key in _RENAMINGS:
            return self.lowered(_operands(expression, key)[0])
        if key == "AnonymousFunction":
            return self._called(expression)
        if key == "Eval":
            return self._by_item(expression)
        if key in ("StructExpr.SelectFields", "StructExpr.MultipleFields", "StructExpr.FieldByIndex"):
            [struct], names = self.lowered(_operands(expression, key)[0]), self._empty.select(expression).columns
            return [replace(fields(struct)[name], faults=struct.faults) for name in names]
        if _ACROSS_ROWS.fullmatch(key) and key != "Agg.Implode":
            raise _refusal(key)
        given = _operands(expression, key)
        operands = [self.lowered(_with_stable_order(x) if key in _IN_ANY_ORDER else x) for x in given]
        if operands and all(len(x) == 1 and x[0].literal is not None for x in operands):
            return [of_literal(expression)]
        if key not in ENTRIES:
            raise _refusal(key)
        entry, dtypes = ENTRIES[key], self._dtypes(expression)
        if entry.is_horizontal:
            rows = [[x for columns in operands for x in columns]]
        elif any(len(columns) not in (1, len(dtypes)) for columns in operands):
            raise unknown("combination of selectors of different widths")
        else:
            rows = [[columns[i % len(columns)] for columns in operands] for i in range(len(dtypes))]
        return [_applied(key, entry, dtype, row, options) for dtype, row in zip(dtypes, rows, strict=True)]

    def _called(self, expression: pl.Expr) -> list[Column]:
        operand, *others = expression.meta.pop()
        callback = None if others else callback_of(self._rows, expression, operand)
        ufunc = callback.args[0].__name__ if callback and callback.method == "__array_ufunc__" else ""
        if ufunc in NUMPY_METHODS or ufunc in NUMPY_CURVES:
            dtypes = self._rows.select(expression).dtypes
            if ufunc in NUMPY_CURVES:
                columns = [stepped(NUMPY_CURVES[ufunc], x.dtype, x) for x in self.lowered(operand.cast(dtypes[0]))]
            else:
                columns = self.lowered(getattr(operand.cast(dtypes[0]), NUMPY_METHODS[ufunc])())
            if [x.dtype for x in columns] == dtypes:
                return columns
        if callback and callback.method == "map_elements":
            rows, dtypes = self._rows.select(operand), self._rows.select(expression).dtypes
            each = zip(self.lowered(operand), rows.iter_columns(), dtypes, strict=True)
            return [mapped(callback, x, cells, dtype) for x, cells, dtype in each]
        raise unknown("call of this Python function, as in map_batches,")

    def _by_item(self, expression: pl.Expr) -> list[Column]:
        operands = _operands(expression, "Eval")
        [lists], [dtype] = self.lowered(operands[0]), self._dtypes(expression)
        key, options = _node(operands[1])
        if key in _WHOLE_LISTS and operands[1].meta.pop()[0].meta.eq(pl.element()):
            if (dtype == pl.List) != (key in ("Unique", "Reverse")):
                raise unknown(f"{_shown(key)} within list.eval")
            key = f"ListExpr.{_WHOLE_LISTS[key]}"
            return [_applied(key, ENTRIES[key], dtype, [lists], options)]
        [items] = _Items(self._empty.select(operands[0]), lists).lowered(operands[1])
        if items.valid is not ALL and (isinstance(items.valid, Value) or not items.valid):
            raise unknown("list.eval that may give a null item")
        if items.faults or dtype != pl.List or not getattr(items.value, "ragged", False):
            raise unknown("list.eval of this expression")
        return [Column(dtype, items.value, lists.valid, lists.faults)]

    def _dtypes(self, expression: pl.Expr) -> list[Any]:
        try:
            return list(self._empty.select(expression).dtypes)
        except pl.exceptions.DuplicateError:  # a later node names its results
            return list(self._empty.select(expression.name.keep()).dtypes)


class _Items(Scope):
    """Within `list.eval`, whose one column is the items of all the lists."""

    def __init__(self, example: pl.DataFrame, lists: Column) -> None:
        super().__init__(example, {})
        self._items = Column(lists.dtype.inner, lists.value)

    def lowered(self, expression: pl.Expr) -> list[Column]:
        if expression.meta.eq(pl.element()):
            return [self._items]
        key = _node(expression)[0]
        if _ACROSS_ROWS.fullmatch(key) or key in ("AnonymousFunction", "Eval", *_SELECTIONS):
            raise unknown(f"{_shown(key)} within a list")
        return super().lowered(expression)

    def _dtypes(self, expression: pl.Expr) -> list[Any]:
        return list(self._empty.select(pl.first().list.eval(expression).list.first()).dtypes)


def _anchor(columns: Sequence[Column]) -> Value | None:
    return next((cells for x in columns for cells in (x.value, x.valid) if isinstance(cells, Value)), None)


def with_rows(x: Column, beside: Sequence[Column]) -> Column:
    """No constant any more, so that each entry can count on a Value in a column."""
    if isinstance(x.value, (Value, dict)) or (x.value is None and x.literal is None):
        return x
    anchor = _anchor([x, *beside])
    if anchor is None:
        raise unknown("constant beside nothing but structs")
    return replace(x, value=for_each(anchor, x.value), literal=None)


def _applied(key: str, entry: Entry, dtype: Any, operands: Sequence[Column], options: Mapping[str, Any]) -> Column:
    try:
        inspect.signature(entry.lower).bind(dtype, *operands, **options)
    except TypeError as cause:
        raise unknown(f"{_shown(key)} with these options ({cause})") from None
    result = entry.lower(dtype, *(replace(x, faults=()) for x in operands), **options)
    inherited = branch_faults(*operands) if key == "Ternary" else [fault for x in operands for fault in x.faults]
    faults = tuple(dict.fromkeys([*inherited, *result.faults]))
    return with_rows(replace(result, dtype=dtype, faults=faults, literal=None), operands)
