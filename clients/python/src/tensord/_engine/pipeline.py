"""A stored pipeline, run in this process."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from tensord._engine import arrow
from tensord._engine.columns import encode_columns
from tensord._engine.native import native
from tensord._values.arrays import Array, is_frame, is_from, is_table, pyarrow
from tensord._values.frames import FEW_ROWS
from tensord._values.json_rows import record_places, records_text
from tensord._values.places import find_inputs
from tensord.errors import TensordError
from tensord.ragged import Ragged

BATCH_ROWS = 4096  # few enough for a step's outputs to be in the cache when the next step reads them


def load(path: str | os.PathLike[str]) -> Pipeline:
    """Loads a pipeline's file with its constants, and runs its checks."""
    pipeline = Pipeline(native().load(os.fsencode(path)))
    for warning in pipeline.description["warnings"]:
        warnings.warn(f"{os.fspath(path)}: {warning}", stacklevel=2)
    return pipeline


def load_files(files: Mapping[str, bytes]) -> Pipeline:
    """The same from memory. The first file is NAME.json. Its warnings are only in its description."""
    return Pipeline(native().load_files(*[(os.fsencode(name), bytes(content)) for name, content in files.items()]))


def _refusal(message: str) -> TensordError:
    return TensordError(message, "invalid_argument", status=422)


