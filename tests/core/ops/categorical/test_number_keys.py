"""Lookup with float and bool keys, against scikit-learn and Python's dict."""

import numpy as np
import pytest
from sklearn.preprocessing import OrdinalEncoder

from tests.support.formats import run_op
from tests.support.tensors import FLOATS, assert_same, random_tensor


def lookup(server, x, vocabulary, **args):
    return server.post("/v1/ops/Lookup", {"inputs": {"x": x, "vocabulary": vocabulary}, "args": args})


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("dtype", FLOATS)
def test_floats_as_ordinal_encoder(server, rng, dtype):
    x = np.append(random_tensor(rng, dtype, (3000,)), np.array([0.0, -0.0, np.nan, -np.nan], dtype))
    x = x[~np.isinf(x)]  # which scikit-learn refuses
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2)
    vocabulary = encoder.fit(np.append(x[::2], x[-3:-1])[:, None]).categories_[0]
    want = encoder.transform(x[:, None])[:, 0].astype(np.int64)
    want[want == -2] = len(vocabulary) - 1  # NaN is the last category
    assert_same(run_op(server, "Lookup", {"x": x, "vocabulary": vocabulary}), want + 1)


def test_numbers_of_different_dtypes_meet_by_value(server):
    columns = [
        np.array([True, False]),
        np.int64([0, 1, -1, 2**53, 2**53 + 1, 2**63 - 1, -(2**63)]),
        np.uint64([1, 2**53 + 1, 2**63, 2**64 - 1]),
        np.float32([0.1, 1, 0.5, -1, np.inf]),
        np.float64([-0.0, 0.1, 0.5, -1, 2**53, 2**63, -(2**63), 2**64, 1e300, np.inf, 5e-324]),
    ]
    for vocabulary in columns:
        ids = {key: i + 1 for i, key in enumerate(vocabulary.tolist())}
        for x in columns:
            want = np.int64([ids.get(key, 0) for key in x.tolist()])
            assert_same(run_op(server, "Lookup", {"x": x, "vocabulary": vocabulary}), want)


@pytest.mark.parametrize(
    ("x", "vocabulary", "args", "want"),
    [
        ([1.5, 2, None], [2, 1.5], {}, [2, 1, 0]),
        ([1, None], [None, 1], {}, [2, 1]),
        ([True, False], [True], {}, [1, 0]),
        ([0.5, -0.0, 7], [0.5], {"mask_value": 0}, [2, 0, 1]),
        ([0.5, 7], [0.5], {"num_oov": 0, "default_value": -1}, [0, -1]),
        ({"dtype": "float32", "data": [0.1]}, [0.1], {}, [1]),
        ({"dtype": "int8", "data": [2, 1]}, [1.5, 2], {}, [2, 0]),
        ({"dtype": "int8", "data": [2, 0]}, [2, None], {}, [1, 0]),
        # Whole numbers stay integers, however they are written.
        ([4.0, 5.0, 1.0], [1], {"num_oov": 2}, [0, 1, 2]),
        ([2**53 + 1, 1.0], [2**53], {}, [0, 0]),
        ([], [], {"num_oov": 2}, []),
    ],
)
def test_bare_keys(server, x, vocabulary, args, want):
    assert lookup(server, x, vocabulary, **args).ok().json()["outputs"]["output"]["data"] == want


@pytest.mark.parametrize(
    ("x", "vocabulary", "args", "cause"),
    [
        ([0.5], [0.5], {"num_oov": 2}, "num_oov"),
        ([True], [True], {"num_oov": 2}, "num_oov"),
        ([0.5], [0.0, -0.0], {}, "duplicate"),
        ([0.5], [None, None], {}, "duplicate"),
        ([0.5], [-0.0], {"mask_value": 0}, "mask_value"),
        ([0.5], [2**53 + 1], {}, "rounded"),
        ([0.5], [1.5], {"num_oov": 0}, "row 0: x: 0.5"),
    ],
)
def test_refusals(server, x, vocabulary, args, cause):
    lookup(server, x, vocabulary, **args).refused(422, mentions=cause)
