"""An operator's inputs and args: arrays keep their dtypes, and plain values are bare."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tensord._arrays.exact import Array, of_one_kind, plain_nulls
from tensord._arrays.libraries import Cells
from tensord._values.bfloat16 import is_bfloat16
from tensord._values.tensors import tensor_of
from tensord.ragged import Ragged


def plain(value: object) -> object:
    """For json.dumps."""
    if isinstance(value, (np.ndarray, np.generic)) and (value.dtype.kind in "biufUTO" or is_bfloat16(value)):
        return value.tolist()
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return np.dtype(value).name
    raise TypeError(f"{value!r} cannot go into JSON")


def _holds_bytes(value: object) -> bool:
    return isinstance(value, bytes) or (isinstance(value, (list, tuple)) and any(map(_holds_bytes, value)))


def _operand(given: object) -> object:
    """An array, a Ragged, or plain values, which stay as they are."""
    value = plain_nulls(given)
    if isinstance(value, np.generic):
        return np.asarray(value)
    if isinstance(value, np.ndarray):
        if value.dtype != object or not any(isinstance(cell, (list, tuple, np.ndarray)) for cell in value.flat):
            return value
        value = value.tolist()
    if isinstance(value, (list, tuple)) and value and all(isinstance(row, np.ndarray) and row.ndim for row in value):
        if len({len(row) for row in value}) > 1:
            return Ragged.from_arrays(value)
        return np.stack(of_one_kind(value))
    if not _holds_bytes(value):
        return value
    if isinstance(value, bytes) or not isinstance(value[0], (list, tuple)):
        return np.array(value, object)
    return _operand([np.array(row, object) for row in value])


def operands(inputs: Mapping[str, object]) -> tuple[list[tuple[str, Array, Array | None]], dict[str, object]]:
    """The typed inputs, as a Request has them, and the bare ones. One that is None is left out."""
    arrays: list[tuple[str, Array, Array | None]] = []
    bare = {}
    for key, given in inputs.items():
        if given is None:
            continue
        value = given if type(given) is np.ndarray and given.dtype != object else _operand(given)
        parts: dict[str, Any] = (
            {key: value.values, f"{key}.lengths": value.lengths} if isinstance(value, Ragged) else {key: value}
        )
        for name, part in parts.items():
            tensor = tensor_of(Cells(part)) if isinstance(part, np.ndarray) else None
            # Numbers in an array of objects have no dtype of their own.
            if tensor and tensor.nulls is None and (tensor.values.dtype == object or part.dtype != object):
                arrays.append((name, tensor.values, None))
            else:
                bare[name] = part
    return arrays, bare
