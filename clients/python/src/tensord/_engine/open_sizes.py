"""Finds an input whose sizes neither its declaration nor a table's schema gives, so that only rows can."""

from collections.abc import Iterator, Sequence

from tensord._arrays.libraries import Foreign
from tensord._descriptions import Declaration
from tensord._values.places import pointer_keys


def _is_list(kind: Foreign) -> bool:
    return hasattr(kind, "value_field")


def _lengths(kind: Foreign, keys: Sequence[str]) -> Iterator[list[int | None]]:
    """For each column at these keys, the length of its lists at each depth: None where its type has none."""
    kind = getattr(kind, "storage_type", kind)
    if _is_list(kind):
        own = [] if keys and keys[0] != "*" else [getattr(kind, "list_size", None)]
        yield from (own + below for below in _lengths(kind.value_type, keys[1:]))
    elif not keys:
        yield []
    else:
        for field in map(kind.field, range(kind.num_fields)):
            for count in range(1, len(keys) + 1):
                if field.name.strip().casefold() == ".".join(keys[:count]).strip().casefold():
                    yield from _lengths(field.type, keys[count:])


def has_open_size(declared: Declaration, record_type: Foreign) -> bool:
    sizes = declared.get("shape", [])[1:]
    for lengths in _lengths(record_type, pointer_keys(declared)):
        for axis in range(declared["ragged"], len(lengths)):
            if lengths[axis] is None and ("shape" not in declared or -1 in sizes[axis : axis + 1]):
                return True
    return False
