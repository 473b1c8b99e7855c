"""TreeEnsemble to the bit, against a walk in NumPy and against scikit-learn.

A few rows are walked. Many are scanned, unless a tree has over 256 leaves or the codes are huge.
"""

import json

import numpy as np
import pytest
import safetensors.numpy
from sklearn.ensemble import RandomForestRegressor

from tests.core.ops.model.random_trees import probing_rows, random_tables, walk
from tests.support.features import send
from tests.support.formats import SAFETENSORS, to_safetensors
from tests.support.tensors import Ragged, assert_same
from tests.support.timeouts import assert_runs_out_of_time, given_enough_time

EVERY_FLAG = tuple(range(8))
ENSEMBLES = {
    "boosted": {"leaves": [31] * 23},
    "zero as a gap": {"leaves": [20] * 9, "flags": (0, 1, 2, 3), "dtype": "float32"},
    "few thresholds": {"leaves": [12] * 12, "distinct": 2},
    "few codes": {"leaves": [25] * 14, "flags": EVERY_FLAG},
    "codes around a mask's end": {"leaves": [25] * 14, "flags": EVERY_FLAG, "codes": 63},
    "many codes": {"leaves": [25] * 14, "flags": (0, 4, 5, 6, 7), "codes": 700},
    "huge codes": {"leaves": [25] * 5, "flags": (4, 5), "codes": 2**31},
    "a tree for each class": {"leaves": [9] * 18, "scores": 3, "dtype": "float32"},
    "wide leaves": {"leaves": [17] * 11, "width": 3, "scores": 5},
    "over 255 thresholds in a column": {"leaves": [60] * 70, "distinct": 5000, "columns": 2},
    "256 leaves": {"leaves": [256, 255, 129, *[8] * 40], "flags": (0, 1, 4)},
    "256 leaves in a chain": {"leaves": [256] * 3, "shape": "chain"},
    "symmetric": {"leaves": [64] * 9 + [1, 2, 4, 256], "shape": "symmetric", "flags": (0, 1, 2, 3)},
    "symmetric with wide leaves": {"leaves": [16] * 7, "shape": "symmetric", "width": 3, "scores": 4},
    "symmetric but for codes": {"leaves": [2, 4, 8] * 9, "shape": "symmetric", "flags": (0, 1, 4)},
    "symmetric but for the last level": {"leaves": [3, 6, 7, 9, 16, 31] * 2, "shape": "symmetric"},
    "257 leaves": {"leaves": [257, 3]},
    "deep": {"leaves": [1500, 900], "width": 2, "scores": 2, "flags": EVERY_FLAG},
    "stumps": {"leaves": [2] * 600},
    "single leaves": {"leaves": [1, 5, 1, 1, 7]},
    "no splits": {"leaves": [1] * 3},
    "no trees": {"leaves": [], "scores": 2},
}


def predict(server, inputs, **args):
    body = to_safetensors(inputs, {"op": "TreeEnsemble", "args": json.dumps(args)})
    outputs = safetensors.numpy.load(server.post("/v1/run", body, SAFETENSORS).ok().body)
    return outputs["scores"], outputs["leaves"]


def assert_predicts(servers, inputs, want, **args):
    for server in servers:
        for got, wanted in zip(predict(server, inputs, **args), want, strict=True):
            assert_same(got, wanted)


def sparse(x, is_kept, spread=1):
    lengths = is_kept.sum(axis=1)
    return {"x": Ragged(x[is_kept], lengths), "indices": Ragged(np.nonzero(is_kept)[1] * spread, lengths)}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", ENSEMBLES)
def test_dense_rows(isa_servers, rng, name, dtype):
    tables = random_tables(rng, **ENSEMBLES[name])
    x = probing_rows(rng, tables, 600, dtype=dtype)
    scores, leaves = walk(tables, x)
    for rows in 0, 1, 3, 129, 600:
        assert_predicts(isa_servers, tables | {"x": x[:rows]}, (scores[:rows], leaves[:rows]))


@pytest.mark.parametrize("table", ["features", "thresholds", "flags"])
def test_trees_that_one_split_keeps_from_being_symmetric(isa_servers, rng, table):
    tables = random_tables(rng, [8] * 14, shape="symmetric")
    for tree, root in enumerate(tables["roots"]):
        pair = tables["children"][root]
        node = [root, *pair, *tables["children"][pair].ravel()][tree % 7]
        tables[table][node] = tables[table][node] == 0
    x = probing_rows(rng, tables, 512)
    assert_predicts(isa_servers, tables | {"x": x}, walk(tables, x))


@pytest.mark.parametrize(("absent", "dtype"), [("zero", "float64"), ("gap", "float32")])
@pytest.mark.parametrize("name", ["boosted", "few codes", "many codes", "deep", "symmetric", "no splits"])
def test_sparse_rows_of_any_width(isa_servers, rng, name, absent, dtype):
    tables, spread = random_tables(rng, **ENSEMBLES[name]), 300_000_000
    x = probing_rows(rng, tables, 700, columns=8, dtype=dtype)
    is_kept = rng.random(x.shape) < 0.4
    scores, leaves = walk(tables, np.where(is_kept, x, 0 if absent == "zero" else np.nan))
    tables["features"] = np.where(tables["features"] < 0, -1, tables["features"] * spread)
    for rows in 1, 130, 700:
        inputs = tables | sparse(x[:rows], is_kept[:rows], spread)
        assert_predicts(isa_servers, inputs, (scores[:rows], leaves[:rows]), absent=absent)


