"""Single operators."""

import functools
import json
from collections.abc import Mapping

from tensord._descriptions import OperatorDescription
from tensord._engine.native import native
from tensord._values.operands import operands, plain
from tensord._values.request import Outputs


@functools.cache
def operators() -> dict[str, OperatorDescription]:
    """Each operator's description, by name. Callers share the one dict."""
    return {about["name"]: about for about in json.loads(native().operators())["ops"]}


def run_operator(name: str, inputs: Mapping[str, object], args: Mapping[str, object]) -> Outputs:
    """Arrays keep their dtypes, and plain values are bare. An input that is None is left out."""
    arrays, bare = operands(inputs)
    body = json.dumps({"op": name, "args": dict(args), "inputs": bare}, default=plain).encode()
    outputs: Outputs = native().run(None, arrays, body, False)
    return outputs
