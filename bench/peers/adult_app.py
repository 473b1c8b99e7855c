"""A fitted pipeline behind FastAPI. ADULT_FILE names a pickle for scikit-learn, or a model for ONNX Runtime."""

import os
import pickle
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import orjson  # type: ignore[import-not-found, unused-ignore]
import pandas as pd
from fastapi import Request, Response  # type: ignore[import-not-found, unused-ignore]

from bench.exports.data import NUMBERS, WORDS
from bench.peers.fastapi_app import app, reply
from bench.peers.onnx_session import one_thread_session

Predict = Callable[[dict[str, Any]], Any]

DTYPES = dict.fromkeys(NUMBERS, "float32") | dict.fromkeys(WORDS, "object")
FIELDS_OF = itemgetter(*DTYPES)


def with_onnx_runtime(file: Path) -> Predict:
    session = one_thread_session(file.read_bytes())
    names = [given.name for given in session.get_inputs()]  # skl2onnx respells them

    def predict(columns: dict[str, Any]) -> Any:
        inputs = {name: x[:, None] for name, x in zip(names, columns.values(), strict=True)}
        return session.run(["probabilities"], inputs)[0]

    return predict


def with_scikit_learn(file: Path) -> Predict:
    fitted = pickle.loads(file.read_bytes())
    return lambda columns: np.ascontiguousarray(fitted.predict_proba(pd.DataFrame(columns)))


FILE = Path(os.environ["ADULT_FILE"])
predict = with_onnx_runtime(FILE) if FILE.suffix == ".onnx" else with_scikit_learn(FILE)


async def adult(request: Request) -> Response:
    values = zip(*map(FIELDS_OF, orjson.loads(await request.body())["records"]), strict=True)
    columns = {name: np.array(column, dtype) for (name, dtype), column in zip(DTYPES.items(), values, strict=True)}
    return reply({"predict_proba": predict(columns)})


app.add_route("/v1/pipelines/adult", adult, ["POST"])
app.router.routes.reverse()  # the routes are tried in order
