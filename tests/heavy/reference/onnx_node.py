"""One ONNX node, run by ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime

from tests.support.elementwise import run
from tests.support.tensors import assert_same

OPSET = onnx.helper.make_opsetid("", 21)


def as_feed(x):
    """The binding ends a NumPy string at its first NUL, but not a Python one."""
    x = np.asarray(x)
    return x.astype(object) if x.dtype.kind == "U" else x


def run_onnx(op, *inputs, **attributes):
    """The node's first output. None stands for an optional input that is left out."""
    names = ["" if x is None else f"input{i}" for i, x in enumerate(inputs)]
    feeds = {name: as_feed(x) for name, x in zip(names, inputs, strict=True) if name}
    declared = [
        onnx.helper.make_tensor_value_info(name, onnx.helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in feeds.items()
    ]
    outputs = ["output", "indices"] if op == "TopK" else ["output"]
    node = onnx.helper.make_node(op, names, outputs, **attributes)
    graph = onnx.helper.make_graph([node], op, declared, [onnx.helper.make_empty_tensor_value_info("output")])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnx.helper.make_model_gen_version(graph, opset_imports=[OPSET])
    (output,) = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)
    return output.astype(str) if output.dtype == object else output


def assert_equals_onnx(server, op, args=None, **inputs):
    """Bit for bit. Inputs have tensord's names and ONNX's order; args are the node's attributes as well."""
    given = {name: np.asarray(x) for name, x in inputs.items() if x is not None}
    assert_same(run(server, op, args, **given), run_onnx(op, *inputs.values(), **(args or {})))