class Pipeline:
    """What `load` gives. Threads may share it, it survives a fork, and it pickles with its constants."""

    def __init__(self, loaded: object) -> None:
        self._loaded = loaded
        text = native().describe(loaded)
        self.description: dict[str, Any] = json.loads(text)
        self._about: dict[str, Any] = json.loads(text)  # callers may change the other
        self.name: str = self._about["name"]
        self.version: str = self._about["version"]
        self._inputs = {declared["name"]: declared for declared in self._about["inputs"]}
        self._places = record_places(self._about)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_files, ({os.fsdecode(name): content for name, content in native().files_of(self._loaded)},)

    def __repr__(self) -> str:
        return f"<tensord.Pipeline {self.name} {self.version}>"

    def run(self, inputs: Any) -> dict[str, Array | Ragged]:
        """Takes a dict of columns by input name, a list of records, or a table, whose columns go by `from`."""
        # None leaves the rest to the general way: a column that needs converting, and the wording of any refusal.
        outputs: dict[str, Array | Ragged] | None = None
        if type(inputs) is dict:
            outputs = native().run_plain(self._loaded, inputs)
        return self._run_any(inputs) if outputs is None else outputs

    def transform(self, table: Any, keep: Iterable[str] = ()) -> Any:
        """A pyarrow Table of the kept columns and then the outputs, from anything with `__arrow_c_stream__`."""
        keep = [keep] if isinstance(keep, str) else list(map(str, keep))
        if is_frame(table):
            return self._transform_frame(table, keep)
        if not hasattr(table, "__arrow_c_stream__"):
            raise TypeError(f"transform takes a DataFrame or an Arrow stream, not {type(table).__name__}")
        with pyarrow().RecordBatchReader.from_stream(table) as reader:
            self._check_transform(reader.schema.names, keep)
            done = _in_batches(arrow.slices(reader, BATCH_ROWS), lambda batch: self.transform_batch(batch, keep))
            return done if done is not None else self.output_schema(reader.schema, keep).empty_table()

    def transform_batch(self, batch: Any, keep: Sequence[str] = ()) -> Any:
        """`transform` for one pyarrow RecordBatch, in one run. An error's `record` is the row in this batch."""
        pa = pyarrow()
        self._check_transform(batch.schema.names if keep else [], keep)
        outputs = pa.record_batch(arrow.Capsules(native().run_arrow(self._loaded, *batch.__arrow_c_array__(), True)))
        for position, name in enumerate(keep):
            outputs = outputs.add_column(position, batch.schema.field(name), batch.column(name))
        return outputs

    def output_schema(self, input_schema: Any, keep: Sequence[str] = ()) -> Any:
        """The pyarrow Schema that `transform` gives for a table with this one."""
        return self.transform_batch(arrow.empty_batch(input_schema), keep).schema

    def _check_transform(self, columns: list[str], keep: Sequence[str]) -> None:
        if not self._about["row_wise"]:
            raise _refusal(f'pipeline {self.name} needs "row_wise": true, since transform works in batches')
        for name in keep:
            if columns.count(name) != 1:
                found = "two columns" if name in columns else "no column"
                raise _refusal(f"keep names {name}, but the table has {found} of that name")
            if keep.count(name) > 1:
                raise _refusal(f"keep names {name} twice")
            if any(output["name"] == name for output in self._about["outputs"]):
                raise _refusal(f"the kept column {name} has the name of an output; rename one of them")

    def _transform_frame(self, frame: Any, keep: list[str]) -> Any:
        pa = pyarrow()
        labels = list(map(str, frame.columns))
        self._check_transform(labels, keep)
        read = self._read_columns(frame)
        table = arrow.as_table(read)
        if table is not None:
            outputs = self.transform(table)
        else:
            rows = getattr(read, "iloc", read)
            parts = (rows[start : start + BATCH_ROWS] for start in range(0, max(len(frame), 1), BATCH_ROWS))
            outputs = _in_batches(parts, lambda part: pa.record_batch(arrow.Capsules(self._run_values(part, True))))
        for position, name in enumerate(keep):
            column = frame[frame.columns[labels.index(name)]]
            kept = column.to_arrow() if is_from(column, "polars", "Series") else pa.array(column, from_pandas=True)
            outputs = outputs.add_column(position, name, kept)
        return outputs

    def _read_columns(self, frame: Any) -> Any:
        read = arrow.read_columns(frame, self._places.members)
        if len(read.columns) == 0:
            fields = ", ".join(self._places.members)
            raise _refusal(f"no column is an input of pipeline {self.name}, which reads {fields}")
        return read

    def _run_any(self, inputs: Any) -> Any:
        if not isinstance(inputs, (dict, list, tuple)) and (is_table(inputs) or hasattr(inputs, "__arrow_c_stream__")):
            return self._run_table(inputs)
        if not isinstance(inputs, (list, tuple)) and not hasattr(inputs, "items"):
            raise TypeError(f"run takes a dict of columns, a list of records or a table, not {type(inputs).__name__}")
        return self._run_values(inputs)

    def _run_table(self, given: Any) -> Any:
        drops_unread = self._about["extra_fields"] == "ignore" and is_frame(given) and len(given) > FEW_ROWS
        read = self._read_columns(given) if drops_unread else given
        table = arrow.as_table(read)
        batch = None if table is None else arrow.as_one_batch(table)
        if batch is None:
            return self._run_values(read if table is None else table)
        return native().run_arrow(self._loaded, *batch.__arrow_c_array__(), False)

    def _run_values(self, inputs: Any, transforms: bool = False) -> Any:
        try:
            arrays, body = self._encode(inputs, transforms)
        except ValueError as cause:
            raise TensordError(str(cause), "invalid_value", status=422) from cause
        try:
            return native().run(self._loaded, arrays, body.encode(), transforms)
        except UnicodeEncodeError as cause:
            raise TensordError(f"a string is not Unicode: {cause}", "invalid_value", status=422) from cause

    def _encode(self, inputs: Any, drop_unread: bool) -> tuple[dict[str, Array], str]:
        if isinstance(inputs, (list, tuple)):
            return {}, records_text(inputs, self._places)
        columns = inputs
        records: list[dict[str, Any]] = []
        if not isinstance(inputs, dict) and is_table(inputs):
            columns, records = find_inputs(inputs, self._about)
            if not records and self._inputs.keys().isdisjoint(columns):
                self._read_columns(inputs)  # with only defaults, the number of rows would be lost
        arrays, others = encode_columns(columns, self._inputs)
        members = [f'"inputs":{others}'] if others else []
        if records:
            members.append(f'"records":{records_text(records, self._places, drop_unread)}')
        return arrays, f"{{{','.join(members)}}}" if members else ""


def _in_batches(parts: Iterable[Any], transform: Callable[[Any], Any]) -> Any:
    """A Table of each part's batch, or None if there are no parts. Errors count rows from the first part."""
    batches: list[Any] = []
    rows = 0
    for part in parts:
        try:
            batch = transform(part)
        except TensordError as error:
            raise error.after_rows(rows) from None
        if batches and batch.schema != batches[0].schema:
            message = f"the outputs change their shapes at row {rows}; declare the inputs' shapes, or make them ragged"
            raise TensordError(message, "shape_mismatch", status=422)
        batches.append(batch)
        rows += batch.num_rows
    return pyarrow().Table.from_batches(batches) if batches else None
