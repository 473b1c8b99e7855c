"""`str.split(expand=True)`, whose frame has as many columns as its batch's longest list has items."""

import functools
from typing import Any

from tensord._graph import Table, Value, op, require
from tensord._trace.cells import item
from tensord._trace.stand_in import StandIn, stand_in

_TOO_MANY = "a text has more pieces than those of the sample's first rows: pass n= to str.split, or take .str[i]"


@functools.cache
def _indexable(frame: Any) -> Any:
    """A frame from which one piece can be taken, however many there are."""

    def getitem(self: Any, key: Any) -> Any:
        lists, table, labels = self._pieces
        if type(key) is not int or key < 0 or self.table is not table or not self.example.columns.equals(labels):
            return frame.__getitem__(self, key)
        return stand_in(self.example[min(key, labels[-1])].rename(key), item(lists, key))

    return type(frame.__name__, (frame,), {"__getitem__": getitem})


def expanded(example: Any, lists: Value, most: int = -1) -> StandIn:
    """`most` is the limit of splits, if it is positive."""
    for position in range(example.shape[1], most + 1):
        example[position] = example[position - 1]
    columns = [item(lists, position) for position in range(example.shape[1])]
    if most <= 0:
        columns[-1] = require(columns[-1], op("SequenceLength", lists) <= len(columns), _TOO_MANY)
    table = Table.join(map(Table.of, columns))
    kind: Any = type(stand_in(example, table))
    frame: StandIn = _indexable(kind)(example, table)
    vars(frame)["_pieces"] = lists, table, example.columns
    return frame
