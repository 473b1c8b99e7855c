"""The values and steps of the pipeline that is being built, and the one place where steps are made."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._engine import operators, run_operator
from tensord._graph.nodes import Constant, Input, dtype_name, numpy_dtype
from tensord._ports import port_names
from tensord.errors import ExportError, TensordError
from tensord.ragged import Ragged


@dataclass(eq=False)
class Step:
    op: str
    inputs: dict[str, Value | Constant]
    args: dict[str, Any]
    outputs: list[Value] = field(default_factory=list)
    is_seamless: bool = False
    """It compares only to choose between formulas that meet, so either side of its edge will do."""
    maker: str = ""
    """The class of the transformer that it is a part of, for messages."""
    is_own: bool = False
    """The function itself calls this operator, so it rounds alike in both."""
    limit: tuple[float, str] | None = None
    """For an Identity: the most that its cells may drift, and the message for a record in which one may go further."""

    @property
    def operands(self) -> dict[str, Any]:
        """The inputs as `op` takes them, to make the step again."""
        return {port: x.data if isinstance(x, Constant) else x for port, x in self.inputs.items()}

    @property
    def is_approximate(self) -> bool:
        return operators()[self.op]["approximate"] and not self.is_own


@dataclass
class Curve:
    """The library's own way to an approximate value: `function(position, cells)` of each column of `source`."""

    source: Value
    function: Callable[[int, Array], Array]


@dataclass(eq=False)
class Graph:
    inputs: list[Value] = field(default_factory=list)
    steps: dict[Hashable, Step] = field(default_factory=dict)
    """In the order of their making, under what they compute, so that none is made twice."""
    needs_every_field: bool = False
    """The library makes features of any field, so a record with one that no input reads must be refused."""
    refuses_doubt: bool = False
    """A row in which a mixture of columns may be on either side of an edge is refused, and not snapped to the edge."""
    has_model: bool = False
    """Its scores may be small sums of large terms, which the library adds in another order."""
    varies_with_batch: bool = False
    """The library may give a record another result in a batch. The graph gives its result alone."""
    stores_zeros: bool = False
    """The model tells a 0 that a sparse row stores from an entry that it lacks."""
    needs_bits: bool = False
    """A wrapper or a function computes on with a model's result. It may widen a float32 or magnify its last bits, so
    the library's own are worth slower steps."""
    requirements: dict[Value, str] = field(default_factory=dict)
    """What must be true of each record, whichever columns reach the outputs; with the message for one that fails."""
    maker: str = ""
    """That of the steps that are made now."""


