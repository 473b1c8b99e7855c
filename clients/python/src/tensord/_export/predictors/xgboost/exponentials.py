"""XGBoost's exponential, sigmoid and softmax with their very bits. They hang on the C library's `expf`, which is not
always the nearest float32. The one of Linux computes in float64, so plain steps can do the same.
"""

import math
from functools import cache

import numpy as np
from xgboost import DMatrix, train

from tensord._arrays.exact import Array
from tensord._export.draft import Draft, loaded
from tensord._export.inputs import inputs_of
from tensord._graph import Graph, Table, Value, op

_STEPS = 32  # of a table of powers, from one power of two to the next
_CUBIC = [float.fromhex(text) for text in ("0x1.62e42ff0c52d6p-1", "0x1.ebfce50fac4f3p-3", "0x1.c6af84b912394p-5")]
_LOWEST, _HIGHEST = -105.0, 89.0  # beyond these a float32 result is 0 or infinite
_DOUBLINGS = np.arange(-152, 129)
_PROBES = 20_000


def exp(scores: Value) -> Value:
    """The table's nearest power of two, times a cubic for 2 to the rest."""
    scaled = op("Clip", scores.cast("float64"), _LOWEST, _HIGHEST) * (_STEPS / math.log(2))
    nearest = op("Round", scaled)
    rest, place = (scaled - nearest) / _STEPS, nearest.cast("int64") - int(_DOUBLINGS[0]) * _STEPS
    powers = np.ldexp([2 ** (step / _STEPS) for step in range(_STEPS)], _DOUBLINGS[:, None]).ravel()
    cubic = (rest * _CUBIC[2] + _CUBIC[1]) * (rest * rest) + (rest * _CUBIC[0] + 1)
    return (cubic * op("Gather", powers, place)).cast("float32")


def sigmoid(scores: Value) -> Value:
    return 1 / (exp(-scores) + 1)


def softmax(scores: Value) -> Value:
    weights = exp(scores - op("ReduceMax", scores, axes=[1]))
    return weights / op("ReduceSum", weights.cast("float64"), axes=[1]).cast("float32")


@cache
def have_library_bits() -> bool:
    """Whether they do here. A model without trees puts any margins through its link."""
    margins = np.random.default_rng(0).normal(scale=4, size=(_PROBES, 3)).astype(np.float32)
    x = inputs_of(Graph(), margins, margins[:1])
    assert isinstance(x, Table)
    links = {"exp": exp(x.column(0)), "sigmoid": sigmoid(x.column(0)), "softmax": softmax(x.matrix())}
    got = loaded(Draft("links", links, dense=False).files()).run({"x": margins})

    def through(given: Array, **params: object) -> Array:
        rows = DMatrix(np.zeros((_PROBES, 1), np.float32), np.zeros(_PROBES), base_margin=given, nthread=1)
        return train({"nthread": 1, "base_score": 0.5, **params}, rows, 0).predict(rows)

    wanted = {
        "exp": through(margins[:, 0], objective="count:poisson"),
        "sigmoid": through(margins[:, 0], objective="binary:logistic"),
        "softmax": through(margins, objective="multi:softprob", num_class=3),
    }
    return all(np.array_equal(got[name], wanted[name]) for name in links)
