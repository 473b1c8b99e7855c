"""Many records as a table of typed arrays, which is far quicker than JSON.

The table gives the records' outputs, or is refused. A refusal is worded for a table, so it is never shown: the caller
then sends the records as they were given.
"""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from tensord._values.json_text import JsonWriter
from tensord._values.loops import native_loops
from tensord._values.places import Places
from tensord._values.request import Request, members_of, records_text
from tensord._values.tensors import Tensor, may_be_lists, tensor_of_items

_MANY_RECORDS = 8  # from here on, arrays are quicker than JSON
_SPARSEST = 8  # cells of the table for each value of the records


class _Field(NamedTuple):
    keys: tuple[str, ...]
    label: object
    records: list[Any]  # that have it as a member
    tensor: Tensor | None  # if the native module has gathered it
    is_ever_absent: bool

    def items(self) -> list[Any]:
        return list(map(dict.get, self.records, repeat(self.label)))

    def has_null(self) -> bool:
        if self.tensor and self.tensor.nulls is None:
            return False
        return any(record.get(self.label, False) is None for record in self.records)


def as_table(records: object, places: Places) -> Request | None:
    if not isinstance(records, (list, tuple)) or len(records) < _MANY_RECORDS:
        return None
    fields = _fields(list(records), (), places)
    names = [".".join(field.keys) for field in fields or ()]
    if not fields or not places.suit_a_table(names):
        return None
    request, writer = Request(is_table=True), JsonWriter(places.may_be_read)
    texts = []
    for field, name, (is_wanted, may_be_array, is_scalar) in zip(fields, names, places.travel_of(names), strict=True):
        if not may_be_array or (is_wanted and field.is_ever_absent and not places.may_be_absent(field.keys)):
            return None
        if places.minds_null(name) and field.has_null():
            return None
        tensor = field.tensor if is_wanted else Tensor(np.empty((len(records), 0)))
        if tensor is None or (not is_scalar and may_be_lists(tensor)):
            tensor = tensor_of_items(field.items(), is_scalar=is_scalar)
        if tensor:
            request.add(name, tensor)
        elif len(field.keys) > 1 or places.minds_null(name):  # pandas' NA, for one, is written as null too
            return None
        else:
            texts.append(members_of(name, writer.rows(field.items()), writer, places))
    request.json = records_text(texts, len(records)).encode(errors="replace") if texts else b""
    return request


def _fields(records: list[Any], parent: tuple[str, ...], places: Places) -> list[_Field] | None:
    """Members that hold inputs give their own fields, which a table names with dots."""
    if type(records[0]) is not dict:
        return None
    own = _labelled(records, tuple(records[0]), parent, places)
    if own is None and set(map(type, records)) == {dict}:
        labels = tuple(dict.fromkeys(chain.from_iterable(records)))
        is_dense = len(labels) * len(records) <= _SPARSEST * sum(map(len, records))
        own = _labelled(records, labels, parent, places) if is_dense else None
    if own is None:
        return None
    fields = []
    for field in own:
        if places.only_holds_inputs(field.keys):
            if not (members := _fields(field.items(), field.keys, places)):
                return None
            fields += members
        elif parent and not places.is_read(field.keys) and places.may_be_read(field.keys[-1]):
            return None  # only the engine knows what it makes of such a name
        else:
            fields.append(field)
    return fields


def _labelled(
    records: list[Any], labels: tuple[Any, ...], parent: tuple[str, ...], places: Places
) -> list[_Field] | None:
    """None if a record is no dict, or has another label."""
    if not {str, int}.issuperset(map(type, labels)):  # of others, some are equal but are spelt apart
        return None
    names = list(map(str, labels))
    if loops := native_loops():
        nan_is_null = tuple(places.takes_nan_as_null(".".join((*parent, name))) for name in names)
        found = loops.gather_fields(records, labels, tuple(map(places.may_be_read, names)), nan_is_null)
    else:
        found = _absences(records, labels)
    if found is None:
        return None
    return [
        _Field((*parent, name), label, records, gathered and Tensor(*gathered), is_ever_absent)
        for name, label, (gathered, is_ever_absent) in zip(names, labels, found, strict=True)
    ]


def _absences(records: list[Any], labels: Sequence[Any]) -> list[tuple[None, bool]] | None:
    """What `gather_fields` gives, but with no field gathered."""
    if set(map(type, records)) != {dict} or not all(map(set(labels).issuperset, records)):
        return None
    are_full = set(map(len, records)) == {len(labels)}
    return [(None, not are_full and not all(label in record for record in records)) for label in labels]
