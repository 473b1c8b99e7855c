# mypy: disable-error-code="import-not-found, import-untyped"
"""How long the export of a frame of 500 columns takes, with a step for each."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import tensord
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bench.report import Figure, Result
from bench.rounds import Spread
from bench.settings import Settings

COLUMNS, ROWS = 500, 200
MOST_SECONDS = 5
MOST_ROUNDS = 3


def pipelines(train: pd.DataFrame) -> object:
    branches = [(name, make_pipeline(SimpleImputer(), StandardScaler()), [name]) for name in train.columns]
    return ColumnTransformer(branches).fit(train)


def loop(train: pd.DataFrame) -> object:
    medians = train.median()

    def features(df: pd.DataFrame) -> pd.DataFrame:
        for name in df.columns:
            df[name] = np.log1p(df[name].fillna(medians[name]))
        return df

    return features


def lambdas(_: pd.DataFrame) -> object:
    def features(df: pd.DataFrame) -> pd.DataFrame:
        for name in df.columns:
            df[name] = df[name].apply(lambda v: v * 2 + 1)
        return df

    return features


def export_time(fit: Callable[[pd.DataFrame], object], case: str, folder: Path, settings: Settings) -> Result:
    chance = np.random.default_rng(0)
    cells = np.where(chance.random((ROWS, COLUMNS)) < 0.05, np.nan, chance.lognormal(size=(ROWS, COLUMNS)))
    train = pd.DataFrame(cells, columns=[f"c{i}" for i in range(COLUMNS)])
    fitted, seconds = fit(train), []
    for _ in range(min(settings.rounds, MOST_ROUNDS)):
        started = time.process_time()
        tensord.export(fitted, train, folder / "wide.json")
        seconds.append(time.process_time() - started)
    figure = Figure("export CPU", Spread.of(seconds), unit=" s", at_most=MOST_SECONDS)
    return Result(case, [figure], {"seconds": {"tensord": seconds}})


CASES = {
    f"Export of {COLUMNS} columns, a small Pipeline for each": partial(export_time, pipelines),
    f"Export of {COLUMNS} columns, a function that loops over them": partial(export_time, loop),
    f"Export of {COLUMNS} columns, a lambda on each": partial(export_time, lambdas),
}
