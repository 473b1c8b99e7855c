"""category_encoders' encoders. Each maps a column by itself, so its table is read off by calling it."""

import copy
from collections.abc import Iterator
from typing import Any

import category_encoders
import numpy as np
import pandas as pd

from tensord._export.registry import converts, library_answer, refuse_option
from tensord._graph import Table, op, require
from tensord._trace.cells import Cells, positions
from tensord.errors import ExportError

# Not HashingEncoder and MultiHotEncoder, which tell unknown values apart.
_ENCODERS = (
    "BackwardDifference BaseN Binary CatBoost Count CountTarget GLMM Gray Helmert JamesStein LeaveOneOut MEstimate "
    "OneHot Ordinal Polynomial Quantile RankHot Sum Target WOE"
)
_CLASSES = [kind for name in _ENCODERS.split() if (kind := getattr(category_encoders, f"{name}Encoder", None))]


def _mentioned(fitted: Any, label: Any) -> Iterator[Any]:
    """Every value that the encoder has stored for the column. One that is no category only makes a needless row."""
    mapping = getattr(fitted, "mapping", None) or []
    if isinstance(mapping, list):
        mapping = {entry["col"]: entry["mapping"] for entry in mapping}
    if (inner := getattr(fitted, "ordinal_encoder", None)) and not isinstance(fitted, category_encoders.CountEncoder):
        yield from _mentioned(inner, label)
        mapping = {}
    for tables in mapping, getattr(fitted, "min_group_lumping_", {}), getattr(fitted, "_min_group_categories", {}):
        table = tables.get(label, ())
        yield from table.index if isinstance(table, (pd.Series, pd.DataFrame)) else table


def _categories(fitted: Any, label: Any, is_text: bool) -> list[Any]:
    kinds = str if is_text else (int, float, np.number, np.bool_)
    return list(dict.fromkeys(key for key in _mentioned(fitted, label) if isinstance(key, kinds) and not pd.isna(key)))


def _unknown(categories: list[Any], is_text: bool) -> Any:
    candidates = (f"unknown {i}" if is_text else 1000 + i for i in range(len(categories) + 1))
    known = set(categories)
    return next(candidate for candidate in candidates if candidate not in known)


class _Reader:
    """Calls the encoder on the first of the example's rows, with other values in one column."""

    def __init__(self, fitted: Any, example: Any) -> None:
        self._fitted = copy.copy(fitted)
        self._fitted.return_df = True
        self.usual = library_answer(self._fitted.transform, example)
        self.rows = pd.DataFrame(example)
        if not hasattr(example, "iloc"):
            self.rows.columns = getattr(fitted, "feature_names_in_", self.rows.columns)

    def answers(self, label: Any, values: list[Any]) -> Any:
        rows = self.rows.iloc[[0] * len(values)].reset_index(drop=True)
        rows[label] = pd.Series(values, dtype=object if self.rows[label].dtype.kind == "O" else None)
        return library_answer(self._fitted.transform, rows)

    def answer_if_any(self, label: Any, value: Any) -> Any:
        try:
            return self.answers(label, [value])
        except ExportError:
            return None


def _encoded(fitted: Any, reader: _Reader, x: Table, label: Any) -> dict[Any, Table]:
    """The columns of the result that change with this one."""
    position = reader.rows.columns.get_loc(label)
    cells = Cells(x.column(position), reader.rows[label].dtype)
    keys = _categories(fitted, label, cells.is_text)
    if not keys:
        raise ExportError(f"none of the categories of {label!r} is of the kind that the sample has in that column")
    x.offer(position, keys)
    gap, unknown = (reader.answer_if_any(label, value) for value in (np.nan, _unknown(keys, cells.is_text)))
    known = reader.answers(label, keys)
    ids, _ = positions(cells, [*keys, np.nan])
    if gap is None:
        ids = require(ids, ~ids.equals(len(keys)), f"{label} is missing, which {type(fitted).__name__} refuses")
    if unknown is None:
        ids = require(ids, ids <= len(keys), f"{label} has a category that {type(fitted).__name__} does not know")
    answers = pd.concat([known, *(known.head(1) if row is None else row for row in (gap, unknown))])
    own = [name for name in answers.columns if name == label or answers[name].nunique(dropna=False) > 1]
    # A constant column has no input of its own, so the first one that is encoded gives it.
    own += [name for name in answers.columns if name not in own and name not in reader.rows and label == fitted.cols[0]]
    block = Table.of(op("Gather", np.array(answers[own].infer_objects().to_numpy().tolist()), ids))
    return {name: block.select([i]) for i, name in enumerate(own)}


@converts(*_CLASSES, options=None)
def encoder(fitted: Any, x: Table) -> Table:
    for option in "handle_unknown", "handle_missing":
        if callable(getattr(fitted, option, None)):
            raise refuse_option(option, getattr(fitted, option), "a function may tell unknown values apart")
    if getattr(fitted, "composite_members_", None):
        raise refuse_option("cols", list(fitted.composite_members_), "join those columns in a step of their own")
    reader = _Reader(fitted, x.example)
    columns = {label: x.select([i]) for i, label in enumerate(reader.rows.columns)}
    for label in fitted.cols:
        columns |= _encoded(fitted, reader, x, label)
    return Table.join(columns[name] for name in reader.usual.columns)
