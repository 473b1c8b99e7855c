"""The Open Inference Protocol with binary tensors, the one format that carries numbers, any bytes and lengths."""

import json
import math
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from tensord._values.arrays import Array
from tensord._values.bfloat16 import from_bits, is_bfloat16, widened
from tensord.ragged import Ragged, join_ragged, split_ragged

JSON_LENGTH = "Inference-Header-Content-Length"
DATATYPES = {"bool": "BOOL"} | {f"float{bits}": f"FP{bits}" for bits in (16, 32, 64)}
DATATYPES |= {f"{kind}{bits}": f"{kind.upper()}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)}
DTYPES = {datatype: np.dtype(name).newbyteorder("<") for name, datatype in DATATYPES.items()}
_DATATYPE_OF = {dtype: datatype for datatype, dtype in DTYPES.items()}  # a dtype's name is slow to get
RESERVED = ("binary_data", "classification", "content_type", "headers", "priority", "timeout")
RESERVED_PREFIXES = ("binary_data_", "sequence_", "shared_memory_", "triton_")


def parameters(args: Mapping[str, Any], operator: Mapping[str, Any]) -> dict[str, Any]:
    """The protocol would ignore a reserved name, and split a lone string of values at its commas."""
    if reserved := [key for key in args if key in RESERVED or key.startswith(RESERVED_PREFIXES)]:
        raise TypeError(f"{operator['name']} has no arg {reserved[0]}")
    lists = {arg["name"] for arg in operator["args"] if arg["type"] == "values"}
    return {key: [value] if key in lists and isinstance(value, str) else value for key, value in args.items()}


def _is_bare(value: Any) -> bool:
    """An object array with no text in it has no dtype to send, and a binary tensor has no null."""
    if not isinstance(value, np.ndarray):
        return True
    if value.dtype != object or not value.size:
        return False
    kinds = set(map(type, value.flat))
    return type(None) in kinds or not any(issubclass(kind, (str, bytes)) for kind in kinds)


def _pack(name: str, array: Array) -> tuple[str, bytes]:
    if array.dtype != object and (datatype := _DATATYPE_OF.get(array.dtype) or DATATYPES.get(array.dtype.name)):
        return datatype, array.astype(DTYPES[datatype], copy=False).tobytes()  # in row-major order, whatever its own
    if is_bfloat16(array):
        return "BF16", array.view(np.uint16).astype("<u2", copy=False).tobytes()
    pieces = []
    for item in array.ravel().tolist():
        if not isinstance(item, (str, bytes)):
            raise TypeError(
                f"{name} has dtype {array.dtype} and holds {item!r}; a tensor is all numbers or all strings"
            )
        raw = item.encode() if isinstance(item, str) else item
        pieces += [struct.pack("<I", len(raw)), raw]
    return "BYTES", b"".join(pieces)


def plain(value: object) -> Any:
    value = widened(value)
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind in "biufUTO":
        return value.tolist()
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return np.dtype(value).name
    raise TypeError(f"{value!r} cannot go into JSON")


def encode(inputs: Mapping[str, Any], args: Mapping[str, Any]) -> tuple[bytes, int]:
    """The body and the size of its JSON. Inputs that are not arrays go bare, so that the server infers their dtypes."""
    entries, tails = [], []
    for name, value in split_ragged(inputs).items():
        if not _is_bare(value):
            datatype, raw = _pack(name, value)
            tails.append(raw)
            sized = {"binary_data_size": len(raw)}
            entries.append({"name": name, "datatype": datatype, "shape": value.shape, "parameters": sized})
        else:
            entries.append({"name": name, "datatype": "BARE", "data": value})
    text = json.dumps({"inputs": entries, "parameters": {**args, "binary_data_output": True}}, default=plain).encode()
    text += b" " * (-len(text) % 8)  # the server then reads the first tensor in place
    return b"".join([text, *tails]), len(text)


def _unpack_strings(raw: memoryview, count: int) -> Array:
    strings, at = np.empty(count, object), 0
    for i in range(count):
        start = at + 4
        at = start + int.from_bytes(raw[at:start], "little")
        try:
            strings[i] = str(raw[start:at], "utf-8")
        except UnicodeDecodeError:
            strings[i] = bytes(raw[start:at])
    return strings


def decode(body: bytes, json_length: int) -> dict[str, Array | Ragged]:
    flat, at = {}, json_length
    for output in json.loads(body[:at])["outputs"]:
        raw = memoryview(body)[at : at + output["parameters"]["binary_data_size"]]
        at += len(raw)
        if output["datatype"] == "BYTES":
            array = _unpack_strings(raw, math.prod(output["shape"]))
        elif output["datatype"] == "BF16":
            array = from_bits(np.frombuffer(raw, "<u2"))
        else:
            array = np.frombuffer(raw, DTYPES[output["datatype"]]).copy()  # aligned and writable
        flat[output["name"]] = array.reshape(output["shape"])
    return join_ragged(flat)


def caller_place(at: str, text: bytes) -> str:
    """The protocol lists inputs and calls args parameters; the caller knows /inputs/NAME and /args/NAME."""
    _, group, key, rest = [*at.split("/", 3), "", "", ""][:4]
    if group == "inputs" and key.isdigit():
        key, rest = json.loads(text)["inputs"][int(key)]["name"], rest.removeprefix("data").lstrip("/")
    return "".join(f"/{part}" for part in ("args" if group == "parameters" else group, key, rest) if part)
