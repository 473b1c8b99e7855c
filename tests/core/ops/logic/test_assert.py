"""What Assert lets through, and what it says otherwise."""

import numpy as np
import pytest

from tests.support.elementwise import run
from tests.support.tensors import DTYPES, Ragged, assert_same, random_tensor

DENSE, RAGGED = [[1, 2], [3, 4], [5, 6]], [[1, 2], [], [3]]


def send(server, x, condition, **args):
    return server.post("/v1/ops/Assert", {"inputs": {"x": x, "condition": condition}, "args": args})


@pytest.mark.parametrize("dtype", DTYPES)
def test_x_passes_unchanged(server, rng, dtype):
    x = random_tensor(rng, dtype, (3, 2))
    for shape in [(), (3,), (2,), (3, 1), (3, 2), (4, 3, 2)]:
        assert_same(run(server, "Assert", x=x, condition=np.ones(shape, bool)), x)
    ragged = Ragged(x, np.array([3, 0]))
    assert_same(run(server, "Assert", x=ragged, condition=np.ones(2, bool)), ragged)


@pytest.mark.parametrize(
    ("x", "condition", "said"),
    [
        (DENSE, [True, True, False], "row 2: too old"),
        (DENSE, [[True, True], [True, False], [False, True]], "row 1: too old"),
        (RAGGED, [True, False, True], "row 1: too old"),
        (RAGGED, [[True, True], [], [False]], "row 2: too old"),
        (DENSE, [True, False], "too old"),
        (DENSE, False, "too old"),
    ],
)
def test_a_false_element_is_refused_with_its_row(server, x, condition, said):
    error = send(server, x, condition, message="too old").refused(422, mentions=said)
    assert error["code"] == "invalid_value"
    assert ("row" in error["error"]) == ("row" in said)


@pytest.mark.parametrize(("x", "condition"), [(DENSE, [True] * 4), (RAGGED, [[True], [True], [True, True]])])
def test_a_condition_must_fit(server, x, condition):
    assert send(server, x, condition).refused(422, mentions="condition")["code"] == "shape_mismatch"


def test_the_message_stays_text(server):
    send(server, [1], [False]).refused(422, mentions="the condition is false")
    send(server, [1], [False], message='%s %n "<b>"\nnext\0é').refused(422, mentions='%s %n "<b>" next é')
    error = send(server, [1], [False], message="日" * 1000).refused(422)
    assert error["error"].endswith(": " + "日" * 133)
