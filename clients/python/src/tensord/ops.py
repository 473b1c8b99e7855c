"""Every operator as a function: `tensord.ops.HashBucket(column, num_buckets=100)`.

Inputs go by position or by name, and args by name. On real values the operator runs at once, and gives an array or a
Ragged, or a tuple of them if it has several outputs. In a function that is being exported, it becomes a step.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tensord import _graph
from tensord._arrays.exact import is_from
from tensord._arrays.libraries import cells_of
from tensord._engine import operators, run_operator
from tensord._ports import port_names
from tensord._trace.cells import is_missing, settled, without_gaps
from tensord._trace.stand_in import StandIn, examples, stand_in
from tensord.ragged import as_sequences


def _operand(given: Any) -> Any:
    """Times are counts of their own unit, and a column of lists is ragged even if its lists have one length."""
    if is_from(given, "pandas", "Series", "DataFrame", "Categorical"):
        given = cells_of(given).values if getattr(given, "dtype", np.dtype(object)).kind in "mM" else np.asarray(given)
    if not isinstance(given, np.ndarray):
        return given
    if given.dtype.kind in "mM":
        return given.astype(np.int64)
    if given.dtype != object:
        return given
    if any(map(is_missing, given.flat)):
        raise ValueError("an operator takes no missing text or list: fill it first, as with fillna")
    sequences = as_sequences(given)
    return given if sequences is None else sequences


def _tensor(given: Any) -> Any:
    if not isinstance(given, StandIn):
        return _operand(given)
    value = settled(given.cells()) if given.ndim == 1 else given.tensor()
    # An input has no GAP unless the function accepts gaps, and an operator's own result has none.
    is_whole = isinstance(value.origin, _graph.Input) or not hasattr(given.example, "iloc")
    return value if is_whole else without_gaps(value)


def _run(name: str, inputs: Mapping[str, Any], args: Mapping[str, Any]) -> tuple[Any, ...]:
    return tuple(run_operator(name, {port: _operand(given) for port, given in inputs.items()}, args).values())


def _call(name: str, /, *positional: Any, **keywords: Any) -> Any:
    ports = port_names(operators()[name], len(positional) + len(keywords))
    if len(positional) > len(ports):
        raise TypeError(f"{name} takes only {', '.join(ports)} by position; give its args by name")
    inputs = dict(zip(ports, positional, strict=False))
    inputs |= {port: keywords.pop(port) for port in ports[len(positional) :] if port in keywords}
    args = {key: arg for key, arg in keywords.items() if arg is not None}
    results = _run(name, examples(inputs), args)
    if any(isinstance(given, StandIn) for given in inputs.values()):
        tensors = {port: _tensor(given) for port, given in inputs.items()}
        values = _graph.own_ops(name, len(results), **tensors, **args)
        results = tuple(map(stand_in, results, values))
    return results[0] if len(results) == 1 else results


def __getattr__(name: str) -> Callable[..., Any]:
    if name.startswith("_") or name not in operators():
        raise AttributeError(f"tensord has no operator {name!r}; docs/operators.md lists them")
    return functools.partial(_call, name)


def __dir__() -> list[str]:
    return sorted(operators())
