"""The columns that CatBoost's trees read: numbers, then tests for one category, then counters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tensord._arrays.exact import Array
from tensord._export.predictors.catboost.counters import look_up
from tensord._export.predictors.catboost.saved import Entry
from tensord._graph import Sparse, Table, Value, op, require
from tensord._trace.cells import without_gaps


@dataclass
class Splits:
    """Each array has an entry for each `split_index` of the model. A value above its border goes right."""

    columns: Array
    borders: Array
    gap_goes_right: Array


def tree_features(model: Entry, x: Table) -> tuple[Value | Sparse, Splits]:
    info = model["features_info"]
    floats, categorical, counters = (info.get(kind, []) for kind in ("float_features", "categorical_features", "ctrs"))
    positions = _positions([*floats, *categorical], x)
    number_table = _numbers(x, positions[: len(floats)]) if floats else None
    splits = [(i, border, _gap_is_greatest(each)) for i, each in enumerate(floats) for border in each["borders"] or []]
    matches = [(i, value) for i, each in enumerate(categorical) for value in each.get("values", [])]
    if number_table and not matches and not counters:
        return number_table.rows("float32") if x.is_sparse else number_table.matrix("float32"), _splits(splits)

    hashes = op("Stack", *(_hashes(x, position) for position in positions[len(floats) :]), axis=1)
    blocks = [number_table.matrix("float32")] if number_table else []
    if matches:
        blocks.append(_are_equal(hashes, matches).cast("float32"))
        splits += [(len(floats) + i, 0.5, False) for i in range(len(matches))]
    if counters:
        cells, combinations = _combined_cells(counters, hashes, blocks, floats)
        values, columns = look_up(cells, combinations, counters)
        blocks.append(values)
        for column, counter in zip(columns + len(floats) + len(matches), counters, strict=True):
            splits += [(column, border, False) for border in counter["borders"]]
    return _side_by_side(blocks or [hashes.cast("float32")]), _splits(splits)


def _splits(rows: Sequence[tuple[int, float, bool]]) -> Splits:
    columns, borders, sides = np.array(rows, np.float64).reshape(-1, 3).T
    return Splits(columns.astype(np.int32), borders.astype(np.float32), sides.astype(bool))


def _side_by_side(blocks: Sequence[Value]) -> Value:
    return op("Concat", *blocks, axis=1) if len(blocks) > 1 else blocks[0]


def _positions(features: Sequence[Entry], x: Table) -> list[int]:
    """CatBoost finds its features by name where it can."""
    by_name = {str(name): position for position, name in enumerate(x.names or ())}
    if all(feature.get("feature_id") in by_name for feature in features):
        return [by_name[feature["feature_id"]] for feature in features]
    return [feature["flat_feature_index"] for feature in features]


def _gap_is_greatest(feature: Entry) -> bool:
    return bool(feature["has_nans"] and feature["nan_value_treatment"] == "AsTrue")


def _numbers(x: Table, positions: Sequence[int]) -> Table:
    """CatBoost parses text here, which an array of numbers and categories together is made of."""
    chosen = x.select(positions)
    if "string" not in chosen.dtypes:
        return chosen
    return Table.join(
        Table.of(op("ParseNumber", chosen.column(i), dtype="float64")) if dtype == "string" else chosen.select([i])
        for i, dtype in enumerate(chosen.dtypes)
    )


def _hashes(x: Table, position: int) -> Value:
    column = x.column(position)
    if column.dtype.startswith("float"):  # integers, in an array of objects that has floats too
        label = position if x.names is None else x.names[position]
        is_whole = column.equals(op("Floor", column))
        column = require(column, is_whole, f"column {label!r} is categorical, so it takes only whole numbers")
    if column.dtype == "bool" or column.dtype.startswith("float"):
        column = column.cast("int64")
    if column.dtype == "string" and x.source(position) is None:  # an input takes no gap unless the library does
        column = without_gaps(column)
    return op("HashBucket", column, num_buckets=2**32, hash="catboost")


def _are_equal(hashes: Value, matches: Sequence[tuple[int, int]]) -> Value:
    """For each pair of a categorical feature and a hash, which the model has as a signed number."""
    features, values = np.array(matches, np.int64).T
    return op("Gather", hashes, features, axis=1).equals(values % 2**32)


def _are_above(numbers: Value, tests: Sequence[tuple[int, float]], floats: Sequence[Entry]) -> Value:
    features, borders = zip(*tests, strict=True)
    chosen = op("Gather", numbers, np.array(features), axis=1)
    gap_is_above = np.array([_gap_is_greatest(floats[feature]) for feature in features])
    above = chosen > np.array(borders)
    return above | (op("IsNaN", chosen) & gap_is_above) if gap_is_above.any() else above


def _combined_cells(
    counters: Sequence[Entry], hashes: Value, blocks: Sequence[Value], floats: Sequence[Entry]
) -> tuple[Value, list[tuple[int, ...]]]:
    """All that the counters combine, as int64 [B,K], and each counter's columns of that. `blocks` start with floats."""

    def key(element: Entry) -> tuple[str, int, float]:
        feature = element.get("float_feature_index", element.get("cat_feature_index"))
        return element["combination_element"], feature, element.get("border", element.get("value", 0))

    used = sorted({key(element) for counter in counters for element in counter["elements"]})
    borders = [each for each in used if each[0] == "float_feature"]
    matches = [each for each in used if each[0] == "cat_feature_exact_value"]
    cells = [hashes]
    if borders:
        cells.append(_are_above(blocks[0], [(i, border) for _, i, border in borders], floats).cast("int64"))
    if matches:
        cells.append(_are_equal(hashes, [(i, int(value)) for _, i, value in matches]).cast("int64"))
    categories = [("cat_feature_value", feature, 0.0) for feature in range(hashes.shape[0])]
    columns = {each: column for column, each in enumerate([*categories, *borders, *matches])}
    return _side_by_side(cells), [tuple(columns[key(each)] for each in counter["elements"]) for counter in counters]
