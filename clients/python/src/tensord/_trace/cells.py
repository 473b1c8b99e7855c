"""The values of columns, their gaps, and what picks among them.

pandas makes floats of integers in a batch that has a gap. A pipeline has one dtype for every batch, so integers and
bools that may have a gap are held as floats, whatever dtype the library gave the example.
"""

import functools
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tensord._graph import GAP, Input, Value, op, require
from tensord._trace.calendar_cells import held_key
from tensord._trace.integers import Whole, marked, mixed, of_input, whole_of
from tensord.errors import ExportError

NOT_A_TIME = np.iinfo(np.int64).min
_NO_NUMBERS = -0x5EC0DE << 39  # arbitrary, and exact as a float
LIST_GAPS = {"string": [GAP], "int64": [_NO_NUMBERS], "float64": [_NO_NUMBERS]}


class Cells(NamedTuple):
    """An operand: a Value with the dtype that the library has for it, or a constant with None."""

    value: Any
    dtype: Any = None

    @property
    def is_time(self) -> bool:
        return self.dtype is not None and self.dtype.kind in "mM"

    @property
    def is_category(self) -> bool:
        return hasattr(self.dtype, "categories")

    @property
    def is_text(self) -> bool:
        if isinstance(self.value, Value):
            return self.value.dtype == "string"
        return any(isinstance(item, str) for item in np.asarray(self.value, object).flat)


def is_missing(constant: Any) -> bool:
    pandas = sys.modules.get("pandas")
    if constant is None or (pandas and (constant is pandas.NA or constant is pandas.NaT)):
        return True
    return isinstance(constant, (float, np.floating, np.datetime64, np.timedelta64)) and bool(np.isnan(constant))


def is_float(value: Value) -> bool:
    return value.dtype.startswith("float")


def floats(value: Value) -> Value:
    return value if is_float(value) else value.cast("float64")


def is_gap(x: Cells) -> Value:
    value: Value = x.value
    if value.ragged:
        return item(value, 0, "").equals(GAP) if x.is_text else _item(value, 0, "").equals(float(_NO_NUMBERS))
    if x.is_time:
        return value.equals(NOT_A_TIME)
    return value.equals(GAP) if x.is_text else op("IsNaN", floats(value))


def any_gap(*operands: Cells) -> Value:
    """Where any of the columns has a gap. Constants are passed over."""
    return functools.reduce(Value.__or__, [is_gap(x) for x in operands if isinstance(x.value, Value)])


def with_gaps(value: Value, gaps: Value) -> Value:
    """Text or floats, with a gap wherever `gaps` is true."""
    if value.dtype == "string":
        return op("Where", gaps, GAP, value)
    value = floats(value)
    return op("Where", gaps, np.asarray(np.nan, value.dtype), value)


def item(lists: Value, position: int, absent_text: str = GAP) -> Value:
    """One item of each list, or a gap. A list that is itself a gap is one of LIST_GAPS."""
    found = _item(lists, position, absent_text)
    return found if lists.dtype == "string" else with_gaps(found, found.equals(float(_NO_NUMBERS)))


def _item(lists: Value, position: int, absent_text: str) -> Value:
    is_text = lists.dtype == "string"
    end = {} if position == -1 else {"end": position + 1}
    picked = op("SequenceSlice", lists if is_text else floats(lists), start=position, **end)
    return op("Squeeze", op("SequencePad", picked, max_length=1, padding_value=absent_text if is_text else "NaN"), [1])


def settled(x: Cells) -> Any:
    """The integers or bools that the library has in a batch with no gap. A gap is refused."""
    if x.dtype is None or x.dtype.kind not in "biu" or not is_float(x.value):
        return x.value
    exact = whole_of(x.value, x.dtype)
    whole = require(
        exact.integers if exact else x.value,
        exact.rows if exact and exact.rows is not None else ~is_gap(x),
        "a value is missing where the function needs an integer or a bool",
    )
    return whole.cast(np.dtype(x.dtype.type).name)


def kind_of(value: Any) -> Any:
    """What NumPy promotes by: a dtype, or `int` and `float` for Python's weak numbers."""
    if isinstance(value, Value):
        return np.dtype(value.dtype)
    return type(value) if type(value) in (int, float) else np.asarray(value).dtype


