"""The entries that go through a fixed number of items: min, max, sum, any, all, in, next, map and filter."""

import functools
import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from tensord._trace.per_value import flow
from tensord._trace.per_value.branching import Junction, branch, by_case
from tensord._trace.per_value.calls import function
from tensord._trace.per_value.dispatch import call, cannot, truth
from tensord._trace.per_value.identities import is_same_item
from tensord._trace.per_value.items import Body, Generator, collected, each
from tensord._trace.per_value.numbers import is_number
from tensord._trace.per_value.rows import others
from tensord._trace.per_value.scalars import Scalar, cases_of, either, kind_of, narrowed
from tensord._trace.per_value.spelling import Spelling

_NOTHING = object()


def _folded(items: Any, start: Any, step: Callable[[Any, Any], Any]) -> Any:
    state, total = flow.current(), start
    before = state.alive

    def add(item: Any) -> None:
        nonlocal total
        alive = state.alive
        total = either(alive is before or alive, step(narrowed(total), item), total)

    each(items, add)
    return narrowed(total)


def _extreme(is_better: Any, *args: Any, key: Any = None, default: Any = _NOTHING) -> Any:
    """The first stays unless a later one is better, so a NaN wins only from the first place."""
    if len(args) == 1 and isinstance(args[0], Scalar):
        return NotImplemented

    def step(best: Any, item: Any) -> Any:
        pair = item if key is None else (item, call(key, item))
        if best is _NOTHING:
            return pair
        rows = truth(call(is_better, *((pair, best) if key is None else (pair[1], best[1]))))
        return either(rows, pair, best)

    def result(best: Any) -> Any:
        if best is _NOTHING:
            flow.raises(default is _NOTHING, ValueError, "min or max is given no items")
            return default
        return best if key is None else best[0]

    items = args[0] if len(args) == 1 else args
    return by_case(result, _folded(items, _NOTHING, lambda best, item: by_case(lambda x: step(x, item), best)))


function(min)(functools.partial(_extreme, operator.lt))
function(max)(functools.partial(_extreme, operator.gt))


@function(sum)
def _sum(items: Any, /, start: Any = 0) -> Any:
    floats = 0

    def add(total: Any, item: Any) -> Any:
        nonlocal floats
        floats += any(kind_of(x) is float for _, x in cases_of(item))
        if floats > 2 and sys.version_info >= (3, 12):
            raise cannot("sum of floats, which this Python compensates for rounding (use +),")
        return call(operator.add, total, item)

    return NotImplemented if isinstance(items, Scalar) else _folded(items, start, add)


def _first(items: Any, body: Callable[[Junction, Any], object], otherwise: Callable[[], Any]) -> Any:
    junction = Junction()

    def search() -> Any:
        each(items, functools.partial(body, junction))
        return otherwise()

    junction.run(search)
    return junction.close()


def _decided_by(decisive: bool, items: Any, /) -> Any:
    def test(junction: Junction, item: Any) -> None:
        rows = truth(item)
        branch(rows if decisive else others(rows), lambda: junction.leave(decisive), lambda: None)

    return NotImplemented if isinstance(items, Scalar) else _first(items, test, lambda: not decisive)


function(any)(functools.partial(_decided_by, True))
function(all)(functools.partial(_decided_by, False))


@function(operator.contains)
def _has(items: Any, wanted: Any) -> Any:
    if not isinstance(items, Generator):
        return NotImplemented
    return _decided_by(True, Generator(items, lambda item, body: body(is_same_item(item, wanted))))


@function(next)
def _next(items: Any, default: Any = _NOTHING, /) -> Any:
    def otherwise() -> Any:
        flow.raises(default is _NOTHING, StopIteration, "next finds no item")
        return default

    if not isinstance(items, Generator):
        return NotImplemented
    if not items.is_over_list:
        return _first(items, Junction.leave, otherwise)
    words = collected(items, may_stop=True)
    return branch(truth(call(len, words)), lambda: call(operator.getitem, words, 0), otherwise)


def source_of(items: Any) -> Any:
    """What a generator goes through: the letters of a text are a list."""
    return call(list, items) if isinstance(items, Scalar) and items.kind is str else items


def generator_of(items: Any, turn: Callable[[Any, Body], object]) -> Generator:
    is_word = isinstance(items, Scalar) and items.kind is str and items.value.ragged
    return Generator(Scalar(Spelling, items.value) if is_word else source_of(items), turn)


@function(map)
def _map(change: Any, items: Any, /, *more: Any) -> Any:
    if more:
        return Generator(call(zip, items, *more), lambda item, body: body(call(change, *item)))
    return generator_of(items, lambda item, body: body(call(change, item)))


@function(filter)
def _filter(test: Any, items: Any, /) -> Any:
    def turn(item: Any, body: Body) -> None:
        branch(truth(item if test is None else call(test, item)), lambda: body(item), lambda: None)

    return generator_of(items, turn)


def _on_array(reduce: Callable[[list[Any]], Any], a: Any) -> Any:
    """NumPy makes an array of a few numbers first."""

    def one_case(*items: Any) -> Any:
        if not all(map(is_number, items)):
            flow.refuses(True, "a value is missing, or is no number")
        dtype = np.result_type(*map(kind_of, items))
        if dtype not in (np.int64, np.float64):
            raise cannot(f"NumPy's reduction of a list of {dtype}")
        return reduce([call(dtype.type, x) for x in items])

    is_short = type(a) in (list, tuple) and 0 < len(a) < 8  # it adds more in another order
    return by_case(one_case, *a) if is_short else NotImplemented


def _reduced(ufunc: np.ufunc) -> Callable[[list[Any]], Any]:
    return lambda items: functools.reduce(functools.partial(call, ufunc), items)


def _mean(items: list[Any]) -> Any:
    return call(np.divide, _reduced(np.add)([call(np.float64, x) for x in items]), len(items))


function(np.sum)(functools.partial(_on_array, _reduced(np.add)))
function(np.min, np.amin)(functools.partial(_on_array, _reduced(np.minimum)))
function(np.max, np.amax)(functools.partial(_on_array, _reduced(np.maximum)))
function(np.mean)(functools.partial(_on_array, _mean))
