# mypy: disable-error-code="import-not-found, import-untyped"
"""What it costs to get Python's values to the engine and back: exported transformers against their originals."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tensord
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, StandardScaler

from bench.report import Figure, Result, microseconds
from bench.rounds import Spread, interleave, ratios
from bench.service.tensord import serve
from bench.settings import BenchError, Settings
from bench.timing import seconds_per_call

TRAINING_ROWS = 300
Fitted = Any


def floats(columns: int, gaps: float, rows: int) -> pd.DataFrame:
    chance = np.random.default_rng(rows)
    cells = np.where(chance.random((rows, columns)) < gaps, np.nan, chance.normal(size=(rows, columns)))
    return pd.DataFrame(cells, columns=[f"f{i}" for i in range(columns)])


def orders(rows: int) -> pd.DataFrame:
    chance = np.random.default_rng(rows)
    return pd.DataFrame(
        {
            "channel": chance.choice(["web", "shop", "phone"], rows),
            "carrier": chance.choice(["post", "courier", "pickup"], rows),
            "weight": np.where(chance.random(rows) < 0.1, np.nan, chance.lognormal(size=rows)),
            "is_gift": chance.random(rows) < 0.3,
        }
    )


def orders_as(dtypes: dict[str, Any], rows: int) -> pd.DataFrame:
    return orders(rows).astype(dtypes)


def noted_floats(rows: int) -> pd.DataFrame:
    return floats(500, 0.05, rows).assign(note="checked")


def numbers_only() -> Fitted:
    return make_column_transformer((imputing_scaler(), make_column_selector(dtype_include="number")))


def imputing_scaler() -> Fitted:
    return make_pipeline(SimpleImputer(), StandardScaler())


def order_encoder() -> Fitted:
    return make_column_transformer(
        (OrdinalEncoder(), ["channel", "carrier"]), (StandardScaler(), ["weight", "is_gift"])
    )


@dataclass(frozen=True)
class Case:
    make: Callable[[], Fitted]
    frame: Callable[[int], pd.DataFrame]
    targets: dict[int, float]
    """By the number of rows."""
    as_records: bool = False
    is_served: bool = False


WIDE = partial(floats, 500, 0.05)
CASES = {
    "Records of 20 floats": Case(StandardScaler, partial(floats, 20, 0), {1: 3, 512: 3, 100_000: 3}, as_records=True),
    "Records with strings and a bool": Case(order_encoder, orders, {512: 3}, as_records=True),
    "Frame of 500 columns with gaps": Case(imputing_scaler, WIDE, {1: 3, 512: 3}),
    "Frame of 500 columns and one of text": Case(numbers_only, noted_floats, {512: 3}),
    "Frame with strings and a bool": Case(order_encoder, orders, {1: 4, 512: 4, 100_000: 4}),
    "Frame with a nullable column": Case(order_encoder, partial(orders_as, {"weight": "Float64"}), {100_000: 4}),
    "Frame with a column of objects": Case(order_encoder, partial(orders_as, {"channel": object}), {100_000: 4}),
    "Client and server, records": Case(order_encoder, orders, {1: 3, 512: 3}, as_records=True, is_served=True),
    "Client and server, frame of 500 columns with gaps": Case(imputing_scaler, WIDE, {512: 0.25}, is_served=True),
}


def compare(
    name: str,
    ours: Callable[[], Any],
    peer: Callable[[], Any],
    target: float,
    settings: Settings,
    server_seconds: Callable[[], float],
) -> Result:
    if not np.array_equal(ours()["features"], peer(), equal_nan=True):
        raise BenchError(f"{name}: the answers of scikit-learn and tensord differ")
    timed = {
        "tensord": partial(seconds_per_call, ours, lambda: time.thread_time() + server_seconds()),
        "scikit-learn": partial(seconds_per_call, peer),
    }
    seconds = interleave(timed, settings.rounds)
    speed = Spread.of(ratios(seconds["scikit-learn"], seconds["tensord"]))
    figures = [Figure("speed over scikit-learn", speed, at_least=target), microseconds("tensord", seconds["tensord"])]
    return Result(name, figures, {"seconds": seconds})


def measure(name: str, case: Case, folder: Path, settings: Settings) -> Iterator[Result]:
    train = case.frame(TRAINING_ROWS)
    fitted = case.make().fit(train)
    tensord.export(fitted, train, folder / "measured.json")

    def original(given: Any) -> Any:
        return fitted.transform(pd.DataFrame(given) if case.as_records else given)

    with ExitStack() as stack:
        call: Callable[[Any], Any] = tensord.load(folder / "measured.json").run
        server_seconds: Callable[[], float] = float  # gives 0
        if case.is_served:
            server = stack.enter_context(serve(settings, pipelines=folder))
            call = partial(stack.enter_context(tensord.Client(server.url)).pipeline, "measured")
            server_seconds = server.own_cpu_seconds
        for rows, target in case.targets.items():
            given = case.frame(rows).to_dict("records") if case.as_records else case.frame(rows)
            label = f"{name}, {rows:,} row{'s' * (rows > 1)}"
            yield compare(label, partial(call, given), partial(original, given), target, settings, server_seconds)


def run(settings: Settings) -> Iterator[Result]:
    if settings.isa != "auto":
        yield Result("frames", [], note="is not measured: in process, the engine picks its own instruction set.")
        return
    for name, case in CASES.items():
        if settings.only in name:
            with tempfile.TemporaryDirectory() as folder:
                yield from measure(name, case, Path(folder), settings)
