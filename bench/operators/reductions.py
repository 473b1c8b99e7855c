# mypy: disable-error-code="import-not-found, import-untyped, no-untyped-call"
"""CumSum, ReduceProd and ArgMin against NumPy and ONNX Runtime."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

from bench.kernels.arrays import Array
from bench.operators.case import Case, Group
from bench.peers.onnx_session import one_thread_session

LAYOUTS = {"short rows": ((20_000, 16), 1), "long rows": ((32, 10_000), 1), "columns": ((1000, 320), 0)}


def _onnx(op: str, x: Array, constants: list[Array], dtype: Any, **attributes: Any) -> Callable[[], Any]:
    names = [f"c{i}" for i in range(len(constants))]
    graph = helper.make_graph(
        [helper.make_node(op, ["x", *names], ["out"], **attributes)],
        op,
        [helper.make_tensor_value_info("x", helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)],
        [helper.make_tensor_value_info("out", helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), None)],
        list(map(numpy_helper.from_array, constants, names)),
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    session = one_thread_session(model.SerializeToString())
    return lambda: session.run(None, {"x": x})[0]


def _cases(name: str, x: Array, axis: int) -> Iterator[Case]:
    one, listed = np.array(axis), np.array([axis])
    peers: dict[str, Callable[[], Any]]
    peers = {"numpy": partial(x.cumsum, axis), "onnxruntime": _onnx("CumSum", x, [one], x.dtype)}
    yield Case("CumSum", name, [x, one], peers, tolerance=1e-4)
    peers = {"numpy": partial(x.prod, axis, keepdims=True), "onnxruntime": _onnx("ReduceProd", x, [listed], x.dtype)}
    yield Case("ReduceProd", name, [x, listed], peers, tolerance=1e-4)
    peers = {"numpy": partial(x.argmin, axis, keepdims=True), "onnxruntime": _onnx("ArgMin", x, [], "int64", axis=axis)}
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
