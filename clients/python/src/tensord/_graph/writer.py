"""Turns the part of a graph that some outputs need into a pipeline's files."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

from tensord._descriptions import OperatorPort
from tensord._engine import operators
from tensord._graph.constants import write_constant
from tensord._graph.drift import Drift
from tensord._graph.nodes import Constant, Input
from tensord._graph.offers import offer_edges
from tensord._graph.settling import settled
from tensord._graph.value import Step, Value, needed_steps, op
from tensord._ports import port_names
from tensord._values.places import pointer_to

LONGEST_NAME = 60
# For what an operator gives, where its own name says little.
RESULT_WORDS = {"Assert": "checked", "Lookup": "id", "Stack": "columns", "Concat": "joined", "Bucketize": "bin"}
# For a constant whose input is only called x or x1.
OPERAND_WORDS = {"Add": "offset", "Sub": "offset", "Mul": "factor", "Div": "divisor", "Gather": "table"}


def identifier(text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_]+", "_", text)
    return name if re.match(r"[A-Za-z]|_+[A-Za-z0-9]", name) else f"c{name}"


def _copy(value: Value) -> Value:
    """A step that only gives a value a second name."""
    if value.ragged:
        return op("SequenceSlice", value)
    return op("Reshape", value, [0, *value.shape] if all(value.shape) else [0, 0])


def _float_that_all_cast_to(users: list[Step]) -> str | None:
    dtypes = {step.outputs[0].dtype if step.op == "Cast" else "" for step in users}
    return dtypes.pop() if len(dtypes) == 1 and next(iter(dtypes)).startswith("float") else None


class Plan:
    """The inputs and steps that the outputs need, with their names."""

    def __init__(self, outputs: Mapping[str, Value], settle: bool = True) -> None:
        self.outputs: dict[str, Value] = {}
        if settle:
            offer_edges(outputs.values())
        outputs, self._snaps, self.drift = settled(outputs) if settle else (outputs, [], Drift())
        for name, value in outputs.items():
            while _is_input_or_its_cast(value) or value in self.outputs.values():
                value = _copy(value)
            self.outputs[name] = value
        self.steps = needed_steps(self.outputs.values())
        self._taken = {label for label in self.outputs if identifier(label) == label}
        self.names: dict[Hashable, str] = {
            value: label if identifier(label) == label else self._fresh(label) for label, value in self.outputs.items()
        }
        self.inputs: dict[Input, dict[str, Any]] = {}
        """Each one's declaration, which the caller may add to."""
        self._declare_inputs()

    def _fresh(self, wanted: str) -> str:
        name = stem = identifier(wanted)[:LONGEST_NAME]
        number = 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name

    def _declare_inputs(self) -> None:
        users = defaultdict(list)
        for step in self.steps:
            for x in step.inputs.values():
                users[x].append(step)
        graph = self.steps[0].outputs[0].graph
        used = [(value, value.origin) for value in graph.inputs if value in users and isinstance(value.origin, Input)]
        own_names = {declared.label for _, declared in used if identifier(declared.label) == declared.label}
        own_names -= self._taken
        self._taken |= own_names
        spare_casts: set[Step] = set()
        for value, declared in used:
            label = declared.label
            name = label if label in own_names else self._fresh(f"{label}_in" if label in self.outputs else label)
            self.names[value] = self.names[declared] = name
            # The library computes with floats here, so the input can be one, and then it can have gaps.
            may_be_float = "int" in value.dtype and "unit" not in declared.keys and not declared.stays_integer
            as_float = may_be_float and _float_that_all_cast_to(users[value])
            if as_float:
                spare_casts.update(users[value])
                self.names.update({step.outputs[0]: name for step in users[value]})
            place = {} if name == label else {"from": pointer_to(label)}
            self.inputs[declared] = {"dtype": as_float or value.dtype, **_layout(declared), **place, **declared.keys}
        self.steps = [step for step in self.steps if step not in spare_casts]

    def _name_value(self, value: Value, step: Step, port: str) -> str:
        if value not in self.names:
            word = RESULT_WORDS.get(step.op) or re.sub(r"(?<=[a-z])(?=[A-Z])", "_", step.op.replace("NaN", "Nan"))
            self.names[value] = self._fresh(value.name or f"{value.stem}_{word if port == 'output' else port}".lower())
        return self.names[value]

    def _write_step(self, step: Step, constants: dict[str, Any], pipeline: str, files: dict[str, bytes]) -> Any:
        about = operators()[step.op]
        inputs, args = {}, dict(step.args)
        for position, (port, x) in enumerate(step.inputs.items()):
            if isinstance(x, Value):
                inputs[port] = self.names[x]
            elif x.is_bare and position > 0 and len(json.dumps(x.data)) <= LONGEST_NAME:
                args[port] = x.data
            else:
                word = OPERAND_WORDS.get(step.op, "operand") if re.fullmatch(r"x\d*", port) else port
                inputs[port] = self._write_constant(x, step, word, constants, pipeline, files)
        ports = port_names(about, len(inputs))
        in_order = list(inputs) == ports[: len(inputs)]
        outputs = [
            self._name_value(x, step, port) for x, port in zip(step.outputs, _names(about["outputs"]), strict=False)
        ]
        written = {"op": step.op, "inputs": list(inputs.values()) if in_order else inputs, "args": args}
        return {key: member for key, member in written.items() if member} | {"outputs": outputs}

    def _write_constant(
        self, x: Constant, step: Step, word: str, constants: dict[str, Any], pipeline: str, files: dict[str, bytes]
    ) -> str:
        if x.key not in self.names:
            self.names[x.key] = self._fresh(f"{step.outputs[0].stem}_{word}".lower())
        name = self.names[x.key]
        if name not in constants:
            stem, is_table = f"{pipeline}.{name}", step.op == "TreeEnsemble"
            constants[name] = x.data if x.is_bare else write_constant(x.data, stem, files, is_table)
        return name

    @property
    def snaps(self) -> list[str]:
        """After `write`, the names of the bools that say where a cell was snapped to an edge."""
        return list(dict.fromkeys(self.names[value] for value in self._snaps if value in self.names))

    def write(self, pipeline: str) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The file's inputs, constants, steps and outputs; and the files of its large constants."""
        constants: dict[str, Any] = {}
        files: dict[str, bytes] = {}
        steps = [self._write_step(step, constants, pipeline, files) for step in self.steps]
        inputs = {self.names[declared]: declaration for declared, declaration in self.inputs.items()}
        extra = {} if self.steps[0].outputs[0].graph.needs_every_field else {"extra_fields": "ignore"}
        labelled = {label: self.names[value] for label, value in self.outputs.items()}
        outputs = list(labelled) if list(labelled) == list(labelled.values()) else labelled
        return {**extra, "inputs": inputs, "constants": constants, "steps": steps, "outputs": outputs}, files


