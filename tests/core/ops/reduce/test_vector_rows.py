"""Dense operators on ragged rows of vectors, against NumPy on the vectors."""

import numpy as np
import pytest
from scipy.special import log_softmax, softmax

from tests.support.elementwise import run
from tests.support.features import random_split, send
from tests.support.tensors import Ragged, assert_same

REDUCTIONS = {
    "ReduceSum": np.sum,
    "ReduceMean": np.mean,
    "ReduceMin": np.min,
    "ReduceMax": np.max,
    "ReduceProd": np.prod,
}
VECTORS = [[[1.5, 2]], [[3, 4], [5, 6]]]
NUMBERS = [[1.5], [2, 3]]


@pytest.fixture(params=[0, 50])
def x(request, rng):
    return random_split(rng, rng.normal(size=(request.param, 3, 4)))


def assert_close(got, want, x):
    assert isinstance(got, Ragged)
    assert_same(got.lengths, x.lengths)
    np.testing.assert_allclose(got.rows, want, rtol=1e-12, atol=1e-14, strict=True)


@pytest.mark.parametrize("keepdims", [True, False])
def test_reductions(server, x, keepdims):
    for op, function in REDUCTIONS.items():
        for axes in (-1,), (-2,), (-1, -2):
            got = run(server, op, {"keepdims": keepdims}, x=x, axes=np.array(axes))
            assert_close(got, function(x.rows, axes, keepdims=keepdims), x)
    for op, function in ("ArgMax", np.argmax), ("ArgMin", np.argmin):
        for axis in -1, -2:
            got = run(server, op, {"axis": axis, "keepdims": keepdims}, x=x)
            assert_close(got, function(x.rows, axis, keepdims=keepdims), x)


@pytest.mark.parametrize("axis", [-1, -2])
def test_softmaxes(server, x, axis):
    assert_close(run(server, "Softmax", {"axis": axis}, x=x), softmax(x.rows, axis), x)
    assert_close(run(server, "LogSoftmax", {"axis": axis}, x=x), log_softmax(x.rows, axis), x)


@pytest.mark.parametrize(("norm", "order"), [("l2", 2), ("l1", 1), ("max", np.inf)])
def test_normalize(server, x, norm, order):
    want = x.rows / np.linalg.norm(x.rows, order, -1, keepdims=True)
    assert_close(run(server, "Normalize", {"norm": norm}, x=x), want, x)
    np.testing.assert_allclose(run(server, "Normalize", {"norm": norm}, x=x.rows), want, rtol=1e-12, strict=True)


@pytest.mark.parametrize("axes", [(-1,), (-3,), (-4, -1)])
def test_unsqueeze_and_squeeze(server, x, axes):
    wider = run(server, "Unsqueeze", x=x, axes=np.array(axes))
    assert_same(wider, Ragged(np.expand_dims(x.rows, axes), x.lengths))
    assert_same(run(server, "Squeeze", x=wider, axes=np.array(axes)), x)


@pytest.mark.parametrize("shape", [(4,), (4, 5)])
def test_mat_mul(server, rng, x, shape):
    weights = rng.normal(size=shape)
    for rows in x.rows, x.rows[:, 0]:
        assert_close(run(server, "MatMul", x0=Ragged(rows, x.lengths), x1=weights), rows @ weights, x)


@pytest.mark.parametrize(
    ("op", "inputs", "args", "cause"),
    [
        ("ReduceSum", [VECTORS], {}, "give axes"),
        ("ReduceSum", [VECTORS, [-1, -2]], {}, "not -2"),
        ("ReduceMax", [VECTORS, [1]], {}, "not 1"),
        ("ReduceMean", [NUMBERS, [-1]], {}, "SequencePool"),
        ("Unsqueeze", [NUMBERS, [-2]], {}, "not -2"),
        ("Unsqueeze", [NUMBERS, [1]], {}, "not 1"),
        ("Squeeze", [[[[1]], []]], {}, "give axes"),
        ("Squeeze", [[[[1]], []], [-2]], {}, "not -2"),
        ("ArgMax", [VECTORS], {}, "not 0"),
        ("Softmax", [VECTORS], {"axis": -3}, "not -3"),
        ("MatMul", [NUMBERS, [1, 2, 3]], {}, "no dense axis"),
        ("MatMul", [VECTORS, [[[1], [2]]] * 3], {}, "a matrix or a vector"),
    ],
)
def test_no_axis_may_cross_the_items(server, op, inputs, args, cause):
    send(server, op, inputs, args).refused(422, mentions=["ragged", cause])
