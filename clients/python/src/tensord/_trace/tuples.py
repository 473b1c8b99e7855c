"""A Series of tuples, as `apply` makes of a function with several results. It can be taken apart, or looked up."""

from typing import Any

import pandas as pd

from tensord._trace import merging
from tensord._trace.refusals import unknown
from tensord._trace.stand_in import Opaque, StandIn, stand_in

_SERIES = pd.Series  # the class itself, also while its name is swapped


class TupleList(Opaque):
    """A list of them, for `pandas.DataFrame` or `pandas.Series`."""

    def __init__(self, tuples: "Tuples") -> None:
        super().__init__(tuples.example.tolist())
        self.tuples = tuples


class Tuples(Opaque):
    def __init__(self, frame: Any, kind: type) -> None:
        """The frame has a column for each place in the tuples, or in the lists."""
        super().__init__(_SERIES(list(map(kind, frame.example.itertuples(index=False))), frame.example.index))
        self.frame = frame

    @property
    def parts(self) -> list[Any]:
        return [column for _, column in self.frame.items()]

    @property
    def str(self) -> list[Any]:
        return self.parts

    def tolist(self) -> TupleList:
        return TupleList(self)

    to_list = tolist

    def apply(self, func: Any) -> Any:
        if func != _SERIES:
            raise unknown("apply on tuples, with anything but pandas.Series,")
        return self.frame.astype(self.example.apply(_SERIES).dtypes)

    def map(self, arg: Any) -> StandIn:
        return stand_in(self.example.map(arg), merging.mapped(self.parts, arg))