@pytest.mark.parametrize("depth", [5, None])
def test_a_forest_of_scikit_learn(isa_servers, rng, depth):
    x = np.where(rng.random((900, 5)) < 0.1, np.nan, rng.normal(size=(900, 5))).astype("float32")
    forest = RandomForestRegressor(8, max_depth=depth, random_state=0).fit(x, rng.normal(size=(900, 2)))
    trees = [estimator.tree_ for estimator in forest.estimators_]
    counts = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *counts[:-1]])

    def joined(name):
        return np.concatenate([getattr(tree, name) for tree in trees])

    starts, nodes, is_leaf = np.repeat(roots, counts), np.arange(sum(counts)), joined("children_left") < 0
    sides = np.stack([joined("children_left"), joined("children_right")])
    children = np.where(is_leaf, [nodes, nodes - starts], sides + starts)
    tables = {"roots": roots, "targets": roots * 0, "children": children.T, "base": np.zeros(2)}
    tables |= {"features": np.where(is_leaf, -1, joined("feature")), "thresholds": joined("threshold")}
    tables |= {"flags": np.where(is_leaf, 0, joined("missing_go_to_left")), "values": joined("value")[:, :, 0]}
    assert_predicts(isa_servers, tables | {"x": x}, (forest.predict(x) * 8, forest.apply(x).astype("int32")))


STUMP = {"x": [[0.5, 1.5]], "roots": [0], "targets": [0], "features": [1, -1, -1], "thresholds": [1.0, 0, 0]}
STUMP |= {"children": [[1, 2], [0, 0], [1, 1]], "flags": [0, 0, 0], "values": [[1.0], [2.0]], "base": [0.5]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"children": [[1, 0], [0, 0], [1, 1]]}, "children: 0 is reached twice"),
        ({"children": [[1, 1], [0, 0], [1, 1]]}, "children: 1 is reached twice"),
        ({"roots": [0, 2], "targets": [0, 0]}, "roots: 2 is reached twice"),
        ({"roots": [3]}, "roots: 3 is not a node: there are 3"),
        ({"roots": [2**32]}, "does not fit in int32"),
        ({"children": [[-1, 2], [0, 0], [1, 1]]}, "children: -1 is not a node"),
        ({"children": [[1, 2], [0, 0], [2, 1]]}, "children: 2 is not a row of values, which has 2"),
        ({"children": [[1], [0], [1]]}, "children must have 2 columns"),
        ({"targets": [1]}, "targets: 1 is out of range"),
        ({"targets": [0, 0]}, "targets has 2 rows but roots has 1"),
        ({"features": [-2, -1, -1]}, "features: -2 is neither a column nor -1"),
        ({"features": [2, -1, -1]}, "x has 2 columns, but the trees read column 2"),
        ({"thresholds": [None, 0.0, 0.0]}, "cannot be a threshold"),
        ({"thresholds": [1.0]}, "thresholds has 1 rows but features has 3"),
        ({"flags": [8, 0, 0]}, "flags: 8 is not a sum of the flags"),
        ({"values": [[1.0, 1.0], [2.0, 2.0]]}, "values has 2 columns"),
        ({"categories": [[3, 0]]}, "categories: 3 is not a node"),
        ({"categories": [[0, -1]]}, "categories: -1 is a negative code"),
        ({"categories": [[0, 5], [0, 4]]}, "sort the rows by node, and then by code"),
        ({"x": [0.5, 1.5]}, "x must be rows of features"),
        ({"x": [[0.5], [0.5, 1.5]]}, "give indices"),
        ({"indices": [[1, 0]]}, "a row's columns must rise"),
        ({"indices": [[1, 1]]}, "a row's columns must rise"),
        ({"indices": [[-1, 1]]}, "indices: -1 is a negative column"),
        ({"indices": [[1]]}, "indices has length 1, but x has length 2"),
    ],
)
def test_refusals(server, change, message):
    send(server, "TreeEnsemble", STUMP | change, {}).refused(422, mentions=message)


def test_whole_numbers_need_no_dtype(server):
    inputs = STUMP | {"x": [[0, 1], [0, 2]], "thresholds": [1, 0, 0], "values": [[1], [2]], "base": [3]}
    assert send(server, "TreeEnsemble", inputs, {}).ok().json()["outputs"]["scores"]["data"] == [[4], [5]]


@given_enough_time(1)
def test_a_deadline_stops_rows_that_go_far_deeper_than_most(start_server, timeout):
    """Every row goes down all of a chain, which is 10^10 steps."""
    splits = 50_000
    nodes = np.arange(2 * splits + 1)
    is_leaf = (nodes % 2 == 1) | (nodes == 2 * splits)
    inputs = {name: np.array(STUMP[name]) for name in ("roots", "targets", "values", "base")}
    inputs |= {"x": np.ones((200_000, 1)), "features": -is_leaf.astype(int), "flags": nodes * 0}
    inputs |= {"thresholds": nodes * 0.0, "children": np.where(is_leaf, 0, [nodes + 1, nodes + 2]).T}
    body = to_safetensors(inputs, {"op": "TreeEnsemble"})
    assert_runs_out_of_time(start_server("--request-timeout", str(timeout)), body, SAFETENSORS)
