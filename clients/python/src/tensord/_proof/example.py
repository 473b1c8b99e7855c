"""A file's `example`, which every caller sees. Its values come from the lists here, and never from the data."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensord._descriptions import Declaration
from tensord._proof.forms import Form, SparseMatrix
from tensord._proof.probes import Hints
from tensord._proof.target import Target
from tensord.errors import TensordError

_INTEGERS = [42, 7, 3, 123, 2021, 1, 0, -3, 54321, 101, 77]
_FLOATS = [12.5, 0.375, 123.25, -1.75, 54321.5, *map(float, _INTEGERS)]
_TIMES = ["2021-06-15T12:34:56", "2021-06-15T12:34:56Z", "2022-07-16T01:23:45", "2022-07-16T01:23:45Z"]
_DATES = ["2021-06-15", "2021/06/15", "15.06.2021", "15/06/2021", "06/15/2021", "15-06-2021", "20210615"]
_TEXTS = ["made-up text", "placeholder", "4321", *_TIMES, *_DATES, *(f"{date} 12:34:56" for date in _DATES)]
_DURATIONS = [5400, 7200, "PT1H30M", "PT2H"]
_MOST_RUNS = 400


@dataclass
class _Cell:
    """One value of the request."""

    holder: list[Any]
    position: int
    accepted: Any  # may be real
    candidates: list[Any]

    def put(self, value: Any) -> None:
        self.holder[self.position] = value


def made_up_example(target: Target, form: Form, hints: Hints, accepted: dict[str, Any]) -> dict[str, Any]:
    """`accepted` are inputs that the pipeline takes. Each value is replaced, by one that it takes if possible.

    Where only a real category would do, a made-up one stands, and the pipeline's refusal names the input to fill in.
    """
    if isinstance(form, SparseMatrix):  # one entry, in the first column
        entry = {name: _candidates(target.inputs[name])[0] for name in accepted}
        return {"inputs": {name: [[0 if target.column_of(name) == "indices" else entry[name]]] for name in accepted}}
    inputs = {name: _copied(value) for name, value in accepted.items()}
    cells: list[_Cell] = []
    by_text = {str(label): [label] for label in hints}
    for name, value in inputs.items():
        labels = by_text.get(target.column_of(name), []) if form.has_names else list(hints)
        is_duration = any(form.dtype(label).kind == "m" for label in labels)
        candidates = list(_DURATIONS) if is_duration else _candidates(target.inputs[name])
        for label in labels if target.inputs[name]["dtype"] != "bool" else ():
            candidates = _not_among(_not_among(candidates, form.cells(label)), hints[label].values)
        cells += _cells_of(value, candidates)

    chosen = _Search(target, inputs).choose(cells)
    for cell, value in zip(cells, chosen, strict=True):
        cell.put(value)
    return {"inputs": inputs}


def _copied(value: Any) -> Any:
    return [_copied(item) for item in value] if isinstance(value, list) else value


def _cells_of(holder: list[Any], candidates: list[Any]) -> Iterator[_Cell]:
    for position, item in enumerate(holder):
        if isinstance(item, list):
            yield from _cells_of(item, candidates)
        else:
            yield _Cell(holder, position, item, [*candidates, None])


def _candidates(declared: Declaration) -> list[Any]:
    dtype = declared["dtype"]
    if declared.get("unit"):
        return list(_TIMES)
    if dtype in ("string", "bool"):
        return list(_TEXTS) if dtype == "string" else [True, False]
    return list(_FLOATS) if "float" in dtype else list(_INTEGERS)


def _not_among(candidates: list[Any], real: Iterable[Any]) -> list[Any]:
    """Even by chance, an example does not have a cell of the sample, a category or an edge."""
    if isinstance(real, np.ndarray) and real.dtype.kind in "iuf":
        return [value for value in candidates if isinstance(value, str) or not (real == value).any()]
    left = dict.fromkeys(candidates)
    for cell in real:
        for item in cell if isinstance(cell, (list, tuple, np.ndarray)) else [cell]:
            with contextlib.suppress(TypeError):  # it cannot be hashed, and so is none of them
                left.pop(item, None)
    return list(left)


class _Search:
    """Changes some cells at a time, while the inputs as a whole stay accepted."""

    def __init__(self, target: Target, inputs: dict[str, Any]) -> None:
        self._target, self._inputs, self._runs = target, inputs, 0

    def choose(self, cells: list[_Cell]) -> list[Any]:
        first = [cell.candidates[0] for cell in cells]
        if self._runs >= _MOST_RUNS or not cells or self._accepts(cells, first):
            return first
        if len(cells) == 1:
            return next(([value] for value in cells[0].candidates[1:] if self._accepts(cells, [value])), first)
        middle = len(cells) // 2
        return self.choose(cells[:middle]) + self.choose(cells[middle:])

    def _accepts(self, cells: list[_Cell], values: list[Any]) -> bool:
        self._runs += 1
        for cell, value in zip(cells, values, strict=True):
            cell.put(value)
        try:
            self._target.run_inputs(self._inputs)
        except (TensordError, ValueError):
            for cell in cells:
                cell.put(cell.accepted)
            return False
        return True
