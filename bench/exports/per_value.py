# mypy: disable-error-code="import-not-found, import-untyped"
"""Python on each value or row: the exported pipeline against pandas' `apply`, from a frame to its result."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tensord
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from bench.exports import data
from bench.report import Figure, Result, microseconds
from bench.rounds import Spread, interleave, ratios
from bench.settings import BenchError, Settings
from bench.timing import seconds_per_call

ROWS = 10_000
TARGET = 5


def cleaned(message: str) -> str:
    message = re.sub(r"[^a-z ]", " ", message.lower())
    return " ".join(word for word in message.split() if word not in ENGLISH_STOP_WORDS)


def stage(age: float) -> int:
    if pd.isna(age):
        return -1
    if age < 18:
        return 0
    return 1 if age < 40 else 2 if age < 65 else 3


def weekly_gain(row: Any) -> float:
    if row["hours-per-week"] == 0 or row["workclass"].endswith("pay"):
        return 0.0
    return float(max(row["capital-gain"] - row["capital-loss"], 0) / row["hours-per-week"])


def messages(settings: Settings) -> pd.DataFrame:
    return pd.DataFrame({"text": data.messages(settings.data)[0]})


def people(settings: Settings) -> pd.DataFrame:
    return data.adult(settings.data)[0].astype({"age": float})


def against_apply(
    read: Callable[[Settings], pd.DataFrame],
    function: Callable[[Any], Any],
    case: str,
    folder: Path,
    settings: Settings,
) -> Result:
    frame = read(settings).sample(ROWS, replace=True, random_state=0, ignore_index=True)
    tensord.export(function, frame.head(200), folder / "applied.json")
    pipeline = tensord.load(folder / "applied.json")
    if not np.array_equal(np.asarray(pipeline.run(frame)["features"]), function(frame)):
        raise BenchError(f"{case}: the answers of pandas and tensord differ")
    calls = {"tensord": partial(pipeline.run, frame), "pandas": partial(function, frame)}
    seconds = interleave({name: partial(seconds_per_call, call) for name, call in calls.items()}, settings.rounds)
    speedup = Figure("speed over pandas", Spread.of(ratios(seconds["pandas"], seconds["tensord"])), at_least=TARGET)
    return Result(case, [microseconds("tensord CPU", seconds["tensord"]), speedup], {"seconds": seconds})


CASES: dict[str, Callable[[str, Path, Settings], Result]] = {
    f"apply on {ROWS:,} rows: cleaning text": partial(against_apply, messages, lambda df: df["text"].apply(cleaned)),
    f"apply on {ROWS:,} rows: branches on a number": partial(against_apply, people, lambda df: df["age"].apply(stage)),
    f"apply on {ROWS:,} rows: a function of a row": partial(
        against_apply, people, lambda df: df.apply(weekly_gain, axis=1)
    ),
}
