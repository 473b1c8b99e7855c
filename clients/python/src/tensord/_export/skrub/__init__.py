"""skrub's TableVectorizer, as the steps that it has fitted for each column, and the scaler of `tabular_pipeline`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import skrub

from tensord._export.functions import follows
from tensord._export.registry import refuse_option
from tensord._graph import Table, op
from tensord._graph.patterns import WHITE_SPACE
from tensord._trace.cells import with_gaps
from tensord._trace.stand_in import stand_in
from tensord._trace.watch import unwatched
from tensord.errors import ExportError


def _without_null_strings(fitted: Any, column: Any) -> Any:
    if not column.cells().is_text:
        return column
    is_blank = op("RegexFullMatch", column.tensor(), pattern=f"{WHITE_SPACE}*")
    return stand_in(column.example, with_gaps(column.tensor(), is_blank | column.isin(fitted.null_strings_).tensor()))


def _as_floats(fitted: Any, column: Any) -> Any:
    if getattr(fitted, "_needs_str_replace", False):
        raise refuse_option("decimal", fitted.decimal, "replace the separators in a step of their own")
    return (pd.to_numeric(column, errors="coerce") if column.cells().is_text else column).astype(np.float32)


def _as_times(fitted: Any, column: Any) -> Any:
    if column.dtype.kind != "M":
        column = pd.to_datetime(column, format=fitted.format_, errors="coerce", utc="%z" in fitted.format_)
    if column.example.dt.tz is not None:
        column = column.dt.tz_convert(fitted.output_time_zone_)
    return column.astype(fitted.output_dtype_)


def _field(times: Any, name: str) -> Any:
    if name == "total_seconds":
        epoch = pd.Timestamp("1970-01-01", tz=None if times.example.dt.tz is None else "UTC")
        return (times - epoch) / pd.Timedelta("1s")
    return times.dt.day_of_week + 1 if name == "weekday" else getattr(times.dt, name)


def _periodic(encoder: Any, field: Any) -> Any:
    if hasattr(encoder, "transformer_"):
        return encoder.transformer_.transform(field.to_numpy().reshape(-1, 1))
    angle = field / encoder.period * 2 * np.pi
    return np.column_stack([np.sin(angle), np.cos(angle)])


def _time_fields(fitted: Any, times: Any) -> Any:
    encoders, names = fitted._periodic_encoders, fitted.extracted_features_
    plain = [_field(times, name).astype(np.float32) for name in names if name not in encoders]
    waves = [
        pd.DataFrame(_periodic(encoders[name], _field(times, name).fillna(0))) for name in names if name in encoders
    ]
    return pd.concat([*plain, *waves], axis=1, ignore_index=True).where(times.notna())


def _text_components(fitted: Any, column: Any) -> Any:
    counts = fitted.vectorizer_.transform(column.fillna("")).astype("float32")
    axes = fitted.tsvd_.transform(counts) if hasattr(fitted, "tsvd_") else counts.toarray()[:, : fitted.n_components]
    return (axes / fitted.scaling_factor_).astype(axes.dtype)


_COLUMN_STEPS: dict[str, Callable[[Any, Any], Any]] = {
    "CleanCategories": lambda _, column: column,
    "CleanNullStrings": _without_null_strings,
    "DatetimeEncoder": _time_fields,
    "Drop": lambda _, column: None,
    "DropUninformative": lambda fitted, column: None if fitted.drop_ else column,
    "PassThrough": lambda _, column: column,
    "StringEncoder": _text_components,
    "ToCategorical": lambda _, column: column.astype("category"),
    "ToDatetime": _as_times,
    "ToFloat": _as_floats,
    "ToStr": lambda _, column: column if column.cells().is_text else column.astype(str),
}


def _columns_from(step: Any, column: Any) -> Table:
    name = type(step).__name__
    if step is None:
        return column.table  # type: ignore[no-any-return]
    if not type(step).__module__.startswith("skrub."):
        result = step.transform(column.to_frame())
    elif name in _COLUMN_STEPS:
        result = _COLUMN_STEPS[name](step, column)
    else:
        raise ExportError(f"tensord cannot export skrub's {name}, which column {column.name!r} has")
    return column.table.select([]) if result is None else result.table  # type: ignore[no-any-return]


@follows(skrub.TableVectorizer.transform, skrub.Cleaner.transform)
def _by_column(out: Any, fitted: Any, X: Any) -> Any:
    for _, stage in fitted._pipeline.steps:
        with unwatched():
            example = stage.transform(X.example)
        steps = getattr(stage, "transformers_", {})
        X = stand_in(example, Table.join(_columns_from(steps.get(label), column) for label, column in X.items()))
    return stand_in(out, X.table)


@follows(skrub.SquashingScaler.transform)
def _squashed(out: Any, fitted: Any, X: Any) -> Any:
    given, limit = np.asarray(X, np.asarray(out).dtype), fitted.max_absolute_value
    scaled = np.where(np.isinf(given), np.nan, given)
    if fitted.robust_cols_.any():
        scaled[:, fitted.robust_cols_] = fitted.robust_scaler_.transform(scaled[:, fitted.robust_cols_])
    if fitted.minmax_cols_.any():
        spread = fitted.minmax_scaler_
        scaled[:, fitted.minmax_cols_] = spread.scale_ * (scaled[:, fitted.minmax_cols_] - spread.median_)
    if fitted.zero_cols_.any():
        constant = scaled[:, fitted.zero_cols_]
        scaled[:, fitted.zero_cols_] = np.where(np.isnan(constant), constant, 0)
    squashed = np.where(np.isinf(given), np.sign(given) * limit, scaled / np.sqrt(1 + (scaled / limit) ** 2))
    return stand_in(out, squashed.table)
