"""The index of a Series or a DataFrame."""

import contextlib
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import Any

from tensord._trace import merging
from tensord._trace.picked_rows import is_mask, picked
from tensord._trace.refusals import by_position, picks_rows
from tensord._trace.stand_in import Opaque, StandIn, stand_in

_MADE: ContextVar[list[tuple[Any, Sequence[StandIn]]]] = ContextVar("made")


@contextlib.contextmanager
def remembering() -> Iterator[None]:
    """An index that is made of columns meanwhile stays known, in each frame and Series that pandas hands it on to."""
    token = _MADE.set([])
    try:
        yield
    finally:
        _MADE.reset(token)


def note_keys(index: Any, keys: Sequence[Any]) -> None:
    _MADE.get().append((index, [key.copy() for key in keys]))


def as_column(x: Any) -> Any:
    """An index that is made of one column, as that column. Anything else stays as it is."""
    if not isinstance(x, RowLabels):
        return x
    if len(x.keys) > 1:
        raise by_position("an index with several levels, as a column,")
    return stand_in(x.example, x.keys[0].table)


class RowLabels(Opaque):
    """The index. It can be given to a new Series or DataFrame, and be read if it was made of columns."""

    def __init__(self, owner: StandIn) -> None:
        super().__init__(owner.example.index)
        self.owner = owner

    @property
    def keys(self) -> Sequence[StandIn]:
        for index, keys in _MADE.get([]):
            if index.is_(self.example):
                return keys
        raise by_position("the index, unless set_index has made it of columns,")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "example" or type(self.example).__name__ != "DatetimeIndex":
            return super().__getattr__(name)
        if name == "isocalendar":  # whose rows have this index too
            return stand_in(self.example.to_series(), as_column(self).table).dt.isocalendar
        return getattr(as_column(self), name)

    def __getitem__(self, key: Any) -> Any:
        if not is_mask(key):
            raise picks_rows("picking rows")
        return picked(self.owner, key).index

    def copy(self) -> "RowLabels":
        return self

    def map(self, mapper: Any) -> StandIn:
        values = merging.mapped(self.keys, mapper)
        return stand_in(self.example.map(mapper), values)
