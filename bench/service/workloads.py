"""The requests that are measured. Each is the same on every run."""

import random
from typing import Any

import numpy as np
import safetensors.numpy

from bench.peers.recipes import COUNTS, FIELDS, ITEM_CATEGORY, TAGS
from bench.service.client import SAFETENSORS, Request

TRANSPOSE = "/v1/ops/Transpose"
SMALL_MATRIX = [[1, 2, 3], [4, 5, 6]]
SMALL_REQUEST = Request.of_json(TRANSPOSE, {"inputs": {"x": SMALL_MATRIX}})
SMALL_CONNECTIONS = 32
LONGEST_HISTORY = 50


def matrix(rows: int, columns: int) -> "np.ndarray[Any, Any]":
    return np.random.default_rng(0).standard_normal((rows, columns), np.float32)


def shortest_floats(x: "np.ndarray[Any, Any]") -> Any:
    """Nested lists that print with float32's digits, not float64's."""
    return x.astype(str).astype(float).tolist()


def json_transpose(rows: int, columns: int) -> Request:
    x = {"dtype": "float32", "data": shortest_floats(matrix(rows, columns))}
    return Request.of_json(TRANSPOSE, {"inputs": {"x": x}})


def binary_transpose(rows: int, columns: int) -> Request:
    return Request(TRANSPOSE, SAFETENSORS, safetensors.numpy.save({"x": matrix(rows, columns)}))


def lengths_pad(batch: int) -> Request:
    rng = random.Random(0)
    rows = [[rng.randrange(10**6) for _ in range(rng.randint(0, LONGEST_HISTORY))] for _ in range(batch)]
    return Request.of_json("/v1/ops/LengthsPad", {"args": {"target_length": LONGEST_HISTORY}, "inputs": {"x": rows}})


def criteo_lines(batch: int) -> list[str]:
    """Counts from -2 with a long tail, 32-bit ids, and one field in seven empty."""
    rng = random.Random(0)

    def field(column: int) -> str:
        if rng.randrange(7) == 0:
            return ""
        return str(int(10 ** rng.uniform(0, 5)) - 3) if column < COUNTS else f"{rng.getrandbits(32):08x}"

    return ["\t".join(map(field, range(FIELDS))) for _ in range(batch)]


def criteo(batch: int) -> Request:
    return Request.of_json("/v1/pipelines/criteo", {"inputs": {"lines": criteo_lines(batch)}})


def din_records(batch: int) -> list[dict[str, Any]]:
    """Each user has seen 0-50 items, and has 1-10 candidates and 0-4 tags."""
    rng = random.Random(0)
    items = range(len(ITEM_CATEGORY))
    return [
        {
            "history": " ".join(map(str, rng.choices(items, k=rng.randint(0, LONGEST_HISTORY)))),
            "candidates": rng.choices(items, k=rng.randint(1, 10)),
            "tags": "|".join(rng.sample([*TAGS, "unlisted"], rng.randint(0, 4))),
        }
        for _ in range(batch)
    ]


def din(batch: int) -> Request:
    return Request.of_json("/v1/pipelines/din", {"records": din_records(batch)})
