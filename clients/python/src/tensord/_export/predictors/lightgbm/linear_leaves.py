"""Trees with a linear model in each leaf."""

import numpy as np

from tensord._arrays.exact import Array
from tensord._export.predictors.lightgbm.text import TINY, Model, Section
from tensord._graph import Table, Value, op


def has_linear_leaves(model: Model) -> bool:
    return any(tree.numbers("num_features", np.int64).any() for tree in model.trees)


def linear_outputs(model: Model, x: Table, leaves: Value) -> Value:
    """[B,T]. A leaf adds its terms to its constant in order, but gives its plain value if one of them has a gap."""
    plain = [tree.numbers("leaf_value", np.float64) for tree in model.trees]
    constants, counts, features, slopes = map(np.concatenate, zip(*map(_terms, model.trees), strict=True))
    used, columns = np.unique(features, return_inverse=True)

    # Each leaf gets as many terms as the longest. A last column of ones serves the constant and the padding.
    is_term = np.arange(counts.max()) < counts[:, None]
    positions, weights = (
        np.full((len(counts), 1 + counts.max()), len(used)),
        np.zeros((len(counts), 1 + counts.max())),
    )
    positions[:, 1:][is_term], weights[:, 1:][is_term], weights[:, 0] = columns, slopes, constants
    cells = x.select(used).matrix("float64")
    if not x.is_sparse:
        cells = op("Where", (abs(cells) <= TINY).seamless(), 0.0, cells)
    cells = op("Pad", cells, [0, 0, 0, 1], 1.0)

    ids = leaves.cast("int64") + np.cumsum([0, *map(len, plain[:-1])])
    shape = len(plain), positions.shape[1]
    wanted = op("Reshape", op("Gather", positions, ids), shape=[-1, shape[0] * shape[1]])
    factors = op("Reshape", op("GatherElements", cells, wanted, axis=1), shape=[-1, *shape])
    sums = op("ReduceSum", factors * op("Gather", weights, ids), axes=[2], keepdims=False)
    gaps = op("ReduceMax", op("IsNaN", factors).cast("uint8"), axes=[2], keepdims=False)
    return op("Where", gaps.cast("bool"), op("Gather", np.concatenate(plain), ids), sums)


def _terms(tree: Section) -> tuple[Array, Array, Array, Array]:
    """Each leaf's constant and number of terms; each term's feature and slope."""
    is_linear = tree.get("is_linear") == "1"
    constants = tree.numbers("leaf_const" if is_linear else "leaf_value", np.float64)
    counts = tree.numbers("num_features", np.int64) if is_linear else np.zeros(len(constants), np.int64)
    return constants, counts, tree.numbers("leaf_features", np.int64), tree.numbers("leaf_coeff", np.float64)
