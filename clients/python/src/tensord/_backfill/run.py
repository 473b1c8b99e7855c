"""One back-fill, from its arguments to its published files."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from tensord._backfill.batches import outcomes
from tensord._backfill.folders import check_apart
from tensord._backfill.parquet import ParquetSource
from tensord._backfill.progress import Progress
from tensord._backfill.source import BackfillError, Reject, Source, no_input_found
from tensord._backfill.text import COMPRESSIONS, SEPARATORS, TextSource
from tensord._backfill.writers import TableWriter, encoder_for, parquet_encoder
from tensord._engine.pipeline import Pipeline
from tensord._values.places import pointer_keys

REJECTS = pa.schema({"row": pa.int64(), "code": pa.string(), "error": pa.string(), "record": pa.string()})


@dataclass
class Counts:
    written: int = 0
    rejected: int = 0
    defaults: Counter[str] = field(default_factory=Counter)  # by input

    @property
    def read(self) -> int:
        return self.written + self.rejected


def _open_source(pipeline: Pipeline, path: Path, keep: Sequence[str]) -> Source:
    if not path.exists():
        raise BackfillError(f"cannot read {path}: there is no such file or folder")
    if path.is_dir():
        return ParquetSource(pipeline, path, keep)
    if not path.is_file():
        raise BackfillError(f"cannot read {path}: it is a pipe or a device, not a file")
    if not path.stat().st_size:
        raise BackfillError(f"cannot read {path}: it is empty")
    extension = (path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()
    if extension in SEPARATORS:
        return TextSource(pipeline, path, keep, SEPARATORS[extension])
    return ParquetSource(pipeline, path, keep)


def _check_columns(pipeline: Pipeline, keep: Sequence[str]) -> None:
    if not pipeline.description["row_wise"]:
        raise BackfillError(f'pipeline {pipeline.name} needs "row_wise": true, since a back-fill works in batches')
    outputs = {output["name"] for output in pipeline.description["outputs"]}
    for name in keep:
        if name in outputs:
            raise BackfillError(f"--keep: {name!r} is also the name of an output")
        if keep.count(name) > 1:
            raise BackfillError(f"--keep: {name!r} is given twice")


def _check_paths(source: Path, target: Path, rejects: Path | None) -> None:
    check_apart(source, [target, rejects] if rejects else [target])
    if rejects and rejects.resolve() == target.resolve():
        raise BackfillError("OUT and --rejects name the same file")


def _copy_rows(pipeline: Pipeline, source: Source, output: TableWriter, rejects: TableWriter | None) -> Counts:
    counts, has_input = Counts(), False
    inputs = [declared["name"] for declared in pipeline.description["inputs"]]
    first: Reject | None = None
    unseen = set(range(len(inputs)))
    with closing(Progress()) as progress, closing(outcomes(source)) as results:
        for outcome in results:
            if outcome.rejects:
                first = first or outcome.rejects[0]
                if not rejects:
                    row, _, error, _ = first
                    advice = "rows count from 0; --rejects FILE sets bad ones aside"
                    raise BackfillError(f"row {row}: {error} ({advice})")
                bad_rows = pa.record_batch([*zip(*outcome.rejects, strict=True)], schema=REJECTS)
                rejects.write(bad_rows, bad_rows.get_total_buffer_size())
            if outcome.good_rows:
                output.write(outcome.good_rows, outcome.size)
            counts.written += len(outcome.good_rows)
            counts.rejected += len(outcome.rejects)
            counts.defaults.update({name: count for name, count in zip(inputs, outcome.defaults, strict=True) if count})
            has_input |= outcome.has_input
            unseen = set() if outcome.found is None else unseen.difference(outcome.found)
            progress.show(source.share_read, counts.read)
    # With the wrong file or pipeline, a table that is empty, or all defaults, must not replace a good one.
    if first and not counts.written:
        _, _, error, _ = first
        raise BackfillError(f"every row is bad; row 0: {error}")
    if counts.written and not has_input:
        raise no_input_found(pipeline, "IN")
    for declared in (pipeline.description["inputs"][position] for position in sorted(unseen)):
        if declared.get("optional_in_records"):
            field_name = ".".join(pointer_keys(declared))
            raise BackfillError(
                f'no line of IN has the field {field_name}; to give every row its default, declare it "optional": true'
            )
    if not counts.written:
        output.write(outcome.good_rows, outcome.size)
    if rejects and not counts.rejected:
        rejects.write(pa.RecordBatch.from_pylist([], REJECTS), 0)
    return counts


def backfill(
    pipeline: Pipeline,
    source: Path,
    target: Path,
    keep: Sequence[str],
    rejects: Path | None,
    outputs: Sequence[str] | None = None,
) -> Counts:
    if outputs is not None:
        pipeline = pipeline._only(outputs)
    _check_columns(pipeline, keep)
    _check_paths(source, target, rejects)
    metadata = {"tensord.pipeline": pipeline.name, "tensord.version": pipeline.version}
    with ExitStack() as stack:
        output = stack.enter_context(closing(TableWriter(target, parquet_encoder, metadata)))
        bad_rows = None
        if rejects:
            bad_rows = stack.enter_context(closing(TableWriter(rejects, encoder_for(rejects), metadata)))
        counts = _copy_rows(pipeline, _open_source(pipeline, source, keep), output, bad_rows)
        writers = [bad_rows, output] if bad_rows else [output]  # OUT is last: once it appears, all is done
        for writer in writers:
            writer.finish()
        for writer in writers:
            writer.publish()
    return counts
