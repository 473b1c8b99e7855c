"""A caller's inputs as the engine takes them, in this process or over HTTP: typed arrays, and JSON for the rest.

This only transports. What a dtype, a gap, a time or a name means is for the engine to say.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, Literal, Protocol, TypeGuard

import numpy as np

from tensord._arrays.exact import exact_array
from tensord._arrays.libraries import Array, Cells, Foreign, Library, cells_of, pyarrow, table_library
from tensord._values.json_text import JsonWriter
from tensord._values.places import Places
from tensord._values.tensors import Tensor, tensor_of, tensor_of_items
from tensord._values.times import time_rows
from tensord.errors import Rejection, TensordError
from tensord.ragged import Ragged


class Columns(Protocol):
    """A dict, or a pandas DataFrame."""

    def items(self) -> Iterable[tuple[Any, object]]: ...


class Stream(Protocol):
    """A polars DataFrame, an Arrow table, a DuckDB relation, or anything else that gives Arrow's batches."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Inputs = Columns | Stream | Sequence[Mapping[Any, object]]
Errors = Literal["raise", "skip"]
Outputs = dict[str, Array | Ragged]

_MANY_TEXTS = 256  # from here on, Arrow packs a column for the wire sooner than Python does


def skips(errors: Errors) -> bool:
    if errors not in ("raise", "skip"):
        raise ValueError(f'errors must be "raise" or "skip", not {errors!r}')
    return errors == "skip"


def labels_in(outputs: Iterable[str]) -> tuple[str, ...]:
    return (outputs,) if isinstance(outputs, str) else tuple(map(str, outputs))


def with_rejected(outputs: Outputs, rejected: list[Rejection]) -> dict[str, Any]:
    if "rejected" in outputs:
        raise ValueError('errors="skip" lists the bad records as rejected, which is also the name of an output')
    return {**outputs, "rejected": rejected}


@dataclass
class Request:
    # Each a name, values and their nulls. For the wire, the values may be Arrow's strings.
    arrays: list[tuple[str, Foreign, Array | None]] = field(default_factory=list)
    json: bytes | None = None  # for a pipeline: a body of /v1, which may be empty
    is_table: bool = False  # the arrays are named as a record's fields are, and not as the inputs
    faults: dict[int, str] = field(default_factory=dict)  # JsonWriter's

    def add(self, name: str, tensor: Tensor) -> None:
        name = name if name.isascii() else name.encode(errors="backslashreplace").decode()  # for a lone surrogate
        self.arrays.append((name, tensor.values, tensor.nulls))
        if tensor.lengths is not None:
            self.arrays.append((f"{name}.lengths", tensor.lengths, None))

    def explain(self, problem: Rejection, first_record: int = 0) -> Rejection:
        """Puts an error in the caller's terms: a table has no list of records, and a cell may have had no JSON."""
        if self.is_table and problem["at"].startswith("/records/"):
            problem["at"] = "".join(f"/{key}" for key in problem["at"].split("/")[3:])
        record = problem.get("record", min(self.faults, default=0) + first_record)
        if record - first_record in self.faults and problem["at"] and "step" not in problem:
            problem |= {"error": f"record {record}: {self.faults[record - first_record]}", "code": "invalid_value"}
        return problem

    def explain_error(self, error: TensordError, first_record: int = 0) -> TensordError:
        if error.status != 422:
            return error
        problem: Any = {key: fact for key, fact in vars(error).items() if fact is not None}
        return TensordError.of(self.explain(problem | {"error": str(error)}, first_record))


def rereadable(inputs: Inputs) -> Foreign:
    """A stream as a table. Its class is asked, since a DuckDB relation has an attribute for each column."""
    if isinstance(inputs, (dict, list, tuple)) or table_library(inputs) or hasattr(type(inputs), "items"):
        return inputs
    if not hasattr(inputs, "__arrow_c_stream__"):
        raise TypeError(f"a pipeline takes a dict of columns, records or a table, not {type(inputs).__name__}")
    return pyarrow().table(inputs)


def encode(inputs: Foreign, places: Places, by_record: bool = False, for_wire: bool = False) -> Request:
    """Takes what `rereadable` gives. With `by_record`, lists go as JSON, where each may be refused for its length."""
    writer = JsonWriter(places.may_be_read)
    library = table_library(inputs)
    request = Request(is_table=library is not None, faults=writer.faults)
    if isinstance(inputs, (list, tuple)):
        text = _list_text(writer.rows(inputs))
    elif library:
        text = _add_table(request, library, inputs, places, writer, by_record, for_wire and len(inputs) >= _MANY_TEXTS)
    else:
        text = _add_columns(request, inputs, places, writer, by_record)
    request.json = text.encode(errors="replace")  # only a key can still have a lone surrogate
    return request


