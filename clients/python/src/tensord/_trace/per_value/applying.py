"""`map`, `apply` and `numpy.vectorize`: the function is read once, with a value that stands for every record's."""

import functools
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd

from tensord._graph import Table, Value, op
from tensord._trace import pieces
from tensord._trace.cells import is_gap, is_missing
from tensord._trace.per_value import columns, flow, functions, library, lookups  # noqa: F401
from tensord._trace.per_value.branching import UNBOUND, branch, by_case
from tensord._trace.per_value.columns import GUESS, SERIES, Guess
from tensord._trace.per_value.dispatch import call
from tensord._trace.per_value.flow import DeadEndError, Flow
from tensord._trace.per_value.records import Row, Spread, Unread, array_row, row_of
from tensord._trace.per_value.scalars import Either, cases_of, first_of, is_traced, kind_of, narrowed
from tensord._trace.picked_rows import IN_USE
from tensord._trace.refusals import unknown
from tensord._trace.stand_in import StandIn, examples, stand_in
from tensord._trace.tuples import Tuples
from tensord._trace.watch import unwatched
from tensord.errors import ExportError

_DATA_FRAME = pd.DataFrame
Columns = dict[Hashable, StandIn]
Arguments = tuple[tuple[Any, ...], dict[str, Any]]
_ALONE = object()


def _anchor(like: StandIn) -> Value:
    usable = (like.table.column(i) for i in range(like.table.width) if not _has_problem(like.table, i))
    value = next(usable, like.table.column(0))
    return op("SequenceLength", value) if value.ragged else value


def _has_problem(table: Table, position: int) -> bool:
    source = table.source(position)
    return bool(source and source.input.problem)


class _Parts(dict[Hashable, Any]):
    """The items of a tuple that stays one cell."""


def _labelled(x: Any, spreads: tuple[type, ...] | None) -> dict[Hashable, Any] | None:
    """The parts of a result that becomes several columns."""
    if isinstance(x, _Parts):
        return x
    if spreads is None:
        return None
    if isinstance(x, Row) and x.kind is not tuple:
        return x.cells
    if type(x) is SERIES:
        return dict(x.items())
    if type(x) in spreads:
        return x if type(x) is dict else dict(enumerate(x))
    return None


def _column(cell: Any, like: StandIn) -> StandIn:
    if isinstance(cell, Unread):
        return cell.column()  # type: ignore[no-any-return]
    if any(isinstance(x, Unread) or x is UNBOUND for _, x in cases_of(cell)):
        cell = by_case(lambda x: x.read() if isinstance(x, Unread) else None if x is UNBOUND else x, cell)
    return columns.column_of(narrowed(cell), like.example)


def _columns(result: Any, like: StandIn, spreads: tuple[type, ...] | None) -> Columns:
    cases = [(rows, _labelled(x, spreads)) for rows, x in cases_of(result)]
    if all(parts is None for _, parts in cases):
        return {_ALONE: _column(result, like)}
    labels = {tuple(parts) if parts else None for _, parts in cases}
    if len(labels) > 1:
        raise ExportError("the function must give the same labels, or as many values, in every row")
    return {
        label: _column(first_of((rows, (parts or {})[label]) for rows, parts in cases), like)
        for label in labels.pop() or ()
    }


def _once(compute: Callable[[], Any], like: StandIn, spreads: Any, guess: Guess) -> tuple[Columns, Flow]:
    token = GUESS.set(guess)
    try:
        with flow.flowing(Flow(_anchor(like), IN_USE.get())) as state:
            return _columns(compute(), like, spreads), state
    except DeadEndError:
        reason = state.refused[-1][1]
        raise ExportError(f"the function has a result for no record: {reason}") from None
    finally:
        GUESS.reset(token)


def _differ(a: StandIn, b: StandIn) -> Value:
    x, y = a.cells(), b.cells()
    if x.value.ragged or x.is_text != y.is_text:
        raise unknown("a result that depends on whether a gap is None or NaN (fill the gaps, or use pandas.isna)")
    first, second = (z.value.cast("float64") if x.value.dtype != y.value.dtype else z.value for z in (x, y))
    are_equal: Value = first.equals(second)
    return ~(are_equal | (is_gap(x) & is_gap(y)))