def typed(value: Any, dtype: Any) -> Any:
    return value.cast(np.dtype(dtype).name) if isinstance(value, Value) else np.asarray(value, dtype)


def readable(*operands: Any) -> list[Any]:
    """Operands of one dtype. Beside a Value a number can be plain, and then stands in its step in the file."""
    value = next((x for x in operands if isinstance(x, Value)), None)
    return [x if value is None else value.operand(x) for x in operands]


def promoted(*values: Any) -> list[Any]:
    dtype = np.result_type(*(value if type(value) in (int, float) else kind_of(value) for value in values))
    return [typed(value, dtype) for value in values]


def _as_text(x: Cells) -> Any:
    if is_missing(x.value):
        return GAP
    if not x.is_text:
        raise ExportError("a column would hold both text and numbers: use one kind, such as '0' in place of 0")
    return x.value


def pick(condition: Cells, chosen: Cells, other: Cells) -> Value:
    """`numpy.where`, on numbers or text."""
    if chosen.is_text or other.is_text:
        branches = [_as_text(chosen), _as_text(other)]
    else:
        branches = readable(*promoted(*(np.nan if is_missing(x.value) else x.value for x in (chosen, other))))
    return op("Where", typed(condition.value, bool), *branches)


def for_each(value: Value, constant: Any) -> Value:
    """The constant, in the shape of the value."""
    return op("Where", value.equals(value), constant, constant)


def fitting(constant: Any, x: Cells) -> Any:
    """A whole number in the dtype of the column's integers, if it fits, since pandas then keeps that dtype."""
    whole = whole_of(x.value, x.dtype)
    if whole is None or not isinstance(whole.integers, Value) or isinstance(constant, (bool, np.bool_)):
        return constant
    if not isinstance(constant, (int, float, np.number)) or not float(constant).is_integer():
        return constant
    limits = np.iinfo(whole.integers.dtype)
    return limits.dtype.type(constant) if limits.min <= int(constant) <= limits.max else constant


def keeping_integers(condition: Cells, chosen: Cells, other: Cells) -> Value:
    """`pick` as pandas does it: a row that takes an integer keeps it, whatever the other rows take."""
    if chosen.is_text or other.is_text:
        return pick(condition, chosen, other)
    sides = Cells(fitting(chosen.value, other), chosen.dtype), Cells(fitting(other.value, chosen), other.dtype)
    rough, is_chosen = pick(condition, *sides), typed(condition.value, bool)
    first, second = (whole_of(*side) for side in sides)
    if not is_float(rough) or not isinstance(is_chosen, Value):
        return rough
    if first and second:
        integers = pick(condition, Cells(first.integers), Cells(second.integers))
        rows = [np.True_ if side.rows is None else side.rows for side in (first, second)]
        return rough if is_float(integers) else mixed(Whole(integers, op("Where", is_chosen, *rows)), rough)
    only = first or second
    if only is None or not isinstance(only.integers, Value):
        return rough
    taken = is_chosen if first else ~is_chosen
    return mixed(Whole(only.integers, taken if only.rows is None else taken & only.rows), rough)


def filled_integers(x: Cells, fill: Cells) -> Value | None:
    """`fillna` on a column that has integers wherever it has no gap. None for any other."""
    whole = whole_of(x.value, x.dtype)
    if whole is None or fill.is_text:
        return None
    if whole.rows is None:
        if not isinstance(x.value.origin, Input):
            return x.value  # type: ignore[no-any-return]
        whole = of_input(x.value, x.value.dtype)
    filler = whole_of(fitting(fill.value, x), fill.dtype)
    is_all_whole = isinstance(x.value.origin, Input) or (x.dtype.kind in "iu" and not isinstance(x.dtype, np.dtype))
    if filler and filler.rows is None and is_all_whole:
        return pick(Cells(whole.rows), Cells(whole.integers), Cells(filler.integers))
    if not isinstance(x.dtype, np.dtype):
        return keeping_integers(Cells(is_gap(x)), fill, x)
    return mixed(whole, pick(Cells(is_gap(x)), fill, Cells(floats(x.value))))


