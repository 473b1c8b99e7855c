"""Watches the user's code run, for what no stand-in is told of: `is`, `type`, the clock, and a caught refusal."""

import contextlib
import functools
import operator
import sys
import traceback
from collections.abc import Iterator
from contextvars import ContextVar
from types import FrameType, ModuleType
from typing import Any

from tensord._trace import impure
from tensord._trace.bytecode import UNKNOWN, Mention, mentions_by_line
from tensord._trace.refusals import at_line, is_users, located, package_of
from tensord._trace.stand_in import Opaque
from tensord.errors import ExportError

_ON_ONE_VALUE = ContextVar("on_one_value", default="")
# What a table raises whatever its rows hold, as for a column that it does not have.
_ABOUT_NO_ROW = (KeyError, AttributeError, ImportError)


@contextlib.contextmanager
def on_one_value(why: str) -> Iterator[None]:
    """While Python itself runs a function of one value, whose type and identity differ by record. "" ends that."""
    token = _ON_ONE_VALUE.set(why)
    try:
        yield
    finally:
        _ON_ONE_VALUE.reset(token)


def _may_be_traced(value: Any) -> bool:
    return value is UNKNOWN or issubclass(type(value), Opaque)


def _check_not_a_type_test(function: Any) -> None:
    """Refuses the compiled functions that would answer for the stand-in of a value, without asking it."""
    is_from_pandas = getattr(function, "__module__", None) in ("pandas._libs.lib", "pandas.api.types")
    if is_from_pandas or any(function is known for known in (type, id, hasattr, operator.is_, operator.is_not)):
        raise ExportError(f"{function.__name__}() of a record's value cannot be followed. Use pandas.isna or ==")


def _check_use(function: Any, after: list[Mention], frame: FrameType) -> None:
    """`after` are the next few mentions, which start with the arguments if the function is called."""
    while isinstance(function, functools.partial):
        impure.check_callable(function.func, None, next(iter(function.args), None))
        function = function.func
    first = after[0].value(frame) if after else UNKNOWN
    arguments = next((i for i, step in enumerate(after) if step.arguments == i), None)
    if function is type and (arguments != 1 or _may_be_traced(first)):
        raise ExportError("type() of a traced value cannot be followed. For a table or a column, use isinstance")
    if _ON_ONE_VALUE.get() and function is not type and _may_be_traced(first):
        _check_not_a_type_test(function)
    second = after[1].value(frame) if len(after) > 1 else UNKNOWN
    if function is getattr and type(second) is str and isinstance(first, (type, ModuleType)):
        impure.check_callable(getattr(first, second, None), None, None)
    if impure.means_now(first) and type(second) is str and second.startswith(("datetime64", "M8")):
        raise impure.clock()
    impure.check_callable(function, arguments, first)


def _check_line(frame: FrameType) -> None:
    mentions, lines = mentions_by_line(frame.f_code)
    for i in lines.get(frame.f_lineno, ()):
        mention = mentions[i]
        if mention.identities and _ON_ONE_VALUE.get():
            if any(_may_be_traced(operand.value(frame)) for operand in mentions[i - mention.identities : i]):
                raise ExportError("`is` cannot follow a value that differs by record. Use pandas.isna or ==")
        elif mention.path:
            value = mention.value(frame)
            if not _may_be_traced(value) and callable(value):
                _check_use(value, mentions[i + 1 : i + 4], frame)


def _depends_on_rows(error: BaseException, trail: Any) -> bool:
    if not isinstance(error, Exception) or isinstance(error, StopIteration):
        return False
    if isinstance(error, ExportError) or _ON_ONE_VALUE.get():
        return True
    if isinstance(error, TypeError):  # which is how compiled code turns a stand-in down
        return True
    is_from_stand_in = any(package_of(frame) == "tensord" for frame, _ in traceback.walk_tb(trail))
    return is_from_stand_in and not isinstance(error, _ABOUT_NO_ROW)


def _is_importing(frame: FrameType | None) -> bool:
    while frame is not None and package_of(frame) != "tensord":
        if package_of(frame) == "importlib":
            return True
        frame = frame.f_back
    return False


class _Watcher:
    def __init__(self) -> None:
        self.refusal: ExportError | None = None
        self._passed_over: dict[int, object] = {}  # the libraries' code, by id: nearly every call is of that

    def on_call(self, frame: FrameType, event: str, arg: Any) -> Any:
        if id(frame.f_code) in self._passed_over:
            return None
        if self.refusal is None and impure.takes_shared_generator(frame):
            user = next((caller for caller, _ in traceback.walk_stack(frame) if is_users(caller)), frame)
            self.refusal = at_line(impure.chance().reason, user, user.f_lineno)
        if not is_users(frame) and "random_state" not in frame.f_code.co_name:
            self._passed_over[id(frame.f_code)] = frame.f_code
        return self._on_event if is_users(frame) and not _is_importing(frame) else None

    def _on_event(self, frame: FrameType, event: str, arg: Any) -> Any:
        if self.refusal is None and event == "line":
            try:
                _check_line(frame)
            except ExportError as error:
                self.refusal = at_line(error.reason, frame, frame.f_lineno)
        elif self.refusal is None and event == "exception" and _depends_on_rows(arg[1], arg[2]):
            self.refusal = located(arg[1], arg[2])
        if self.refusal and (why := _ON_ONE_VALUE.get()) and why not in self.refusal.reason:
            self.refusal = ExportError(f"{self.refusal.reason}\n{why}", self.refusal.steps)
        return self._on_event


@contextlib.contextmanager
def watching() -> Iterator[None]:
    """Raises the first refusal, with its line, whatever the code did about it."""
    watcher, previous = _Watcher(), sys.gettrace()
    sys.settrace(watcher.on_call)
    try:
        yield
    except Exception as error:
        raise watcher.refusal or located(error, error.__traceback__) from error
    finally:
        sys.settrace(previous)
    if watcher.refusal:
        raise watcher.refusal


@contextlib.contextmanager
def unwatched() -> Iterator[None]:
    """While code runs on real rows, where it may do as it likes."""
    watcher = sys.gettrace()
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(watcher)
