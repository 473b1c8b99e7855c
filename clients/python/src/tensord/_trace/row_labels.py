"""The index of a Series or a DataFrame."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from tensord._trace import merging
from tensord._trace.refusals import by_position, unknown
from tensord._trace.stand_in import Opaque, StandIn, stand_in


class RowLabels(Opaque):
    """The index. It can be given to a new Series or DataFrame, and be looked up if `set_index` made it of columns."""

    def __init__(self, owner: StandIn) -> None:
        super().__init__(owner.example.index)
        self.owner = owner

    @property
    def keys(self) -> Sequence[StandIn]:
        keys: Sequence[StandIn] | None = vars(self.owner).get("index_keys")
        if not keys:
            raise by_position("the index, but for right after set_index,")
        return keys

    def copy(self) -> "RowLabels":
        return self

    def map(self, mapper: Any) -> StandIn:
        if isinstance(mapper, Opaque) or not isinstance(mapper, (Mapping, pd.Series)) or hasattr(mapper, "__missing__"):
            raise unknown("Index.map with anything but a plain dict or a Series")
        table = pd.Series(mapper)
        rows = merging.rows_in(self.keys, merging.levels(table.index))
        return stand_in(self.example.map(mapper), merging.column_at(rows, table))
