"""Encoders of categories. Each looks up every column's category, and reads the answers from one table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

from tensord._export.registry import converts, refuse_option
from tensord._export.sklearn.hashing import number_dtype
from tensord._export.sklearn.numbers import finite
from tensord._graph import GAP, Sparse, Table, Value, op
from tensord.errors import ExportError

# A column's answers: a row for each of its categories, and a last one for the unknown, if the encoder accepts that.
Answers = NDArray[Any]


@converts(
    OneHotEncoder,
    options="categories drop dtype feature_name_combiner handle_unknown max_categories min_frequency sparse_output",
)
def one_hot_encoder(fitted: OneHotEncoder, x: Table) -> Value | Sparse:
    dtype = number_dtype(fitted.dtype)
    columns = [_feature_ids(fitted, i) for i in range(x.width)]
    width = sum(count for _, count in columns)
    if width == 0:
        raise refuse_option("drop", fitted.drop, "it leaves no feature")

    answers, start = [], 0
    for feature_ids, count in columns:
        answers.append(np.where(feature_ids < 0, width, start + feature_ids))  # the feature id `width` lights nothing
        start += count
    hot = _encode(fitted, x, answers).named("hot_feature_ids")

    if not fitted.sparse_output:
        return op("MultiHot", hot, depth=width).named("one_hot").cast(dtype)
    indices = op("SequenceFilter", hot, hot < width)
    return Sparse(indices, (indices >= 0).cast(dtype), width)


@converts(
    OrdinalEncoder,
    options="categories dtype encoded_missing_value handle_unknown max_categories min_frequency unknown_value",
)
def ordinal_encoder(fitted: OrdinalEncoder, x: Table) -> Value:
    dtype = number_dtype(fitted.dtype)
    answers = []
    for i, categories in enumerate(fitted.categories_):
        codes = _codes(fitted, i).astype(dtype)
        if _is_nan(categories[-1]):
            codes[-1] = fitted.encoded_missing_value
        if fitted.handle_unknown == "use_encoded_value":
            codes = np.append(codes, np.array(fitted.unknown_value).astype(dtype))
        answers.append(codes)
    return _encode(fitted, x, answers).named("ordinals")


@converts(TargetEncoder, options="categories cv random_state shuffle smooth target_type")
def target_encoder(fitted: TargetEncoder, x: Table) -> Value:
    if fitted.target_type_ != "multiclass":
        answers = [np.append(encoding, fitted.target_mean_) for encoding in fitted.encodings_]
        return _encode(fitted, x, answers).named("target_means")

    classes = len(fitted.classes_)
    answers = [
        np.vstack([np.column_stack(fitted.encodings_[first : first + classes]), fitted.target_mean_])
        for first in range(0, x.width * classes, classes)
    ]
    return op("Reshape", _encode(fitted, x, answers), [0, x.width * classes]).named("target_means")


def _is_nan(category: object) -> bool:
    return isinstance(category, (float, np.floating)) and math.isnan(category)


def _infrequent(fitted: Any, i: int) -> NDArray[np.int64] | None:
    """The positions of column i's infrequent categories, if it has any."""
    return fitted._infrequent_indices[i] if fitted._infrequent_enabled else None


def _codes(fitted: Any, i: int) -> NDArray[np.int64]:
    """Numbers the frequent categories of column i in order; the infrequent share the next number."""
    categories, infrequent = fitted.categories_[i], _infrequent(fitted, i)
    if infrequent is None:
        return np.arange(len(categories))
    frequent = np.ones(len(categories), bool)
    frequent[infrequent] = False
    if isinstance(fitted, OrdinalEncoder) and _is_nan(categories[-1]):
        frequent[-1] = False  # it takes encoded_missing_value, and no number
    return np.asarray(np.where(frequent, np.cumsum(frequent) - 1, frequent.sum()))


def _feature_ids(fitted: OneHotEncoder, i: int) -> tuple[Answers, int]:
    """Which of column i's own features each category lights, or -1 for none; and how many features it has."""
    feature_ids = _codes(fitted, i)
    count = int(feature_ids.max()) + 1
    if fitted.handle_unknown != "error":
        is_grouped = fitted.handle_unknown != "ignore" and _infrequent(fitted, i) is not None
        feature_ids = np.append(feature_ids, count - 1 if is_grouped else -1)
    if fitted.drop_idx_ is None or fitted.drop_idx_[i] is None:
        return feature_ids, count
    dropped = feature_ids[fitted.drop_idx_[i]]
    return np.where(feature_ids == dropped, -1, feature_ids - (feature_ids > dropped)), count - 1


