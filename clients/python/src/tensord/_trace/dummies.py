"""`get_dummies`, `str.get_dummies`, and the calls that fix their columns. See open_columns."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tensord._graph import Graph, Table, Value, op, require
from tensord._graph.value import is_text
from tensord._trace import categories
from tensord._trace.cells import Cells, is_gap, is_in, settled
from tensord._trace.open_columns import UNFIXED, Family, openness, placeholder, placeholders
from tensord._trace.refusals import at_users_line, unknown
from tensord._trace.stand_in import StandIn, stand_in
from tensord.errors import ExportError

# Whatever renames columns by a rule, such as str.lower, changes this too, and so shows.
_MARK = "\ufffc Aa-_.,/&[<({})\ufffc"


def _depends_on_batch(graph: Graph, reason: str) -> ExportError:
    openness(graph).may_need_sample = False
    return ExportError(reason)


def _category(x: Cells, name: Any) -> Any:
    """The value that pandas names so, or None."""
    if x.is_text or not isinstance(name, str):
        return name if isinstance(name, str) == x.is_text else None
    dtype = x.dtype.categories.dtype if x.is_category else x.dtype
    if dtype.kind == "b" or name in ("True", "False"):
        return {"True": True, "False": False}.get(name)
    try:
        number = int(name) if dtype.kind in "iu" else float(name)
    except ValueError:
        return None
    if dtype == np.float32:
        number = float(np.float32(number))
    return number if number == number and name in (str(number), str(np.float32(number))) else None


def _block(
    column: Any,
    out: Any,
    prefix: str | None,
    name: str,
    is_on: Callable[[Any], Value | None],
    is_known: Callable[[], Value],
    drops_first: bool,
) -> StandIn:
    """`out` is the library's result, without prefixes, of the dtype `name`.

    The example keeps its columns only if it is the sample.
    """
    graph = column.table.graph
    state = openness(graph)
    state.may_need_sample, state.families = True, state.families + 1
    state.refusal = at_users_line(ExportError(UNFIXED)).reason
    shown = list(out.columns) if state.sample_is_batch else []
    taken = set(map(str, shown))
    mark = _MARK.format(state.families)
    family = Family(mark, lambda level: None if str(level) in taken else is_on(level), is_known, drops_first)
    values = [value.cast(name) for value in map(is_on, shown) if value is not None]
    example = out[shown].copy()
    example[mark] = np.zeros(len(out), name)
    table = Table.join(map(Table.of, [*values, placeholder(graph, name, family)]))
    return stand_in(example if prefix is None else example.add_prefix(prefix), table)


def _of_column(column: Any, prefix: str | None, dummy_na: bool, drop_first: bool, dtype: Any) -> list[StandIn]:
    x: Cells = column.cells()
    if x.is_time or x.value.ragged:
        raise unknown("get_dummies of times or lists")
    name = np.dtype(pd.api.types.pandas_dtype(dtype or bool).type).name
    if x.is_category and not categories.is_by_batch(x):
        out = pd.get_dummies(column.example, prefix, "", dummy_na, drop_first=drop_first, dtype=dtype)
        ids = np.array([*range(len(x.dtype.categories)), *[-1] * dummy_na])[int(drop_first) :]
        return [stand_in(out, op("Unsqueeze", categories.codes(x, -1), [1]).equals(ids).cast(name))]
    if x.dtype.kind in "iu" and isinstance(x.dtype, np.dtype):
        # A gap would make floats of the batch, and dummy_na does, which pandas names 1.0 and not 1.
        x = Cells(x.value.cast("float64"), np.dtype(np.float64)) if dummy_na else Cells(settled(x), x.dtype)
    cells = column.example.astype(np.float64) if x.dtype.kind == "f" and column.dtype.kind != "f" else column.example

    def is_on(level: Any) -> Value | None:
        if (category := _category(x, level)) is None or (dummy_na and level == "nan"):
            return None
        column.offer([category])
        if isinstance(level, str) and isinstance(category, float) and category == 0:  # -0.0 has a name of its own
            has_sign: Value = (1 / x.value).equals(-np.inf if level.startswith("-") else np.inf)
            return has_sign & is_in(x, [category])
        return is_text(x.value, category) if x.is_text else is_in(x, [category])

    out = pd.get_dummies(cells, drop_first=drop_first, dtype=dtype)
    known = [*cells.dropna().unique(), None]
    blocks = [_block(column, out, prefix, name, is_on, lambda: is_in(x, known), drop_first)]
    if dummy_na:
        gaps = pd.get_dummies(column.example, prefix, "", dummy_na=True, dtype=dtype).iloc[:, -1:]
        is_missing = is_gap(x)
        if x.is_text and prefix is not None:
            is_missing = require(is_missing, ~x.value.equals("nan"), "the text nan would have the dummy of the gaps")
        blocks.append(stand_in(gaps, is_missing.cast(name)))
    return blocks


def _for_each_column(given: Any, labels: Sequence[Any]) -> list[Any]:
    if isinstance(given, dict):
        return [given[label] for label in labels]
    return list(given) if pd.api.types.is_list_like(given) else [given] * len(labels)


def get_dummies(
    data: Any,
    prefix: Any = None,
    prefix_sep: Any = "_",
    dummy_na: bool = False,
    columns: Any = None,
    sparse: bool = False,
    drop_first: bool = False,
    dtype: Any = None,
) -> StandIn:
    if sparse:
        raise unknown("pandas.get_dummies with sparse=True")
    if data.ndim == 1:
        start = None if prefix is None else f"{prefix}{prefix_sep}"
        blocks = _of_column(pd.Series(data), start, dummy_na, drop_first, dtype)
    else:
        kinds = ["object", "string", "category"]
        labels = list(data.example.select_dtypes(kinds).columns if columns is None else columns)
        prefixes = labels if prefix is None else _for_each_column(prefix, labels)
        blocks = [data.drop(columns=labels)]
        for label, start, separator in zip(labels, prefixes, _for_each_column(prefix_sep, labels), strict=True):
            blocks += _of_column(data[label], f"{start}{separator}", dummy_na, drop_first, dtype)
    return stand_in(pd.concat([x.example for x in blocks], axis=1), Table.join(x.table for x in blocks))


def of_texts(column: Any, sep: str = "|", dtype: Any = None) -> StandIn:
    """`str.get_dummies`."""
    x = column.cells()
    if x.value.ragged or not x.is_text or not sep:
        raise unknown("str.get_dummies of anything but text, at a separator,")
    out = column.example.str.get_dummies(sep, **({} if dtype is None else {"dtype": dtype}))
    tags = op("Tokenize", op("Where", is_gap(x), "", x.value), delimiter=sep)

    def count(found: Value) -> Value:
        return op("SequenceLength", op("SequenceFilter", tags, found))

    def is_on(tag: Any) -> Value | None:
        if not isinstance(tag, str) or not tag:
            return None
        column.offer([tag, f"{tag}{sep}{tag}", f"{sep}{tag} "])
        return count(is_text(tags, tag)) > 0

    def is_known() -> Value:
        known = np.array(["", *(tag for tag in out.columns if tag)], object)
        return count(op("Lookup", tags, known).equals(0)).equals(0)

    name = np.dtype(out.dtypes.iloc[0].type if out.shape[1] else dtype or np.int64).name
    return _block(column, out, None, name, is_on, is_known, drops_first=False)


def _matches(frame: Any, label: Any) -> Iterator[tuple[Family, Value, str]]:
    """The families that could give a column this label, each with that column and its dtype."""
    for position, held in placeholders(frame.table).items():
        if held.family is None:
            continue
        before, mark, after = str(frame.columns[position]).partition(held.family.mark)
        if not mark:
            raise ExportError("dummies cannot be renamed before their columns are fixed: reindex them first")
        level = label
        if before or after:
            if not isinstance(label, str) or not label.startswith(before) or not label[len(before) :].endswith(after):
                continue
            level = label[len(before) : len(label) - len(after)]
        if (is_on := held.family.is_on(level)) is not None:
            yield held.family, is_on, held.dtype


def could_have(frame: Any, label: Any) -> bool:
    return label not in frame.example.columns and any(True for _ in _matches(frame, label))


def added(frame: Any, label: Any, fill: Any) -> Value | None:
    """The column that is `fill` in a batch which gives the frame no such label. None if no batch gives it one."""
    if not (found := list(_matches(frame, label))):
        return None
    graph = frame.table.graph
    if any(family.drops_first for family, _, _ in found):
        raise _depends_on_batch(
            graph,
            "get_dummies with drop_first=True drops the first category of each batch, so a record that comes alone "
            "would get only zeros. Leave drop_first out here: the training columns lack that category anyway",
        )
    is_on, *others = [value for _, value, _ in found]
    for other in others:
        is_on = require(is_on | other, ~(is_on & other), "get_dummies would give two columns one name")
    if pd.isna(fill):
        return placeholder(graph, "float64", unfilled=is_on.cast("float64"))
    if fill != 0:
        raise _depends_on_batch(graph, f"the dummy {label!r} would be 0 in some batches and {fill!r} in others: use 0")
    return is_on.cast(found[0][2])


def cast(column: Any, dtype: Any) -> StandIn | None:
    """`astype` of a placeholder, and None for another column."""
    held = placeholders(column.table).get(0)
    if held is None or held.family is None or (out := column.example.astype(dtype)).dtype.kind not in "biuf":
        return None
    return stand_in(out, placeholder(column.table.graph, np.dtype(out.dtype.type).name, held.family))


def filled(column: Any, fill: Any) -> StandIn | None:
    """`fillna` of a placeholder, and None for another column."""
    held = placeholders(column.table).get(0) if column.ndim == 1 else None
    if held is None or held.unfilled is None:
        return column if held else None
    if isinstance(fill, StandIn) or fill != 0:
        raise _depends_on_batch(column.table.graph, "a dummy that the batch lacks can be filled only with 0")
    return stand_in(column.example.fillna(0.0), held.unfilled)
