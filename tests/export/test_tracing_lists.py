"""Arithmetic on the items of lists, called and exported. The reference is NumPy on each row."""

import numpy as np
import pandas as pd
import pytest
from tensord import ExportError, Ragged, ops

from tests.support.export import exported

SAMPLE = pd.DataFrame({"v": [[1.0, 2.5], [4.0]], "n": [[3, 1], [2]], "s": [["a", "b"], ["c"]], "k": [1.5, 2.0]})
LATER = pd.DataFrame(
    {
        "v": [[0.1, -7.0, 3.0], [], [1e300, 0.0]],
        "n": [[2**53 + 1, -7, 0], [], [5, -1]],
        "s": [["b", "", "é"], [], ["a", "b"]],
        "k": [0.3, 1.0, -2.0],
    }
)


def items(column):
    return ops.SequenceSlice(column)


def in_place(d):
    first = second = items(d.n)
    second /= 2
    return first + second


CASES = [
    (lambda d: d.v - ops.SequenceExpandAs(d.k, d.v), lambda r: r.v - r.k),
    (lambda d: ops.SequenceExpandAs(d.k, d.v) >= d.v, lambda r: r.k >= r.v),
    (lambda d: d.v < items(d.n), lambda r: r.v < r.n),
    (lambda d: 1 - items(d.v) * d.n / 3, lambda r: 1 - r.v * r.n / 3),
    (lambda d: np.float64(2) * -abs(items(d.v)), lambda r: 2 * -abs(r.v)),
    (lambda d: items(d.n) + 1, lambda r: r.n + 1),
    (lambda d: 7 // items(d.n) + items(d.n) % 4, lambda r: 7 // r.n + r.n % 4),
    (lambda d: items(d.v) // d.n, lambda r: r.v // r.n),
    (lambda d: np.maximum(d.v, items(d.n)) ** 2, lambda r: np.maximum(r.v, r.n) ** 2),
    (lambda d: (items(d.v) > 0) & ~(items(d.n) == 5), lambda r: (r.v > 0) & (r.n != 5)),
    (lambda d: ops.SequenceFilter(d.n, items(d.s) != "b"), lambda r: r.n[r.s != "b"]),
    (lambda d: items(d.s) + "-" + d.s, lambda r: r.s + "-" + r.s),
    (in_place, lambda r: r.n + r.n / 2),
]


@pytest.mark.parametrize(("function", "of_row"), CASES)
def test_each_row_gets_numpys_values(function, of_row):
    dtypes = {"v": float, "n": int, "s": object, "k": float}
    rows = [pd.Series({name: np.array(LATER[name][i], dtypes[name]) for name in dtypes}) for i in LATER.index]
    pipeline = exported(lambda d: {"y": function(d)}, SAMPLE)
    with np.errstate(all="ignore"):
        wanted = repr([of_row(row).tolist() for row in rows])
        assert repr(function(LATER).tolist()) == wanted
    assert repr(pipeline.run(LATER)["y"].tolist()) == wanted


@pytest.mark.parametrize(
    ("function", "mend"),
    [
        (lambda d: d.v * 2, "ops.Identity"),
        (lambda d: d.v > 1, "ops.Identity"),
        (lambda d: d.v + d.v, "ops.SequenceConcat"),
        (lambda d: items(d.v) - d.k, "ops.SequenceExpandAs"),
        (lambda d: items(d.v) - ops.SequencePool(d.v), "ops.SequenceExpandAs"),
    ],
)
def test_what_real_data_would_not_do_by_item_is_refused(function, mend):
    with pytest.raises(ExportError, match=mend):
        exported(lambda d: {"y": function(d)}, SAMPLE)


def with_arrays(frame, floats=np.float64):
    """As `pandas.read_parquet` gives lists."""
    return frame.assign(v=[np.array(x, floats) for x in frame.v], n=[np.array(x, np.int64) for x in frame.n])


@pytest.mark.parametrize(
    "function",
    [
        lambda d: d.v * 2,
        lambda d: d.v + d.v,
        lambda d: 1 - d.v * d.n / 3,
        lambda d: abs(-d.n) + 1,
        lambda d: d.n * 0.5,
        lambda d: 2 / d.v - d.v / d.n,
        lambda d: items(d.v * 2) > 1,
    ],
)
def test_cells_that_are_arrays_go_by_item_as_in_pandas(function):
    pipeline, later = exported(lambda d: {"y": function(d)}, with_arrays(SAMPLE)), with_arrays(LATER)
    with np.errstate(all="ignore"):
        wanted = repr([row.tolist() for row in function(later)])
    assert repr(pipeline.run(later)["y"].tolist()) == wanted


def test_a_series_of_arrays_goes_by_item():
    pipeline = exported(lambda v: {"y": v * 2}, with_arrays(SAMPLE.assign(v=[[1.0, np.nan], [4.0]])).v)
    assert pipeline.run({"v": [[0.5, 3.0], []]})["y"].tolist() == [[1.0, 6.0], []]


@pytest.mark.parametrize(("function", "floats"), [(lambda d: d.v > 1, np.float64), (lambda d: d.v / 3, np.float32)])
def test_arrays_are_refused_where_pandas_fails_or_rounds_otherwise(function, floats):
    with pytest.raises(ExportError, match=r"ops\.Identity"):
        exported(lambda d: {"y": function(d)}, with_arrays(SAMPLE, floats))


def test_operands_that_only_happen_to_have_the_size_are_refused():
    x = Ragged([1, 2, 3], [2, 0, 1])
    for other in (
        np.array([1, 2, 3]),
        pd.Series([1, 2, 3]),
        Ragged([1, 2, 3], [1, 1, 1]),
        pd.Series([[1, 2], None, [3]]),
    ):
        with pytest.raises(ValueError, match=r"SequenceExpandAs|same lengths|row 1"):
            x + other
    with pytest.raises(ValueError, match="ambiguous"):
        bool(x == x + 1)


def test_a_vector_broadcasts_over_each_item():
    assert (Ragged([[1, 2], [3, 4]], [0, 2]) * np.array([1, 10])).tolist() == [[], [[1, 20], [3, 40]]]