def _encode(fitted: Any, x: Table, answers: Sequence[Answers]) -> Value:
    """The answer for each column's category, as [B,K,...]."""
    positions, tables = [], []
    for i, column in enumerate(_comparable_columns(fitted, x)):
        categories = fitted.categories_[i]
        if (source := x.source(i)) and isinstance(source.label, str):
            column = column.named(source.label + "_category")
        vocabulary, rows = _vocabulary(x, i, column.dtype, categories, answers[i])
        if len(answers[i]) > len(categories):
            positions.append(op("Lookup", column, vocabulary, oov_position="last"))
            rows.append(len(categories))
        else:
            positions.append(op("Lookup", column, vocabulary, num_oov=0))
        tables.append(answers[i][rows])

    stacked = op("Stack", *positions, axis=1)
    if all(table.dtype.kind == "i" and np.array_equal(table, np.arange(len(table))) for table in tables):
        return stacked.cast(tables[0].dtype.name)
    if len(tables) > 1:
        stacked = stacked + np.cumsum([0] + [len(table) for table in tables[:-1]])
    return op("Gather", np.concatenate(tables), stacked)


def _comparable_columns(fitted: Any, x: Table) -> list[Value]:
    """The columns, each in a dtype that holds its categories, and refusing infinity as the library does."""
    dtypes = [_common_dtype(x, i, categories) for i, categories in enumerate(fitted.categories_)]
    floats = [i for i, dtype in enumerate(dtypes) if dtype.startswith("float")]
    columns = {i: x.column(i).cast(dtype) for i, dtype in enumerate(dtypes) if i not in floats}
    if floats:
        checked = Table.of(finite(x.select(floats).matrix("float64"), allow_nan=True))
        columns.update((i, checked.column(place)) for place, i in enumerate(floats))
    return [columns[i] for i in range(x.width)]


def _common_dtype(x: Table, i: int, categories: NDArray[Any]) -> str:
    """The dtype in which to look column i up. The fit may have seen gaps and fractions that the sample lacks."""
    dtype, kinds = x.dtypes[i], _kinds(categories)
    wanted = {"text"} if dtype == "string" else {"bool", "integer", "float"}
    if not kinds <= wanted | {"gap"}:
        raise ExportError(
            f"{_label(x, i)} is {dtype} in the sample, but its categories are {' and '.join(sorted(kinds - {'gap'}))}: "
            "a column must hold only strings or only numbers, and the sample must show which"
        )
    if dtype == "string":
        return dtype
    if dtype.startswith("float") or kinds & {"float", "gap"}:
        return "float64"
    return "int64" if dtype == "bool" and kinds != {"bool"} else dtype


def _kinds(categories: NDArray[Any]) -> set[str]:
    """Which of text, bool, integer, float and gap are among the categories; any other type goes by its own name."""
    kinds = {"b": "bool", "i": "integer", "u": "integer", "f": "float"}
    present = np.delete(categories, list(_gaps(categories)))
    types = set(map(type, present if present.dtype == object else present[:1]))
    found = {"text" if issubclass(each, str) else kinds.get(np.dtype(each).kind, each.__name__) for each in types}
    return found | {"gap"} if len(present) < len(categories) else found


def _gaps(categories: NDArray[Any]) -> dict[int, float | None]:
    """None and NaN by their positions. NaN is always last, but given categories may have None anywhere."""
    gaps: dict[int, float | None] = {}
    if categories.dtype == object:
        gaps = {position: None for position, category in enumerate(categories) if category is None}
    if _is_nan(categories[-1]):
        gaps[len(categories) - 1] = np.nan
    return gaps


def _vocabulary(
    x: Table, i: int, dtype: str, categories: NDArray[Any], answers: Answers
) -> tuple[NDArray[Any], list[int]]:
    """Column i's keys for Lookup, and the position of each among the categories."""
    gaps = _gaps(categories)
    rows: list[int] = np.delete(np.arange(len(categories)), list(gaps)).tolist()
    keys = categories[rows].tolist()
    x.offer(i, keys)
    if len(gaps) == 1:
        x.read_gaps_as(i, *gaps.values())
    elif gaps and not np.array_equal(answers[min(gaps)], answers[max(gaps)], equal_nan=True):
        raise ExportError(
            f"{_label(x, i)} has both None and NaN as categories, but a record has only one kind of gap: "
            "replace one with the other before fitting"
        )
    if gaps:
        keys = [*keys, GAP if dtype == "string" else np.nan]
        rows.append(max(gaps))

    if dtype == "uint64" and min(keys) >= 0:  # NumPy would make floats of small ones beside those past 2^63
        return np.array(keys, np.uint64), rows
    # Integers find their own dtype: a category may lie beyond that of the sample's column.
    return np.array(keys, {"string": object, "float64": float}.get(dtype)), rows


def _label(x: Table, i: int) -> str:
    return f"column {i if x.names is None else x.names[i]!r}"
