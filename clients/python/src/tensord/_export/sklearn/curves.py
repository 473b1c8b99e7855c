"""Transformers that bend each column along a fitted curve: quantiles and powers."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.special import boxcox, ndtri
from scipy.stats import yeojohnson
from sklearn.preprocessing import PowerTransformer, QuantileTransformer

from tensord._export.functions import follows
from tensord._export.registry import converts
from tensord._export.sklearn.numbers import as_floats, finite
from tensord._graph import Sparse, Table, Value, op, require
from tensord._trace.refusals import across_rows
from tensord._trace.special import BOX_COX_GREATEST_EXPONENT, BOX_COX_LEAST_POWER
from tensord._trace.stand_in import Opaque, StandIn, stand_in
from tensord.errors import ExportError

QUANTILE_MARGIN = 1e-7  # keeps a normal output finite


@converts(
    QuantileTransformer, options="copy ignore_implicit_zeros n_quantiles output_distribution random_state subsample"
)
def quantile_transformer(fitted: QuantileTransformer, x: Table) -> Value | Sparse:
    quantiles = np.asarray(fitted.quantiles_, "float64").T
    for position, points in enumerate(quantiles):
        _offer_quantiles(x, position, points)
    values = as_floats(x, allow_nan=True)
    if x.is_sparse and not fitted.ignore_implicit_zeros:
        values = require(values, ~(values < 0), "QuantileTransformer takes no negative number in a sparse row")

    ranks = _ranks(values, quantiles, fitted.references_)
    if fitted.output_distribution == "normal":
        result = _normal_scores(values, ranks, quantiles)
    else:
        wide = values.cast("float64")
        result = _with_ends(ranks, _is_at_end(wide, quantiles), _is_at_end(wide, quantiles[:, ::-1]))
    if not x.is_sparse:
        return result
    stored = x.rows().indices  # the zeros that a sparse matrix leaves out stay zeros
    return Sparse(stored, op("SequenceGather", result, stored), x.width)


def _offer_quantiles(x: Table, position: int, points: NDArray[Any]) -> None:
    """The ends with their margins, and a few of the rest, repeated ones first."""
    repeated = np.unique(points[1:][points[1:] == points[:-1]])
    margins = [points[0] + QUANTILE_MARGIN, points[-1] - QUANTILE_MARGIN]
    probes = np.array([points[0], points[-1], *margins, *repeated[:4], points[len(points) // 2]])
    x.offer(position, probes[np.isfinite(probes)].tolist())


def _ranks(values: Value, quantiles: NDArray[Any], references: NDArray[Any]) -> Value:
    """The mean of the ranks counted from each end, which differ where a quantile repeats."""
    columns = Table.of(values.cast("float64"))
    doubled = []
    for position, points in enumerate(quantiles):
        column = columns.column(position)
        if len(points) == 1:
            doubled.append(abs(column) * 0)  # the one rank is 0, but Interp would lose a gap
        elif np.isnan(points).all():
            doubled.append(column * np.nan)  # the column had only gaps at fit
        elif (points[1:] >= points[:-1]).all():
            upwards = op("Interp", column, points, references)
            doubled.append(upwards - op("Interp", -column, -points[::-1], -references[::-1]))
        else:
            raise ExportError(f"the quantiles of column {position} are not in order")
    return (Table.join([Table.of(column) for column in doubled]).matrix() * 0.5).cast(values.dtype)


def _is_at_end(values: Value, quantiles: NDArray[Any]) -> Value:
    """At the first quantile. The rank jumps there only if the next one is as good as the same."""
    is_there = values.equals(quantiles[:, 0])
    is_smooth = quantiles.shape[1] > 1 and not np.isclose(quantiles[:, 0], quantiles[:, 1], 1e-2, 1e-7).any()
    return is_there.seamless() if is_smooth else is_there


def _with_ends(ranks: Value, is_least: Value, is_greatest: Value) -> Value:
    number = np.dtype(ranks.dtype).type
    return op("Where", is_least, number(0), op("Where", is_greatest, number(1), ranks))


def _normal_scores(values: Value, ranks: Value, quantiles: NDArray[Any]) -> Value:
    is_least = (values - QUANTILE_MARGIN).cast("float64") < quantiles[:, 0]
    is_greatest = (values + QUANTILE_MARGIN).cast("float64") > quantiles[:, -1]
    tail = QUANTILE_MARGIN - np.spacing(1)
    low, high = ndtri([tail, 1 - tail]).astype(values.dtype)
    return op("Clip", op("Ndtri", _with_ends(ranks, is_least, is_greatest)), low, high)


@converts(PowerTransformer, options="copy method standardize")
def power_transformer(fitted: PowerTransformer, x: Table) -> Value:
    for position in range(x.width):
        x.offer(position, [0.0, 1.0])
    values = as_floats(x, allow_nan=True)
    curve = _box_cox if fitted.method == "box-cox" else _yeo_johnson
    result = curve(values, fitted.lambdas_).cast(values.dtype).following(values, partial(_library_curve, fitted))
    if not fitted.standardize:
        return result
    return op("Standardize", finite(result, allow_nan=True), fitted._scaler.mean_, fitted._scaler.scale_)


@follows(yeojohnson)
def _traced_yeo_johnson(out: Any, x: StandIn, lmbda: Any = None) -> StandIn:
    if lmbda is None or isinstance(lmbda, Opaque):
        raise across_rows("scipy.stats.yeojohnson without a constant lmbda")
    x.offer([0.0, 1.0])
    values = x.table.matrix(out.dtype.name)
    curve = _yeo_johnson(values, np.full(x.table.width, lmbda, np.result_type(out.dtype, lmbda))).cast(out.dtype.name)
    return stand_in(out, curve.following(values, lambda _, cells: np.asarray(yeojohnson(cells, lmbda))))


@follows(stats.boxcox)
def _traced_box_cox(out: Any, x: StandIn, lmbda: Any = None) -> Any:
    if lmbda is None:
        raise across_rows("scipy.stats.boxcox without lmbda")
    return boxcox(np.asarray(x), lmbda)


def _library_curve(fitted: PowerTransformer, position: int, cells: NDArray[Any]) -> NDArray[Any]:
    """Older releases have a Yeo-Johnson formula of their own."""
    curve = boxcox if fitted.method == "box-cox" else getattr(fitted, "_yeo_johnson_transform", yeojohnson)
    return np.asarray(curve(cells, fitted.lambdas_[position]), cells.dtype)


def _box_cox(values: Value, powers: NDArray[Any]) -> Value:
    """In float64, whatever the dtypes."""
    positive = require(values, ~(values <= 0), "Box-Cox takes only positive numbers")
    logs = op("Log", positive.cast("float64"))
    is_log = abs(powers.astype("float64")) < BOX_COX_LEAST_POWER
    powers = np.where(is_log, 1, powers).astype("float64")
    exponents = logs * powers
    usual = op("Expm1", exponents) / powers
    huge = op("Exp", exponents - np.log(abs(powers))) * np.sign(powers) - 1 / powers
    result = op("Where", (exponents < BOX_COX_GREATEST_EXPONENT).seamless(), usual, huge)
    return op("Where", is_log, logs, result) if is_log.any() else result


def _yeo_johnson(values: Value, powers: NDArray[Any]) -> Value:
    """A negative number takes the mirror image of the curve for 2 - power."""
    dtype = np.result_type(values.dtype, powers.dtype)
    epsilon = np.finfo(dtype).eps
    is_log, mirror_is_log = abs(powers) < epsilon, abs(powers - 2) <= epsilon

    is_positive = (values >= 0).seamless()
    number = np.dtype(values.dtype).type
    signs = op("Where", is_positive, number(1), number(-1))
    logs = op("Log1p", values * signs).cast(dtype.name)
    power = op("Where", is_positive, powers.astype(dtype), (2 - powers).astype(dtype))
    result = op("Expm1", logs * power) / power
    if is_log.any() or mirror_is_log.any():
        result = op("Where", op("Where", is_positive, is_log, mirror_is_log), logs, result)
    return result * signs.cast(dtype.name)
