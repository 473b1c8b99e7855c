"""One-hots that a Concat joins are written straight into its output. Only the memory that they take may show it."""

import numpy as np
import pytest

from tests.support.pipelines import arrays, step, write_pipeline
from tests.support.server import Server

IDS = {"dtype": "int64", "shape": [-1]}
DTYPES = ["uint8", "float16", "float32", "int64", "float64"]
CASES = 60


class Join:
    """A pipeline that joins random parts, with its inputs and what NumPy makes of them."""

    def __init__(self, rng):
        self.rng, self.rows, self.dtype = rng, int(rng.choice([0, 1, 7, 300])), str(rng.choice(DTYPES))
        self.declared, self.given, self.constants, self.steps, self.values = {}, {}, {}, [], {}
        kinds = [self.one_hot, self.multi_hot, self.scattered, self.plain]
        parts = [kinds[rng.integers(4)](f"p{i}", int(rng.integers(1, 9))) for i in range(rng.integers(2, 6))]
        joined = rng.permutation(parts) if rng.integers(3) else rng.choice(parts, 4)
        self.steps.append(step("Concat", " ".join(joined), "y", axis=1))
        self.values["y"] = np.concatenate([self.values[part] for part in joined], axis=1)
        self.outputs = ["y"] if rng.integers(3) else ["y", parts[0]]

    def add_input(self, name, array):
        self.declared[name] = {"dtype": array.dtype.name, "shape": [-1, *array.shape[1:]]}
        self.given[name] = {"dtype": array.dtype.name, "shape": array.shape, "data": array.ravel().tolist()}

    def one_hot(self, name, depth):
        ids, off = self.rng.integers(depth + 1, size=self.rows), int(self.rng.integers(4) == 0)
        self.add_input(f"{name}_ids", ids)
        self.constants[f"{name}_values"] = {"dtype": self.dtype, "data": [off, 3]}
        self.steps.append(step("OneHot", f"{name}_ids", name, depth=depth))
        self.steps[-1]["inputs"] = {"x": f"{name}_ids", "values": f"{name}_values"}
        self.values[name] = np.where(ids[:, None] == np.arange(depth), 3, off).astype(self.dtype)
        return name

    def multi_hot(self, name, depth):
        ids, mode = self.rng.integers(depth + 1, size=(self.rows, 3)), str(self.rng.choice(["binary", "count"]))
        self.add_input(f"{name}_ids", ids)
        self.steps.append(step("MultiHot", f"{name}_ids", f"{name}_marks", depth=depth, mode=mode))
        self.steps.append(step("Cast", f"{name}_marks", name, to=self.dtype))
        counts = (ids[:, :, None] == np.arange(depth)).sum(axis=1)
        self.values[name] = (counts if mode == "count" else counts > 0).astype(self.dtype)
        return name

    def scattered(self, name, depth):
        places, marks = self.rng.integers(depth, size=(self.rows, 1)), self.rng.integers(9, size=(self.rows, 1))
        self.add_input(f"{name}_places", places)
        self.add_input(f"{name}_marks", marks.astype(self.dtype))
        self.steps.append(step("SequenceToDense", f"{name}_places {name}_marks", name, depth=depth))
        self.values[name] = np.where(places == np.arange(depth), marks, 0).astype(self.dtype)
        return name

    def plain(self, name, width):
        self.values[name] = self.rng.integers(9, size=(self.rows, width)).astype(self.dtype)
        self.add_input(name, self.values[name])
        return name


def test_random_joins_match_numpy(tmp_path, rng, start_server):
    joins = [Join(rng) for _ in range(CASES)]
    for i, j in enumerate(joins):
        write_pipeline(tmp_path, f"p{i}", inputs=j.declared, constants=j.constants, steps=j.steps, outputs=j.outputs)
    server = start_server("--pipelines", tmp_path)
    for i, join in enumerate(joins):
        for name, array in arrays(server.post(f"/v1/pipelines/p{i}", {"inputs": join.given})).items():
            np.testing.assert_array_equal(array, join.values[name], f"{name} of {join.steps}", strict=True)


def write_two_one_hots(folder, depth):
    steps = [step("Reshape", name, f"{name}_ids", shape=[-1, 1]) for name in "ab"]
    steps += [step("MultiHot", f"{name}_ids", f"{name}_marks", depth=depth) for name in "ab"]
    steps += [step("Concat", "a_marks b_marks", "y", axis=1), step("ArgMax", "y", "first", axis=1, keepdims=0)]
    return write_pipeline(folder, inputs={"a": IDS, "b": IDS}, steps=steps, outputs=["first"])


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"a": [0], "b": [1, 2]}, "Concat"),
        ({"a": [0, 1], "b": [1]}, "Concat"),
        ({"a": [], "b": [1]}, "Concat"),
        ({"a": [0], "b": [-1]}, "MultiHot"),
    ],
)
def test_a_refusal_comes_from_the_step_that_is_at_fault(tmp_path, inputs, cause):
    with Server("--pipelines", write_two_one_hots(tmp_path, 3)) as server:
        reply = server.post("/v1/pipelines/p", {"inputs": inputs})
    assert reply.status == 422
    assert cause in reply.json()["error"]


def test_the_parts_take_no_memory_of_their_own(tmp_path):
    ids = list(range(100))  # for a join of 8 MB
    with Server("--pipelines", write_two_one_hots(tmp_path, 10_000), "--max-request-memory", "10MiB") as server:
        assert arrays(server.post("/v1/pipelines/p", {"inputs": {"a": ids, "b": ids}}))["first"].tolist() == ids
        assert server.post("/v1/pipelines/p", {"inputs": {"a": ids * 2, "b": ids * 2}}).status == 413
