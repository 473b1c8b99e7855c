"""Tables as Arrow's batches. Only a call that has a table, or gives one, imports pyarrow."""

from collections.abc import Callable, Iterable, Iterator, Sequence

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


def holds_kept(column: str, keep: Iterable[str]) -> bool:
    """Whether a column is kept, or may have a kept member, as user has user.id."""
    return any(name == column or name.startswith(column + ".") for name in keep)


def _member(fields: Iterable[Foreign], columns: Iterable[Foreign], name: str) -> tuple[Foreign, Foreign] | None:
    holders = [(field, column) for field, column in zip(fields, columns, strict=True) if holds_kept(field.name, [name])]
    if not holders:
        return None
    field, column = max(holders, key=lambda pair: len(pair[0].name))
    if field.name == name:
        return field, column
    if not pyarrow().types.is_struct(field.type):
        return None
    return _member(field.type, column.flatten(), name[len(field.name) + 1 :])


def with_kept_members(rows: Foreign, keep: Iterable[str]) -> Foreign:
    """A batch or a table, with a column for each kept name that lies inside one of its structs."""
    for name in keep:
        if "." in name and name not in rows.schema.names and (found := _member(rows.schema, rows.columns, name)):
            rows = rows.append_column(found[0].with_name(name).with_nullable(True), found[1])
    return rows


def schema_with_kept_members(schema: Foreign, keep: Sequence[str]) -> Foreign:
    return with_kept_members(empty_batch(schema), keep).schema if any("." in name for name in keep) else schema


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
