"""PolynomialFeatures: the terms of each degree are one block, made from the block before it."""

from __future__ import annotations

from itertools import combinations, combinations_with_replacement

import numpy as np
from sklearn.preprocessing import PolynomialFeatures

from tensord._export.registry import converts, refuse_option
from tensord._export.sklearn.numbers import as_floats
from tensord._graph import Sparse, Table, Value, op

MOST_TERMS = 1 << 20  # each is computed for each row, even of a sparse matrix

Term = tuple[int, ...]  # the columns that are multiplied, in rising order


@converts(PolynomialFeatures, options="degree include_bias interaction_only order")
def polynomial_features(fitted: PolynomialFeatures, x: Table) -> Table | Sparse:
    if fitted._n_out_full > MOST_TERMS:
        why = f"on {x.width} columns it takes {fitted._n_out_full} terms, and the limit is {MOST_TERMS}"
        raise refuse_option("degree", fitted.degree, why)
    terms = _terms(fitted, as_floats(x, allow_nan=False), x.is_sparse)
    if not (x.is_sparse and x.graph.stores_zeros):
        return terms
    if fitted._max_degree > 3:
        raise refuse_option("degree", fitted.degree, "XGBoost tells a stored 0 from a gap, so give it dense features")
    # The library stores a term if it stores each factor.
    indices = x.rows().indices
    is_stored = Sparse(indices, (indices >= 0).cast("float32"), x.width).matrix()
    return Sparse.of_matrix(terms.matrix(), _terms(fitted, is_stored, is_sparse=False).matrix())


def _terms(fitted: PolynomialFeatures, values: Value, is_sparse: bool) -> Table:
    lowest_degree = max(fitted._min_degree, 1)  # degree 0 is the bias
    blocks = _blocks_by_degree(fitted, values, is_sparse)[lowest_degree - 1 : fitted._max_degree]
    if fitted.include_bias:
        one = np.dtype(values.dtype).type(1)
        blocks.insert(0, op("Clip", _pick(values, [0]), one, one))
    return Table.join([Table.of(block) for block in blocks]) if blocks else Table.of(_pick(values, []))


def _pick(block: Value, positions: list[int]) -> Value:
    return op("Gather", block, np.array(positions, "int64"), axis=1)


def _blocks_by_degree(fitted: PolynomialFeatures, values: Value, is_sparse: bool) -> list[Value]:
    """From degree 1 up. The library rounds a dense term as a*(b*c), and a sparse one as (a*b)*c."""
    width = values.shape[0]
    choose = combinations if fitted.interaction_only else combinations_with_replacement
    factor_at, rest_at = (-1, slice(None, -1)) if is_sparse else (0, slice(1, None))
    blocks = [values]
    places: dict[Term, int] = {(column,): column for column in range(width)}
    for degree in range(2, fitted._max_degree + 1):
        terms: list[Term] = list(choose(range(width), degree))
        if not terms:
            break
        factors = _pick(values, [term[factor_at] for term in terms])
        block = _pick(blocks[-1], [places[term[rest_at]] for term in terms]) * factors
        if is_sparse and degree == fitted._max_degree == 3:
            # Up to this degree the library skips a term with a zero, so an overflow before the zero makes no NaN.
            block = op("Where", factors.equals(0), factors, block)
        blocks.append(block)
        places = {term: place for place, term in enumerate(terms)}
    return blocks
