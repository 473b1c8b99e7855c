"""Ufuncs on the items of lists, as `Ragged` computes them."""

from typing import Any

import numpy as np

from tensord._arrays.exact import is_from
from tensord._graph import Input, Value, op
from tensord._trace.arithmetic import DIVISIONS, apply_ufunc, divided
from tensord._trace.cells import Cells, without_gaps
from tensord._trace.refusals import unknown
from tensord.errors import ExportError
from tensord.ragged import FOR_EACH_ROW, Ragged, dtype_of_arrays

# What pandas leaves to each cell. It takes the truth of a whole cell to compare, and to divide with a floor.
_LEFT_TO_CELLS = (np.add, np.subtract, np.multiply, np.divide, np.negative, np.absolute)


def _is_number_or_arrays(example: Any) -> bool:
    if is_from(example, "pandas", "Series"):
        return dtype_of_arrays(example) is not None
    return isinstance(example, (int, float, np.integer))


def check_goes_by_item(ufunc: np.ufunc, examples: list[Any]) -> None:
    """Without a Ragged or cells that are arrays, the function itself would not work item by item on real data."""
    if any(isinstance(x, Ragged) for x in examples):
        return
    if ufunc not in _LEFT_TO_CELLS or not all(map(_is_number_or_arrays, examples)):
        raise ExportError(
            f"in pandas and NumPy, {ufunc.__name__} takes each list of a column as a whole, and not its items: "
            "write tensord.ops.Identity(column) for the column, or join lists with tensord.ops.SequenceConcat"
        )


def _items(operand: Any, example: Any) -> Cells:
    if not isinstance(operand, Value):
        if isinstance(operand, Ragged):
            raise unknown("a constant Ragged")
        return Cells(operand)
    if not operand.ragged:
        raise ExportError(f"a column does not fit the items of lists; {FOR_EACH_ROW}")
    is_whole = isinstance(example, Ragged) or isinstance(operand.origin, Input)
    return Cells(operand if is_whole else without_gaps(operand))


def _on_text(name: str, texts: list[Cells]) -> Value:
    if name not in ("add", "equal", "not_equal") or not all(x.is_text for x in texts):
        raise unknown(f"{name} on text")
    result = op("StringConcat" if name == "add" else "Equal", *(x.value for x in texts))
    return ~result if name == "not_equal" else result


def by_item(ufunc: np.ufunc, operands: list[Any], examples: list[Any]) -> Value:
    """An operand is a Value or a constant."""
    items = list(map(_items, operands, examples))
    if any(x.is_text for x in items):
        return _on_text(ufunc.__name__, items)
    if ufunc.__name__ in DIVISIONS and isinstance(operands[1], Value):
        return divided(ufunc, items[0], items[1], lambda: False)
    return apply_ufunc(ufunc, *items)
