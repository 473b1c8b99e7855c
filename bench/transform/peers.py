"""The same recipes in polars, as fast as we could write them. Nothing is validated."""

import os

# polars reads this once, as it is imported.
os.environ["POLARS_MAX_THREADS"] = "1"

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from bench.peers import recipes
from bench.service.workloads import LONGEST_HISTORY
from bench.transform.pipelines import COUNT_COLUMNS, ID_COLUMNS

RECENT = 20


def frame_of(table: pa.Table) -> pl.LazyFrame:
    """Converted beforehand, so that polars starts from its own layout."""
    return pl.DataFrame(table).lazy()


def _criteo(frame: pl.LazyFrame) -> pl.LazyFrame:
    dense = [(pl.col(name).fill_null(0) + 3).cast(pl.Float32).log() for name in COUNT_COLUMNS]
    ids = [
        pl.col(name).str.to_integer(base=16, strict=False).fill_null(0).cast(pl.Int32, wrap_numerical=True) % size
        for name, size in zip(ID_COLUMNS, recipes.TABLE_SIZES.tolist(), strict=True)
    ]
    return frame.select(dense=pl.concat_arr(dense), ids=pl.concat_arr(ids))


def criteo_lines(frame: pl.LazyFrame) -> pl.LazyFrame:
    fields = pl.col("lines").str.split_exact("\t", recipes.FIELDS - 1).struct.rename_fields(COUNT_COLUMNS + ID_COLUMNS)
    columns = frame.select(fields).unnest("lines")
    return _criteo(columns.with_columns(pl.col(COUNT_COLUMNS).cast(pl.Int64, strict=False)))


def criteo_columns(frame: pl.LazyFrame) -> pl.LazyFrame:
    return _criteo(frame)


def _padded(rows: pl.Expr, length: int, dtype: type[pl.DataType]) -> pl.Expr:
    zeros = pl.lit([0] * length, pl.List(dtype))
    return rows.list.concat(zeros).list.head(length).list.to_array(length)


def _by_length(lengths: pl.Expr, length: int, inside: np.generic, outside: np.generic) -> pl.Expr:
    """A mask, taken from a table of all that there are."""
    masks = np.where(np.arange(length) < np.arange(length + 1)[:, None], inside, outside)
    return pl.lit(pl.Series(masks)).gather(lengths)


def _looked_up(rows: pl.Expr, table: NDArray[np.generic]) -> pl.Expr:
    return pl.lit(pl.Series(table)).implode().list.gather(rows)


def din(frame: pl.LazyFrame) -> pl.LazyFrame:
    seen, tags = pl.col("history"), pl.col("tags")
    parsed = frame.with_columns(
        seen.str.split(" ").cast(pl.List(pl.Int64), strict=False).list.drop_nulls(),
        tags.str.split("|").list.eval(pl.element().replace_strict(recipes.TAG_IDS, default=recipes.UNKNOWN_TAG)),
    )
    return parsed.select(
        user_items=_padded(seen, LONGEST_HISTORY, pl.Int64),
        user_categories=_padded(_looked_up(seen, recipes.ITEM_CATEGORY), LONGEST_HISTORY, pl.Int64),
        user_bias=_by_length(seen.list.len(), LONGEST_HISTORY, recipes.VISIBLE, recipes.HIDDEN),
        user_lengths=seen.list.len().cast(pl.Int64),
        target_categories=_looked_up(pl.col("candidates"), recipes.ITEM_CATEGORY),
        user_tags=pl.concat_arr([_looked_up(tags, axis).list.mean() for axis in recipes.TAG_EMBEDDINGS.T]),
    )


def _within_row(value: pl.Expr) -> pl.Expr:
    """One key for a row and a 32-bit value, which sorts and hashes faster than two."""
    return pl.col("row").cast(pl.Int64) * 2**32 + value


def history(frame: pl.LazyFrame) -> pl.LazyFrame:
    """Exploding the events and grouping them again is twice as fast as list expressions."""
    item, time, hours = pl.col("item"), pl.col("time"), pl.col("hours")
    numbered = frame.with_row_index("row")
    recent = (
        numbered.explode("events")
        .unnest("events")
        .filter(pl.col("type") != "impression")
        .select("row", item, time, hours=((pl.col("now") - time) / 3600).cast(pl.Float32))
        .sort(_within_row(time), maintain_order=True)
        .filter(_within_row(item).is_last_distinct())
        .group_by("row", maintain_order=True)
        .agg(item, hours)
    )
    every_row = numbered.select("row").join(recent, on="row", how="left", maintain_order="left")
    return every_row.select(pl.col("item", "hours").fill_null([]).list.tail(RECENT)).select(
        item_ids=_padded(item, RECENT, pl.Int64),
        age_hours=_padded(hours, RECENT, pl.Float32),
        mask=_by_length(item.list.len(), RECENT, np.True_, np.False_),
    )