@dataclass(eq=False, repr=False)
class Value:
    """Its first axis is the records. Arithmetic does not promote: a number or an array takes the Value's dtype."""

    graph: Graph
    origin: Input | Step
    dtype: str
    shape: tuple[int, ...]
    """Of one row or, if ragged, of one item."""
    ragged: bool
    stem: str
    """The user's name for what it comes from, which starts its own name."""
    may_differ: Array
    """Whether it may differ from the library's within the bound: one bool, or one for each column of [B,K]."""
    name: str | None = None
    precision: str = "float64"
    """The narrowest float that an approximate value has been on its way."""
    is_rounded_otherwise: bool = False
    """Its own step may differ from the library, even on equal operands."""
    is_sure: Value | None = None
    """[B]: the rows in which that step cannot differ after all."""
    curve: Curve | None = None

    __array_ufunc__ = None  # so that `array * value` comes here

    @staticmethod
    def of_input(graph: Graph, declared: Input) -> Value:
        value = Value(graph, declared, declared.dtype, declared.shape, declared.ragged, declared.label, np.array(False))
        graph.inputs.append(value)
        return value

    def __repr__(self) -> str:
        sizes = ["B", *["-1"] * self.ragged, *map(str, self.shape)]
        return f"<{self.name or self.stem}: {self.dtype} [{','.join(sizes)}]>"

    def __bool__(self) -> bool:
        raise TypeError("a Value has no truth until the pipeline runs")

    def named(self, name: str) -> Value:
        if isinstance(self.origin, Step):
            self.name = self.stem = name
        return self

    def approximate(self, is_sure: Value | None = None) -> Value:
        self.may_differ, self.is_rounded_otherwise, self.is_sure = np.array(True), True, is_sure
        self.precision = _narrowest([self.precision, self.dtype])
        return self

    def following(self, source: Value, function: Callable[[int, Array], Array]) -> Value:
        """Gives the library's own function, where that is not NumPy's for each step. Edges are pulled back by it."""
        self.curve = Curve(source, function)
        return self

    def seamless(self) -> Value:
        """Marks a comparison whose two sides lead to the same result at its edge."""
        if isinstance(self.origin, Step):
            self.origin.is_seamless = True
        return self

    def cast(self, dtype: Any) -> Value:
        name = dtype_name(dtype)
        return self if name == self.dtype else op("Cast", self, to=name)

    def operand(self, other: Any) -> Any:
        """`other` in this dtype. A finite scalar stays a plain number, which reads better in the file."""
        if isinstance(other, Value):
            return other
        with np.errstate(over="ignore"):
            array = np.asarray(other, numpy_dtype(self.dtype))
        if array.ndim or (array.dtype.kind == "f" and not math.isfinite(array)):
            return array
        return float(str(array)) if self.dtype == "float32" else array.item()

    def _with(self, name: str, other: Any) -> Value:
        return op(name, self, self.operand(other))

    def _after(self, name: str, other: Any) -> Value:
        return op(name, self.operand(other), self)

    def equals(self, other: Any) -> Value:
        return self._with("Equal", other)

    def __add__(self, other: Any) -> Value:
        return self._with("Add", other)

    def __radd__(self, other: Any) -> Value:
        return self._after("Add", other)

    def __sub__(self, other: Any) -> Value:
        return self._with("Sub", other)

    def __rsub__(self, other: Any) -> Value:
        return self._after("Sub", other)

    def __mul__(self, other: Any) -> Value:
        return self._with("Mul", other)

    def __rmul__(self, other: Any) -> Value:
        return self._after("Mul", other)

    def __truediv__(self, other: Any) -> Value:
        return self._with("Div", other)

    def __rtruediv__(self, other: Any) -> Value:
        return self._after("Div", other)

    def __mod__(self, other: Any) -> Value:
        return self._with("Mod", other)

    def __and__(self, other: Any) -> Value:
        return self._with("And", other)

    def __or__(self, other: Any) -> Value:
        return self._with("Or", other)

    def __xor__(self, other: Any) -> Value:
        return self._with("Xor", other)

    def __lt__(self, other: Any) -> Value:
        return self._with("Less", other)

    def __le__(self, other: Any) -> Value:
        return self._with("LessOrEqual", other)

    def __gt__(self, other: Any) -> Value:
        return self._with("Greater", other)

    def __ge__(self, other: Any) -> Value:
        return self._with("GreaterOrEqual", other)

    def __neg__(self) -> Value:
        return op("Neg", self)

    def __abs__(self) -> Value:
        return op("Abs", self)

    def __invert__(self) -> Value:
        return op("Not", self)


def op(name: str, /, *inputs: Any, **keywords: Any) -> Value:
    """Adds a step. An input is a Value, None, a NumPy array or plain values; keywords are inputs or args."""
    return ops(name, 1, *inputs, **keywords)[0]


def ops(name: str, count: int, /, *inputs: Any, **keywords: Any) -> tuple[Value, ...]:
    """The same for the first `count` outputs."""
    return _add_step(name, count, inputs, keywords, is_own=False)


def own_ops(name: str, count: int, /, *inputs: Any, **keywords: Any) -> tuple[Value, ...]:
    """The same for a call of `tensord.ops`."""
    return _add_step(name, count, inputs, keywords, is_own=operators()[name]["approximate"])


def _add_step(
    name: str, count: int, inputs: tuple[Any, ...], keywords: dict[str, Any], is_own: bool
) -> tuple[Value, ...]:
    ports = port_names(operators()[name], len(inputs) + len(keywords))
    given = dict(zip(ports[: len(inputs)], inputs, strict=True))
    given |= {port: keywords.pop(port) for port in ports if port in keywords}
    operands = {port: x if isinstance(x, Value) else Constant(x) for port, x in given.items() if x is not None}
    args = {key: _plain(arg) for key, arg in keywords.items() if arg is not None}

    graph = _values(operands)[0].graph
    identities = tuple((port, x if isinstance(x, Value) else x.key) for port, x in operands.items())
    key = name, identities, json.dumps(args, sort_keys=True), count, is_own
    if key not in graph.steps:
        graph.steps[key] = _make_step(Step(name, operands, args, maker=graph.maker, is_own=is_own), count)
    return tuple(graph.steps[key].outputs)


def is_text(x: Value, text: str) -> Value:
    """Whether each string is `text`. All such tests of one value share a Lookup, whose vocabulary grows with them."""
    key, steps = ("shared Lookup", x), x.graph.steps
    if key not in steps:
        inputs: dict[str, Value | Constant] = {"x": x, "vocabulary": Constant(np.array([text], object))}
        steps[key] = _make_step(Step("Lookup", inputs, {}, maker=x.graph.maker), 1)
    lookup = steps[key]
    vocabulary = lookup.inputs["vocabulary"]
    assert isinstance(vocabulary, Constant)
    texts = vocabulary.data.tolist()
    if text not in texts:
        texts.append(text)
        lookup.inputs["vocabulary"] = Constant(np.array(texts, object))
    return lookup.outputs[0].equals(texts.index(text) + 1)  # 0 is for any other text


