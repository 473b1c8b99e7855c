"""Arithmetic on integers with no declared dtype gives the true result, as Python's integers have it, or an error."""

import json
import operator
import random

import pytest

from tests.support.pipelines import data, step

BIG = 2**63
EDGES = [0, 1, -1, 2, 7, -10, 63, 2**30, -(2**30) - 1, 2**31, 3037000500, 2**53 + 1, 2**62, BIG - 1, -BIG]


def run(server, steps, **inputs):
    return server.post("/v1/run", json.dumps({"inputs": inputs, "steps": steps, "outputs": ["y"]}).encode())


def assert_true_or_refused(reply, truth):
    if -BIG <= truth < BIG:
        assert data(reply) == {"y": truth}
    else:
        reply.refused(422, mentions="does not fit 64 bits")


@pytest.mark.parametrize(("op", "function"), [("Add", operator.add), ("Sub", operator.sub), ("Mul", operator.mul)])
def test_a_pair(server, op, function):
    for a, b in random.Random(op).sample([(a, b) for a in EDGES for b in EDGES], 60):
        assert_true_or_refused(run(server, [step(op, "a b", "y")], a=a, b=b), function(a, b))
        moved = [step("Transpose", "a", "t"), step("Max", "t t", "m"), step(op, "m b", "y")]
        assert_true_or_refused(run(server, moved, a=a, b=b), function(a, b))


@pytest.mark.parametrize(("base", "exponent"), [(10, 18), (10, 19), (10, 20), (2, 62), (2, 64), (-2, 63), (7, 900)])
def test_a_power(server, base, exponent):
    assert_true_or_refused(run(server, [step("Pow", "a b", "y")], a=base, b=exponent), base**exponent)


@pytest.mark.parametrize(
    ("op", "inputs"),
    [
        ("Neg", {"x": [-BIG]}),
        ("Abs", {"x": [-BIG]}),
        ("Sub", {"x0": 1, "x1": BIG}),
        ("ReduceSum", {"x": [BIG - 1, 1]}),
        ("SequencePool", {"x": [[1], [BIG - 1, 1]]}),
        ("SequenceCount", {"x": [[5, 5]], "weights": [[BIG - 1, 1]]}),
    ],
)
def test_a_lone_operator_does_not_wrap(server, op, inputs):
    server.post(f"/v1/ops/{op}", json.dumps({"inputs": inputs}).encode()).refused(
        422, mentions=["does not fit", "float64"]
    )


def test_a_sum_may_pass_the_limit_on_its_way(server):
    assert data(run(server, [step("ReduceSum", "x", "y", keepdims=False)], x=[BIG - 1, 5, -BIG])) == {"y": 4}


def test_a_later_division_does_not_truncate(server):
    steps = [step("Sub", "x", "less", x1=1), step("Div", "less", "y", x1=4)]
    run(server, steps, x=[2, 3, 4]).refused(422, mentions="is not whole")
    assert data(run(server, steps, x=[5, 9])) == {"y": [1, 2]}
    run(server, [step("Abs", "x", "a"), step("Pow", "a", "y", x1=0.5)], x=[2]).refused(422, mentions="is not whole")


def test_integers_of_a_declared_or_an_operators_own_dtype_wrap_and_truncate(server):
    declared = {"dtype": "int64", "data": [BIG - 1]}
    assert data(run(server, [step("Add", "x", "y", x1=1)], x=declared)) == {"y": [-BIG]}
    assert data(run(server, [step("Cast", "x", "n", to="int64"), step("Div", "n", "y", x1=2)], x=[3])) == {"y": [1]}
    assert data(run(server, [step("SequenceLength", "x", "n"), step("Div", "n", "y", x1=2)], x=[[1, 2, 3]])) == {
        "y": [1]
    }
