"""CatBoostCounters against Python's integers. tests/heavy/export/test_catboost.py holds it to CatBoost itself."""

import numpy as np
import pytest

from tests.support.formats import run_op
from tests.support.tensors import assert_same

COMBINATIONS = [[2], [0, 1], [1, 0, 2], [2], [], [0, 2, 1, 0]]
WIDTHS = [1, 3, 2, 1, 4, 5]


def key_of(row, number):
    total = 0
    for column in COMBINATIONS[number]:
        signed = (row[column] + 2**31) % 2**32 - 2**31
        total = 0x4906BA494954CB65 * (total + 0x4906BA494954CB65 * signed)
    return (total + number * 0x9E3779B97F4A7C15) % 2**64


FEW = [0, 1, 2**16, 2**31 - 1, 2**31, 2**32 - 1, -1, -5]
CELLS = {"few": [FEW] * 3, "tests": [[0, 1, 2**32], FEW, [0]], "many": [2**32, [0, 1], 300]}


@pytest.fixture(params=[(cells, rows) for cells in CELLS for rows in (1, 3, 600, 1030)], ids=str)
def case(rng, request):
    cells, rows = request.param
    x = np.stack([rng.choice(choices, rows) for choices in CELLS[cells]], axis=1)
    tables, answers = [], []
    for number, width in enumerate(WIDTHS):
        table = {key: rng.random(width) for key in [*(key_of(row, number) for row in x[::3].tolist()), None]}
        answers.append([table.get(key_of(row, number), table[None]) for row in x.tolist()])
        tables.append(table)
    inputs = {
        "x": x,
        "combinations": np.array([columns + [-1] * (4 - len(columns)) for columns in COMBINATIONS], np.int32),
        "sizes": np.array([(len(table) - 1, len(table[None])) for table in tables], np.int32),
        "keys": np.array([key for table in tables for key in table if key is not None], np.uint64).view(np.int64),
        "values": np.concatenate([row for table in tables for row in table.values()], dtype=np.float32),
    }
    return inputs, np.hstack(answers).astype(np.float32)


def test_seen_and_unseen_combinations(server, case):
    inputs, want = case
    assert_same(run_op(server, "CatBoostCounters", inputs), want)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        ({"combinations": [[2]]}, "is neither a column of x nor -1"),
        ({"combinations": [[-2]]}, "is neither a column of x nor -1"),
        ({"combinations": [[0], [1]]}, "two numbers for each combination"),
        ({"sizes": [[-1, 2]]}, "is no number of keys"),
        ({"sizes": [[1, 0]]}, "is no width"),
        ({"sizes": [[2**31 - 1, 2**31 - 1]]}, "values must have a row for each key"),
        ({"keys": [0, 1]}, "keys must have as many as sizes says"),
    ],
)
def test_damaged_tables(server, damage, reason):
    inputs = {"x": [[0, 7]], "combinations": [[0]], "sizes": [[1, 2]], "keys": [0], "values": [0.25, 3, 0.5, 0]}
    server.post("/v1/ops/CatBoostCounters", {"inputs": inputs | damage}).refused(400, 422, mentions=reason)
