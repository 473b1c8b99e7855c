"""The entries that look a record's value up in a constant: `in`, `[]` and `get`."""

import bisect
import calendar
import collections
import enum
import functools
import numbers
import operator
from collections.abc import Callable, KeysView, Sequence, ValuesView
from types import FunctionType, MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tensord._arrays.exact import is_from
from tensord._graph import Input, Value, op
from tensord._lowering.time import PER_SECOND
from tensord._trace.cells import is_missing
from tensord._trace.per_value import columns, flow
from tensord._trace.per_value.branching import Junction, branch, by_case
from tensord._trace.per_value.calls import function, method
from tensord._trace.per_value.dispatch import READERS, call, cannot, truth
from tensord._trace.per_value.identities import is_same_item
from tensord._trace.per_value.moments import Time, time_of
from tensord._trace.per_value.numbers import is_number
from tensord._trace.per_value.records import Row, RowValues
from tensord._trace.per_value.rows import Rows, both, others
from tensord._trace.per_value.scalars import Either, Scalar, either, is_traced, kind_of, of, sort_of
from tensord.errors import ExportError

_DICTS = (dict, collections.defaultdict, collections.OrderedDict, collections.Counter, MappingProxyType)
_LOC, _AT = type(columns.SERIES().loc), type(columns.SERIES().at)
_NAMES = (calendar.day_name, calendar.day_abbr, calendar.month_name, calendar.month_abbr)
_MOST_CASES, _LONGEST_RANGE = 1000, 1000


def _as_cell(key: Any, x: Scalar, nan_is_key: bool) -> Any:
    """The cell of `x` that equals the key, or None."""
    if x.kind is str:
        return str.__str__(key) if isinstance(key, str) else None
    if not is_number(key) and not isinstance(key, enum.IntEnum):
        if isinstance(key, numbers.Number):
            raise cannot(f"a key of type {type(key).__name__}")
        return None
    key = key.item() if isinstance(key, np.generic) else key
    if key != key:
        return np.nan if nan_is_key and "float" in x.value.dtype else None
    if "float" in x.value.dtype:
        return float(key) if (isinstance(key, float) or abs(key) < 2**1023) and float(key) == key else None
    return int(key) if -(2**63) <= key < 2**63 and int(key) == key else None


def _as_count(key: Any, moment: Time) -> int | None:
    """Of the time's unit. None if no such time equals the key."""
    if isinstance(key, (np.datetime64, np.timedelta64)):
        raise cannot("looking a time up among NumPy's (make them Timestamps)")
    own = time_of(key)
    if own is None or own.sort != moment.sort:
        return None
    count, rest = divmod(own.counts * PER_SECOND[moment.unit], PER_SECOND[own.unit])
    return None if rest else count


def _ids(x: Scalar, keys: list[Any], nan_is_key: bool) -> tuple[Value | None, list[int | None], int]:
    """Numbers the distinct keys. Gives each row's number or else the count, each key's number, and the count."""
    if moment := time_of(x):
        x, keys = of(x.value), [_as_count(key, moment) for key in keys]
    if not (x.kind is str or is_number(x)) or x.value.dtype == "uint64":
        raise cannot(f"looking up a {x.kind.__name__}")
    has_nan = any(type(key) is float and key != key for key in keys)
    if has_nan and not nan_is_key and x.kind is float and not isinstance(x.value.origin, Input):
        flow.refuses(op("IsNaN", x.value), "NaN is looked for among NaNs")
    cells = [_as_cell(key, x, nan_is_key) for key in keys]
    places = {cell: i for i, cell in enumerate(dict.fromkeys(cell for cell in cells if cell is not None))}
    columns.offer([x, *([] if moment else places)], numbers_too=True)
    value = x.value if x.kind is str else x.value.cast("float64" if "float" in x.value.dtype else "int64")
    vocabulary = np.array(list(places), object if x.kind is str else value.dtype)
    ids = op("Lookup", value, vocabulary, oov_position="last") if places else None
    return ids, [places.get(cell) for cell in cells], len(places)


