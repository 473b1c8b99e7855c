"""Fitted preprocessing behind FastAPI. ADULT_FILE names a pickle for scikit-learn, or a model for ONNX Runtime."""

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

Transform = Callable[[dict[str, Any]], Any]

DTYPES = dict.fromkeys(NUMBERS, "float32") | dict.fromkeys(WORDS, "object")
FIELDS_OF = itemgetter(*DTYPES)


def with_onnx_runtime(file: Path) -> Transform:
    session = one_thread_session(file.read_bytes())
    names = [given.name for given in session.get_inputs()]  # skl2onnx respells them
    return lambda columns: session.run(None, {n: x[:, None] for n, x in zip(names, columns.values(), strict=True)})[0]


def with_scikit_learn(file: Path) -> Transform:
    fitted = pickle.loads(file.read_bytes())
    return lambda columns: np.ascontiguousarray(fitted.transform(pd.DataFrame(columns)))


FILE = Path(os.environ["ADULT_FILE"])
transform = with_onnx_runtime(FILE) if FILE.suffix == ".onnx" else with_scikit_learn(FILE)


async def adult(request: Request) -> Response:
    values = zip(*map(FIELDS_OF, orjson.loads(await request.body())["records"]), strict=True)
    columns = {name: np.array(column, dtype) for (name, dtype), column in zip(DTYPES.items(), values, strict=True)}
    return reply({"features": transform(columns)})


app.add_route("/v1/pipelines/adult", adult, ["POST"])
app.router.routes.reverse()  # the routes are tried in order
