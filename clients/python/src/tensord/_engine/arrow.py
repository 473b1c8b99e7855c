"""Tables as Arrow's batches. Only a call that has a table, or gives one, imports pyarrow."""

from collections.abc import Callable, Iterable, Iterator

from tensord._arrays.libraries import Foreign, pyarrow
from tensord.errors import Rejection


class Capsules:
    """A schema and an array, as pyarrow takes them."""

    def __init__(self, pair: tuple[object, object]) -> None:
        self._pair = pair

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._pair


def as_one_batch(table: Foreign) -> Foreign:
    """A Table as a RecordBatch; or None if pyarrow cannot join its chunks."""
    pa = pyarrow()
    batches = [batch for batch in table.to_batches() if batch.num_rows]
    if len(batches) < 2:
        return batches[0] if batches else empty_batch(table.schema)
    try:
        return pa.concat_batches(batches)
    except pa.ArrowException:
        table.validate()  # raises for malformed chunks, on whose cells pyarrow would abort the process
        return None


def empty_batch(schema: Foreign) -> Foreign:
    pa = pyarrow()
    return pa.RecordBatch.from_arrays([pa.nulls(0, field.type) for field in schema], schema=schema)


def slices(batches: Iterable[Foreign], rows_for: Callable[[Foreign], int]) -> Iterator[Foreign]:
    for batch in batches:
        rows = rows_for(batch)
        for start in range(0, batch.num_rows, rows):
            yield batch.slice(start, rows)


def with_nulls_retyped(batch: Foreign, schema: Foreign) -> Foreign:
    """Takes a batch that differs from `schema` only in columns that are all null."""
    if batch.schema == schema:
        return batch
    pa = pyarrow()
    pairs = zip(batch.columns, schema.types, strict=True)
    return pa.record_batch([c if c.type == kind else pa.nulls(len(c), kind) for c, kind in pairs], schema=schema)


def with_messages(batch: Foreign, rejected: list[Rejection], first_record: int) -> Foreign:
    """Rewords the last column, for rows whose cells the engine saw only stand-ins of."""
    messages: list[str | None] = [None] * batch.num_rows
    for problem in rejected:
        messages[problem["record"] - first_record] = problem["error"]
    return batch.set_column(batch.num_columns - 1, "error", pyarrow().array(messages, pyarrow().string()))
