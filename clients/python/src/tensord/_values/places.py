"""Where a pipeline's inputs lie in a record."""

import functools

from tensord._descriptions import Declaration, PipelineDescription

RAGGED_SUFFIXES = (".lengths", ".offsets")


def pointer_to(label: str) -> str:
    """The `from` of a record's own field."""
    return "/" + label.replace("~", "~0").replace("/", "~1")


def pointer_keys(declared: Declaration) -> tuple[str, ...]:
    if "from" not in declared:
        return (declared["name"],)
    return tuple(key.replace("~1", "/").replace("~0", "~") for key in declared["from"].split("/")[1:])


@functools.lru_cache(1 << 14)
def folded(name: str) -> str:
    """Names that the engine could take for each other fold alike, and so do some others."""
    return "".join(filter(str.isalnum, name)).casefold()


class Places:
    """Tells which values need not travel. Their names still do, and the engine alone decides what a name means."""

    def __init__(self, about: PipelineDescription) -> None:
        self._names = {folded(declared["name"]) for declared in about["inputs"]}
        self._holders: set[str] = set()
        for keys in map(pointer_keys, about["inputs"]):
            spans = [(start, end) for end in range(1, len(keys) + 1) for start in range(end)]
            self._names |= {folded(".".join(keys[start:end])) for start, end in spans}
            self._holders |= {folded(".".join(keys[:end])) for end in range(1, len(keys) - (keys[-1] == "*"))}

    def may_be_read(self, name: str) -> bool:
        """For a column, an input's name, or a key at any depth of a record."""
        if folded(name) in self._names:
            return True
        return name.endswith(RAGGED_SUFFIXES) and folded(name.rpartition(".")[0]) in self._names

    def may_hold_inputs(self, name: str) -> bool:
        """Whether inputs may lie inside the cells of a column."""
        return folded(name) in self._holders
