"""Sequences of different lengths."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike

from tensord._arrays.exact import Array, exact_array, of_one_kind

FOR_EACH_ROW = "to give each item its row's value, use tensord.ops.SequenceExpandAs"


class Ragged(NDArrayOperatorsMixin):
    """`values` holds the rows of all sequences, concatenated; `lengths` says how many each has.

    Arithmetic, comparisons and ufuncs are NumPy's on the values. The other operand is a scalar, an array that
    broadcasts over one item, or a Ragged or a column of lists with the same lengths.
    """

    __array_priority__ = __pandas_priority__ = 5_000  # above a Series', which then leaves an operator to this
    __hash__ = object.__hash__

    def __init__(self, values: ArrayLike, lengths: ArrayLike) -> None:
        self.values: Array = exact_array(values)
        self.lengths: Array = np.asarray(lengths) if np.size(lengths) else np.zeros(0, np.int64)
        self._ends: Array = np.cumsum(self.lengths)

    @classmethod
    def from_arrays(cls, sequences: Iterable[Array]) -> Ragged:
        sequences = [exact_array(sequence) for sequence in sequences]
        filled = [sequence for sequence in sequences if len(sequence)]  # an empty one would turn integers to floats
        values = np.concatenate(of_one_kind(filled or sequences[:1] or [np.zeros(0)]))
        return cls(values, [len(sequence) for sequence in sequences])

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> Array:
        return self.values[self._ends[index] - self.lengths[index] : self._ends[index]]

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    def tolist(self) -> list[Any]:
        return [sequence.tolist() for sequence in self]

    def __repr__(self) -> str:
        return f"Ragged(values={self.values!r}, lengths={self.lengths!r})"

    def __bool__(self) -> bool:
        """Bools follow NumPy, so that `if a == b` cannot pass merely for having rows."""
        if self.values.dtype == bool and self.values.size > 1:
            raise ValueError("the truth of a Ragged of bools is ambiguous: use .values.all() or .values.any()")
        return bool(self.values if self.values.dtype == bool and self.values.size else len(self))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        is_deferred = any(getattr(x, "__array_priority__", 0) > self.__array_priority__ for x in inputs)
        if method != "__call__" or ufunc.signature or ufunc.nout != 1 or kwargs.keys() - {"dtype"} or is_deferred:
            return NotImplemented
        return Ragged(ufunc(*map(self._beside_values, inputs), **kwargs), self.lengths)

    def _beside_values(self, operand: Any) -> Any:
        other = operand if isinstance(operand, Ragged) else as_sequences(operand)
        if other is None:
            if hasattr(operand, "iloc") or np.ndim(operand) >= self.values.ndim:
                raise ValueError(f"an operand of shape {np.shape(operand)} does not fit ragged items; {FOR_EACH_ROW}")
            return operand
        if not np.array_equal(other.lengths, self.lengths):
            raise ValueError("ragged operands must have the same lengths")
        if other.values.ndim != self.values.ndim:
            raise ValueError("ragged operands must have items of the same rank")
        return other.values


# `x += 1` makes a new Ragged, since the values may be a caller's array.
for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"):
    setattr(Ragged, f"__i{_name}__", getattr(Ragged, f"__{_name}__"))


def as_sequences(column: Any) -> Ragged | None:
    """A Series or an array whose cells are lists, even if they have one length. None for anything else."""
    if getattr(column, "ndim", 0) != 1 or getattr(column.dtype, "kind", "") != "O":
        return None
    cells = np.asarray(column)
    is_list = [isinstance(cell, (list, tuple, np.ndarray)) for cell in cells]
    if not any(is_list):
        return None
    if not all(is_list):
        raise ValueError(f"row {is_list.index(False)} of a column of lists has no list: fill it first")
    return Ragged.from_arrays(cells)


def dtype_of_arrays(cells: Iterable[Any]) -> np.dtype[Any] | None:
    """int64 or float64, the dtypes of a list column's input, if every cell is a NumPy vector of that one."""
    found = None
    for cell in cells:
        if not isinstance(cell, np.ndarray) or cell.ndim != 1 or cell.dtype not in (np.int64, np.float64):
            return None
        if found is not None and cell.dtype != found:
            return None
        found = cell.dtype
    return found


def join_ragged(flat: Mapping[str, Array]) -> dict[str, Array | Ragged]:
    return {
        name: Ragged(array, flat[f"{name}.lengths"]) if f"{name}.lengths" in flat else array
        for name, array in flat.items()
        if not (name.endswith(".lengths") and name.removesuffix(".lengths") in flat)
    }
