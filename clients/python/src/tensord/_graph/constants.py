"""How a constant is written: in the pipeline's file if it is small, else in a file beside it."""

import hashlib
import io
import json
import math
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._graph.nodes import dtype_name

MOST_INLINE = 128  # elements
_TENSOR = "table"


def _json_numbers(data: Any, is_float32: bool) -> Any:
    if isinstance(data, list):
        return [_json_numbers(item, is_float32) for item in data]
    if math.isnan(data):
        return "NaN"
    if math.isinf(data):
        return "Infinity" if data > 0 else "-Infinity"
    return float(str(np.float32(data))) if is_float32 else data


def json_tensor(array: Array) -> dict[str, Any]:
    data = array.tolist()
    if array.dtype.kind == "f":
        data = _json_numbers(data, array.dtype == np.float32)
    shape = {} if array.size else {"shape": list(array.shape)}
    return {"dtype": dtype_name(array.dtype), **shape, "data": data}


def _lines(array: Array) -> bytes | None:
    """None if a text file would not give these strings back."""
    strings = array.tolist()
    if array.ndim != 1 or not strings[-1]:
        return None
    text = "\n".join(strings)
    if text.count("\n") >= len(strings) or "\r" in text or "\0" in text or text.startswith("\ufeff"):
        return None
    return f"{text}\n".encode()


def _npy(array: Array) -> bytes:
    file = io.BytesIO()
    np.save(file, np.ascontiguousarray(array))
    return file.getvalue()


def _safetensors(array: Array) -> bytes:
    dtype = f"{array.dtype.kind.upper()}{8 * array.itemsize}"
    entry = {"dtype": dtype, "shape": array.shape, "data_offsets": [0, array.nbytes]}
    header = json.dumps({_TENSOR: entry}).encode()
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(8, "little") + header + array.astype(array.dtype.newbyteorder("<")).tobytes()


def write_constant(array: Array, stem: str, files: dict[str, bytes], is_table: bool = False) -> dict[str, Any]:
    """Returns the constant's entry. A file is named by its content, so a new export never changes an old one's.

    `is_table` says that it is one of the tables of some trees.
    """
    if array.size <= MOST_INLINE:
        return json_tensor(array)
    suffix = "txt" if array.dtype == object else "safetensors" if is_table else "npy"
    content = {"txt": _lines, "safetensors": _safetensors, "npy": _npy}[suffix](array)
    if content is None:
        return json_tensor(array)
    name = f"{stem}.{hashlib.sha256(content).hexdigest()[:8]}.{suffix}"
    files[name] = content
    return {"file": name, "tensor": _TENSOR} if suffix == "safetensors" else {"file": name}
