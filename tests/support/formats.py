"""Tensors to request bodies and back from replies. NumPy and safetensors themselves do the binary formats."""

import io
import json

import numpy as np
import safetensors.numpy

from tests.support.tensors import Ragged, dtype_name

JSON = "application/json"
NPY = "application/x-npy"
SAFETENSORS = "application/x-safetensors"


def to_json(tensor):
    if isinstance(tensor, Ragged):
        return to_json(tensor.rows) | {"lengths": tensor.lengths.tolist()}
    return {"dtype": dtype_name(tensor), "shape": tensor.shape, "data": tensor.tolist()}


def nested_array(data, dtype, shape):
    array = np.array(data, dtype=str if dtype == "string" else dtype)
    visible_rank = shape.index(0) + 1 if 0 in shape else len(shape)
    assert list(array.shape) == shape[:visible_rank], "data is not nested as its shape says"
    return array.reshape(shape)


def from_json(tensor):
    dtype, shape, data = tensor["dtype"], tensor["shape"], tensor["data"]
    if shape[1:2] != [-1]:
        return nested_array(data, dtype, shape)
    assert len(data) == shape[0]
    rows = [row for sequence in data for row in sequence]
    lengths = np.array([len(sequence) for sequence in data], np.int64)
    return Ragged(nested_array(rows, dtype, [len(rows), *shape[2:]]), lengths)


def to_npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def to_safetensors(tensors, metadata=None):
    flat = {}
    for name, tensor in tensors.items():
        flat |= {name: tensor.rows, f"{name}.lengths": tensor.lengths} if isinstance(tensor, Ragged) else {name: tensor}
    # safetensors writes an array's memory as it lies, whatever its strides.
    return safetensors.numpy.save({name: np.array(array, order="C") for name, array in flat.items()}, metadata)


def output_of(reply):
    """The tensor named `output`, in whichever format the reply has."""
    if reply.ok().media_type == NPY:
        return np.load(io.BytesIO(reply.body))
    if reply.media_type == SAFETENSORS:
        flat = safetensors.numpy.load(reply.body)
        return Ragged(flat["output"], flat["output.lengths"]) if "output.lengths" in flat else flat["output"]
    return from_json(reply.json()["outputs"]["output"])


def run_op(server, op, inputs, args=None, via=JSON):
    if via == JSON:
        body = {"op": op, "args": args or {}, "inputs": {name: to_json(tensor) for name, tensor in inputs.items()}}
    else:
        body = to_safetensors(inputs, {"op": op, "args": json.dumps(args or {})})
    reply = server.post("/v1/run", body, via).ok()
    assert reply.media_type == via
    return output_of(reply)
