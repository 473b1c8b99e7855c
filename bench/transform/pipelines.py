"""Row-wise forms of the shipped pipelines, as `transform` needs them. They share the shipped steps and constants."""

import json
from typing import Any

from bench.peers.recipes import COUNTS, FIELDS, TAGS
from bench.service.workloads import LONGEST_HISTORY
from bench.settings import PIPELINES

Document = dict[str, Any]

COUNT_COLUMNS = [f"count_{number}" for number in range(COUNTS)]
ID_COLUMNS = [f"id_{number}" for number in range(FIELDS - COUNTS)]


def _shipped(name: str) -> Document:
    document: Document = json.loads((PIPELINES / f"{name}.json").read_text())
    document.pop("example")
    return document | {"row_wise": True}


def _steps_giving(document: Document, *outputs: str) -> list[Document]:
    by_output = {step["outputs"][0]: step for step in document["steps"]}
    return [by_output[output] for output in outputs]


def criteo_lines() -> Document:
    """Stops before the ids are laid out by feature."""
    document = _shipped("criteo")
    across_records = _steps_giving(document, "by_feature", "sparse")
    steps = [step for step in document["steps"] if step not in across_records]
    return document | {"steps": steps, "outputs": ["dense", "ids"]}


def criteo_columns() -> Document:
    """The counts are integers and the ids hex strings, each in its own column with nulls."""
    document = criteo_lines()
    inputs: Document = {name: {"dtype": "int64", "shape": [-1], "default": 0} for name in COUNT_COLUMNS}
    inputs |= {name: {"dtype": "string", "shape": [-1], "default": ""} for name in ID_COLUMNS}
    steps = [
        {"op": "Stack", "inputs": COUNT_COLUMNS, "args": {"axis": 1}, "outputs": ["counts"]},
        *_steps_giving(document, "shifted", "real", "dense"),
        {"op": "Stack", "inputs": ID_COLUMNS, "args": {"axis": 1}, "outputs": ["id_text"]},
        *_steps_giving(document, "wide_ids", "wrapped_ids", "ids"),
    ]
    return document | {"inputs": inputs, "steps": steps}


def din() -> Document:
    """A record keeps its candidates as a ragged row, beside one copy of its history at a fixed length."""
    document = _shipped("din")
    document["constants"]["tag_vocabulary"] = TAGS
    for step in _steps_giving(document, "user_items", "user_categories"):
        step["args"]["max_length"] = LONGEST_HISTORY
    steps = [
        *_steps_giving(document, "words", "seen", "user_items", "seen_categories", "user_categories", "user_bias"),
        {"op": "Gather", "inputs": ["item_category", "candidates"], "outputs": ["target_categories"]},
        *_steps_giving(document, "tag_words", "tag_ids", "tag_vectors", "user_tags"),
    ]
    outputs = ["user_items", "user_categories", "user_bias", "user_lengths", "target_categories", "user_tags"]
    return document | {"steps": steps, "outputs": outputs}


def history() -> Document:
    return _shipped("history")
