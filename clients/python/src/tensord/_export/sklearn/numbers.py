"""What scikit-learn's validation does to numbers: the dtype it computes in, and the values it refuses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils import check_array

from tensord._arrays.exact import is_from
from tensord._graph import Sparse, Table, Value, op, require
from tensord._graph.nodes import Constant
from tensord._graph.value import Step
from tensord.errors import ExportError

FLOATS = ("float64", "float32", "float16")
FEWEST_PAIRED = 8  # NumPy's sum adds fewer terms from left to right
INFINITE = "a number is infinite"
NOT_FINITE = "a number is missing or infinite"


def validated_dtype(x: Table, wanted: Any = None) -> np.dtype[Any]:
    """The dtype of the one array that the library makes of the columns; `wanted` is `check_array`'s `dtype`."""
    if wanted is not None and "string" in x.dtypes:
        position = x.dtypes.index("string")
        label = position if x.names is None else x.names[position]
        raise ExportError(f"it needs numbers, but column {label!r} holds strings")
    held = set(x.example.dtypes) if is_from(x.example, "pandas", "DataFrame") else {getattr(x.example, "dtype", None)}
    if held == {np.dtype(np.float64)} and (wanted is None or (isinstance(wanted, list) and np.float64 in wanted)):
        return np.dtype(np.float64)  # check_array is slow, and keeps these as they are
    array = check_array(x.example, dtype=wanted, accept_sparse=True, ensure_all_finite=False, ensure_2d=False)
    dtype: np.dtype[Any] = array.dtype
    # Lists and categories may have only integers in the example's few rows, and fractions or gaps in others.
    return np.result_type(dtype, x.dtype) if dtype.kind in "iub" and "string" not in x.dtypes else dtype


def float_dtype(x: Table, dtypes: Sequence[str] = FLOATS) -> str:
    """The columns' common dtype if it is one of `dtypes`, and otherwise the first of those."""
    return validated_dtype(x, [np.dtype(dtype) for dtype in dtypes]).name


def finite(value: Value, *, allow_nan: bool) -> Value:
    """`value`, in a pipeline that refuses a row with an infinity, or with NaN unless that is allowed."""
    if value.dtype not in FLOATS:
        return value
    if allow_nan:
        return value if _is_never_infinite(value) else require(value, ~op("IsInf", value), INFINITE)
    return require(value, op("IsFinite", value), NOT_FINITE)


def _is_never_infinite(operand: Value | Constant) -> bool:
    """Sees through an imputer, so that the scaler after it does not check again."""
    if isinstance(operand, Constant):
        return not np.isinf(operand.data).any()
    step = operand.origin
    if not isinstance(step, Step):
        return False
    if step.op == "Where":
        return _is_never_infinite(step.inputs["x0"]) and _is_never_infinite(step.inputs["x1"])
    return step.op == "Assert" and step.args.get("message") in (INFINITE, NOT_FINITE)


def as_floats(x: Table, *, allow_nan: bool, dtypes: Sequence[str] = FLOATS) -> Value:
    """The validated `[B,K]` matrix that the library computes with."""
    return finite(x.matrix(float_dtype(x, dtypes)), allow_nan=allow_nan)


def finite_rows(x: Table, dtype: str, *, allow_nan: bool) -> Sparse:
    """The validated rows of a sparse matrix."""
    rows = x.rows(dtype)
    return Sparse(rows.indices, finite(rows.values, allow_nan=allow_nan), rows.width)


def in_place(operator: str, value: Value, operand: Any) -> Value:
    """NumPy's `value += operand` and its kin: computed in the wider dtype, then rounded to that of `value`."""
    wide = np.result_type(value.dtype, operand.dtype).name
    widened = operand.cast(wide) if isinstance(operand, Value) else np.asarray(operand, wide)
    return op(operator, value.cast(wide), widened).cast(value.dtype)


def row_sums(matrix: Value, *, by_einsum: bool = False) -> Value:
    """`[B,1]`. NumPy's order of addition depends on the array's layout and the processor, except in short rows."""
    if matrix.shape[0] < FEWEST_PAIRED and matrix.dtype != "float16" and not by_einsum:
        return op("ReduceSum", matrix, axes=[1])
    # Left to right in a narrow float, a long sum would stray further from the true one than NumPy's does.
    wide = matrix.cast("float64")
    return op("ReduceSum", wide, axes=[1]).approximate(_has_one_sum(wide, matrix.dtype)).cast(matrix.dtype)


def _has_one_sum(wide: Value, dtype: str) -> Value:
    """[B]: the rows that add up alike in any order: those of two terms, and those of small whole numbers."""
    terms = op("ReduceSum", wide.cast("bool").cast("float64"), axes=[1], keepdims=False)
    fractions = op("ReduceMax", abs(wide - op("Round", wide)), axes=[1], keepdims=False)
    is_small = op("ReduceSum", abs(wide), axes=[1], keepdims=False) <= 2.0 ** np.finfo(dtype).nmant
    return (terms <= 2) | (fractions.equals(0) & is_small)


def ones_where(indices: Value, condition: Value, width: int, dtype: str) -> Sparse:
    """Sparse rows with a 1 at each of `indices` whose condition holds."""
    ones = op("SequenceFilter", condition, condition).cast(dtype)
    return Sparse(op("SequenceFilter", indices, condition), ones, width)
