"""The JSON of /v1, which unlike binary tensors carries gaps and nested records."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from tensord._client.wire import plain
from tensord._values.arrays import Array
from tensord._values.bfloat16 import from_bits
from tensord._values.json_rows import object_text, record_places, records_text
from tensord.ragged import Ragged


def _plain(value: object) -> Any:
    if isinstance(value, bytes):
        return value.decode()
    return value.tolist() if isinstance(value, Ragged) else plain(value)


def encode(columns: Mapping[str, Any], records: list[dict[str, Any]], about: Mapping[str, Any]) -> bytes:
    """Raises UnicodeDecodeError for bytes in a column that are not UTF-8."""
    members = {"inputs": json.dumps(columns, default=_plain)}
    if records:
        members["records"] = records_text(records, record_places(about))
    return object_text(members.items()).encode()


def _elements(data: list[Any], dtype: str) -> Array:
    if dtype == "bfloat16":
        return from_bits(_elements(data, "float32").view(np.uint32) >> 16)
    if dtype != "float32":
        return np.array(data, object if dtype == "string" else dtype)
    doubles = np.array(data, np.float64)
    # This float32's shortest text parses to the double halfway to its neighbour, and would then round the wrong way.
    halfway = np.abs(doubles) == 7.038531e-26
    doubles[halfway] = np.nextafter(doubles[halfway], 0)
    return doubles.astype(np.float32)


def decode(body: bytes) -> dict[str, Array | Ragged]:
    """A reply in the flat layout."""
    outputs: dict[str, Array | Ragged] = {}
    for name, tensor in json.loads(body)["outputs"].items():
        array = _elements(tensor["data"], tensor["dtype"]).reshape(tensor["shape"])
        outputs[name] = Ragged(array, np.array(tensor["lengths"], np.int64)) if "lengths" in tensor else array
    return outputs
