"""A sample cannot be sparse, so a step that is to get a sparse matrix needs one before it."""

from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer


def after_sparse(transformer):
    """`transformer` gets the sample's columns and a column of ones, as a sparse matrix."""
    ones = SplineTransformer(n_knots=2, degree=0, extrapolation="continue", sparse_output=True)
    columns = make_column_transformer(("passthrough", slice(0, None)), (ones, [0]), sparse_threshold=1)
    return make_pipeline(columns, transformer)
