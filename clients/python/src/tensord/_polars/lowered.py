"""The table with all its entries: each subject's module adds its own."""

from tensord._polars import casts, choices, lists, numbers, texts, times  # noqa: F401
from tensord._polars.entries import ENTRIES

__all__ = ["ENTRIES", "entry_names"]

_STRUCTURE = (
    "alias",
    "exclude",
    "pipe",
    "map_elements",
    "list.eval",
    "struct.unnest",
    "name.keep",
    "name.prefix",
    "name.suffix",
    "pl.all",
    "pl.col",
    "pl.lit",
)


def entry_names() -> set[str]:
    return {*_STRUCTURE, *(name for entry in ENTRIES.values() for name in entry.names)}