def require(x: Value, condition: Value, message: str) -> Value:
    """`x`, in a pipeline that refuses the records for which `condition` is false."""
    return op("Assert", x, condition, message=message)


def drifting_at_most(x: Value, most: float, message: str) -> Value:
    """`x`, in a pipeline that refuses the records in which it could be further than `most` from the library's."""
    limited = op("Identity", x)
    assert isinstance(limited.origin, Step)
    limited.origin.limit = most, message
    return limited


def needed_steps(values: Iterable[Value]) -> list[Step]:
    """In the order of their making."""
    values = list(values)
    steps, needed = values[0].graph.steps.values(), {value.origin for value in values}
    for step in reversed(steps):
        if step in needed:
            needed.update(x.origin for x in _values(step.inputs))
    return [step for step in steps if step in needed]


def approximate_steps(value: Value) -> str:
    """The transformers whose last bits reach a value, for a message."""
    steps = [step for step in needed_steps([value]) if step.outputs[0].is_rounded_otherwise]
    return " and ".join(dict.fromkeys(step.maker or step.op for step in steps))


def is_elementwise(operator: str) -> bool:
    return operators()[operator]["subject"] in ("math", "logic")


def _narrowest(dtypes: list[str]) -> str:
    return min(dtype for dtype in ["float64", *dtypes] if dtype.startswith("float"))


def _plain(arg: Any) -> Any:
    if isinstance(arg, np.dtype):
        return dtype_name(arg)
    return arg.tolist() if isinstance(arg, (np.ndarray, np.generic)) else arg


def _values(operands: Mapping[str, Value | Constant]) -> list[Value]:
    return [x for x in operands.values() if isinstance(x, Value)]


def _no_rows(x: Value | Constant) -> Any:
    if isinstance(x, Constant):
        return x.data
    if isinstance(x.origin, Input) and x.origin.problem:
        raise ExportError(x.origin.problem)
    empty = np.empty((0, *x.shape), numpy_dtype(x.dtype))
    return Ragged(empty, []) if x.ragged else empty


def _make_step(step: Step, count: int) -> Step:
    """The engine gives the outputs' types, by running the step on no records."""
    try:
        results = run_operator(step.op, {port: _no_rows(x) for port, x in step.inputs.items()}, step.args)
    except TensordError as error:
        raise ExportError(f"{step.op}: {error}") from error
    sources = _values(step.inputs)
    stem = sources[0].stem
    if any(x.stem != stem for x in sources) and not stem.endswith("_etc"):
        stem += "_etc"
    for result in list(results.values())[:count]:
        ragged = isinstance(result, Ragged)
        array = result.values if isinstance(result, Ragged) else result
        if array.ndim == 0 or len(result) != 0:
            raise ExportError(f"{step.op} here does not give a row for each record, so it looks across rows")
        shape = array.shape[1:]
        may_differ = _may_differ(step, None if ragged else shape)
        value = Value(sources[0].graph, step, dtype_name(array.dtype), shape, ragged, stem, may_differ)
        if may_differ.any():
            value.precision = _narrowest([value.dtype, *(x.precision for x in sources if x.may_differ.any())])
        step.outputs.append(value.approximate() if step.is_approximate else value)
    return step


def _may_differ(step: Step, shape: tuple[int, ...] | None) -> Array:
    """Follows each column of [B,K] where that is easy, so that a logarithm does not loosen its neighbours' proof."""
    sources = _values(step.inputs)
    anywhere = step.is_approximate or any(x.may_differ.any() for x in sources)
    indices = step.inputs.get("indices")
    picks_columns = step.op == "Gather" and step.args.get("axis") == 1 and sources[0].may_differ.ndim
    if picks_columns and isinstance(indices, Constant) and np.ndim(indices.data) <= 1:
        return np.asarray(sources[0].may_differ[indices.data])
    if not anywhere or step.is_approximate or shape is None or len(shape) != 1:
        return np.array(anywhere)
    if step.op in ("Stack", "Concat"):
        return np.concatenate([np.broadcast_to(x.may_differ, x.shape or 1) for x in sources])
    if is_elementwise(step.op) and all(x.shape == shape for x in sources):
        return np.asarray(np.any([np.broadcast_to(x.may_differ, shape) for x in sources], axis=0))
    return np.array(True)
