"""Makes a call: by Python if nothing in it differs by record, else by an entry of `calls` or by the interpreter."""

import datetime
import functools
import inspect
import operator
import sys
from collections.abc import Callable, ItemsView, Iterator, ValuesView
from types import BuiltinMethodType, MethodType, MethodWrapperType, ModuleType
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from tensord._trace import impure
from tensord._trace.cells import is_missing
from tensord._trace.per_value import columns, effects, flow
from tensord._trace.per_value.branching import by_case
from tensord._trace.per_value.calls import ATTRIBUTES, FUNCTIONS, METHODS, Entry
from tensord._trace.per_value.flow import DeadEndError
from tensord._trace.per_value.items import Generator, Keys, collected, for_items
from tensord._trace.per_value.rows import Rows
from tensord._trace.per_value.scalars import Either, Scalar, Traced, held, is_traced, kind_of
from tensord._trace.stand_in import StandIn
from tensord.errors import ExportError

READERS: list[Callable[[Any, list[Any], dict[str, Any]], Any]] = []
"""Each makes the calls of its own kind that no entry knows, and gives NotImplemented for the others."""

# These only move their arguments' items about, so Python can call them on a list of a record's values.
_MOVERS = (len, bool, list, tuple, dict, zip, enumerate, reversed, iter, operator.getitem, operator.add, operator.iadd)
_MOVING_METHODS = frozenset({"items", "keys", "values", "copy", "extend", "update"})
_WHOLE_COLUMN = "a whole column cannot be used in a function of one value: apply it to rows, with axis=1"
_STOPPING_EARLY = (any, all, operator.contains)
_REDUCTIONS = (*_STOPPING_EARLY, sum, min, max)
_TAKING_KEYS = (*_REDUCTIONS, list, tuple, set, sorted, len, bool, map, filter)
_SAMPLES: dict[type, Any] = {
    **{str: "1", list: ["1"], tuple: ("1",), set: {"1"}, pd.Timestamp: pd.Timestamp(0), pd.Timedelta: pd.Timedelta(1)},
    **{kind: kind(2000, 1, 1) for kind in (datetime.date, datetime.datetime)},
    datetime.timedelta: datetime.timedelta(1),
}


class Bound(Traced):
    """A method of a record's value."""

    def __init__(self, owner: Any, name: str) -> None:
        self.owner, self.name = owner, name


class Interpreted:
    """A function that is defined inside the one being read, so it may use a record's values without being given any."""


def cannot(what: str) -> ExportError:
    return ExportError(
        f"{what} cannot be traced on a record's value. Write it with the calls that docs/exportable.md lists, "
        "or on the whole column"
    )


def _raise(error: Exception, args: list[Any]) -> NoReturn:
    kind = type(error)
    if any(not isinstance(x, Traced) and is_missing(x) for x in args):
        flow.raises(True, kind, f"a value is missing, for which the function raises {kind.__name__}")
    flow.raises(True, kind, f"the function raises {kind.__name__}: {error}")
    raise DeadEndError


