"""A converted object as a pipeline's files, in memory."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensord._engine import Pipeline, load_files
from tensord._export.reading import Keys, csv_keys, with_user_keys
from tensord._graph import GAP, Input, Sparse, Table, Value, require
from tensord._graph.value import approximate_steps, needed_steps
from tensord._graph.writer import Plan, document_text
from tensord._proof.compare import RELATIVE_BOUNDS, SCORES
from tensord._proof.forms import Records, SparseMatrix, form_of, has_gaps
from tensord._proof.probes import ColumnHints
from tensord._trace.cells import LIST_GAPS, NOT_A_TIME
from tensord._trace.integers import keep_digits
from tensord.errors import ExportError, TensordError


@dataclass
class Predicted:
    """A model's outputs, and its features if they are an output too."""

    values: Mapping[str, Value]
    features: Table | None
    classes: list[Any] | None


Converted = Table | Value | Mapping[str, Value] | Predicted
MOST_FEATURE_NAMES = 100_000  # each description of the pipeline carries them
GAP_DEFAULTS = {"string": GAP, "float16": "NaN", "float32": "NaN", "float64": "NaN"}


def _outputs(result: Converted, dense: bool) -> dict[str, Value]:
    if isinstance(result, Predicted):
        return {**({} if result.features is None else _outputs(result.features, dense)), **result.values}
    if isinstance(result, Mapping):
        labelled = {str(label): value for label, value in result.items()}
        if len(labelled) < len(result):
            raise ExportError("two of the result's labels are the same as text, as 1 and '1' are; rename one of them")
        return labelled
    if isinstance(result, Value):
        return {"features": result}
    if result.is_sparse and not dense:
        rows: Sparse = result.rows()
        return {"indices": rows.indices, "values": rows.values}
    return {"features": result.column(0) if result.is_vector else result.matrix()}


def _with_requirements(outputs: dict[str, Value]) -> dict[str, Value]:
    checked = dict(outputs)
    for name, value in outputs.items():
        for condition, message in value.graph.requirements.items():
            checked[name] = require(checked[name], condition, message)
        checked[name].may_differ, checked[name].precision = value.may_differ, value.precision
    return checked


def _feature_count(result: Table | Value | Mapping[str, Value]) -> int:
    if isinstance(result, Table):
        return result.width
    values = result.values() if isinstance(result, Mapping) else [result]
    return sum(int(np.prod(value.shape)) for value in values)


def _approximate(outputs: Mapping[str, Value]) -> dict[str, Any]:
    return {
        name: True if value.may_differ.all() else np.flatnonzero(value.may_differ).tolist()
        for name, value in outputs.items()
        if value.may_differ.any()
    }


def _scores_behind(labels: Value) -> Value | None:
    """The last approximate floats that are turned into something else on the way to the labels."""
    for step in reversed(needed_steps([labels])):
        floats = [x for x in step.inputs.values() if isinstance(x, Value) and x.dtype.startswith("float")]
        if floats and floats[0].may_differ.any() and not step.outputs[0].dtype.startswith("float"):
            return floats[0]
    return None


