# mypy: disable-error-code="import-not-found, import-untyped, misc"
"""Custom runtimes for MLServer. Replies skip its codecs and Pydantic's validation."""

import numpy as np
from mlserver import MLModel
from mlserver.types import InferenceRequest, InferenceResponse, ResponseOutput, TensorData

from bench.peers import recipes

DTYPES = {"INT32": "int32", "INT64": "int64", "FP32": "float32"}
DATATYPES = {np.dtype(dtype): datatype for datatype, dtype in DTYPES.items()}


def reply(model: str, tensors: recipes.Tensors) -> InferenceResponse:
    outputs = [
        ResponseOutput.model_construct(
            name=name,
            shape=list(x.shape),
            datatype=DATATYPES[x.dtype],
            data=TensorData.model_construct(x.ravel().tolist()),
        )
        for name, x in tensors.items()
    ]
    return InferenceResponse.model_construct(model_name=model, outputs=outputs)


class Transpose(MLModel):
    async def predict(self, payload: InferenceRequest) -> InferenceResponse:
        x = payload.inputs[0]
        return reply(self.name, {"output": np.array(x.data.root, DTYPES[x.datatype]).reshape(x.shape).T})


class Criteo(MLModel):
    async def predict(self, payload: InferenceRequest) -> InferenceResponse:
        return reply(self.name, recipes.criteo(payload.inputs[0].data.root))
