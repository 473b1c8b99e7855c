# mypy: disable-error-code="import-not-found, import-untyped"
"""Triton, as PyTriton ships it, with a Python function for each model. Takes a port."""

import os
import sys
import sysconfig
from collections.abc import Sequence

import numpy as np
from pytriton.model_config import ModelConfig, Tensor
from pytriton.triton import Triton, TritonConfig

from bench.peers import recipes


def transpose(requests: Sequence[recipes.Tensors]) -> list[recipes.Tensors]:
    return [{"output": np.ascontiguousarray(request["x"].T)} for request in requests]


def criteo(requests: Sequence[recipes.Tensors]) -> list[recipes.Tensors]:
    return [recipes.criteo([line.decode() for line in request["lines"]]) for request in requests]


def main() -> None:
    # Triton's backend pairs a libpython of its own with our standard library, which may need a later patch release.
    os.environ["LD_PRELOAD"] = os.path.join(*sysconfig.get_config_vars("LIBDIR", "INSTSONAME"))
    config = TritonConfig(http_address="127.0.0.1", http_port=int(sys.argv[1]), allow_grpc=False, allow_metrics=False)
    with Triton(config=config) as triton:
        triton.bind(
            model_name="Transpose",
            infer_func=transpose,
            inputs=[Tensor(name="x", dtype=np.float32, shape=(-1, -1))],
            outputs=[Tensor(name="output", dtype=np.float32, shape=(-1, -1))],
            config=ModelConfig(batching=False),
        )
        triton.bind(
            model_name="criteo",
            infer_func=criteo,
            inputs=[Tensor(name="lines", dtype=bytes, shape=(-1,))],
            outputs=[
                Tensor(name="dense", dtype=np.float32, shape=(-1, recipes.COUNTS)),
                Tensor(name="sparse", dtype=np.int32, shape=(-1,)),
            ],
            config=ModelConfig(batching=False),
        )
        triton.serve()


if __name__ == "__main__":
    main()
