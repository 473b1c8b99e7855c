"""CumSum, ReduceProd and ArgMin against NumPy and ONNX Runtime."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from bench.kernels.arrays import Array
from bench.operators.case import Case, Group
from bench.operators.dense import onnx_call

LAYOUTS = {"short rows": ((20_000, 16), 1), "long rows": ((32, 10_000), 1), "columns": ((1000, 320), 0)}


def _cases(name: str, x: Array, axis: int) -> Iterator[Case]:
    one, listed = np.array(axis), np.array([axis])
    peers: dict[str, Callable[[], Any]]
    peers = {"NumPy": partial(x.cumsum, axis), "ONNX Runtime": onnx_call("CumSum", [x, one], {})}
    yield Case("CumSum", name, [x, one], peers, tolerance=1e-4)
    peers = {"NumPy": partial(x.prod, axis, keepdims=True), "ONNX Runtime": onnx_call("ReduceProd", [x, listed], {})}
    yield Case("ReduceProd", name, [x, listed], peers, tolerance=1e-4)
    peers = {"NumPy": partial(x.argmin, axis, keepdims=True), "ONNX Runtime": onnx_call("ArgMin", [x], {"axis": axis})}
    yield Case("ArgMin", name, [x], peers, {"axis": axis})


def groups() -> Iterator[Group]:
    random = np.random.default_rng(0)
    cases = [
        case
        for name, (shape, axis) in LAYOUTS.items()
        for dtype in ("float32", "float64")
        for case in _cases(f"{dtype} along {name}", random.uniform(0.99, 1.01, shape).astype(dtype), axis)
    ]
    for op, target in [("CumSum", 1), ("ReduceProd", 1), ("ArgMin", None)]:
        yield Group(op, [case for case in cases if case.op == op], target)
