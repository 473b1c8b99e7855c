"""tensord's routes in FastAPI: raw bodies and responses, so no Pydantic, and async, so no thread pool."""

from typing import Any

import numpy as np
import orjson  # type: ignore[import-not-found, unused-ignore]
import safetensors.numpy
from fastapi import FastAPI, Request, Response  # type: ignore[import-not-found, unused-ignore]
from numpy.typing import NDArray

from bench.peers import recipes

SAFETENSORS = "application/x-safetensors"
# dtype.name is computed in Python on every use.
DTYPE_NAMES = {np.dtype(name): name for name in ("int32", "int64", "float32", "float64")}


def nested(x: NDArray[Any]) -> object:
    """orjson takes many times as long over a last axis of 1 as it takes to add those brackets to the text."""
    if x.ndim < 2 or x.shape[-1] != 1 or not x.size:
        return x
    text = orjson.dumps(x[..., 0], option=orjson.OPT_SERIALIZE_NUMPY)
    return orjson.Fragment(b"[%b]" % text.replace(b",", b"],["))


def reply(tensors: recipes.Tensors) -> Response:
    outputs = {
        name: {"dtype": DTYPE_NAMES[x.dtype], "shape": x.shape, "data": nested(x)} for name, x in tensors.items()
    }
    body = orjson.dumps({"outputs": outputs}, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, media_type="application/json")


async def transpose(request: Request) -> Response:
    body = await request.body()
    if request.headers["content-type"] == SAFETENSORS:
        output = np.ascontiguousarray(safetensors.numpy.load(body)["x"].T)
        return Response(safetensors.numpy.save({"output": output}), media_type=SAFETENSORS)
    given = orjson.loads(body)["inputs"]["x"]
    x = np.array(given["data"], given["dtype"]) if isinstance(given, dict) else np.array(given)
    return reply({"output": np.ascontiguousarray(x.T)})


async def lengths_pad(request: Request) -> Response:
    body = orjson.loads(await request.body())
    return reply(recipes.lengths_pad(body["inputs"]["x"], body["args"]["target_length"]))


async def criteo(request: Request) -> Response:
    return reply(recipes.criteo(orjson.loads(await request.body())["inputs"]["lines"]))


async def din(request: Request) -> Response:
    return reply(recipes.din(orjson.loads(await request.body())["records"]))


async def health(_: Request) -> Response:
    return Response()


app = FastAPI(openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False})
# Unlike the decorators, add_route skips dependency injection.
app.add_route("/v1/ops/Transpose", transpose, ["POST"])
app.add_route("/v1/ops/LengthsPad", lengths_pad, ["POST"])
app.add_route("/v1/pipelines/criteo", criteo, ["POST"])
app.add_route("/v1/pipelines/din", din, ["POST"])
app.add_route("/healthz", health)
