"""What each release exported still loads, keeps its version, and gives what the training library gave.

make_exports.py wrote the files, with that release. They are never edited.
"""

import json
from pathlib import Path

import numpy as np
import pytest
import tensord

from tests.support.program import tensord as command

ANSWERS = sorted(Path(__file__).parent.glob("*/answers/*.json"))
FLOAT64_BOUND, FLOAT32_BOUND = 1e-12, 1e-6  # of an export that is not exact: see docs/proof.md

pytestmark = [
    pytest.mark.parametrize("path", ANSWERS, ids=lambda path: f"{path.parents[1].name}-{path.stem}"),
    pytest.mark.filterwarnings("ignore:.*export it again"),  # see test_edges.py
]


def assert_answers(outputs, answer):
    assert list(outputs) == list(answer["outputs"])
    bound = FLOAT32_BOUND if answer.get("float32") else FLOAT64_BOUND
    for name, expected in answer["outputs"].items():
        if answer["exact"]:
            assert outputs[name] == expected, name
            continue
        largest = max(np.abs(row).max(initial=0) for row in expected)
        for row, expected_row in zip(outputs[name], expected, strict=True):
            np.testing.assert_allclose(row, expected_row, rtol=bound, atol=bound * largest, err_msg=name)


def test_in_process(path):
    answer = json.loads(path.read_text())
    pipeline = tensord.load(path.parents[1] / "exports" / path.name)
    assert pipeline.version == answer["version"]
    outputs = pipeline.run(answer["records"])
    assert_answers({name: [np.asarray(row).tolist() for row in rows] for name, rows in outputs.items()}, answer)


def test_as_a_request(path):
    answer = json.loads(path.read_text())
    body = json.dumps({"records": answer["records"]}).encode()
    done = command("run", "--pipelines", path.parents[1] / "exports", "--pipeline", path.stem, "-", stdin=body)
    assert done.returncode == 0, done.stdout
    assert_answers({name: tensor["data"] for name, tensor in json.loads(done.stdout)["outputs"].items()}, answer)