def in_python(function: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    """What it raises, it raises for the rows of this branch."""
    impure.check_callable(function, len(args) + len(kwargs), args[0] if args else None)
    if len(args) > 1 and impure.means_now(args[0]) and str(args[1]).startswith(("datetime64", "M8")):
        raise impure.clock()
    effects.check_call(function, args)
    try:
        return effects.noted(function, args, function(*args, **kwargs))
    except (ExportError, DeadEndError, RecursionError, MemoryError):
        raise
    except Exception as error:
        _raise(error, args)


@functools.cache
def _signature(entry: Entry) -> inspect.Signature:
    return inspect.signature(entry)


def _by_entry(entries: list[Entry], args: list[Any], kwargs: dict[str, Any]) -> Any:
    for entry in entries:
        try:
            _signature(entry).bind(*args, **kwargs)
        except TypeError:
            continue
        if (result := entry(*args, **kwargs)) is not NotImplemented:
            return effects.owned(result) if type(result) is list and is_traced(result) else result
    return NotImplemented


def _of_kind(table: dict[tuple[type, str], list[Entry]], owner: Any, name: str) -> list[Entry]:
    """Those of the class that defines it, and of its subclasses. A class further up means something else by it."""
    found: list[Entry] = []
    for kind in kind_of(owner).__mro__:
        found += table.get((kind, name), ())
        if name in vars(kind) and kind.__module__.partition(".")[0] not in ("builtins", "datetime", "pandas", "numpy"):
            break
    return found


def sample_of(x: Any) -> Any:
    """A constant of the same type. LookupError if none is known."""
    if type(x) in (tuple, list):
        return type(x)(map(sample_of, x))
    if type(x) is slice:
        return slice(*sample_of((x.start, x.stop, x.step)))
    if isinstance(x, Scalar):
        return x.kind(1) if issubclass(x.kind, (int, float, np.number, np.bool_)) else _SAMPLES[x.kind]
    if is_traced(x) or isinstance(x, Iterator):
        raise LookupError
    return x


def _check_types(function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> None:
    """Raises for the rows of this branch, if Python does for any values of these types."""
    if any(callable(x) for x in (*args, *kwargs.values())) or any(kind_of(x) in (list, set) for x in args):
        return
    try:
        function(*map(sample_of, args), **{name: sample_of(x) for name, x in kwargs.items()})
    except (TypeError, AttributeError) as error:
        if not any(isinstance(x, Scalar) and x.detail is not None for x in args) or any(map(is_missing, args)):
            _raise(error, args)
    except Exception:  # it depends on the values
        return


def _name_of(function: Any) -> str:
    module = (getattr(function, "__module__", None) or "builtins").lstrip("_").partition(".")[0]
    name = getattr(function, "__qualname__", getattr(function, "__name__", type(function).__name__))
    return f"{name}()" if module == "builtins" else f"{module}.{name}"


def _as_method(function: Any) -> tuple[Any, str] | None:
    if isinstance(function, Bound):
        return function.owner, function.name
    is_bound = isinstance(function, (BuiltinMethodType, MethodType, MethodWrapperType))
    if is_bound and function.__self__ is not None and not isinstance(function.__self__, (type, ModuleType)):
        return function.__self__, function.__name__
    return None


def _entries(function: Any) -> list[Entry]:
    try:
        return FUNCTIONS.get(function, [])
    except TypeError:  # it has no hash
        return []


def _only_moves(function: Any, args: list[Any]) -> bool:
    owner, name = _as_method(function) or (None, "")
    if function is functools.partial or (type(owner) is list and name == "append"):
        return True
    if type(owner) is dict and name in ("get", "pop"):
        return bool(args) and not is_traced(args[0])
    if any(isinstance(x, Traced) for x in args) or (function is operator.getitem and is_traced(args[1])):
        return False
    if any(function is known for known in (operator.add, operator.iadd, operator.getitem)):
        return all(type(x) in (tuple, list, dict) for x in args[: 1 if function is operator.getitem else 2])
    return any(function is known for known in _MOVERS) or (type(owner) in (list, dict) and name in _MOVING_METHODS)


def _call_of_one_case(function: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    method = _as_method(function)
    if isinstance(function, Traced) and not method:
        raise cannot("calling it")
    has_own_key = any(function is x for x in (min, max)) and isinstance(kwargs.get("key"), Interpreted)
    is_constant = not has_own_key and not is_traced((function, method, args, kwargs))
    if is_constant and not any(function is x for x in (map, filter)):
        return in_python(function, args, kwargs)
    if _only_moves(function, args):
        moved = in_python(function, args, kwargs)
        return tuple(moved) if isinstance(moved, (Iterator, ItemsView, ValuesView)) else moved
    if method:
        (owner, name), args = method, [method[0], *args]
        entries = _of_kind(METHODS, owner, name)
        what, plain = f"{kind_of(owner).__name__}.{name}", lambda x, /, *a, **k: getattr(x, name)(*a, **k)
    else:
        entries, what, plain = _entries(function), _name_of(function), function
    columns.offer(args)
    if (result := _by_entry(entries, args, kwargs)) is not NotImplemented:
        return result
    if entries or getattr(function, "__module__", "") == "_operator":
        _check_types(plain, args, kwargs)
    if not method and (result := columns.through(function, args, kwargs)) is not NotImplemented:
        return result
    if method and hasattr(kind_of(method[0]), "fit"):
        raise ExportError(f"{what} can be traced only on a whole table or column: call it once, on all rows")
    kinds = ", ".join(kind_of(x).__name__ for x in args[bool(method) :])
    raise cannot(f"{what} with ({kinds})" if entries else what)


def _listed(function: Any, x: Any) -> Any:
    if not isinstance(x, Generator):
        return x
    is_join = (_as_method(function) or (None, ""))[1] == "join"
    if isinstance(x, Keys) and not is_join and not any(function is known for known in _TAKING_KEYS):
        raise cannot(f"{_name_of(function)} with what dict.fromkeys gives (make that a list)")
    if any(function is known for known in (next, map, filter, *(() if x.is_over_list else _REDUCTIONS))):
        return x
    return collected(x, may_stop=any(function is known for known in _STOPPING_EARLY))


def call(function: Any, /, *given: Any, **kwargs: Any) -> Any:
    if function is print:
        if kwargs.get("file") not in (None, sys.stdout, sys.stderr):
            raise cannot("print to a file")
        return None
    args = [for_items(x) for x in given]
    if isinstance(function, Either):
        return by_case(lambda one: call(one, *args, **kwargs), function)
    if type(function) is functools.partial:
        return call(function.func, *function.args, *args, **{**function.keywords, **kwargs})
    if hasattr(function, "__objclass__") and args and isinstance(args[0], Traced):  # as `str.lower`
        return by_case(lambda x: _call_descriptor(function, x, args[1:], kwargs), args[0])
    if any(isinstance(x, StandIn) for x in (function, *args, *kwargs.values())):
        raise ExportError(_WHOLE_COLUMN)
    if not isinstance(function, Traced) and not _entries(function):
        for reader in READERS:
            if (result := reader(function, args, kwargs)) is not NotImplemented:
                return result
    if function is functools.partial or (_as_method(function) or (None, ""))[1] == "append":
        return _call_of_one_case(function, args, kwargs)

    def one_case(*all_args: Any) -> Any:
        if any(isinstance(x, Generator) for x in all_args):
            all_args = tuple(_listed(function, x) for x in all_args)
        named = dict(zip(kwargs, all_args[len(args) :], strict=True))
        return for_items(_call_of_one_case(function, list(all_args[: len(args)]), named))

    return by_case(one_case, *args, *kwargs.values())


def _call_descriptor(function: Any, owner: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    if not issubclass(kind_of(owner), function.__objclass__):
        _raise(TypeError(f"{_name_of(function)} is given another type"), [owner])
    return call(attribute(owner, function.__name__), *args, **kwargs)


def _attribute_of_one_case(owner: Any, name: str) -> Any:
    if isinstance(owner, StandIn):
        raise ExportError(_WHOLE_COLUMN)
    if not isinstance(owner, Traced):
        return in_python(getattr, [owner, name], {})
    if (result := _by_entry(_of_kind(ATTRIBUTES, owner, name), [owner], {})) is not NotImplemented:
        return result
    if not isinstance(owner, Scalar):
        if _of_kind(METHODS, owner, name):
            return Bound(owner, name)
        return call(getattr, owner, name)
    if not hasattr(owner.kind, name):
        _raise(AttributeError(f"{owner.kind.__name__} has no {name}"), [])
    if not callable(getattr(owner.kind, name)):
        raise cannot(f"{owner.kind.__name__}.{name}")
    return Bound(owner, name)


def attribute(owner: Any, name: str) -> Any:
    return for_items(by_case(lambda one: _attribute_of_one_case(one, name), owner))


def truth(x: Any) -> Rows:
    if type(x) is Generator:
        return True
    return held(x if kind_of(x) is bool else call(bool, x))  # type: ignore[no-any-return]
