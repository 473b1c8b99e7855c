"""Where a pipeline's inputs lie in a record."""

import functools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tensord._descriptions import Declaration, PipelineDescription

_RAGGED_SUFFIXES = (".lengths", ".offsets")


def pointer_to(label: str) -> str:
    """The `from` of a record's own field."""
    return "/" + label.replace("~", "~0").replace("/", "~1")


def pointer_keys(declared: Declaration) -> tuple[str, ...]:
    if "from" not in declared:
        return (declared["name"],)
    return tuple(key.replace("~1", "/").replace("~0", "~") for key in declared["from"].split("/")[1:])


@functools.lru_cache(1 << 14)
def _folded(name: str) -> str:
    """Names that the engine could take for each other fold alike, and so do some others."""
    return "".join(filter(str.isalnum, name)).casefold()


class Travel(NamedTuple):
    """What a table's column must, and may, do."""

    is_wanted: bool
    may_be_array: bool


class Places:
    """Tells which values need not travel. Their names still do, and the engine alone decides what a name means."""

    def __init__(self, about: PipelineDescription) -> None:
        self._names = {_folded(declared["name"]) for declared in about["inputs"]}
        self._unitless = {_folded(each["name"]) for each in about["inputs"] if not each.get("bare_numbers", True)}
        self._holders: set[str] = set()  # of columns that may have inputs inside their cells
        self._last_table: tuple[Sequence[str], list[Travel]] = (), []
        for keys in map(pointer_keys, about["inputs"]):
            spans = [(start, end) for end in range(1, len(keys) + 1) for start in range(end)]
            self._names |= {_folded(".".join(keys[start:end])) for start, end in spans}
            self._holders |= {_folded(".".join(keys[:end])) for end in range(1, len(keys) - (keys[-1] == "*"))}

    def may_be_read(self, name: str) -> bool:
        """For a column, an input's name, or a key at any depth of a record."""
        if _folded(name) in self._names:
            return True
        return name.endswith(_RAGGED_SUFFIXES) and _folded(name.rpartition(".")[0]) in self._names

    def takes_bare_numbers(self, name: str) -> bool:
        """If not, a list of integers must not pass for a typed tensor."""
        return not self._unitless or _folded(name) not in self._unitless

    def travel_of(self, names: Sequence[str]) -> list[Travel]:
        """The engine chooses among names that are alike, and between user and user.age, so those go in one record."""
        last_names, travel = self._last_table
        if names == last_names:
            return travel
        alike = Counter(map(_folded, names))
        has_holder = not self._holders.isdisjoint(alike)
        travel = []
        for name in names:
            is_nested = has_holder and ("." in name or _folded(name) in self._holders)
            in_record = is_nested or alike[_folded(name)] > 1 or name.endswith(_RAGGED_SUFFIXES)
            travel.append(Travel(self.may_be_read(name), not in_record))
        self._last_table = names, travel
        return travel
