# mypy: disable-error-code="import-not-found, import-untyped"
from typing import Any

import onnxruntime


def one_thread_session(model: bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
