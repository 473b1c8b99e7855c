"""The Open Inference Protocol with binary tensors, the one format that carries numbers, any bytes and lengths."""

import importlib
import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._arrays.libraries import Foreign, objects, pyarrow
from tensord._arrays.zoned import is_zoned
from tensord._descriptions import OperatorDescription
from tensord._values.bfloat16 import from_bits, is_bfloat16
from tensord._values.loops import native_loops
from tensord._values.operands import plain
from tensord._values.places import pointer_to
from tensord._values.request import Outputs, Request
from tensord.errors import Rejection
from tensord.ragged import join_ragged

JSON_LENGTH = "Inference-Header-Content-Length"
DATATYPES = {"bool": "BOOL"} | {f"float{bits}": f"FP{bits}" for bits in (16, 32, 64)}
DATATYPES |= {f"{kind}{bits}": f"{kind.upper()}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)}
DTYPES = {datatype: np.dtype(name).newbyteorder("<") for name, datatype in DATATYPES.items()}
_DATATYPE_OF = {dtype: datatype for datatype, dtype in DTYPES.items()}  # a dtype's name is slow to get
RESERVED = ("binary_data", "classification", "content_type", "headers", "priority", "timeout")
RESERVED_PREFIXES = ("binary_data_", "sequence_", "shared_memory_", "triton_")


def parameters(args: Mapping[str, object], operator: OperatorDescription) -> dict[str, object]:
    """The protocol would ignore a reserved name, and split a lone string of values at its commas."""
    if reserved := [key for key in args if key in RESERVED or key.startswith(RESERVED_PREFIXES)]:
        raise TypeError(f"{operator['name']} has no arg {reserved[0]}")
    lists = {arg["name"] for arg in operator["args"] if arg["type"] == "values"}
    return {key: [value] if key in lists and isinstance(value, str) else value for key, value in args.items()}


def _pack_strings(items: list[Any]) -> bytes:
    if loops := native_loops():
        return bytes(loops.pack_strings(tuple(items)))
    texts = [item.encode() if isinstance(item, str) else item for item in items]
    return b"".join([len(text).to_bytes(4, "little") + text for text in texts])


def _pack_arrow_strings(column: Foreign) -> Array:
    """Joins each length to its string, which leaves the wire's bytes in the result's buffer."""
    pa, compute = pyarrow(), importlib.import_module("pyarrow.compute")
    binary = pa.large_binary()
    texts = (column.fill_null("") if column.null_count else column).cast(binary)
    texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    sizes = np.asarray(compute.binary_length(texts)).astype("<u4")
    bounds = np.arange(len(sizes) + 1, dtype=np.int64) * sizes.itemsize
    heads = pa.Array.from_buffers(binary, len(sizes), [None, pa.py_buffer(bounds), pa.py_buffer(sizes)])
    joined = compute.binary_join_element_wise(heads, texts, pa.scalar(b"", binary))
    return np.frombuffer(joined.buffers()[2], np.uint8, sizes.nbytes + int(sizes.sum(dtype=np.int64)))


def _pack(array: Foreign) -> tuple[str, Array]:
    """The datatype, and an array whose memory is the bytes to send."""
    if not isinstance(array, np.ndarray):
        return "BYTES", _pack_arrow_strings(array)
    if datatype := _DATATYPE_OF.get(array.dtype):
        return datatype, array
    if array.dtype == object:
        return "BYTES", np.frombuffer(_pack_strings(array.ravel().tolist()), np.uint8)
    if is_bfloat16(array):
        return "BF16", array.view(np.uint16).astype("<u2", copy=False)
    datatype = "INT64" if array.dtype.kind in "mM" else DATATYPES[array.dtype.name]
    return datatype, array.astype(DTYPES[datatype], copy=False)


def encode(request: Request, bare: Mapping[str, object], args: Mapping[str, object]) -> tuple[bytes, int]:
    """The body and the size of its JSON."""
    entries: list[object] = []
    tails: list[Any] = []
    for name, array, nulls in request.arrays:
        datatype, raw = _pack(array)
        tails.append(np.ascontiguousarray(raw))
        facts: dict[str, object] = {"binary_data_size": raw.nbytes}
        is_numpy = isinstance(array, np.ndarray)
        if is_numpy and array.dtype.kind in "mM":
            facts["times"] = array.dtype.str[1:] + "Z" * is_zoned(array)
        if nulls is not None:
            facts["nulls"] = True
            tails.append(np.ascontiguousarray(nulls))
        shape = array.shape if is_numpy else (len(array),)
        entries.append({"name": name, "datatype": datatype, "shape": shape, "parameters": facts})
    entries += [{"name": name, "datatype": "BARE", "data": value} for name, value in bare.items()]
    text = json.dumps({"inputs": entries, "parameters": {**args, "binary_data_output": True}}, default=plain).encode()
    if request.json is not None:
        text = b'%s,"%s":%s}' % (text[:-1], b"table" if request.is_table else b"json", request.json or b"{}")
    text += b" " * (-len(text) % 8)  # the server then reads the first tensor in place
    return b"".join([text, *tails]), len(text)


def _unpack_strings(raw: memoryview, count: int) -> Array:
    if loops := native_loops():
        return objects(loops.unpack_strings(bytes(raw), count))
    strings, at = np.empty(count, object), 0
    for i in range(count):
        start = at + 4
        at = start + int.from_bytes(raw[at:start], "little")
        try:
            strings[i] = str(raw[start:at], "utf-8")
        except UnicodeDecodeError:
            strings[i] = bytes(raw[start:at])
    return strings


def decode(body: bytes, json_length: int) -> tuple[Outputs, list[Rejection]]:
    flat, at = {}, json_length
    reply = json.loads(body[:at])
    for output in reply["outputs"]:
        raw = memoryview(body)[at : at + output["parameters"]["binary_data_size"]]
        at += len(raw)
        if output["datatype"] == "BYTES":
            array = _unpack_strings(raw, math.prod(output["shape"]))
        elif output["datatype"] == "BF16":
            array = from_bits(np.frombuffer(raw, "<u2"))
        else:
            array = np.frombuffer(raw, DTYPES[output["datatype"]]).copy()  # aligned and writable
        flat[output["name"]] = array.reshape(output["shape"])
    return join_ragged(flat), reply.get("rejected", [])


def caller_place(at: str, names: Sequence[str]) -> str:
    """The protocol lists inputs and calls args parameters; the caller knows /inputs/NAME and /args/NAME."""
    _, group, key, rest = [*at.split("/", 3), "", "", ""][:4]
    if group == "inputs" and key.isdigit() and int(key) < len(names):
        key, rest = pointer_to(names[int(key)])[1:], rest.removeprefix("data").lstrip("/")
    return "".join(f"/{part}" for part in ("args" if group == "parameters" else group, key, rest) if part)