def _example_cells(compute: Callable[[], Any], anchor: Value, spreads: Any, row: int) -> dict[Hashable, Any]:
    """What the function gives for one row of the examples, by label. Nothing, if it raises."""
    token = columns.EXAMPLE_ROW.set(row)
    try:
        with flow.flowing(Flow(anchor)):
            result = narrowed(compute())
            parts = _labelled(result, spreads) or {_ALONE: result}
            return {label: x.read() if isinstance(x, Unread) else narrowed(x) for label, x in parts.items()}
    except (DeadEndError, ExportError):
        return {}
    finally:
        columns.EXAMPLE_ROW.reset(token)


def _as_cell(result: Any) -> Any:
    if type(result) is np.ndarray:
        return result[()]
    return np.nan if is_missing(result) and result is not pd.NaT else result


def _true_examples(found: Columns, compute: Callable[[], Any], like: StandIn, spreads: Any) -> dict[Hashable, Any]:
    """Later calls run on these cells, and may fail or take another path on made-up ones. The dtypes stay."""
    anchor = _anchor(like)
    with unwatched():
        rows = [_example_cells(compute, anchor, spreads, row) for row in range(len(like.example))]

    def example(label: Hashable, blank: Any) -> Any:
        holds_gaps = not isinstance(blank.dtype, np.dtype) or blank.dtype.kind not in "biu"
        cells = blank.tolist()
        for i, row in enumerate(rows):
            cell = row.get(label, UNBOUND)
            if cell is not UNBOUND and not is_traced(cell) and (holds_gaps or not is_missing(cell)):
                cells[i] = _as_cell(cell)
        return SERIES(cells, blank.index, object).astype(blank.dtype)

    return {label: example(label, column.example) for label, column in found.items()}


def evaluated(compute: Callable[[], Any], like: StandIn, spreads: tuple[type, ...] | None = None) -> Any:
    """The Series of what `compute` gives. Given `spreads`, a Series or one of these types gives a DataFrame."""
    guess = Guess(np.nan)
    found, state = _once(compute, like, spreads, guess)
    if guess.is_used:
        again, other = _once(compute, like, spreads, Guess(None))
        state.refused += other.refused
        for a, b in zip(found.values(), again.values(), strict=True):
            if a.tensor() is not b.tensor():
                state.refused.append((_differ(a, b), "a value is missing, and the function tells None from NaN"))
    with flow.flowing(state):
        values = [columns.refusing(column.tensor(), state.refused) for column in found.values()]
    true = _true_examples(found, compute, like, spreads)
    if _ALONE in found:
        return stand_in(true[_ALONE], values[0])
    return stand_in(_DATA_FRAME(true), Table.join(map(Table.of, values)))


def of_any_shape(compute: Callable[[], Any], like: StandIn, spreads: tuple[type, ...] | None) -> Any:
    """The same for a function that may also give a tuple, or a Series of a list whose length differs by record."""
    kinds: set[type] = set()

    def listed(x: Any) -> Any:
        if type(x) is SERIES:
            return np.nan if len(x) == 1 and x.isna().all() else x.tolist()
        return x.items if isinstance(x, Spread) else x

    def has_tuples() -> bool:
        return kinds in ({tuple}, {list}) and not spreads

    def reshaped() -> Any:
        result = narrowed(compute())
        kinds.update(kinds or (type(x) for _, x in cases_of(result)))
        if Spread in kinds and spreads is not None:
            return by_case(listed, result)
        return by_case(lambda x: _Parts(enumerate(x)) if x else x, result) if has_tuples() else result

    found = evaluated(reshaped, like, spreads)
    if Spread in kinds:
        return pieces.expanded(_DATA_FRAME(found.example.map(_as_list).tolist(), found.example.index), found.tensor())
    return Tuples(found, kinds.pop()) if has_tuples() else found


def _as_list(cell: Any) -> list[Any]:
    return cell if type(cell) is list else [cell]


def _by_map(series: Any) -> Any:
    seen: list[Any] = []
    series.map(seen.append)
    return seen[0]


def mapped(series: Any, function: Any, skips_gaps: bool = False, extra: Arguments | None = None) -> Any:
    """`apply` has `extra` arguments, and makes a DataFrame if the function gives a Series."""
    x, (args, kwargs) = series.cells(), extra or ((), {})

    def compute() -> Any:
        result = functools.partial(call, function, columns.value_of(series, _by_map), *args, **kwargs)
        if skips_gaps:
            return branch(columns.gaps_of(series), lambda: getattr(x.dtype, "na_value", np.nan), result)
        if x.is_category:  # whether pandas calls the function for a gap differs by its version
            return branch(columns.gaps_of(series), lambda: flow.refuses(True, "a category is missing"), result)
        return result()

    result = of_any_shape(compute, series, () if extra and not x.is_category else None)
    if isinstance(result, Tuples):
        return result
    if x.is_category:  # pandas maps the categories, and keeps the dtype if they stay distinct
        with unwatched():
            example = series.example.map(lambda cell: function(cell, *args, **kwargs), na_action="ignore")
        return stand_in(example, result.table)
    return result.rename(series.name) if result.ndim == 1 else result


