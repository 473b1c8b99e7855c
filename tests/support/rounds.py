"""Random rounds of one operator, for every dtype and each format that can hold it."""

import pytest

from tests.support.formats import JSON, SAFETENSORS
from tests.support.tensors import DTYPES, NUMERIC

ROUNDS = 12


every_dtype = pytest.mark.parametrize(
    ("dtype", "via"),
    [pytest.param(dtype, JSON, id=f"{dtype}-json") for dtype in DTYPES]
    + [pytest.param(dtype, SAFETENSORS, id=f"{dtype}-safetensors") for dtype in NUMERIC],
)
