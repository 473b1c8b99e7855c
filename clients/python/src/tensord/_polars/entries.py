"""The table of traced expressions."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from tensord._polars.columns import Column

Lowering = Callable[..., Column]
AnyLowering = TypeVar("AnyLowering", bound=Lowering)


class Entry(NamedTuple):
    names: list[str]
    """What a user writes for it."""
    lower: Lowering
    """Takes polars' dtype for the result, the operands, and the options by their serialised names.

    An option that it does not list is refused. Options without names come as `option`.
    """
    is_horizontal: bool
    """A selector among its operands gives it more operands, and not more results."""


ENTRIES: dict[str, Entry] = {}


def traces(key: str, names: str, *, is_horizontal: bool = False) -> Callable[[AnyLowering], AnyLowering]:
    """`key` is the node's name in `Expr.meta.serialize(format="json")`."""

    def register(lower: AnyLowering) -> AnyLowering:
        ENTRIES[key] = Entry(names.split(), lower, is_horizontal)
        return lower

    return register
