"""Which stand-ins a write reaches. The write is made on the examples too, so the library decides what is a view."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from tensord._graph import Table


def replaced(table: Table, positions: list[int], columns: Table) -> Table:
    order = list(range(table.width))
    for i, position in enumerate(positions):
        order[position] = table.width + i
    return Table.join([table, columns]).select(order)


def _identities(table: Table) -> Iterator[tuple[int, int]]:
    return ((id(part.block), int(position)) for part in table.parts for position in part.positions)


def _address(example: Any, position: int) -> int | None:
    """Of a column's first cell."""
    if hasattr(example, "iloc"):
        column = (example.iloc[:, position] if example.ndim == 2 else example).values
        if not isinstance(column, np.ndarray):
            return id(column)
    elif isinstance(example, np.ndarray):
        column = example[:, position] if example.ndim == 2 else example
    else:
        return None
    return int(column.__array_interface__["data"][0])


def _copies_on_write(*examples: Any) -> bool:
    """Then memory may still be shared after a write that changed none of the examples' rows."""
    if not all(hasattr(example, "iloc") for example in examples):
        return False
    pandas = sys.modules["pandas"]
    return not pandas.__version__.startswith("2.") or pandas.options.mode.copy_on_write is True


def after_write(table: Table, example: Any, old: Table, new: Table, written: Any) -> Table:
    """The table of a stand-in with this example, now that `written`, another's example, holds `new` for `old`."""
    if old.width != new.width or _copies_on_write(example, written):
        return table
    pairs = list(zip(_identities(old), _identities(new), strict=True))
    changed = {_address(written, i): i for i, (before, now) in enumerate(pairs) if before != now}
    changed.pop(None, None)
    reached = {i: changed[address] for i in range(table.width) if (address := _address(example, i)) in changed}
    return replaced(table, list(reached), new.select(list(reached.values()))) if reached else table
