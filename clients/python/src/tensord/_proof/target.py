"""The pipeline under test, in this process or in a server, fed with data in the library's form."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tensord._arrays.exact import Array, is_from
from tensord._client.client import Client
from tensord._descriptions import PipelineDescription
from tensord._engine import Pipeline
from tensord._proof.forms import SparseRows, take
from tensord._proof.polars_rows import keeping_nan
from tensord._values.places import pointer_keys
from tensord._values.request import Outputs
from tensord.errors import TensordError
from tensord.ragged import Ragged

__all__ = ["Outputs", "Target"]

_LOCAL_ROWS = 8192
_REMOTE_ROWS = 1024


@dataclass
class Answers:
    accepted: list[int]
    outputs: Outputs  # for the accepted rows
    refused: dict[int, str]  # why, by row


class Target:
    def __init__(self, about: PipelineDescription, run: Callable[..., dict[str, Any]], batch_rows: int) -> None:
        self.inputs = {declared["name"]: declared for declared in about["inputs"]}
        self.output_names = [declared["name"] for declared in about["outputs"]]
        metadata = about.get("metadata")
        self.metadata: Mapping[str, Any] = metadata if isinstance(metadata, dict) else {}
        self.is_ragged = any(declared["ragged"] for declared in self.inputs.values())
        self.run_inputs = run
        self._errors = "skip" if about["row_wise"] else "raise"
        self._batch_rows = batch_rows

    @classmethod
    def in_process(cls, pipeline: Pipeline) -> "Target":
        return cls(pipeline.description, pipeline.run, _LOCAL_ROWS)

    @classmethod
    def served(cls, client: Client, name: str) -> "Target":
        """Every batch goes to the version that the server has now."""
        about, _ = client._describe(name)
        return cls(about, partial(client.pipeline, name, version=about["version"]), _REMOTE_ROWS)

    def column_of(self, name: str) -> str:
        """The label, as text, of the column or the key that an input stands for."""
        return str(self.metadata.get("columns", {}).get(name, ".".join(pointer_keys(self.inputs[name]))))

    def run(self, data: Any) -> Outputs:
        return self.run_inputs(self._inputs_from(data))

    def answers(self, data: Any, most_refusals: int | None = None) -> Answers:
        """Runs in batches. It stops early after `most_refusals`."""
        accepted: list[int] = []
        parts: list[Outputs] = []
        refused: dict[int, str] = {}
        while (start := len(accepted) + len(refused)) < len(data):
            rows = range(start, min(start + self._batch_rows, len(data)))
            try:
                part = self.run_inputs(self._inputs_from(take(data, rows)), errors=self._errors)
            except TensordError as error:
                if error.code == "too_large" and len(rows) > 1:
                    self._batch_rows = len(rows) // 2
                elif error.status in (413, 422):  # the fault is no single row's
                    refused |= dict.fromkeys(rows, str(error))
                else:
                    raise
            else:
                rejected = part.pop("rejected") if self._errors == "skip" else []
                refused |= {start + problem["record"]: problem["error"] for problem in rejected}
                accepted += [row for row in rows if row not in refused]
                parts.append(part)
            if most_refusals is not None and len(refused) >= most_refusals:
                refused = dict(list(refused.items())[:most_refusals])
                break
        outputs = {name: _joined([part[name] for part in parts]) for name in (parts[0] if parts else ())}
        return Answers(accepted, outputs, refused)

    def _inputs_from(self, data: Any) -> Any:
        if isinstance(data, SparseRows):
            matrix, lengths = data.matrix, np.diff(data.matrix.indptr)
            rows = {"indices": Ragged(matrix.indices.astype(np.int64), lengths), "values": Ragged(matrix.data, lengths)}
            return {name: rows[self.column_of(name)] for name in self.inputs}
        is_frame = is_from(data, "pandas", "DataFrame")
        if not is_frame and not (isinstance(data, list) and isinstance(data[0], Mapping)):
            return dict.fromkeys(self.inputs, keeping_nan(data))
        if not self.metadata.get("columns"):
            return keeping_nan(data)
        # The user said where some inputs lie in their events, and the library's data does not have them there.
        columns = {name: self.column_of(name) for name in self.inputs}
        if is_frame:
            by_text = {str(label): keeping_nan(column) for label, column in data.items()}
            return {name: by_text[label] for name, label in columns.items() if label in by_text}
        records = [{str(key): cell for key, cell in record.items()} for record in data]
        return {name: [record.get(label) for record in records] for name, label in columns.items()}


def _joined(parts: Sequence[Any]) -> Array | Ragged:
    if isinstance(parts[0], Ragged):
        return Ragged(np.concatenate([part.values for part in parts]), np.concatenate([part.lengths for part in parts]))
    return np.concatenate(parts)
