"""What each line of a function names, and which of those things it tests for identity."""

import dis
import functools
import inspect
from collections import defaultdict
from dataclasses import dataclass, field
from types import CodeType, FrameType, ModuleType
from typing import Any

from tensord._trace.stand_in import Opaque

UNKNOWN = object()
_LOADS_NAME = ("LOAD_FAST", "LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF")
_NO_EFFECT = frozenset({"PUSH_NULL", "PRECALL", "KW_NAMES", "EXTENDED_ARG", "NOP", "RESUME"})
_CALLS = frozenset({"CALL", "CALL_FUNCTION", "CALL_METHOD"})


@dataclass
class Mention:
    """A dotted name, a constant, or with neither some other step of an expression."""

    path: list[str] = field(default_factory=list)
    constant: Any = UNKNOWN
    arguments: int | None = None
    """If the step is a call, how many it has."""
    identities: int = 0
    """If the step is an `is`, how many of the mentions before it are its operands."""

    def value(self, frame: FrameType) -> Any:
        """What it stands for now, as far as that shows without running any of the user's code."""
        if not self.path:
            return self.constant
        name, *attributes = self.path
        scopes = frame.f_locals, frame.f_globals, frame.f_builtins
        value = next((scope[name] for scope in scopes if name in scope), UNKNOWN)
        for attribute in attributes:
            value = _attribute(value, attribute)
        return value


def _attribute(owner: Any, name: str) -> Any:
    if owner is UNKNOWN or issubclass(type(owner), Opaque):
        return UNKNOWN
    found = inspect.getattr_static(owner, name, UNKNOWN)
    if isinstance(owner, ModuleType) or inspect.isroutine(found):
        is_computed = isinstance(found, functools.cached_property) or not (callable(found) or isinstance(owner, type))
        if found is UNKNOWN or not is_computed:
            return getattr(owner, name, UNKNOWN)
    return UNKNOWN if inspect.isdatadescriptor(found) else found


def _mentions(step: dis.Instruction) -> list[Mention]:
    if step.opname.startswith(_LOADS_NAME):
        return [Mention([name]) for name in (step.argval if isinstance(step.argval, tuple) else [step.argval])]
    if step.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
        return [Mention(constant=step.argval)]
    if step.opname == "IS_OP" or step.opname.endswith("_NONE"):
        return [Mention(identities=2 if step.opname == "IS_OP" else 1)]
    return [Mention(arguments=step.arg if step.opname in _CALLS else None)]


@functools.lru_cache(maxsize=256)
def mentions_by_line(code: CodeType) -> tuple[list[Mention], dict[int, list[int]]]:
    """All of the code's mentions in order, and the numbers of each line's."""
    starts = dict(dis.findlinestarts(code))
    mentions: list[Mention] = []
    lines = defaultdict(list)
    line = code.co_firstlineno
    for step in dis.get_instructions(code):
        line = starts.get(step.offset) or line
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD") and mentions and mentions[-1].path:
            mentions[-1].path.append(step.argval)
        elif step.opname not in _NO_EFFECT:
            for mention in _mentions(step):
                lines[line].append(len(mentions))
                mentions.append(mention)
    return mentions, dict(lines)
