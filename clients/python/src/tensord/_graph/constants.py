"""How a constant is written: in the pipeline's file if it is small, else in a file beside it."""

import hashlib
import io
import math
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._graph.nodes import dtype_name

MOST_INLINE = 128  # elements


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


def write_constant(array: Array, stem: str, files: dict[str, bytes]) -> dict[str, Any]:
    """Returns the constant's entry. A file is named by its content, so a new export never changes an old one's."""
    if array.size <= MOST_INLINE:
        return json_tensor(array)
    is_text = array.dtype == object
    content = _lines(array) if is_text else _npy(array)
    if content is None:
        return json_tensor(array)
    name = f"{stem}.{hashlib.sha256(content).hexdigest()[:8]}.{'txt' if is_text else 'npy'}"
    files[name] = content
    return {"file": name}
