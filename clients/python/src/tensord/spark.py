"""A pipeline over a Spark DataFrame."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tensord._engine.arrow import holds_kept
from tensord._engine.pipeline import FEWEST_ROWS, Pipeline
from tensord._values.request import Errors, labels_in, skips
from tensord.errors import TensordError

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame
    from pyspark.sql.types import StructField, StructType


def _type_for_spark(arrow_type: pa.DataType) -> pa.DataType:
    """The nearest type that Spark has, and that holds every value."""
    import pyarrow as pa

    if isinstance(arrow_type, (pa.ListType, pa.LargeListType, pa.FixedSizeListType)):
        return pa.list_(_type_for_spark(arrow_type.value_type))
    nearest = {
        pa.uint8(): pa.int16(),
        pa.uint16(): pa.int32(),
        pa.uint32(): pa.int64(),
        pa.uint64(): pa.decimal128(20, 0),
        pa.float16(): pa.float32(),
        pa.large_string(): pa.string(),
        pa.large_binary(): pa.binary(),
    }
    return nearest.get(arrow_type, arrow_type)


def _arrow_schema(frame: DataFrame) -> pa.Schema:
    """Through an empty frame, since the direct conversion is private, and its arguments change between releases."""
    from pyspark.sql.functions import lit

    nulls = [lit(None).cast(field.dataType).alias(field.name) for field in frame.schema]
    return frame.sparkSession.range(0).select(*nulls).limit(0).toArrow().schema


def _kept_field(struct: StructType, name: str) -> StructField:
    """Takes a name that the pipeline has accepted."""
    from pyspark.sql.types import StructField, StructType

    field = max((field for field in struct if holds_kept(field.name, [name])), key=lambda field: len(field.name))
    if field.name == name or not isinstance(field.dataType, StructType):
        return field
    return StructField(name, _kept_field(field.dataType, name[len(field.name) + 1 :]).dataType)


def _output_schema(frame: DataFrame, pipeline: Pipeline, keep: list[str], errors: Errors) -> pa.Schema:
    """Spark's arrays have no fixed size. Where that leaves an input's shape open, a row shows the outputs' ranks."""
    try:
        return pipeline.output_schema(_arrow_schema(frame), keep, errors=errors)
    except TensordError:
        sample = frame.limit(FEWEST_ROWS if skips(errors) else 1)  # the first rows may be bad
        return pipeline.transform(sample.toArrow(), keep, errors=errors, threads=1).schema


def _transform_partition(
    pipeline: Pipeline,
    names: list[str],
    keep: list[str],
    errors: Errors,
    output_types: list[pa.DataType],
    batches: Iterable[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    import pyarrow as pa

    for batch in batches:
        result = pipeline.transform_batch(batch.rename_columns(names), keep, errors=errors)
        kept, outputs = result.columns[: len(keep)], result.columns[len(keep) :]
        cast = [
            # A batch of only bad rows does not show the outputs' shapes.
            pa.nulls(len(column), arrow_type) if column.null_count == len(column) else column.cast(arrow_type)
            for column, arrow_type in zip(outputs, output_types, strict=True)
        ]
        yield pa.record_batch([*kept, *cast], names=result.schema.names)


def transform(
    frame: DataFrame,
    pipeline: Pipeline,
    keep: Sequence[str] = (),
    *,
    outputs: Iterable[str] | None = None,
    errors: Errors = "raise",
) -> DataFrame:
    """As `Pipeline.transform`. The pipeline travels to the workers, which need tensord and pyarrow."""
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import StructField, StructType

    keep = list(labels_in(keep))
    if outputs is not None:
        pipeline = pipeline._only(outputs)
    # Spark cannot see which columns the function uses, and would read and send them all.
    names = [
        name for name in frame.columns if holds_kept(name, keep) or pipeline._places.may_be_read(name)
    ] or frame.columns
    # mapInArrow looks each column up by its bare name, which fails for one with a dot; so they travel by position.
    narrow = frame.select(*("`" + name.replace("`", "``") + "`" for name in names))

    given = list(_output_schema(narrow, pipeline, keep, errors))[len(keep) :]
    output_types = [_type_for_spark(output.type) for output in given]
    fields = [_kept_field(narrow.schema, name) for name in keep]
    fields += [
        StructField(output.name, from_arrow_type(arrow_type))
        for output, arrow_type in zip(given, output_types, strict=True)
    ]
    numbered = narrow.toDF(*(f"column_{number}" for number in range(len(names))))
    return numbered.mapInArrow(
        partial(_transform_partition, pipeline, names, keep, errors, output_types), StructType(fields)
    )
