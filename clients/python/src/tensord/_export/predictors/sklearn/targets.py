"""A regressor of transformed targets, whose predictions go back through the transformer's inverse."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtr
from sklearn import preprocessing
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline

from tensord._export.functions import traced
from tensord._export.inputs import Records
from tensord._export.models.labels import label_at
from tensord._export.models.registry import Methods, predicts
from tensord._export.predictors.sklearn.members import answer, side_by_side, with_example
from tensord._export.registry import refuse_option
from tensord._export.sklearn.curves import QUANTILE_MARGIN
from tensord._export.sklearn.numbers import as_floats, finite, in_place
from tensord._export.sklearn.operands import promoted
from tensord._export.sklearn.release import RELEASE
from tensord._graph import Table, Value, op, require
from tensord._graph.crossings import least_where
from tensord._trace.special import FORMULAS
from tensord.errors import ExportError


@predicts(TransformedTargetRegressor, options="check_inverse func inverse_func regressor transformer")
def transformed_target(fitted: Any, x: Table | Records) -> Methods:
    def as_columns(example: Any) -> Any:
        guesses = np.asarray(fitted.regressor_.predict(example))
        return guesses.reshape(len(guesses), -1)

    guesses = with_example(Table.of(answer(fitted.regressor_, x, "predict")), as_columns, x.example)
    return {"predict": lambda: _inverted(fitted.transformer_, guesses).matrix()}


def _inverted(transformer: Any, y: Table) -> Table:
    if type(transformer) is Pipeline:
        for _, _, step in reversed(list(transformer._iter())):
            y = _inverted(step, y)
        return y
    if type(transformer) is preprocessing.FunctionTransformer:
        return _through_function(transformer, y)
    if type(transformer) not in INVERSES:
        raise refuse_option("transformer", type(transformer), "tensord does not know its inverse_transform")
    matrix = as_floats(y, allow_nan=True)
    result = INVERSES[type(transformer)](transformer, matrix).cast(matrix.dtype)
    return with_example(Table.of(result), transformer.inverse_transform, y.example)


def _through_function(fitted: Any, y: Table) -> Table:
    if fitted.validate:
        y = with_example(Table.of(finite(y.matrix(), allow_nan=False)), np.asarray, y.example)
    function, keywords = fitted.inverse_func, fitted.inv_kw_args
    if function is None:
        return y
    result = traced(partial(function, **keywords) if keywords else function, y)
    if not isinstance(result, Table):
        raise ExportError("its inverse_func must give an array")
    return result


def _standard(fitted: Any, y: Value) -> Value:
    dtype = y.dtype if RELEASE >= (1, 8) else None  # later releases round the mean and the scale first
    if fitted.with_std:
        y = in_place("Mul", y, np.asarray(fitted.scale_, dtype))
    return in_place("Add", y, np.asarray(fitted.mean_, dtype)) if fitted.with_mean else y


def _robust(fitted: Any, y: Value) -> Value:
    if fitted.with_scaling:
        y = in_place("Mul", y, fitted.scale_)
    return in_place("Add", y, fitted.center_) if fitted.with_centering else y


def _power(fitted: Any, y: Value) -> Value:
    columns = Table.of(_standard(fitted._scaler, y) if fitted.standardize else y)
    curve = FORMULAS["inv_boxcox"] if fitted.method == "box-cox" else _yeo_johnson
    return side_by_side([curve(columns.column(i), power) for i, power in enumerate(fitted.lambdas_)])


def _yeo_johnson(y: Value, power: Any) -> Value:
    """A negative number takes the mirror image of the curve for 2 - power."""

    def half(size: Value, power: Any) -> Value:
        if abs(power) < np.spacing(1.0):
            return op("Exp", size) - 1
        base = promoted("Mul", size, power) + 1
        return (op("Pow", base, base.operand(1 / power)) - 1).cast(y.dtype)

    return op("Where", (y >= 0).seamless(), half(y, power), -half(-y, 2 - power))


def _quantile(fitted: Any, y: Value) -> Value:
    wide = y.cast("float64")
    ranks = wide
    is_least, is_greatest = wide.equals(0), wide.equals(1)
    if fitted.output_distribution == "normal":
        ranks = (op("Erf", wide * np.sqrt(0.5)) + 1) * 0.5
        # The least and the greatest training target lie at these edges, so they are found with the library's bits.
        is_least = wide < least_where(lambda score: ndtr(score) - QUANTILE_MARGIN >= 0)
        is_greatest = wide >= least_where(lambda score: ndtr(score) + QUANTILE_MARGIN > 1)
    quantiles = np.asarray(fitted.quantiles_, "float64")
    columns = [op("Interp", Table.of(ranks).column(i), fitted.references_, own) for i, own in enumerate(quantiles.T)]
    inner = op("Where", is_greatest.seamless(), quantiles[-1], side_by_side(columns))
    return op("Where", is_least.seamless(), quantiles[0], inner)


INVERSES: dict[type, Callable[[Any, Value], Value]] = {
    preprocessing.StandardScaler: _standard,
    preprocessing.RobustScaler: _robust,
    preprocessing.MinMaxScaler: lambda fitted, y: in_place("Div", in_place("Sub", y, fitted.min_), fitted.scale_),
    preprocessing.MaxAbsScaler: lambda fitted, y: in_place("Mul", y, fitted.scale_),
    preprocessing.PowerTransformer: _power,
    preprocessing.QuantileTransformer: _quantile,
}


@predicts(*INVERSES)
def inverse(fitted: Any, y: Table) -> Methods:
    """For a traced function that takes its predictions back to the target's scale."""
    return {"inverse_transform": lambda: _inverted(fitted, y).matrix()}


@predicts(preprocessing.LabelEncoder)
def decoded(fitted: Any, y: Table) -> Methods:
    if y.width != 1 or "int" not in y.dtype:
        raise ExportError("it must be given one column of integers")
    codes = y.column(0).cast("int64")
    known = require(codes, (codes >= 0) & (codes < len(fitted.classes_)), "the LabelEncoder has no such code")
    return {"inverse_transform": lambda: label_at(known, fitted.classes_)}
