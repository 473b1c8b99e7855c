"""The float32 numbers that XGBoost makes of its input, with NaN for each one that is missing."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from xgboost import Booster, DMatrix

from tensord._export.models.categories import as_numbers, category_columns, cells_of, coded, model_codes
from tensord._export.predictors.xgboost.document import Document
from tensord._graph import Sparse, Table, Value, op, require
from tensord._proof.models import for_xgboost, is_from_polars
from tensord._trace.categories import is_by_batch
from tensord._trace.cells import is_gap
from tensord.errors import ExportError


def features(booster: Booster, document: Document, x: Table, missing: float, in_place: bool) -> Value | Sparse:
    x.graph.stores_zeros |= x.is_sparse and missing != 0
    codes = _codes(booster, document, x, missing)
    numbers = as_numbers(x, codes)
    rows = numbers.rows("float32") if x.is_sparse else None
    cells = numbers.matrix("float32") if rows is None else rows.values

    def in_columns(positions: Any) -> Any:
        chosen = np.isin(np.arange(x.width), positions)
        return chosen if rows is None else op("Gather", chosen, rows.indices)

    if not np.isnan(missing):
        is_missing = cells.equals(np.float32(missing))
        cells = op("Where", is_missing & ~in_columns(list(codes)) if codes else is_missing, np.float32(np.nan), cells)
    if not in_place and not np.isinf(missing):
        cells = require(cells, ~op("IsInf", cells), "a number is infinite, or too large for float32")
    if plain_codes := [i for i in document.categorical_features if i not in codes]:
        cells = op("Where", (cells < 0) & in_columns(plain_codes), -1.0, cells)  # even -0.5 is no code
    return cells if rows is None else replace(rows, values=cells)


def _codes(booster: Booster, document: Document, x: Table, missing: float) -> dict[int, Value]:
    """Of the categorical columns. `missing` is compared with the frame's own codes, before they are recoded."""
    dtypes, stored = category_columns(x), document.stored_categories
    recoded = _recoded(booster, x.example, dtypes) if stored and dtypes else {}
    columns = {}
    for position, dtype in dtypes.items():
        cells = cells_of(x, position)
        known = _names(stored[position], is_from_polars(x.example)) if stored else None
        if is_by_batch(cells):
            if known is None or (missing >= 0 and missing in range(len(known))):
                raise ExportError(
                    'the codes that XGBoost gives to astype("category") here depend on the batch. '
                    "Use astype(pandas.CategoricalDtype([...])), and fit again"
                )
            codes = model_codes(x, position, known)
            columns[position] = require(codes, is_gap(cells) | (codes >= 0), "a category is not one of the model's")
        else:
            if stored and known is None:
                _check_complete(x.example.columns[position], dtype, len(stored[position]["offsets"]) - 1)
            if known is not None and missing in range(len(known)) and list(dtype.categories) != known:
                raise ExportError(
                    f"with missing={missing:g}, XGBoost takes one category of each dtype for a gap, and the dtype of "
                    f"column {x.example.columns[position]!r} is not the fit's. Give it the dtype that it had in the fit"
                )
            own = enumerate(zip(dtype.categories, recoded.get(position, range(len(dtype.categories))), strict=True))
            table = {name: float(code) for code, name in enumerate(known or ())}
            table |= {name: np.nan if place == missing else float(code) for place, (name, code) in own}
            columns[position] = coded(cells, table)
    return columns


def _check_complete(label: Any, dtype: Any, count: int) -> None:
    """Where the model's names cannot be read, a category that the dtype lacks would pass for a gap."""
    if (lacking := count - len(dtype.categories)) > 0:
        raise ExportError(
            f"column {label!r} lacks {lacking} of the model's {count} categories, and XGBoost "
            "does not keep names beyond ASCII whole. Give the sample's column the dtype that it had in the fit"
        )


def _names(stored: Mapping[str, Any], is_arrow: bool) -> list[Any] | None:
    """None if they cannot be told: for pandas, XGBoost cuts text beyond ASCII apart in the wrong places."""
    values = stored["values"]
    if "offsets" not in stored:
        return list(values)
    text = bytes(byte % 256 for byte in values)
    try:
        return [text[start:end].decode("utf-8" if is_arrow else "ascii") for start, end in pairwise(stored["offsets"])]
    except UnicodeDecodeError:
        return None


def _recoded(booster: Booster, frame: Any, dtypes: Mapping[int, Any]) -> dict[int, list[float]]:
    """The model's code for each category of each dtype. XGBoost is asked, since it does not always go by the name."""
    count = max(1, *(len(dtype.categories) for dtype in dtypes.values()))
    every = frame.iloc[np.zeros(count, np.int64)].reset_index(drop=True)
    for position in range(frame.shape[1]):
        if position in dtypes:
            codes = np.minimum(np.arange(count), len(dtypes[position].categories) - 1)
            every.isetitem(position, type(frame.iloc[:, position].array).from_codes(codes, dtype=dtypes[position]))
        else:
            every.isetitem(position, np.zeros(count, np.float32))
    every = for_xgboost(every)
    matrix = DMatrix(every, feature_types=booster.get_categories(), enable_categorical=True, nthread=1).get_data()
    return {i: matrix[: len(dtype.categories), i].toarray().ravel().tolist() for i, dtype in dtypes.items()}
