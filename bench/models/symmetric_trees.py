# mypy: disable-error-code="import-not-found, import-untyped"
"""A CatBoost model of Adult against CatBoost itself, on one thread."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tensord
from catboost import CatBoostClassifier, Pool

from bench.exports import data
from bench.exports.section import result, time_calls
from bench.report import Result
from bench.settings import BenchError, Settings

CATBOOST = "CatBoost"
TOLERANCE = 1e-15  # the exponentials differ in the last bit
TRAINING_ROWS = 8000
BATCHES = {"1 row": 1, "512 rows": 512}
IS_READY = {"DataFrame": False, "arrays against a Pool": True}
CATEGORIES = {"6 numbers": [], "6 numbers and 8 categories": list(data.WORDS)}


def compare(case: str, fitted: Any, path: Path, x: pd.DataFrame, is_ready: bool, settings: Settings) -> Result:
    """Both read the DataFrame in every call; or else each has its own form made beforehand."""
    arrays = dict(zip(json.loads(path.read_text())["inputs"], (x[name].to_numpy() for name in x), strict=True))
    pool = Pool(x, cat_features=fitted.get_cat_feature_indices())
    ours = partial(tensord.load(path).run, arrays if is_ready else x)
    theirs = partial(fitted.predict_proba, pool if is_ready else x, thread_count=1)
    if not np.allclose(np.asarray(ours()["predict_proba"]), theirs(), 0, TOLERANCE):
        raise BenchError(f"{case}: the answers of tensord and the model differ")
    return result(case, time_calls({"tensord": ours, CATBOOST: theirs}, settings), {CATBOOST: 2})


def run(settings: Settings) -> Iterator[Result]:
    for title, categories in CATEGORIES.items():
        cases = {
            f"CatBoost, 1000 trees of depth 6, {title}, {batch}, {form}": (rows, is_ready)
            for batch, rows in BATCHES.items()
            for form, is_ready in IS_READY.items()
        }
        cases = {case: choice for case, choice in cases.items() if settings.only in case}
        if not cases:
            continue
        table, labels = data.adult(settings.data)
        table = table[[*data.NUMBERS, *categories]]
        new = table.tail(max(BATCHES.values()))
        training = slice(min(TRAINING_ROWS, len(table) - len(new)))
        fitted = CatBoostClassifier(iterations=1000, depth=6, verbose=0, allow_writing_files=False)
        fitted.fit(table[training], labels[training], cat_features=categories)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.json")
            tensord.export(fitted, new, path, outputs=["predict_proba"])
            for case, (rows, is_ready) in cases.items():
                yield compare(case, fitted, path, new.head(rows), is_ready, settings)