def _names(ports: list[OperatorPort]) -> list[str]:
    return [port["name"] for port in ports]


def _is_input_or_its_cast(value: Value) -> bool:
    """Such a value cannot take an output's name: the cast may turn out to be spare."""
    origin = value.origin
    if isinstance(origin, Input):
        return True
    source = origin.inputs.get("x")
    return origin.op == "Cast" and isinstance(source, Value) and isinstance(source.origin, Input)


def _layout(declared: Input) -> dict[str, Any]:
    if declared.ragged:
        return {"ragged": True, "shape": [-1, -1, *declared.shape]}
    return {"shape": [-1, *declared.shape]}


def _one_line(member: Any) -> str:
    return json.dumps(member, ensure_ascii=False).replace("\uffff", "\\uffff")


def document_text(document: Mapping[str, Any]) -> bytes:
    """JSON with a line for each input, constant, step and check."""
    members = []
    for key, member in document.items():
        text = _one_line(member)
        if member and key in ("inputs", "constants", "metadata"):
            lines = [f"    {_one_line(name)}: {_one_line(entry)}" for name, entry in member.items()]
            text = "{\n" + ",\n".join(lines) + "\n  }"
        elif member and key in ("steps", "checks"):
            text = "[\n" + ",\n".join(f"    {_one_line(entry)}" for entry in member) + "\n  ]"
        members.append(f'  "{key}": {text}')
    return ("{\n" + ",\n".join(members) + "\n}\n").encode()
