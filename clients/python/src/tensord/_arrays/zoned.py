"""NumPy's times have no zone, so an array of instants in UTC says that it had one in its dtype's metadata."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_KEY = "tensord_zoned"  # the native module reads it too


def in_zone(times: NDArray[Any], has_zone: object = True) -> NDArray[Any]:
    return times.view(np.dtype(times.dtype.str, metadata={_KEY: True})) if has_zone else times


def is_zoned(array: NDArray[Any]) -> bool:
    return array.dtype.metadata is not None and _KEY in array.dtype.metadata
