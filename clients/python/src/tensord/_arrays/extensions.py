"""Arrow's extension types, as the values that the engine finds in them when it reads Arrow itself."""

import importlib
import json
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

NAME_KEY, METADATA_KEY = b"ARROW:extension:name", b"ARROW:extension:metadata"


class Extended(NamedTuple):
    """A column of an extension type."""

    storage: Any
    name: str
    parameters: dict[str, Any]


def extended(column: Any, field: Any = None) -> Any:
    """An Extended, or else the pyarrow column as it is. Only its field names a type that nobody has registered."""
    kind = column.type
    if hasattr(kind, "extension_name"):
        pa = importlib.import_module("pyarrow")
        storage = pa.chunked_array([part.storage for part in getattr(column, "chunks", [column])], kind.storage_type)
        keys = ("shape", "permutation", "freq", "type_name", "vendor_name")
        return Extended(storage, kind.extension_name, {key: getattr(kind, key, None) for key in keys})
    metadata = (field.metadata if field is not None else None) or {}
    if not metadata.get(NAME_KEY):
        return column
    name = metadata[NAME_KEY].decode(errors="replace")
    return Extended(column, name, json.loads(metadata[METADATA_KEY]) if name == "pandas.period" else {})


def holds_extension(kind: Any) -> bool:
    fields = [kind.field(i) for i in range(kind.num_fields)]
    inner = [kind.value_type] if hasattr(kind, "index_type") else [field.type for field in fields]
    is_named = any(NAME_KEY in (field.metadata or {}) for field in fields)
    return hasattr(kind, "extension_name") or is_named or any(map(holds_extension, inner))


def logical_cell(column: Extended, stored: Any) -> object:
    """Of a cell that is not null. An unknown type gives an object that is refused, under that name, if it is read."""
    name, parameters = column.name, column.parameters
    if name in ("arrow.json", "pandas.interval"):
        return stored
    if name == "arrow.uuid":
        return str(UUID(bytes=stored))
    if name == "arrow.bool8":
        return bool(stored)
    if name == "pandas.period":
        return str(importlib.import_module("pandas").Period(ordinal=stored, freq=parameters["freq"]))
    if name == "arrow.fixed_shape_tensor":
        return logical_tensors(column, np.asarray(stored)[None])[0]
    if parameters.get("vendor_name") == "DuckDB" and parameters["type_name"] in ("hugeint", "uhugeint"):
        return int.from_bytes(stored, "little", signed=parameters["type_name"] == "hugeint")
    return type(name, (), {})()


def logical_tensors(column: Extended, rows: NDArray[Any]) -> NDArray[Any]:
    """Each row is one tensor's stored elements."""
    shape, order = column.parameters["shape"], column.parameters["permutation"]
    return rows.reshape(len(rows), *shape).transpose(0, *(axis + 1 for axis in order or range(len(shape))))
