# mypy: disable-error-code="import-not-found, import-untyped, no-untyped-call, no-any-return"
"""Each operator as a good user of each peer would write it: on one thread, and into `out` where the peer allows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import helper

from bench.kernels.arrays import Array
from bench.kernels.library import Call
from bench.peers.onnx_session import one_thread_session

torch.set_num_threads(1)

VERSIONS = {"numpy": np.__version__, "torch": str(torch.__version__), "onnxruntime": onnxruntime.__version__}


def transpose(out: Array, x: Array, axes: Sequence[int]) -> dict[str, Call]:
    view = x.transpose(axes)
    torch_out, torch_view = torch.from_numpy(out), torch.from_numpy(x).permute(*axes)

    def with_numpy() -> Array:
        np.copyto(out, view)
        return out

    def with_torch() -> Array:
        torch_out.copy_(torch_view)
        return out

    node = helper.make_node("Transpose", ["x0"], ["out"], perm=axes)
    return {"numpy": with_numpy, "torch": with_torch, "onnxruntime": _onnx_call(node, out, [x])}


def stack(out: Array, inputs: Sequence[Array], axis: int) -> dict[str, Call]:
    torch_out, torch_inputs = torch.from_numpy(out), [torch.from_numpy(x) for x in inputs]

    def with_torch() -> Array:
        torch.stack(torch_inputs, axis, out=torch_out)
        return out

    # Given views that already have the new axis, ONNX Runtime need not copy for an Unsqueeze.
    views = [np.expand_dims(x, axis) for x in inputs]
    node = helper.make_node("Concat", [f"x{i}" for i in range(len(inputs))], ["out"], axis=axis)
    return {
        "numpy": lambda: np.concatenate(views, axis, out=out),
        "torch": with_torch,
        "onnxruntime": _onnx_call(node, out, views),
    }


def pad(out: Array, x: Array, lengths: Array, value: int) -> dict[str, Call]:
    """ONNX has no operator for this."""
    length = out.shape[1]
    slots = np.arange(length)
    torch_x, torch_lengths = torch.from_numpy(x), torch.from_numpy(lengths)
    torch_offsets = torch.zeros(len(lengths) + 1, dtype=torch.int64)
    # As one element a row, NumPy copies each run of the mask at once.
    row = np.dtype((np.void, x[:1].nbytes))
    out_rows, x_rows = out.view(row)[..., 0], x.view(row)[..., 0]

    def with_mask() -> Array:
        out.fill(value)
        out_rows[slots < lengths[:, None]] = x_rows
        return out

    def with_slices() -> Array:
        start = 0
        for padded, count in zip(out, lengths.tolist(), strict=True):
            padded[:count] = x[start : start + count]
            padded[count:] = value
            start += count
        return out

    def with_torch() -> Array:
        torch.cumsum(torch_lengths, 0, out=torch_offsets[1:])
        return torch.ops.aten._jagged_to_padded_dense_forward(torch_x, [torch_offsets], [length], value).numpy()

    return {"numpy": with_mask, "numpy loop": with_slices, "torch": with_torch}


def repeat(out: Array, x: Array, lengths: Array) -> dict[str, Call]:
    """ONNX has no operator for this."""
    rows = np.arange(len(x))
    torch_x, torch_lengths = torch.from_numpy(x), torch.from_numpy(lengths)
    return {
        "numpy": lambda: x.repeat(lengths, axis=0),
        "numpy take": lambda: x.take(rows.repeat(lengths), axis=0, out=out, mode="clip"),
        "torch": lambda: torch_x.repeat_interleave(torch_lengths, dim=0, output_size=len(out)).numpy(),
    }


def _onnx_call(node: Any, out: Array, inputs: Sequence[Array]) -> Call:
    element_type = helper.np_dtype_to_tensor_dtype(out.dtype)
    graph = helper.make_graph(
        [node],
        "peer",
        [helper.make_tensor_value_info(f"x{i}", element_type, x.shape) for i, x in enumerate(inputs)],
        [helper.make_tensor_value_info("out", element_type, out.shape)],
    )
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])
    runtime = one_thread_session(model.SerializeToString())
    binding = runtime.io_binding()
    for i, x in enumerate(inputs):
        binding.bind_input(f"x{i}", "cpu", 0, x.dtype.type, x.shape, x.ctypes.data)
    binding.bind_output("out", "cpu", 0, out.dtype.type, out.shape, out.ctypes.data)

    def call() -> Array:
        runtime.run_with_iobinding(binding)
        return out

    return call