def _is_key(part: Any, key: Any, nan_is_key: bool) -> bool:
    if is_missing(part) or is_missing(key):
        return part is key or (nan_is_key and is_missing(part) and is_missing(key))
    return bool(part == key)


def _positions(parts: Sequence[Any], keys: list[Any], nan_is_key: bool) -> tuple[Value | None, list[int]]:
    """Each row's place among the keys that can match, or their count; and which keys those are. A key is a tuple."""
    found: dict[int, int] = {
        i: 0
        for i, key in enumerate(keys)
        if type(key) is tuple and len(key) == len(parts)
        if all(isinstance(x, Scalar) or _is_key(x, own, nan_is_key) for x, own in zip(parts, key, strict=True))
    }
    codes: Value | None = None
    for at, x in enumerate(parts):
        if isinstance(x, Scalar):
            ids, places, count = _ids(x, [keys[i][at] for i in found], nan_is_key)
            pairs = zip(found.items(), places, strict=True)
            found = {i: code * (count + 1) + place for (i, code), place in pairs if place is not None}
            if ids is None:
                return None, []
            if codes is not None:
                numbers = {code: i for i, code in enumerate(dict.fromkeys(found.values()))}
                ids = op("Lookup", codes * (count + 1) + ids, np.array(list(numbers)), oov_position="last")
                found = {i: numbers[code] for i, code in found.items()}
            codes = ids
    firsts = {code: i for i, code in reversed(found.items())}
    return codes, [firsts[code] for code in sorted(firsts)]


def _gathered(values: list[Any], ids: Value) -> Any:
    """The value that each row's id picks."""
    groups = collections.defaultdict(list)
    for i, x in enumerate(values):
        groups[(not is_traced(x) and sort_of(x)) or id(x)].append(i)
    if len(groups) > _MOST_CASES:
        raise cannot(f"a table of more than {_MOST_CASES} objects (use one dict with tuples as keys)")

    def one_sort(sort: Any, members: list[int]) -> Any:
        first, chosen = values[members[0]], set(members)
        if isinstance(sort, int) or len(members) == 1:
            return first
        filled = [x if i in chosen else first for i, x in enumerate(values)]
        if sort[0] is tuple:
            return tuple(_gathered(list(part), ids) for part in zip(*filled, strict=True))
        return Scalar(sort[0], op("Gather", np.array(filled, object if sort[0] is str else sort[1]), ids))

    def rows(members: list[int]) -> Rows:
        return ids.equals(members[0]) if len(members) == 1 else op("Gather", np.isin(range(len(values)), members), ids)

    *earlier, last = groups.items()
    result = one_sort(*last)
    for sort, members in earlier:
        result = either(rows(members), one_sort(sort, members), result)
    return result


class _Absent(NamedTuple):
    """A default that raises."""

    kind: type[Exception]
    message: str = "a key is not in the function's table"


def _looked_up(key: Any, keys: list[Any], values: list[Any], default: Any, nan_is_key: bool = False) -> Any:
    if type(key) is not tuple:
        key, keys = (key,), [(own,) for own in keys]

    def one_case(*parts: Any) -> Any:
        if any(is_traced(x) and not isinstance(x, Scalar) for x in parts):
            raise cannot("looking up a tuple inside a tuple, or a list,")
        ids, used = _positions(parts, keys, nan_is_key)
        found = [values[i] for i in used]
        if isinstance(default, _Absent):
            flow.raises(not used if ids is None else ids.equals(len(used)), default.kind, default.message)
        found.append(found[0] if isinstance(default, _Absent) else default)
        return found[0] if ids is None else _gathered(found, ids)

    return by_case(one_case, *key)


