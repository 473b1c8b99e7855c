"""Tables as Arrow's batches. Only a call that has a table, or gives one, imports pyarrow."""

from collections.abc import Iterable, Iterator

from tensord._arrays.libraries import Foreign, pyarrow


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


def slices(batches: Iterable[Foreign], rows: int) -> Iterator[Foreign]:
    for batch in batches:
        for start in range(0, batch.num_rows, rows):
            yield batch.slice(start, rows)
