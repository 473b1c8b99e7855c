"""The pipeline under test, in this process or in a server, fed with data in the library's form."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensord._client.client import Client
from tensord._engine import Pipeline
from tensord._proof.forms import take
from tensord._values.arrays import Array, is_from
from tensord._values.places import pointer_keys
from tensord.errors import TensordError
from tensord.ragged import Ragged

Outputs = dict[str, Array | Ragged]

_LOCAL_ROWS = 8192
_REMOTE_ROWS = 1024
_REFUSALS = (400, 413, 422)


@dataclass
class Answers:
    accepted: list[int]
    outputs: Outputs  # for the accepted rows
    refused: dict[int, str]  # why, by row


class Target:
    def __init__(self, about: Mapping[str, Any], run: Callable[[Any], Outputs], batch_rows: int) -> None:
        self.inputs: dict[str, Any] = {declared["name"]: declared for declared in about["inputs"]}
        metadata = about.get("metadata")
        self.metadata: Mapping[str, Any] = metadata if isinstance(metadata, dict) else {}
        self.is_ragged = any(declared["ragged"] for declared in self.inputs.values())
        self.run_inputs = run
        self._batch_rows = batch_rows

    @classmethod
    def in_process(cls, pipeline: Pipeline) -> "Target":
        return cls(pipeline.description, pipeline.run, _LOCAL_ROWS)

    @classmethod
    def served(cls, client: Client, name: str) -> "Target":
        """Every batch goes to the version that the server has now."""
        client._descriptions.pop(f"pipelines/{name}", None)
        about = client._describe("pipelines", name)
        return cls(about, lambda inputs: client.pipeline(name, inputs, version=about["version"]), _REMOTE_ROWS)

    def column_of(self, name: str) -> str:
        """The label, as text, of the column or the key that an input stands for."""
        return str(self.metadata.get("columns", {}).get(name, ".".join(pointer_keys(self.inputs[name]))))

    def run(self, data: Any) -> Outputs:
        return self.run_inputs(self._inputs_from(data))

    def answers(self, data: Any, most_refusals: int | None = None) -> Answers:
        """Runs in batches, and halves those that are refused. It stops early after `most_refusals`."""
        rows = range(len(data))
        waiting = [rows[start : start + self._batch_rows] for start in reversed(rows[:: self._batch_rows])]
        accepted: list[int] = []
        parts: list[Outputs] = []
        refused: dict[int, str] = {}
        while waiting and len(refused) != most_refusals:
            batch = waiting.pop()
            try:
                parts.append(self.run(take(data, batch)))
                accepted += batch
            except (TensordError, ValueError) as error:
                if isinstance(error, TensordError) and error.status not in _REFUSALS:
                    raise
                if len(batch) == 1:
                    refused[batch[0]] = str(error.after_rows(batch[0]) if isinstance(error, TensordError) else error)
                else:
                    waiting += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
        outputs = {name: _joined([part[name] for part in parts]) for name in (parts[0] if parts else ())}
        return Answers(accepted, outputs, refused)

    def _inputs_from(self, data: Any) -> Any:
        is_frame = is_from(data, "pandas", "DataFrame")
        if not is_frame and not (isinstance(data, list) and isinstance(data[0], Mapping)):
            return dict.fromkeys(self.inputs, data)
        if not self.metadata.get("columns"):
            return data
        # The user said where some inputs lie in their events, and the library's data does not have them there.
        columns = {name: self.column_of(name) for name in self.inputs}
        if is_frame:
            by_text = {str(label): column for label, column in data.items()}
            return {name: by_text[label] for name, label in columns.items() if label in by_text}
        records = [{str(key): cell for key, cell in record.items()} for record in data]
        return {name: [record.get(label) for record in records] for name, label in columns.items()}


def _joined(parts: Sequence[Any]) -> Array | Ragged:
    if isinstance(parts[0], Ragged):
        return Ragged(np.concatenate([part.values for part in parts]), np.concatenate([part.lengths for part in parts]))
    return np.concatenate(parts)
