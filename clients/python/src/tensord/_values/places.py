"""Where a pipeline's inputs lie in a record."""

import functools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tensord._arrays.libraries import Wanted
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
    is_scalar: bool  # each input that could read it takes one value from a row


def _is_scalar(declared: Declaration) -> bool:
    is_vector = list(declared.get("shape") or ()) == [-1] and not declared.get("ragged")
    return is_vector and not isinstance(declared.get("default"), (list, dict)) and "*" not in pointer_keys(declared)


def _is_optional(declared: Declaration) -> bool:
    return declared.get("optional", False) or declared.get("optional_in_records", False)


def _fills_text_gaps(declared: Declaration) -> bool:
    has_default = "default" in declared and declared.get("default_for_null", True)
    return declared["dtype"] == "string" and has_default and _is_scalar(declared)


def _is_among(folded_names: set[str], name: str) -> bool:
    if _folded(name) in folded_names:
        return True
    return name.endswith(_RAGGED_SUFFIXES) and _folded(name.rpartition(".")[0]) in folded_names


class Places:
    """Tells which values need not travel. Their names still do, and the engine alone decides what a name means."""

    def __init__(self, about: PipelineDescription) -> None:
        self._names = {_folded(declared["name"]) for declared in about["inputs"]}
        self._unitless = {_folded(each["name"]) for each in about["inputs"] if not each.get("bare_numbers", True)}
        self._holders: set[str] = set()  # of columns that may have inputs inside their cells
        self._last_table: tuple[Sequence[str], list[Travel]] = (), []
        self._readers: dict[tuple[str, ...], list[Declaration]] = {}
        self._of_lists: set[str] = set()  # names under which a row may be more than one value
        self._minding_null: set[str] = set()
        self._of_text: set[str] = set()
        self._minding_nan: set[str] = set()
        for declared in about["inputs"]:
            keys = pointer_keys(declared)
            self._readers.setdefault(keys, []).append(declared)
            spans = [(start, end) for end in range(1, len(keys) + 1) for start in range(end)]
            names = {_folded(".".join(keys[start:end])) for start, end in spans}
            self._names |= names
            if not declared.get("default_for_null", True):
                self._minding_null |= names
            if declared["dtype"] == "string":
                self._of_text |= {*names, _folded(declared["name"])}
            if not _fills_text_gaps(declared):
                self._minding_nan |= {*names, _folded(declared["name"])}
            if not _is_scalar(declared):
                self._of_lists |= {*names, _folded(declared["name"])}
            self._holders |= {_folded(".".join(keys[:end])) for end in range(1, len(keys) - (keys[-1] == "*"))}
        self._parents = {keys[:end] for keys in self._readers for end in range(1, len(keys))}
        self._optional_in_records = {
            ".".join(pointer_keys(each)) for each in about["inputs"] if each.get("optional_in_records")
        }
        # For a column, an input's name, or a key at any depth of a record.
        self.may_be_read: Wanted = functools.lru_cache(1 << 12)(functools.partial(_is_among, self._names))

    def takes_bare_numbers(self, name: str) -> bool:
        """If not, a list of integers must not pass for a typed tensor."""
        return not self._unitless or _folded(name) not in self._unitless

    def takes_text(self, name: str) -> bool:
        """If so, an integer must not pass for a float, since only the integer has digits that a string takes."""
        return _folded(name) in self._of_text

    def takes_nan_as_null(self, name: str) -> bool:
        """Whether both take the default. pandas writes NaN for missing text, and a typed array has only nulls."""
        return self.takes_text(name) and _folded(name) not in self._minding_nan

    def is_read(self, keys: tuple[str, ...]) -> bool:
        return keys in self._readers

    def only_holds_inputs(self, keys: tuple[str, ...]) -> bool:
        """Whether inputs lie in members of the value there, and none reads it whole or as a list."""
        return keys in self._parents and keys not in self._readers and not self._has_items(keys)

    def _has_items(self, keys: tuple[str, ...]) -> bool:
        return (*keys, "*") in self._parents or (*keys, "*") in self._readers

    def may_be_absent(self, keys: tuple[str, ...]) -> bool:
        """Whether a record without this field is like a table's row with a null: both take a default of one value."""
        return self.is_optional(keys) and all(map(_is_scalar, self._readers[keys]))

    def is_optional(self, keys: tuple[str, ...]) -> bool:
        """Whether inputs read this field, and a record may lack it."""
        return self.is_read(keys) and all(map(_is_optional, self._readers[keys]))

    def minds_null(self, name: str) -> bool:
        """Whether a record's null may mean something else than a table's, which stands for a field that is absent."""
        return _folded(name) in self._minding_null

    def suit_a_table(self, names: Sequence[str]) -> bool:
        """Records may leave out some inputs that a table must have."""
        return self._optional_in_records.issubset(names)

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
            is_scalar = not in_record and _folded(name) not in self._of_lists
            travel.append(Travel(self.may_be_read(name), not in_record, is_scalar))
        self._last_table = names, travel
        return travel