def _list_text(items: Iterable[str]) -> str:
    return f"[{','.join(items)}]"


def _rows(cells: Cells) -> Iterable[object]:
    array = cells.with_none()
    return time_rows(array) if array.dtype.kind in "mM" else array.tolist()  # which makes nanoseconds bare counts


def _ragged_tensor(name: str, column: Ragged) -> Tensor | None:
    items, lengths = tensor_of(Cells(column.values)), tensor_of(Cells(column.lengths))
    if items and lengths and items.lengths is None:
        return items._replace(lengths=lengths.values)
    if lengths is None or np.any(column.lengths < 0) or column.lengths.sum() != len(column.values):
        message = f"input {name} is a Ragged whose lengths do not add up to the number of its values"
        raise TensordError(message, "shape_mismatch", f"/inputs/{name}", 422)
    return None


def _is_untyped(column: object) -> TypeGuard[Iterable[object]]:
    return isinstance(column, (list, tuple)) or (isinstance(column, np.ndarray) and column.dtype == object)


def _would_misstate(tensor: Tensor, name: str, places: Places) -> bool:
    """Whether the dtype that was found for untyped values would change what they mean."""
    kind = tensor.values.dtype.kind
    return places.takes_text(name) if kind == "f" else kind == "i" and not places.takes_bare_numbers(name)


def _add_columns(request: Request, columns: Columns, places: Places, writer: JsonWriter, by_record: bool) -> str:
    members = []
    for label, column in columns.items():
        if column is None:
            continue
        name = str(label)
        key, is_wanted = writer.key(name)
        tensor, rows = None, column if is_wanted else []
        if isinstance(rows, (list, tuple)):
            tensor = tensor_of_items(rows, nan_is_null=places.takes_nan_as_null(name))
        elif isinstance(rows, Ragged):
            tensor = _ragged_tensor(name, rows)
        elif hasattr(rows, "__array__"):
            cells = Cells(exact_array(rows)) if table_library(rows) else cells_of(rows)
            tensor = tensor_of(cells, nan_is_null=places.takes_nan_as_null(name))
            rows = list(_rows(cells)) if cells.values.ndim and not tensor else rows
        if tensor and _is_untyped(column) and _would_misstate(tensor, name, places):
            tensor, rows = None, list(column)
        if tensor and not (by_record and tensor.has_lists and isinstance(rows, (list, tuple))):
            request.add(name, tensor)
        elif isinstance(rows, (list, tuple, Ragged)):
            members.append(key + _list_text(writer.rows(rows)))
        else:
            members.append(key + writer.rows([rows])[0])
    return '{"inputs":{' + ",".join(members) + "}}" if members else ""


def _add_table(
    request: Request,
    library: Library,
    table: Foreign,
    places: Places,
    writer: JsonWriter,
    by_record: bool,
    keeps_arrow: bool,
) -> str:
    """The columns that are not typed arrays travel as records."""
    names, columns = library.columns_or_cells(table, places.may_be_read)
    fields: list[Iterable[str]] = []
    for name, column, (is_wanted, may_be_array, is_scalar) in zip(names, columns, places.travel_of(names), strict=True):
        if is_wanted and is_scalar and name.isascii():
            if type(column) is tuple:  # most of a wide frame
                request.arrays.append((name, column[0], column[1]))
                continue
            if keeps_arrow and (text := library.arrow_text(column)) is not None:
                request.arrays.append((name, text, np.asarray(text.is_null()) if text.null_count else None))
                continue
        if not is_wanted:
            cells = Cells(np.empty((len(table), 0)))
        else:
            cells = Cells(*column) if type(column) is tuple else library.cells(column)
        tensor = tensor_of(cells, is_scalar) if may_be_array else None
        if tensor and tensor.values.dtype.kind == "f" and cells.values.dtype == object and places.takes_text(name):
            tensor = None
        if tensor and not (by_record and tensor.has_lists and is_wanted):
            request.add(name, tensor)
        else:
            texts = writer.rows(_rows(cells)) if is_wanted else repeat("null", len(table))
            fields.append(members_of(name, texts, writer, places))
    return records_text(fields, len(table)) if fields or not columns else ""


def members_of(name: str, texts: Iterable[str], writer: JsonWriter, places: Places) -> Iterable[str]:
    """A table's column as each record's member. A table's null stands for an absent field, and so may be no member."""
    key = writer.key(name)[0]
    if places.minds_null(name) and places.is_optional((name,)):
        return ("" if text == "null" else key + text for text in texts)
    return map(key.__add__, texts)


def records_text(fields: Sequence[Iterable[str]], count: int) -> str:
    """A body of records. Each field is what `members_of` gives."""
    rows = zip(*fields, strict=True) if fields else repeat((), count)
    return '{"records":' + _list_text(f"{{{','.join(filter(None, row))}}}" for row in rows) + "}"
