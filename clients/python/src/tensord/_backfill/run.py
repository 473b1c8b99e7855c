"""One back-fill, from its arguments to its published files."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tensord._backfill.batches import Reject, outcomes
from tensord._backfill.csv import CsvSource
from tensord._backfill.json_lines import JsonLinesSource
from tensord._backfill.parquet import ParquetSource
from tensord._backfill.progress import Progress
from tensord._backfill.source import BackfillError, Source
from tensord._backfill.text import COMPRESSIONS
from tensord._backfill.writers import TableWriter, encoder_for
from tensord._engine.pipeline import Pipeline

REJECTS = pa.schema({"row": pa.int64(), "code": pa.string(), "error": pa.string(), "record": pa.string()})


@dataclass
class Counts:
    written: int = 0
    rejected: int = 0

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
    extension = (path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()
    if extension in (".csv", ".tsv"):
        return CsvSource(pipeline, path, keep, b"," if extension == ".csv" else b"\t")
    if extension in (".jsonl", ".ndjson", ".json"):
        return JsonLinesSource(pipeline, path, keep)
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
    for path in filter(None, [target, rejects]):
        if path.resolve().is_relative_to(source.resolve()):
            raise BackfillError(f"cannot write {path}: it would be all or part of the input")
    if rejects and rejects.resolve() == target.resolve():
        raise BackfillError("OUT and --rejects name the same file")


def _table_of(rejects: list[Reject]) -> pa.Table:
    return pa.Table.from_pylist([reject._asdict() for reject in rejects], REJECTS)


def _copy_rows(source: Source, output: TableWriter, rejects: TableWriter | None) -> Counts:
    counts = Counts()
    first_reject = None
    with closing(Progress()) as progress, closing(outcomes(source, stops_at_bad_row=rejects is None)) as results:
        for outcome in results:
            if outcome.table is not None:
                output.write(outcome.table)
                counts.written += outcome.table.num_rows
            if rejects and outcome.rejects:
                rejects.write(_table_of(outcome.rejects))
                counts.rejected += len(outcome.rejects)
                first_reject = first_reject or outcome.rejects[0]
            progress.show(source.share_read, counts.read)
    if first_reject and not counts.written:  # the wrong file or pipeline: an empty table must not replace a good one
        raise BackfillError(f"every row is bad; row 0: {first_reject.error}")
    if not counts.written:
        output.write(pa.Table.from_batches([source.transform(source.no_rows())]))
    if rejects and not counts.rejected:
        rejects.write(_table_of([]))
    return counts


def backfill(pipeline: Pipeline, source: Path, target: Path, keep: Sequence[str], rejects: Path | None) -> Counts:
    _check_columns(pipeline, keep)
    _check_paths(source, target, rejects)
    metadata = {"tensord.pipeline": pipeline.name, "tensord.version": pipeline.version}
    with ExitStack() as stack:
        output = stack.enter_context(closing(TableWriter(target, pq.ParquetWriter, metadata)))
        bad_rows = None
        if rejects:
            bad_rows = stack.enter_context(closing(TableWriter(rejects, encoder_for(rejects), metadata)))
        counts = _copy_rows(_open_source(pipeline, source, keep), output, bad_rows)
        writers = [bad_rows, output] if bad_rows else [output]  # OUT is last: once it appears, all is done
        for writer in writers:
            writer.finish()
        for writer in writers:
            writer.publish()
    return counts
