"""The range of each input of numbers or times in the sample, outside which a server counts values."""

from collections.abc import Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._export.draft import Draft, loaded
from tensord._export.reading import Keys
from tensord._lowering.time import PER_SECOND
from tensord._proof.target import Target
from tensord.ragged import Ragged

_INTEGER_GAPS = {"int64": -(2**63), "uint64": 2**64 - 1}
_DIGITS = 3
_CENTURY_SECONDS = 36525 * 86400


def _showing_gaps(declaration: Keys) -> Keys:
    """The same reading, with defaults that no real value is taken for."""
    dtype = declaration["dtype"]
    dtype = dtype if dtype.startswith("float") or dtype in _INTEGER_GAPS else "int64"
    defaults = {key: _INTEGER_GAPS.get(dtype, "NaN") for key in ("default", "item_default") if key in declaration}
    return declaration | defaults | {"dtype": dtype}


def _ends(column: Array | Ragged) -> tuple[Decimal, Decimal] | None:
    values = column.values if isinstance(column, Ragged) else column
    values = values[np.isfinite(values) if values.dtype.kind == "f" else values != _INTEGER_GAPS[values.dtype.name]]
    return (Decimal(str(values.min())), Decimal(str(values.max()))) if values.size else None


def _future(declaration: Keys) -> int:
    """Requests come after training, so a later date is no drift. A count in too fine a unit still lies beyond."""
    if declaration.get("time") not in ("naive", "zoned"):
        return 0
    return _CENTURY_SECONDS * PER_SECOND[declaration.get("steps_unit") or declaration["unit"]]


def _rounded_outwards(low: Decimal, high: Decimal, dtype: str) -> list[float]:
    """An exact end would give away one record's value, such as the highest pay."""
    low, high = Context(_DIGITS, ROUND_FLOOR).plus(low), Context(_DIGITS, ROUND_CEILING).plus(high)
    if dtype.startswith("float"):
        largest = float(np.finfo(dtype).max)
        return [max(float(low), -largest), min(float(high), largest)]
    return [max(int(low), np.iinfo(dtype).min), min(int(high), np.iinfo(dtype).max)]


def add_ranges(draft: Draft, sample: Any, user_keys: Mapping[str, Mapping[str, Any]]) -> None:
    """The engine reads the sample, so a range has the dtype and the unit in which requests are compared with it."""
    wanted = {
        name: declaration
        for name, (label, declaration) in draft.declarations.items()
        if declaration["dtype"].startswith(("int", "uint", "float")) and "range" not in user_keys.get(label, {})
    }
    if not wanted:
        return
    reader = draft.reader_files({name: _showing_gaps(declaration) for name, declaration in wanted.items()})
    for name, column in Target.in_process(loaded(reader)).answers(sample).outputs.items():
        if ends := _ends(column):
            declaration = wanted[name]
            declaration["range"] = _rounded_outwards(ends[0], ends[1] + _future(declaration), declaration["dtype"])