def _in_series(table: Any, key: Any, default: Any) -> Any:
    index = table.index
    width = len(key) if type(key) is tuple else 1
    if not index.is_unique or index.nlevels != width:
        raise ExportError("a Series can be a table only if its labels are distinct, and the key names one of them")
    for level, part in enumerate(key if type(key) is tuple else (key,)):
        labels = index.get_level_values(level)
        dtype = labels.dtype.categories.dtype if hasattr(labels.dtype, "categories") else labels.dtype
        kinds = [kind_of(x) for _, x in (part.cases if isinstance(part, Either) else [(True, part)])]
        is_by_position = width == 1 and dtype.kind not in "iuf" and any(issubclass(k, (int, np.integer)) for k in kinds)
        is_bool = any(kind in (bool, np.bool_) for kind in kinds)
        if isinstance(dtype, pd.IntervalDtype) or dtype.kind in "mM" or is_bool != (dtype.kind == "b"):
            raise cannot(f"a Series with labels of {dtype} as a table for this key (use to_dict())")
        if is_by_position and dtype.kind != "b":
            raise cannot("a number as the key of a Series whose labels are not numbers (use to_dict())")
    return _looked_up(key, index.tolist(), list(table.array), default, nan_is_key=True)


def _in_frame(table: Any, key: Any) -> Any:
    """`loc` with a row's label, or with that and a column's. Only floats keep their type whichever is picked."""
    is_flat = table.index.nlevels == table.columns.nlevels == 1 and table.columns.is_unique
    if not is_flat or set(table.dtypes) != {np.dtype(float)}:
        raise cannot("`loc` of a table that has more than floats, but with one column's name (take the column first),")
    if type(key) is not tuple:
        return Row({label: _in_series(x, key, _Absent(KeyError)) for label, x in table.items()}, np.dtype(float))
    cells = columns.SERIES(table.to_numpy().ravel(), pd.MultiIndex.from_product([table.index, table.columns]))
    return _in_series(cells, key, _Absent(KeyError))


