"""Checks of a whole batch, as in `if x.isna().any().any(): raise`. The pipeline refuses the records that fail one."""

import dis
import sys
from types import FrameType
from typing import Any

import numpy as np

from tensord._graph import Value, op
from tensord._trace.guards import is_at_guard
from tensord._trace.refusals import across_rows
from tensord._trace.stand_in import Opaque, StandIn, dtypes_of

CHECKS = ("any", "all", "sum")
_ALWAYS_JUMPS = ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_ABSOLUTE", "JUMP_BACKWARD_NO_INTERRUPT")


def _only_raises(code: list[dis.Instruction], start: int) -> bool:
    """Whether every way on from that instruction ends in a `raise`."""
    places = {instruction.offset: i for i, instruction in enumerate(code)}
    waiting, seen = [start], set()
    while waiting:
        i = waiting.pop()
        if i in seen or code[i].opname == "RAISE_VARARGS":
            continue
        if code[i].opname.startswith(("RETURN", "YIELD")) or i + 1 == len(code):
            return False
        seen.add(i)
        if code[i].opcode in dis.hasjrel or code[i].opcode in dis.hasjabs:
            waiting.append(places[code[i].argval])
        if code[i].opname not in _ALWAYS_JUMPS:
            waiting.append(i + 1)
    return True


def _raises_if(frame: FrameType, truth: bool) -> bool:
    """Of the test that the frame is making."""
    code = list(dis.get_instructions(frame.f_code))
    i = next(i for i, x in enumerate(code) if x.offset >= frame.f_lasti and x.opname not in ("TO_BOOL", "EXTENDED_ARG"))
    if not code[i].opname.startswith("POP_JUMP") or not code[i].opname.endswith(("TRUE", "FALSE")):
        return False
    target = next(place for place, instruction in enumerate(code) if instruction.offset == code[i].argval)
    return _only_raises(code, target if code[i].opname.endswith("TRUE") == truth else i + 1)


class BatchCheck(Opaque):
    """What `any`, `all` or `sum` make of a batch's flags. `is_odd` marks the records that any, or all, look for."""

    def __init__(self, example: Any, name: str, is_odd: Value) -> None:
        super().__init__(example)
        self._name, self._is_odd = name, is_odd

    def _refuse(self, *_: Any) -> Any:
        raise across_rows(f"{self._name} down a column, other than to check the data and raise,")

    def _again(self, name: str) -> "BatchCheck":
        if (name == "all") != (self._name == "all"):
            self._refuse()
        return BatchCheck(getattr(self.example, name)(), name, self._is_odd)

    def any(self) -> "BatchCheck":
        return self._again("any")

    def all(self) -> "BatchCheck":
        return self._again("all")

    def sum(self) -> "BatchCheck":
        return self._again("sum")

    def _beside_zero(self, other: Any, name: str, example: Any) -> "BatchCheck":
        if self._name != "sum" or type(other) is not int or other:
            self._refuse()
        return BatchCheck(example, name, self._is_odd)

    def __gt__(self, other: Any) -> "BatchCheck":
        return self._beside_zero(other, "any", self.example > 0)

    def __ne__(self, other: Any) -> Any:
        return self > other

    def __eq__(self, other: Any) -> Any:
        return self._beside_zero(other, "all", self.example == 0)

    def __bool__(self) -> bool:  # type: ignore[override]
        frame, usual = sys._getframe(1), self._name == "all"
        if not usual and not np.ndim(self.example) and is_at_guard(frame):
            return True
        if np.ndim(self.example) or not _raises_if(frame, not usual):
            self._refuse()
        graph = self._is_odd.graph
        graph.requirements.setdefault(~self._is_odd, f"the record fails a check in {frame.f_code.co_name}")
        return usual

    __hash__ = __array__ = __float__ = __int__ = __index__ = __iter__ = __getitem__ = __lt__ = __le__ = __ge__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _refuse


def is_batch_check(name: str, x: StandIn, axis: Any) -> bool:
    is_down = axis is None or axis in (0, "index")
    return name in CHECKS and is_down and all(dtype == np.dtype(bool) for dtype in dtypes_of(x.example))


def batch_check(name: str, x: StandIn, out: Any) -> BatchCheck:
    flags = x.table.matrix("bool")
    return BatchCheck(out, name, _in_any_column(~flags if name == "all" else flags))


def refuse_records(flags: StandIn, message: str) -> None:
    """Those that have a flag set."""
    flags.table.graph.requirements.setdefault(~_in_any_column(flags.table.matrix("bool")), message)


def _in_any_column(flags: Value) -> Value:
    return op("ReduceMax", flags, [1], keepdims=False)
