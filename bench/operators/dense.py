# mypy: disable-error-code="import-not-found, import-untyped"
"""Ranking, layout and the normal distribution on about a million elements, against NumPy, SciPy and ONNX Runtime."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import onnx
import onnxruntime
import scipy
from scipy import special

from bench.engine.library import Arg
from bench.kernels.arrays import Array
from bench.operators.case import Case, Group

VERSIONS = {"onnxruntime": onnxruntime.__version__, "scipy": scipy.__version__}
SQUARE, NARROW, LONG = (1000, 1000), (62500, 16), (1, 1000000)


def onnx_call(op: str, inputs: Sequence[Array], args: Mapping[str, Arg]) -> Callable[[], Array]:
    """One node on one thread. The call gives its first output."""
    helper = onnx.helper
    feeds = {f"input{i}": x for i, x in enumerate(inputs)}
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in feeds.items()
    ]
    node = helper.make_node(op, list(feeds), ["output", "indices"] if op == "TopK" else ["output"])
    node.attribute.extend(helper.make_attribute(name, value) for name, value in args.items())
    graph = helper.make_graph([node], op, declared, [helper.make_empty_tensor_value_info("output")])
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 21)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda: session.run(None, feeds)[0]


def _case(
    op: str,
    variant: str,
    inputs: Sequence[Array],
    numpy: Callable[[], Array],
    args: Mapping[str, Arg],
    tolerance: float = 0,
) -> Case:
    peers = {"NumPy": numpy, "ONNX Runtime": onnx_call(op, inputs, args)}
    return Case(op, f"{list(inputs[0].shape)} {variant}", inputs, peers, args, tolerance)


def _scores(shape: tuple[int, int]) -> Array:
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def _top_k(x: Array, k: int) -> Array:
    """The quickest way to the values and their positions. It does not keep the order of ties."""
    if k == x.shape[1]:
        return np.take_along_axis(x, np.argsort(x)[:, ::-1], 1)
    best = np.argpartition(x, -k)[:, -k:] if k > 1 else np.argmax(x, 1, keepdims=True)
    order = np.argsort(np.take_along_axis(x, best, 1))[:, ::-1]
    return np.take_along_axis(x, np.take_along_axis(best, order, 1), 1)


def _softmax(x: Array) -> Array:
    powers: Array = np.exp(x - x.max(1, keepdims=True))
    powers /= powers.sum(1, keepdims=True)
    return powers


def _log_softmax(x: Array) -> Array:
    shifted: Array = x - x.max(1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(1, keepdims=True))
    return shifted


def _top_ks() -> Iterator[Case]:
    for shape, k in (SQUARE, 1), (SQUARE, 10), (SQUARE, 100), (SQUARE, 1000), (NARROW, 3), (LONG, 100):
        x = _scores(shape)
        yield _case("TopK", f"k={k}", [x, np.array([k])], partial(_top_k, x, k), {})


def _layouts() -> Iterator[Case]:
    for x in _scores(SQUARE), _scores(NARROW):
        for mode in "constant", "edge", "reflect", "wrap":
            yield _case(
                "Pad", mode, [x, np.array([2, 3, 2, 3])], partial(np.pad, x, [(2, 2), (3, 3)], mode), {"mode": mode}
            )
        for repeats in [2, 1], [1, 3], [2, 2]:
            yield _case("Tile", f"by {repeats}", [x, np.array(repeats)], partial(np.tile, x, repeats), {})
        for axis in 0, 1:
            indices = np.random.default_rng(1).integers(x.shape[axis], size=x.shape)
            yield _case(
                "GatherElements",
                f"axis {axis}",
                [x, indices],
                partial(np.take_along_axis, x, indices, axis),
                {"axis": axis},
            )


def _softmaxes() -> Iterator[Case]:
    for x in map(_scores, (SQUARE, (10000, 100), NARROW, (333333, 3))):
        yield _case("Softmax", "", [x], partial(_softmax, x), {}, 1e-5)
        yield _case("LogSoftmax", "", [x], partial(_log_softmax, x), {}, 1e-4)


def _normal_curves() -> Iterator[Case]:
    for dtype, tolerance in ("float32", 1e-6), ("float64", 1e-14):
        shares = np.random.default_rng(0).uniform(1e-6, 1 - 1e-6, LONG).astype(dtype)
        for op, function, x in ("Erf", special.erf, 6 * shares - 3), ("Ndtri", special.ndtri, shares):
            yield Case(op, dtype, [x], {"SciPy": partial(function, x)}, tolerance=tolerance)


def groups() -> Iterator[Group]:
    yield Group("TopK", list(_top_ks()), 1)
    yield Group("Pad, Tile, GatherElements", list(_layouts()), 1)
    yield Group("Softmax, LogSoftmax", list(_softmaxes()), 1)
    yield Group("Erf, Ndtri", list(_normal_curves()), 0.8)
