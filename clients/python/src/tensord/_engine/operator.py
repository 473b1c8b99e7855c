"""Single operators."""

import functools
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from tensord._client.wire import plain
from tensord._engine.native import native, typed_array
from tensord._values.arrays import Array
from tensord._values.frames import operand
from tensord.ragged import Ragged, split_ragged


@functools.cache
def operators() -> dict[str, dict[str, Any]]:
    """Each operator's description, by name. Callers share the one dict."""
    return {about["name"]: about for about in json.loads(native().operators())["ops"]}


def run_operator(name: str, inputs: Mapping[str, Any], args: Mapping[str, Any]) -> dict[str, Array | Ragged]:
    """Arrays keep their dtypes, and plain values are bare. An input that is None is left out."""
    arrays, bare = {}, {}
    for key, value in split_ragged({key: operand(given) for key, given in inputs.items() if given is not None}).items():
        typed = typed_array(value) if isinstance(value, np.ndarray) else None
        if typed is None:
            bare[key] = value
        else:
            arrays[key] = typed
    body = json.dumps({"op": name, "args": dict(args), "inputs": bare}, default=plain).encode()
    outputs: dict[str, Array | Ragged] = native().run(None, arrays, body, False)
    return outputs