def _label_code(function: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    """`LabelEncoder.transform([x])`."""
    encoder = getattr(function, "__self__", None)
    is_transform = type(encoder).__name__ == "LabelEncoder" and is_from(
        encoder, "sklearn.preprocessing", "LabelEncoder"
    )
    if not is_transform or function.__name__ != "transform" or kwargs or list(map(type, args)) != [list]:
        return NotImplemented
    labels = encoder.classes_.tolist()  # type: ignore[union-attr]
    if len(args[0]) != 1 or not all(type(label) is str for label in labels):
        return NotImplemented

    def code(x: Any) -> Any:
        flow.refuses(kind_of(x) is not str, "a LabelEncoder of texts is given a gap or a number")
        return _looked_up(
            x, labels, list(np.arange(len(labels))), _Absent(ValueError, "a label is new to LabelEncoder")
        )

    return RowValues([(True, by_case(code, args[0][0]))], has_places=True)


READERS.append(_label_code)


@function(operator.getitem)
def _item(table: Any, key: Any) -> Any:
    if isinstance(table, _DICTS) and type(table) in _DICTS:
        default: Any = 0 if type(table) is collections.Counter else _Absent(KeyError)
        if factory := getattr(table, "default_factory", None):
            default = call(factory)
        return _looked_up(key, list(table), list(table.values()), default)
    if isinstance(table, (_LOC, _AT)):
        table = table.obj
        if table.ndim == 2:
            if type(key) is tuple and len(key) == 2 and not is_traced(key[1]) and key[1] in table.columns:
                return _in_series(table[key[1]], key[0], _Absent(KeyError))
            return _in_frame(table, key)
    if type(table) is columns.SERIES:
        return _in_series(table, key, _Absent(KeyError))
    if any(table is names for names in _NAMES):
        table = list(table)
    is_sequence = type(table) in (list, tuple, str, range) or (type(table) is np.ndarray and table.ndim == 1)
    if is_sequence and isinstance(key, Scalar) and issubclass(key.kind, (int, np.integer)):
        if type(table) is np.ndarray and key.kind is bool:
            return NotImplemented
        absent = _Absent(IndexError, "an index is outside the function's list")
        return _looked_up(key, list(range(-len(table), len(table))), [*table, *table], absent)
    return NotImplemented


for _kind in (dict, MappingProxyType, columns.SERIES):
    method(_kind, "__getitem__")(lambda table, key: call(operator.getitem, table, key))


@method(dict, "get")
@method(MappingProxyType, "get")
def _get(table: Any, key: Any, default: Any = None, /) -> Any:
    return _looked_up(key, list(table), list(table.values()), default)


@method(columns.SERIES, "get")
def _get_label(table: Any, key: Any, default: Any = None) -> Any:
    return _in_series(table, key, default)


@method(list, "index")
@method(tuple, "index")
def _index(items: Any, key: Any, /) -> Any:
    if is_traced(items) or not _is_hashed_alike(key, items):
        return NotImplemented
    return _looked_up(key, list(items), list(range(len(items))), _Absent(ValueError))


def _is_hashed_alike(key: Any, items: Any) -> bool:
    """Whether `==` finds what a set would. NumPy rounds one side of it, and NA has no truth."""
    if type(key) is tuple:
        return False
    is_exact = kind_of(key) in (str, bool, int, float, np.int64, np.float64)
    plain = (str, np.str_, bool, int, float, np.int64, np.float64, type(None))
    is_short = all(type(x) not in (int, np.int64) or abs(x) <= 2**53 for x in items)
    return is_exact and all(type(x) in plain for x in items) and (is_short or kind_of(key) is int)


def _any_of(items: Any, test: Callable[[Any], Any]) -> Any:
    junction = Junction()

    def search() -> bool:
        for item in items:
            branch(truth(test(item)), functools.partial(junction.leave, True), lambda: None)
        return False

    junction.run(search)
    return junction.close()


def _has_own_test(container: Any) -> bool:
    return isinstance(type(container).__contains__, FunctionType)


@function(operator.contains)
def _contains(container: Any, key: Any) -> Any:
    if type(container) is range and container.step == 1 and len(container) > _LONGEST_RANGE and is_number(key):
        is_inside = both(truth(call(operator.ge, key, container.start)), truth(call(operator.lt, key, container.stop)))
        return branch(is_inside, lambda: of(truth(call(operator.eq, call(operator.mod, key, 1), 0))), lambda: False)
    if isinstance(container, pd.Index) or type(container) is columns.SERIES:
        labels = container if isinstance(container, pd.Index) else container.index
        return of(truth(_in_series(columns.SERIES(True, labels.unique()), key, np.False_)))
    if isinstance(container, (*_DICTS, set, frozenset, KeysView)) and not _has_own_test(container):
        return _looked_up(key, list(container), [True] * len(container), False)
    is_array = isinstance(container, (np.ndarray, pd.api.extensions.ExtensionArray)) and container.ndim == 1
    if is_array and container.dtype.kind not in "mM" and _is_hashed_alike(key, items := list(container)):
        items = [x for x in items if not is_missing(x)]
        return _looked_up(key, items, [True] * len(items), False)
    if type(container) not in (list, tuple, range) and not isinstance(container, ValuesView):
        return NotImplemented
    if isinstance(key, Scalar) and _is_hashed_alike(key, container):
        return _looked_up(key, list(container), [True] * len(container), False)
    return _any_of(container, lambda item: is_same_item(item, key))


def _bisected(is_past: Callable[[Any, Any], Any], a: Any, x: Any) -> Any:
    if type(a) not in (list, tuple) or is_traced(a) or not all(map(operator.le, a, a[1:])):
        return NotImplemented
    columns.offer([a, x], numbers_too=True)
    return call(sum, [of(is_past(edge, x)) for edge in a])


function(bisect.bisect_left)(functools.partial(_bisected, lambda edge, x: truth(call(operator.lt, edge, x))))
function(bisect.bisect_right)(functools.partial(_bisected, lambda edge, x: others(truth(call(operator.lt, x, edge)))))
