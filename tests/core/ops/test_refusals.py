"""What the feature operators refuse, and what they say."""

import pytest

from tests.support.features import hollow, send, typed

ARG, VALUE, DTYPE, SHAPE = "invalid_argument", "invalid_value", "dtype_mismatch", "shape_mismatch"
MURMUR = {"num_buckets": 9, "hash": "murmur3"}
RAGGED = [[1], [2, 3]]

REFUSALS = [
    ("HashBucket", [["a"]], {"num_buckets": 0}, ARG, "num_buckets"),
    ("HashBucket", [["a"]], {"num_buckets": 9, "seed": 1}, ARG, "seed"),
    ("HashBucket", [typed("float32", [1])], {"num_buckets": 9}, DTYPE, "float32"),
    ("HashBucket", [[[1, 2], [], [2**31]]], MURMUR, VALUE, "row 2: x: 2147483648"),
    ("HashBucket", [typed("uint64", [2**64 - 1])], MURMUR, VALUE, "beyond int32"),
    ("HashedCross", [[1, 2], ["a"]], {}, SHAPE, "x1 has 1 rows"),
    ("HashedCross", [[1], 2], {}, SHAPE, "rank 0"),
    ("HashedCross", [[[[1]]], [1]], {}, SHAPE, "rank 3"),
    ("FeatureHash", [["a", "b"]], {"num_features": 4}, SHAPE, "sequences"),
    ("FeatureHash", [[["a"], ["b", "c"]], [[1, 2], [3]]], {"num_features": 4}, SHAPE, "row 0: weights has length 2"),
    ("FeatureHash", [[["a"], ["b"]], [[1]]], {"num_features": 4}, SHAPE, "weights has 1 rows"),
    ("Bucketize", [[1], [1, 3, 2]], {}, VALUE, "row 2: boundaries"),
    ("Bucketize", [[1.5], [2.5, 1.5]], {}, VALUE, "sorted"),
    ("Bucketize", [[1.5], [0.5, None]], {}, VALUE, "NaN"),
    ("Bucketize", [typed("float32", [1]), typed("int64", [1])], {}, DTYPE, "float boundaries"),
    ("Bucketize", [[1], [[1]]], {}, SHAPE, "flat list"),
    ("Lookup", [["a"], ["a", "b", "a"]], {}, VALUE, "duplicate"),
    ("Lookup", [["a", "z"], ["a"]], {"num_oov": 0}, VALUE, 'row 1: x: "z"'),
    ("Lookup", [["a"], ["", "a"]], {"mask_value": ""}, VALUE, "mask_value"),
    ("Lookup", [["a"], ["a"]], {"mask_value": "", "oov_position": "last"}, ARG, "oov_position"),
    ("Lookup", [["a"], ["a"]], {"default_value": -1}, ARG, "num_oov"),
    ("Lookup", [typed("int64", [1]), typed("string", ["1"])], {}, DTYPE, "both"),
    ("MultiHot", [[[1, 2], [-1]]], {"depth": 3}, VALUE, "row 1: x: -1"),
    ("MultiHot", [[[1, 2], [0, -1]]], {"depth": 3}, VALUE, "row 1: x: -1"),
    ("MultiHot", [[1, 2]], {"depth": 3}, SHAPE, "flat list"),
    ("MultiHot", [[[[1]]]], {"depth": 3}, SHAPE, "rank 3"),
    ("MultiHot", [RAGGED, RAGGED], {"depth": 3}, ARG, "count"),
    ("Standardize", [[1.5], 0], {}, ARG, "exactly one"),
    ("Standardize", [[1.5], 0, 1, 1], {}, ARG, "exactly one"),
    ("Standardize", [[[1.5, 2]], [0, 0, 0], 1], {}, SHAPE, "mean has 3 values"),
    ("Standardize", [RAGGED, 0, [1, 1, 1]], {}, SHAPE, "scale has 3 values"),
    ("Standardize", [typed("int32", [1]), 0, 1], {}, DTYPE, "int32"),
    ("SequencePad", [RAGGED], {"max_length": 0}, ARG, "max_length"),
    ("SequencePad", [[1, 2]], {}, SHAPE, "sequences"),
    ("SequencePad", [hollow("int8", *[0] * 8) | {"lengths": []}], {}, SHAPE, "rank 9"),
    ("SequenceUnpad", [RAGGED], {}, SHAPE, "ragged"),
    ("SequenceUnpad", [[[1], [2]], [1]], {}, SHAPE, "lengths has 1 values"),
    ("SequenceUnpad", [[[1]], [1]], {"padding_value": 0}, ARG, "not both"),
    ("SequencePool", [RAGGED], {"mode": "mean"}, DTYPE, "floats"),
    ("SequencePool", [3], {}, SHAPE, "scalar"),
    ("Tokenize", [[["a"], ["b", "c"]]], {}, SHAPE, "ragged"),
    ("Tokenize", [[["a"]]], {}, SHAPE, "rank 2"),
    ("StringStrip", [typed("int64", [1])], {}, DTYPE, "string"),
    ("ParseNumber", [["1", ""]], {}, VALUE, "default_value"),
    ("ParseNumber", [[""]], {"dtype": "float32"}, VALUE, "default_value"),
    ("ParseNumber", [["1"]], {"base": 8}, ARG, "10 or 16"),
    ("ParseNumber", [["1"]], {"base": 16, "dtype": "float32"}, ARG, "integer dtype"),
]


@pytest.mark.parametrize(("op", "inputs", "args", "code", "mentions"), REFUSALS)
def test_refusal(server, op, inputs, args, code, mentions):
    assert send(server, op, inputs, args).refused(422, mentions=mentions)["code"] == code


@pytest.mark.parametrize(
    ("args", "texts", "problem"),
    [
        ({}, ["1x", "1.0", "-", "+-1", "1 2", "ff", "0x1", "1\0", "1_0"], "not an integer"),
        ({"base": 16}, ["g", "0x", "0x-1"], "not a hexadecimal"),
        ({"dtype": "float64"}, ["1.5x", "+", "+-1", "1e", ".", "nan(1)"], "not a number"),
        ({}, [str(2**63), str(-(2**63) - 1), str(2**64 + 1)], "out of range"),
        ({"base": 16}, [f"{2**63:x}", f"{2**64 + 1:x}"], "out of range"),
        ({"dtype": "int32"}, [str(2**31), str(-(2**31) - 1)], "out of range"),
    ],
)
def test_bad_numbers_are_refused_despite_a_default(server, args, texts, problem):
    for text in texts:
        reply = send(server, "ParseNumber", [[["1", "2"], [text]]], args | {"default_value": 0})
        reply.refused(422, mentions=["row 1: x", problem])


@pytest.mark.parametrize(
    ("op", "inputs", "args"),
    [
        ("HashedCross", [[list(range(256))]] * 5, {}),
        ("HashedCross", [[list(range(256))]] * 8, {}),
        ("HashedCross", [hollow("int64", 2**50, 0)], {}),
        ("MultiHot", [RAGGED], {"depth": 2**63 - 1}),
        ("FeatureHash", [[["a"]]], {"num_features": 2**40}),
        ("SequencePad", [RAGGED], {"max_length": 2**63 - 1}),
        ("SequencePool", [hollow("int64", 2**50, 0)], {}),
    ],
)
def test_results_are_bounded_by_memory(server, op, inputs, args):
    send(server, op, inputs, args).refused(413)