class Draft:
    def __init__(self, name: str, result: Converted, dense: bool) -> None:
        self.name = name
        outputs = _outputs(result, dense)
        if not outputs:
            raise ExportError("the result has no outputs")
        outputs = _with_requirements(outputs)
        keep_digits(outputs.values())
        self._plan = Plan(outputs)
        self.metadata: dict[str, Any] = {}
        if (features := result.features if isinstance(result, Predicted) else result) is not None:
            self.metadata["n_features"] = _feature_count(features)
        if isinstance(result, Predicted) and result.classes:
            self.metadata["classes"] = result.classes
        if approximate := _approximate(self._plan.outputs):
            self.metadata["approximate"] = approximate
            self.metadata["settled"] = True  # else the engine warns of each edge that such a value meets
        loose = {name: self._plan.outputs[name] for name in approximate}
        labels = loose.get("predict") if isinstance(result, Predicted) else None
        if labels is not None and ("classes" in self.metadata or not labels.dtype.startswith("float")):
            self.metadata["ties"] = RELATIVE_BOUNDS.get(labels.precision, 0)
            if (scores := _scores_behind(labels)) is not None:
                loose[SCORES] = scores
        self.loose = loose
        """The approximate outputs, and the scores that choose approximate labels."""
        if narrower := {name: x.precision for name, x in loose.items() if x.precision != x.dtype == "float64"}:
            self.metadata["precision"] = narrower

    def _note(self, key: str, declared: Input, value: Any) -> None:
        self.metadata.setdefault(key, {})[self._plan.names[declared]] = value

    def name_features(self, names: Sequence[Any] | None) -> None:
        if names is not None and len(names) == self.metadata.get("n_features", -1) <= MOST_FEATURE_NAMES:
            self.metadata["feature_names"] = list(map(str, names))

    @property
    def hints(self) -> dict[Any, ColumnHints]:
        sources = [source for declared in self._plan.inputs for source in declared.sources]
        return {source.label: ColumnHints(source.gap, source.offered, source.offered_rows) for source in sources}

    def allow_gaps(self, labels: set[Any]) -> None:
        """Gives a default that stands for a gap to the inputs of these columns, where their dtype has one."""
        for declared, declaration in self._plan.inputs.items():
            sources = [source for source in declared.sources if source.label in labels]
            gap: object = (
                int(NOT_A_TIME) if "unit" in declaration else declared.gap or GAP_DEFAULTS.get(declaration["dtype"])
            )
            if declared.ragged:
                gap = LIST_GAPS.get(declared.dtype)
            if isinstance(declared.gap, float):  # else a null that polars refuses would be read as NaN, which it takes
                declaration.setdefault("default", gap)
            if not sources or gap is None:
                continue
            declaration.setdefault("item_default" if declared.shape else "default", gap)
            self._note("gaps", declared, "None" if any(source.gap is None for source in sources) else "NaN")

    def read_as(self, sample: Any, csv_library: str | None) -> None:
        """Lets a record lack only a field in which the sample has gaps. What reads dicts takes any key's absence."""
        form = form_of(sample, any(declared.ragged for declared in self._plan.inputs))
        for declared, declaration in self._plan.inputs.items():
            if isinstance(form, (Records, SparseMatrix)) or declared.shape:
                continue
            [source] = declared.sources
            cells = form.cells(source.label)
            if declared.ragged and not has_gaps(cells):  # not every step can tell a list that stands for a gap
                declaration.pop("default", None)
            if "default" in declaration:
                declaration["optional"] = "in_records" if has_gaps(cells) else False
            declaration.update(csv_keys(csv_library, cells, source.offered))

    def add_keys(self, keys_by_column: Mapping[str, Mapping[str, Any]]) -> None:
        for declared, declaration in self._plan.inputs.items():
            keys = keys_by_column.get(declared.label, {})
            self._plan.inputs[declared] = with_user_keys(declared.label, declaration, keys)
            if "from" in keys:
                self._note("columns", declared, declared.label)

    @property
    def declarations(self) -> dict[str, tuple[str, Keys]]:
        """By the input's name, with its column's label."""
        return {self._plan.names[declared]: (declared.label, keys) for declared, keys in self._plan.inputs.items()}

    def reader_files(self, inputs: Mapping[str, Keys]) -> dict[str, bytes]:
        """A pipeline whose outputs are these inputs, as it reads them."""
        document = {"format": 1, "row_wise": True, "extra_fields": "ignore", "inputs": inputs, "steps": []}
        metadata = {"columns": self.metadata.get("columns", {})}
        return {f"{self.name}.json": document_text(document | {"outputs": list(inputs), "metadata": metadata})}

    def files(self, **more: Any) -> dict[str, bytes]:
        """`more` are further keys of the file. Its own comes first."""
        body, constants = self._plan.write(self.name)
        document = {"format": 1, "row_wise": True, **body, "metadata": self.metadata}
        document |= {key: value for key, value in more.items() if value}
        if "checks" not in more:
            # Until the proof gives it checks, the engine would take a vocabulary such as [" "] for a slip of the hand.
            no_records: dict[str, Any] = {"inputs": {name: [] for name in document["inputs"]}}
            document["checks"] = [{"request": no_records, "outputs": {next(iter(document["outputs"])): []}}]
        try:
            text = document_text(document)
        except (UnicodeEncodeError, TypeError) as cause:
            raise ExportError(f"a value cannot be written as JSON: {cause}") from cause
        return {f"{self.name}.json": text, **constants}

    def approximate_steps(self, output: str) -> str:
        return approximate_steps(self._plan.outputs[output])

    def drift_files(self) -> dict[str, bytes] | None:
        """A pipeline of the approximate outputs, and of each one's NAME_drift. None if there is no such output."""
        outputs: dict[str, Value] = {}
        for name, value in self.loose.items():
            if (drift := self._plan.drift.of(value)) is not None:
                outputs |= {name: value, f"{name}_drift": drift}
        if not outputs:
            return None
        twin = copy.copy(self)
        twin._plan = Plan(outputs, settle=False)
        for declared, declaration in twin._plan.inputs.items():
            twin._plan.inputs[declared] = self._plan.inputs[declared] | declaration
        return twin.files()

    def snaps(self) -> Pipeline | None:
        """The same steps, with outputs that say in which rows a value was snapped to an edge."""
        return loaded(self.files(outputs=self._plan.snaps)) if self._plan.snaps else None


def loaded(files: Mapping[str, bytes]) -> Pipeline:
    try:
        return load_files(files)
    except TensordError as cause:
        raise ExportError(f"the pipeline does not load: {cause}") from cause
