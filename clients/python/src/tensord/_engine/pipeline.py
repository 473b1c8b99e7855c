"""A stored pipeline, run in this process."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import Any

from tensord._arrays.libraries import Arrow, Foreign, Library, pyarrow, table_library
from tensord._descriptions import PipelineDescription
from tensord._engine import arrow
from tensord._engine.native import native
from tensord._engine.open_sizes import has_open_size
from tensord._engine.threads import in_order
from tensord._values.places import Places
from tensord._values.records import as_table
from tensord._values.request import (
    Errors,
    Inputs,
    Stream,
    encode,
    labels_in,
    rereadable,
    skips,
    with_rejected,
)
from tensord.errors import Rejection, TensordError

# A batch of `transform` is one thread's task. Its size never depends on the threads, so neither does any error.
BATCH_BYTES = 1 << 20  # of the table, so that the columns that are read from it stay in the cache
FEWEST_ROWS, BATCH_ROWS = 4096, 32768  # the bounds on that
MOST_NARROWED = 64  # choices of outputs whose plans are kept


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

    def __init__(self, loaded: object, whole: Pipeline | None = None) -> None:
        if type(loaded).__name__ != "PyCapsule":
            raise TypeError("a Pipeline is not made directly; use tensord.load(path)")
        self._loaded = loaded
        self._run_plain = native().run_plain
        self._whole = whole  # if this has only some of its outputs, and so borrows from it
        self._narrowed: dict[tuple[str, ...], Pipeline] = {}
        text = native().describe(loaded)
        self.description: PipelineDescription = json.loads(text)
        self._about: PipelineDescription = json.loads(text)  # callers may change the other
        self.name = self._about["name"]
        self.version = self._about["version"]
        self._places = Places(self._about)

    def __reduce__(self) -> tuple[object, ...]:
        if self._whole:
            return Pipeline._only, (self._whole, [output["name"] for output in self._about["outputs"]])
        return load_files, ({os.fsdecode(name): content for name, content in native().files_of(self._loaded)},)

    def __repr__(self) -> str:
        return f"<tensord.Pipeline {self.name} {self.version}>"

    def _only(self, outputs: Iterable[str]) -> Pipeline:
        labels = labels_in(outputs)
        if (narrowed := self._narrowed.get(labels)) is None:
            if len(self._narrowed) >= MOST_NARROWED:
                self._narrowed.clear()
            loaded = native().narrow(self._loaded, tuple(label.encode(errors="surrogatepass") for label in labels))
            narrowed = self._narrowed[labels] = Pipeline(loaded, self)
        return narrowed

    def run(self, inputs: Inputs, *, outputs: Iterable[str] | None = None, errors: Errors = "raise") -> dict[str, Any]:
        """Takes a dict of columns by input name, a list of records, or a table, whose columns go by `from`.

        Gives an array or a Ragged for each output. With `errors="skip"`, "rejected" lists the records that they lack.
        With `outputs`, it gives only those, and runs only the steps that they need.
        """
        if outputs is not None:
            return self._only(outputs).run(inputs, errors=errors)
        # None leaves the rest to the general way: inputs that are not plain columns, and the wording of any refusal.
        result: dict[str, Any] | None = self._run_plain(self._loaded, inputs)
        if result is not None and errors == "raise":
            return result
        rejected: list[Rejection] | None = [] if skips(errors) else None
        if result is None:
            result = self._run_any(rereadable(inputs), rejected)
        return result if rejected is None else with_rejected(result, rejected)

    def transform(
        self,
        table: Stream,
        keep: Iterable[str] = (),
        *,
        outputs: Iterable[str] | None = None,
        errors: Errors = "raise",
        threads: int | None = None,
    ) -> Foreign:
        """A pyarrow Table of the kept columns and then the outputs, from anything with `__arrow_c_stream__`.

        With `errors="skip"`, a bad row has null outputs, and its message in a last column, "error".
        It uses all the cores that the process may, unless `threads` gives a number.
        """
        if threads is not None and (isinstance(threads, bool) or not isinstance(threads, Integral) or threads < 1):
            raise ValueError(f"threads must be a whole number from 1, or None for all cores, but is {threads!r}")
        if outputs is not None:
            return self._only(outputs).transform(table, keep, errors=errors, threads=threads)
        keep = list(labels_in(keep))
        if (library := table_library(table)) and not isinstance(library, Arrow):
            return self._transform_frame(library, table, keep, errors, threads)
        if not hasattr(table, "__arrow_c_stream__"):
            raise TypeError(f"transform takes a DataFrame or an Arrow stream, not {type(table).__name__}")
        with pyarrow().RecordBatchReader.from_stream(table) as reader:
            self._check_transform(arrow.schema_with_kept_members(reader.schema, keep).names, keep, errors)
            batches = arrow.slices(reader, _rows_in_batch)

            def transform_part(batch: Foreign, first: int) -> Foreign:
                return self.transform_batch(batch, keep, errors=errors, first_record=first)

            done = _in_batches(batches, transform_part, errors, threads)
            return transform_part(arrow.empty_batch(reader.schema), 0).schema.empty_table() if done is None else done

    def transform_batch(
        self, batch: Foreign, keep: Sequence[str] = (), *, errors: Errors = "raise", first_record: int = 0
    ) -> Foreign:
        """`transform` for one pyarrow RecordBatch, in one run. Errors number its rows from `first_record`."""
        kept = arrow.with_kept_members(batch, keep)
        self._check_transform(kept.schema.names if keep else [], keep, errors)
        rejected: list[Rejection] | None = [] if skips(errors) else None
        capsules = native().run_arrow(self._loaded, *batch.__arrow_c_array__(), True, first_record, rejected)
        outputs = pyarrow().record_batch(arrow.Capsules(capsules))
        for position, name in enumerate(keep):
            outputs = outputs.add_column(position, kept.schema.field(name), kept.column(name))
        return outputs

    def output_schema(
        self,
        input_schema: Foreign,
        keep: Iterable[str] = (),
        *,
        outputs: Iterable[str] | None = None,
        errors: Errors = "raise",
    ) -> Foreign:
        """The pyarrow Schema that `transform` gives for a table with this one. Refuses if only the rows would tell."""
        if outputs is not None:
            return self._only(outputs).output_schema(input_schema, keep, errors=errors)
        if not native().has_fixed_outputs(self._loaded):
            for declared in self._about["inputs"]:
                if has_open_size(declared, pyarrow().struct(input_schema)):
                    reason = f"the outputs' types depend on the length of the lists for input {declared['name']}"
                    raise _refusal(f"{reason}; declare its shape, make it ragged, or give lists of a fixed size")
        return self.transform_batch(arrow.empty_batch(input_schema), labels_in(keep), errors=errors).schema

    def _check_transform(self, columns: list[str], keep: Sequence[str], errors: Errors) -> None:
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
        if skips(errors) and "error" in keep:
            raise _refusal('errors="skip" adds a column error, which is also the name of a kept column; rename that')

    def _transform_frame(
        self, library: Library, frame: Foreign, keep: list[str], errors: Errors, threads: int | None
    ) -> Foreign:
        def transform_part(part: Foreign, first: int) -> Foreign:
            rejected: list[Rejection] | None = [] if skips(errors) else None
            batch = pyarrow().record_batch(arrow.Capsules(self._run_encoded(part, True, first, rejected)))
            return arrow.with_messages(batch, rejected, first) if rejected else batch

        kept: Foreign = _kept_columns(library, frame, keep) if keep else None
        self._check_transform(kept.schema.names if kept is not None else [], keep, errors)
        if len(frame) <= FEWEST_ROWS and not library.suits_arrow(frame):
            outputs = pyarrow().Table.from_batches([transform_part(frame, 0)])
        elif (table := library.to_arrow(frame, self._places.may_be_read)) is not None:
            outputs = self.transform(table, errors=errors, threads=threads)
        else:
            rows: Foreign = getattr(frame, "iloc", frame)
            starts = range(0, max(len(frame), 1), FEWEST_ROWS)
            parts = (rows[start : start + FEWEST_ROWS] for start in starts)
            outputs = _in_batches(parts, transform_part, errors, threads)
        for position, name in enumerate(keep):
            outputs = outputs.add_column(position, name, kept.column(name))
        return outputs

    def _run_any(self, inputs: Foreign, rejected: list[Rejection] | None) -> Any:
        library = table_library(inputs)
        if library and library.is_plain_stream(inputs) and (pair := native().only_batch(inputs.__arrow_c_stream__())):
            return native().run_arrow(self._loaded, *pair, False, 0, rejected)
        if library and library.suits_arrow(inputs) and importlib.util.find_spec("pyarrow"):
            table = library.to_arrow(inputs, self._places.may_be_read)
            if table is not None and (batch := arrow.as_one_batch(table)) is not None:
                return native().run_arrow(self._loaded, *batch.__arrow_c_array__(), False, 0, rejected)
        if (rejected is None or self._about["row_wise"]) and (columns := as_table(inputs, self._places)):
            with contextlib.suppress(TensordError):  # a refusal is worded below, for the records as they were given
                return native().run(self._loaded, columns.arrays, columns.json, True)
        return self._run_encoded(inputs, False, 0, rejected)

    def _run_encoded(self, inputs: Foreign, transforms: bool, first: int, rejected: list[Rejection] | None) -> Any:
        request = encode(inputs, self._places, rejected is not None)
        parts = request.arrays, request.json, request.is_table
        try:
            outputs = native().run(self._loaded, *parts, transforms, first, rejected)
        except TensordError as error:
            raise request.explain_error(error, first) from None
        for problem in rejected or ():
            request.explain(problem, first)
        return outputs


def _kept_columns(library: Library, frame: Foreign, keep: list[str]) -> Foreign:
    """A Table that has them among others."""
    columns = library.columns(frame, keep.__contains__)
    members = set(keep).difference(name for name, _ in columns)
    needed = [(name, column) for name, column in columns if name in keep or arrow.holds_kept(name, members)]
    table = pyarrow().table([library.arrow_column(column) for _, column in needed], [name for name, _ in needed])
    return arrow.with_kept_members(table, keep)


def _rows_in_batch(source: Foreign) -> int:
    fitting: int = BATCH_BYTES * source.num_rows // max(1, source.get_total_buffer_size())
    return min(max(fitting, FEWEST_ROWS), BATCH_ROWS)


def _in_batches(
    parts: Iterable[Foreign], transform: Callable[[Foreign, int], Foreign], errors: Errors, threads: int | None
) -> Foreign:
    """A Table of each part's batch, or None if there are no parts. `transform` also gets the part's first row."""

    def tasks() -> Iterator[Callable[[], Foreign]]:
        first = 0
        for part in parts:
            yield partial(transform, part, first)
            first += len(part)

    batches: list[Foreign] = []
    rows = 0
    schema = None  # a batch of only bad rows does not show the outputs' shapes
    with contextlib.closing(in_order(tasks(), threads)) as results:
        for batch in results:
            is_all_bad = skips(errors) and batch.column("error").null_count == 0
            if schema is None and not is_all_bad:
                schema = batch.schema
            if not is_all_bad and batch.schema != schema:
                remedy = "declare the inputs' shapes, or make them ragged"
                raise TensordError(
                    f"the outputs change their shapes at row {rows}; {remedy}", "shape_mismatch", status=422
                )
            batches.append(batch)
            rows += batch.num_rows
    if skips(errors) and schema is not None:
        batches = [arrow.with_nulls_retyped(batch, schema) for batch in batches]
    return pyarrow().Table.from_batches(batches) if batches else None
