"""Reads replies of every format as arrays, and compares them."""

import json

import numpy as np
import safetensors.numpy

from bench.peers.recipes import Tensors
from bench.service.client import SAFETENSORS, Request, post
from bench.service.process import Server
from bench.settings import BenchError

ROUNDED = {"dense", "user_tags"}
"""Outputs whose last bits differ among libraries: a logarithm, and a sum in another order."""
TOLERANCE = 3e-7


def answer(server: Server, request: Request) -> Tensors:
    reply = post(server, request)
    if request.content_type == SAFETENSORS:
        return safetensors.numpy.load(reply)
    outputs = json.loads(reply)["outputs"]
    if request.path.startswith("/v2/"):
        outputs = {x["name"]: {**x, "dtype": x["datatype"].lower().replace("fp", "float")} for x in outputs}
    return {name: np.array(x["data"], x["dtype"]).reshape(x["shape"]) for name, x in outputs.items()}


def check_same(case: str, peer: str, theirs: Tensors, ours: Tensors) -> None:
    if theirs.keys() != ours.keys():
        raise BenchError(f"{case}: {peer} gave {sorted(theirs)}, and tensord {sorted(ours)}")
    for name, x in ours.items():
        y = theirs[name]
        alike = (x.dtype, x.shape) == (y.dtype, y.shape)
        if not (alike and (np.allclose(x, y, TOLERANCE, TOLERANCE) if name in ROUNDED else np.array_equal(x, y))):
            raise BenchError(f"{case}: the {name!r} of {peer} and tensord differ")