def _can_match(x: Cells, key: Any) -> bool:
    return is_missing(key) or isinstance(key, str if x.is_text else (int, float, np.number, np.bool_))


def _found(value: Value, keys: Sequence[Any], count: int) -> Value:
    """Each cell's place among `keys`, of which None matches nothing; or `count`."""
    places = {key: i for i, key in enumerate(keys) if key is not None}
    if not places:
        return for_each(value, np.int64(count))
    ids = op("Lookup", value, np.array(list(places), value.dtype), oov_position="last")
    return op("Gather", np.array([*places.values(), count]), ids)


def _integer_positions(x: Cells, whole: Whole, keys: Sequence[Any]) -> Value:
    """As floats, two long integers could be one key."""
    exact = [fitting(key, x) for key in keys]
    dtype = np.dtype(whole.integers.dtype)
    ids = _found(whole.integers, [key if type(key) is dtype.type else None for key in exact], len(keys))
    if whole.rows is None:
        return ids
    return op("Where", whole.rows, ids, _found(x.value, [k if k != k else float(k) for k in keys], len(keys)))


def positions(x: Cells, keys: Sequence[Any]) -> tuple[Value, list[int]]:
    """Each cell's place among the keys that it could equal, or their count; and which keys those are."""
    if x.is_time or x.value.ragged:
        raise ExportError("times and lists cannot be looked up: take a field first, such as .dt.day or .str[0]")
    gap, keys = GAP if x.is_text else np.nan, [held_key(key, x.dtype) for key in keys]
    places = {gap if is_missing(key) else key: i for i, key in enumerate(keys) if _can_match(x, key)}
    if not places:
        raise ExportError(f"none of the keys is {'text' if x.is_text else 'a number'}, as the column is")
    vocabulary = np.array(list(places), object if x.is_text else None)
    value = x.value
    whole = None if x.is_text else whole_of(value, x.dtype)
    if whole and (whole.rows is not None or vocabulary.dtype.kind == "f"):
        return _integer_positions(x, whole, list(places)), list(places.values())
    if "bool" in (value.dtype, vocabulary.dtype.name):
        value, vocabulary = promoted(value, vocabulary)
    return op("Lookup", value, vocabulary, oov_position="last"), list(places.values())


def is_in(x: Cells, keys: Sequence[Any]) -> Value:
    ids, used = positions(x, keys)
    return ids < len(used)


def constants(results: Sequence[Any]) -> Any:
    """An array of text or of numbers, in which each missing value is a gap."""
    if any(isinstance(result, str) for result in results):
        return np.array([str(_as_text(Cells(result))) for result in results], object)
    numbers = np.array([np.nan if is_missing(result) else result for result in results])
    if numbers.dtype.kind not in "biuf" or numbers.ndim != 1:
        raise ExportError("the values to look up must be single numbers or texts")
    return numbers


def looked_up(x: Cells, keys: Sequence[Any], results: Sequence[Any], default: Any = None) -> Value:
    ids, used = positions(x, keys)
    return gathered([*(results[i] for i in used), default], ids)


def gathered(results: Sequence[Any], ids: Value) -> Value:
    """The result of each id. Integers keep their digits, also beside a gap."""
    table = constants(results)
    found = op("Gather", table, ids)
    is_whole = [isinstance(result, (int, np.signedinteger)) and type(result) is not bool for result in results]
    are_rest_gaps = all(whole or is_missing(result) for whole, result in zip(is_whole, results, strict=True))
    if table.dtype.kind != "f" or not any(is_whole) or not are_rest_gaps:
        return found
    integers = np.array([result if whole else 0 for whole, result in zip(is_whole, results, strict=True)])
    found = op("Gather", table, ids, axis=0)  # the axis keeps it apart from a table of equal floats
    return marked(found, Whole(op("Gather", integers, ids), ~op("IsNaN", found)))


def without_gaps(value: Value) -> Value:
    """Refuses a gap in text, for where GAP would be read as if it were the text."""
    return require(value, ~is_gap(Cells(value)), "a text is missing") if value.dtype == "string" else value