def by_row(
    frame: Any, function: Any, /, result_type: str | None = None, args: tuple[Any, ...] = (), **kwargs: Any
) -> Any:
    if result_type not in (None, "expand"):
        raise unknown(f"apply with result_type={result_type!r}")
    row = (
        functools.partial(array_row, frame.to_numpy()) if kwargs.pop("raw", False) else functools.partial(row_of, frame)
    )
    spreads = (tuple, list, dict) if result_type else ()
    return of_any_shape(lambda: call(function, row(), *args, **kwargs), frame, spreads)


def _check_one_dtype(result: Any, operands: list[Any]) -> Any:
    """Without `otypes`, NumPy casts every result to the type of the batch's first."""
    present = [kind_of(x) for _, x in cases_of(result) if not is_missing(x)]
    kinds = {np.dtype(kind).kind for kind in present if kind is not tuple}
    if {"i", "f"} <= kinds and not any(isinstance(x, Either) for x in operands):
        raise ExportError(
            "numpy.vectorize gives every row the type of the batch's first result, here int or float: "
            "give it otypes=[float]"
        )
    if "U" not in kinds:
        return result
    return by_case(lambda x: flow.refuses(True, "a text is missing") if is_missing(x) else x, result)


def vectorized(vectorize: np.vectorize, *args: Any, **kwargs: Any) -> Any:
    if vectorize.signature:
        raise unknown("numpy.vectorize with a signature")
    given: dict[Any, Any] = dict(enumerate(args)) | kwargs
    arrays = {key: x for key, x in given.items() if isinstance(x, StandIn)}
    if any(x.ndim != 1 or x.cells().is_time or key in vectorize.excluded for key, x in arrays.items()):
        raise unknown("numpy.vectorize on a table, on times or with an excluded column")
    if any(np.ndim(x) for key, x in given.items() if key not in arrays and key not in vectorize.excluded):
        raise unknown("numpy.vectorize with a constant that has items, unless it is excluded,")
    series = {key: stand_in(SERIES(np.asarray(x.example)), x.table) for key, x in arrays.items()}

    def compute() -> Any:
        values = {key: np.asarray(x).item() if np.isscalar(x) else x for key, x in given.items() if key not in arrays}
        values |= {key: columns.value_of(x, _by_map) for key, x in series.items()}
        result = call(vectorize.pyfunc, *(values[i] for i in range(len(args))), **{key: values[key] for key in kwargs})
        return result if vectorize.otypes else _check_one_dtype(result, list(values.values()))

    result = evaluated(compute, next(iter(series.values())), (tuple,))
    found = [result] if result.ndim == 1 else [result[label] for label in result.columns]
    if not vectorize.otypes and any(
        x.example.dtype.kind in "iuf" and x.example.dtype.itemsize < 8 for x in series.values()
    ):
        with unwatched():  # the first call, which decides the dtype, is given NumPy's scalars
            real = vectorize(*examples(args), **examples(kwargs))
        dtypes = [x.dtype for x in (real if type(real) is tuple else [real])]
    else:
        dtypes = [np.dtype(code) for code in vectorize.otypes or "O" * len(found)]
    outputs = [x.to_numpy(copy=True) for x in found]
    outputs = [x if dtype.kind in "OU" else x.astype(dtype) for x, dtype in zip(outputs, dtypes, strict=True)]
    return outputs[0] if result.ndim == 1 else tuple(outputs)


def combined(series: Any, other: Any, function: Any) -> Any:
    """`Series.combine`, with a Series or a constant."""
    is_column = isinstance(other, StandIn)
    if any(x.example.dtype not in (np.int64, np.float64) for x in [series, *[other] * is_column]):
        raise unknown("combine of anything but int64 and float64 (use apply with axis=1)")

    def handed(one: Any) -> Any:
        seen: list[Any] = []
        one.combine(one if is_column else 0, lambda cell, _: seen.append(cell))
        return seen[0]

    def compute() -> Any:
        return call(function, columns.value_of(series, handed), columns.value_of(other, handed) if is_column else other)

    return evaluated(compute, series).rename(None if is_column and other.name != series.name else series.name)
