"""`x[mask]`, on its way to `x.loc[mask] = ...`. All rows are computed, and the assignment keeps those of the mask."""

import operator
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, NoReturn

from tensord._arrays.exact import is_from
from tensord._graph import Value
from tensord._trace.refusals import at_users_line, picks_rows
from tensord._trace.stand_in import BINARY, ORDERINGS, UNARY, Opaque, StandIn
from tensord.errors import ExportError

_TELL_THE_ROWS = ("empty", "shape", "size", "loc", "iloc", "items", "reset_index")
_KEEPING_THEIR_ROWS = ("assign", "clip", "fillna", "mask", "where")
IN_USE: ContextVar[Value | bool] = ContextVar("in_use", default=True)
"""The rows whose results are kept. A function of one value may raise on the others."""


class PickedLabels(Opaque):
    """`x[mask].index`, which only `loc` takes."""

    def __init__(self, mask: StandIn, refusal: ExportError) -> None:
        self.mask, self._refusal = mask, refusal

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") else self._refusal


class Picked(Opaque):
    __array_priority__ = __pandas_priority__ = 20_000

    def __init__(self, whole: Any, mask: StandIn, refusal: ExportError, may_have_others: bool = False) -> None:
        """Aligned with a whole column, pandas' result has the other rows too. Those are not known here."""
        self._whole, self._mask, self.refusal, self._may_have_others = whole, mask, refusal, may_have_others

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise self.refusal

    example = property(_refuse)
    __setitem__ = __len__ = __iter__ = __array__ = _refuse

    def _unpicked(self, given: Any) -> Any:
        if type(given) in (list, tuple):
            return type(given)(map(self._unpicked, given))
        return under(self._mask.tensor(), given)

    def _picked(self, result: Any, may_have_others: bool = False) -> Any:
        if not isinstance(result, Opaque):
            return result
        return Picked(result, self._mask, self.refusal, self._may_have_others or may_have_others)

    def _called(self, name: str, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        options = {key: self._unpicked(given) for key, given in kwargs.items()}
        mask = self._mask.tensor()
        token = IN_USE.set(mask if mask.dtype == "bool" else True)
        try:
            result = function(*self._unpicked(args), **options)
        finally:
            IN_USE.reset(token)
        is_aligned = name not in _KEEPING_THEIR_ROWS and _has_other_rows([*args, *kwargs.values()])
        return self._picked(result, is_aligned or name == "pipe")

    def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return self._called("", function, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in _TELL_THE_ROWS or not hasattr(self._whole.example, name):
            raise self.refusal
        if name == "index":
            if self._may_have_others:
                raise self.refusal
            return PickedLabels(self._mask, self.refusal)
        found = getattr(self._whole, name)
        if isinstance(found, Opaque) or not callable(found):
            return self._picked(found)
        return lambda *args, **kwargs: self._called(name, found, args, kwargs)

    def __getitem__(self, key: Any) -> Any:
        return self.call(operator.getitem, self, key)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return self.call(getattr(ufunc, method), *inputs, **kwargs)

    def __array_function__(self, function: Any, _: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self.call(function, *args, **kwargs)


def _has_other_rows(given: Any) -> bool:
    if type(given) in (list, tuple):
        return any(map(_has_other_rows, given))
    return given._may_have_others if isinstance(given, Picked) else isinstance(given, StandIn)


def _define_operator(name: str) -> None:
    library = getattr(operator, f"__{name}__")
    setattr(Picked, f"__{name}__", lambda self, *others: self.call(library, self, *others))
    if name in BINARY:
        setattr(Picked, f"__r{name}__", lambda self, other: self.call(library, other, self))


for _name in BINARY | ORDERINGS | UNARY:
    _define_operator(_name)


def is_mask(key: Any) -> bool:
    return isinstance(key, StandIn) and key.ndim == 1 and key.example.dtype.kind == "b"


def picked(x: StandIn, mask: StandIn, refusal: ExportError | None = None) -> Picked:
    return Picked(x.copy(), mask.copy(), at_users_line(refusal or picks_rows("picking rows")))


def with_other_rows(given: Any) -> Any:
    """A Series of picked rows as pandas aligns it with a frame: with gaps in the others."""
    if not isinstance(given, Picked):
        return given
    is_series = isinstance(given._whole, StandIn) and is_from(given._whole.example, "pandas", "Series")
    if not is_series or given._may_have_others:
        raise given.refusal
    return given._whole.where(given._mask)


def under(mask: Value | None, given: Any) -> Any:
    """All rows of `given`, if this mask picked from them."""
    if not isinstance(given, Picked):
        return given
    if given._mask.tensor() is not mask:
        raise given.refusal
    return given._whole


def assigned_under(rows: Any, given: Any) -> Any:
    return under(rows.tensor() if is_mask(rows) else None, given)
