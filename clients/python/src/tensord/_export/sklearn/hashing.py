"""The hashing trick as sparse rows, for FeatureHasher and HashingVectorizer."""

import numpy as np
from numpy.typing import DTypeLike

from tensord._export.registry import refuse_option
from tensord._graph import Sparse, Value, op, ops

_HASHES = 1 << 32


def number_dtype(dtype: DTypeLike) -> str:
    """The name of a `dtype` option."""
    given = np.dtype(dtype)
    if given.kind not in "biuf" or given.itemsize > np.dtype(np.float64).itemsize:
        raise refuse_option("dtype", given.name, "tensord has no such numbers")
    return given.name


def hashed_rows(
    tokens: Value, weights: Value | None, n_features: int, alternate_sign: bool, dtype: DTypeLike
) -> Sparse:
    """Tokens, and their weights, are ragged or [B,K]. A weight of 0 is left out, but a sum of 0 stays."""
    name = number_dtype(dtype)
    if alternate_sign and name.startswith("uint"):
        raise refuse_option("dtype", name, "it cannot hold the negative values of alternate_sign")
    if weights is not None:
        kept = ~weights.equals(0)
        tokens, weights = op("SequenceFilter", tokens, kept), op("SequenceFilter", weights, kept).cast("float64")

    # The library reads the hash as a signed number.
    hashes = op("HashBucket", tokens, num_buckets=_HASHES, hash="murmur3")
    columns = op("Min", hashes, _HASHES - hashes) % int(n_features)
    terms = weights
    if alternate_sign and name != "bool":
        is_negative = hashes >= _HASHES // 2
        if weights is None:
            terms = op("Where", is_negative, np.int64(-1), np.int64(1))
        else:
            terms = op("Where", is_negative, -weights, weights)
    if weights is not None and terms is not None:
        terms = terms.cast(name).cast("int64" if name == "bool" else name)

    indices, sums = ops("SequenceCount", 2, columns, terms)
    if weights is not None and name.startswith("float"):
        sums = sums.approximate()  # SciPy adds the weights of one column in no fixed order
    return Sparse(indices, sums.cast(name), int(n_features))
