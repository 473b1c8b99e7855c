# mypy: disable-error-code="import-not-found, import-untyped"
"""Checks that each peer gives a tree model's answers, then times them in turn on one thread."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import lleaves
import numpy as np
import safetensors.numpy
import tensord

from bench.exports.section import ONNX, result, time_calls
from bench.kernels.arrays import Array
from bench.models import fitted_trees
from bench.peers.onnx_session import one_thread_session
from bench.report import Result
from bench.rounds import interleave
from bench.service.answers import answer
from bench.service.client import SAFETENSORS, Request, series
from bench.service.tensord import serve
from bench.settings import BenchError, Settings
from bench.timing import seconds_per_call

LLEAVES = "lleaves"
# ONNX Runtime sums in float32, and lleaves in another order.
TOLERANCES = {"tensord": 0, ONNX: 1e-4, LLEAVES: 1e-12}
WIDTHS = 14, 105
ONE_ROW, BATCH, PORTABLE = "1 row", "512 rows", "512 rows, portable, over HTTP"


@dataclass(frozen=True)
class Model:
    fit: Callable[[fitted_trees.Table], tuple[Any, Any]]
    targets: Mapping[str, Mapping[str, float]]
    """For each case, the speed to reach over each peer."""


BOOSTED = {ONE_ROW: {ONNX: 2}, BATCH: {ONNX: 5}, PORTABLE: {ONNX: 1}}
MODELS = {
    "LightGBM, 100 trees of 31 leaves": Model(
        partial(fitted_trees.lightgbm, 100, 31), BOOSTED | {BATCH: {ONNX: 5, LLEAVES: 2}}
    ),
    "LightGBM, 500 trees of 63 leaves": Model(partial(fitted_trees.lightgbm, 500, 63), BOOSTED),
    "XGBoost, 100 trees of depth 6": Model(fitted_trees.xgboost, BOOSTED),
    "Random forest, 50 trees of full depth": Model(fitted_trees.forest, {BATCH: {ONNX: 1.5}, PORTABLE: {ONNX: 1}}),
}


def check_answer(case: str, contender: str, got: Array, want: Array) -> None:
    if not np.allclose(np.ravel(got), want, TOLERANCES[contender], TOLERANCES[contender]):
        raise BenchError(f"{case}: the answers of {contender} and the model differ")


class Contenders:
    """One fitted model, in each runtime."""

    def __init__(self, model: Model, columns: int, folder: Path) -> None:
        data = fitted_trees.table(columns)
        self.fitted, converted = model.fit(data)
        self.rows, self.folder = data.new, folder
        tensord.export(self.fitted, data.new, folder / "model.json", outputs=["predict"])
        [self.input_name] = json.loads((folder / "model.json").read_text())["inputs"]
        self.session = one_thread_session(converted.SerializeToString())

    def onnx(self, case: str, x: Array) -> Callable[[], object]:
        call = partial(self.session.run, None, {self.session.get_inputs()[0].name: x.astype(np.float32)})
        check_answer(case, ONNX, call()[0], self.fitted.predict(x))
        return call

    def lleaves(self, case: str, x: Array) -> Callable[[], object]:
        self.fitted.booster_.save_model(self.folder / "model.txt")
        compiled = lleaves.Model(str(self.folder / "model.txt"))
        compiled.compile()
        call = partial(compiled.predict, x, n_jobs=1)
        check_answer(case, LLEAVES, call(), self.fitted.predict(x))
        return call

    def in_process(self, case: str, x: Array, targets: Mapping[str, float], settings: Settings) -> Result:
        ours = partial(tensord.load(self.folder / "model.json").run, {self.input_name: x})
        check_answer(case, "tensord", np.asarray(ours()["predict"]), self.fitted.predict(x))
        peers = {ONNX: self.onnx, LLEAVES: self.lleaves}
        calls = {peer: peers[peer](case, x) for peer in targets} | {"tensord": ours}
        return result(case, time_calls(calls, settings), targets)

    def portable(self, case: str, targets: Mapping[str, float], settings: Settings) -> Result:
        """Only the server can be told which kernels to use. So tensord pays for HTTP here, and its peer does not."""
        request = Request("/v1/pipelines/model", SAFETENSORS, safetensors.numpy.save({self.input_name: self.rows}))
        theirs = self.onnx(case, self.rows)
        with serve(replace(settings, isa="scalar"), pipelines=self.folder) as server:
            check_answer(case, "tensord", answer(server, request)["predict"], self.fitted.predict(self.rows))
            contenders: dict[str, Callable[[], float]] = {
                "tensord": lambda: series(server, request).cpu,
                ONNX: partial(seconds_per_call, theirs),
            }
            return result(case, interleave(contenders, settings.rounds), targets)


def run(settings: Settings) -> Iterator[Result]:
    for title, model in MODELS.items():
        for columns in WIDTHS:
            cases = {kind: f"{title}, {columns} columns, {kind}" for kind in model.targets}
            cases = {kind: case for kind, case in cases.items() if settings.only in case}
            if not cases:
                continue
            with tempfile.TemporaryDirectory() as folder:
                contenders = Contenders(model, columns, Path(folder))
                for kind, case in cases.items():
                    if kind == PORTABLE:
                        yield contenders.portable(case, model.targets[kind], settings)
                    else:
                        x = contenders.rows[: 1 if kind == ONE_ROW else None]
                        yield contenders.in_process(case, x, model.targets[kind], settings)
