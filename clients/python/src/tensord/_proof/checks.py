"""A file's `checks`: a few probes, with the library's answers. None is a row of the sample, but a cell may be real."""

import json
import math
from collections.abc import Callable, Hashable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._descriptions import Declaration
from tensord._proof.compare import Pair, pairs_of
from tensord._proof.example import made_up_example
from tensord._proof.forms import Matrix, Row, SparseMatrix, is_gap, spread
from tensord._proof.probes import Hints, Probes
from tensord._proof.target import Outputs, Target
from tensord._proof.trial import Trial
from tensord._values.json_text import JsonWriter
from tensord.ragged import Ragged

MOST_CHECKS = 20
_USUAL_BYTES = 16_000  # of all checks together; but one check is kept up to the next size
_MOST_BYTES = 100_000

Json = dict[str, Any]


def checks_and_example(
    trial: Trial, probes: Probes, hints: Hints, kinds: Sequence[Sequence[Row]]
) -> tuple[list[Json], Json | None]:
    """`kinds` are lists of probes. The checks take from each in turn, and pass over those that are refused."""
    turns = zip_longest(*(spread(changes, MOST_CHECKS) for changes in kinds))
    candidates: list[Row] = [{}, *(change for turn in turns for change in turn if change)]
    checks: list[Json] = []
    example = None
    size = 0
    for change in _not_in_sample(probes, trial.steady(probes, candidates)):
        data = probes.build([change])
        request = {"inputs": _inputs(trial.target, probes, change, data)}
        if any(check["request"] == request for check in checks):
            continue
        found = _checks_of(trial, change, data, request)
        if found and example is None and len(json.dumps(request)) <= _MOST_BYTES:
            example = made_up_example(trial.target, probes.form, hints, request["inputs"])
        size += len(json.dumps(found))
        if size > (_USUAL_BYTES if checks else _MOST_BYTES) or len(checks) + len(found) > MOST_CHECKS:
            break
        checks += found
    if not checks:
        why = "a row's answer is too large" if size > _MOST_BYTES else "no probe that it accepts is new to the sample"
        trial.report.notes.append(f"The file has no checks, since {why}.")
    return checks, example


def _not_in_sample(probes: Probes, changes: Sequence[Row]) -> list[Row]:
    """The probes that equal no row of the sample in the columns that are used."""
    rows = np.arange(len(probes.form.sample))
    groups = {(): (rows, list(range(len(changes))))}  # sample rows and probes that are equal so far
    for label, base in probes.base.items():
        cells = probes.form.cells(label)
        narrower: dict[Any, Any] = {}
        for number, (rows, members) in enumerate(groups.values()):
            by_cell: dict[Hashable, list[int]] = {}
            for member in members:
                by_cell.setdefault(_key(changes[member].get(label, base)), []).append(member)
            for row, key in zip(rows, map(_key, cells[rows]), strict=True):
                if key in by_cell:
                    narrower.setdefault((number, key), ([], by_cell[key]))[0].append(row)
        groups = narrower
        if not groups:
            break
    seen = {member for _, members in groups.values() for member in members}
    return [change for i, change in enumerate(changes) if i not in seen]


def _key(cell: Any) -> Hashable:
    """Equal for cells that a file would show alike."""
    if isinstance(cell, (list, tuple, np.ndarray)):
        return tuple(map(_key, cell))
    if is_gap(cell):
        return None
    if isinstance(cell, (np.datetime64, np.timedelta64)):
        return int(cell.astype(f"{cell.dtype.kind}8[us]").astype(np.int64))
    if isinstance(cell, np.generic):
        cell = cell.item()
    return cell if isinstance(cell, Hashable) else repr(cell)


def _inputs(target: Target, probes: Probes, change: Row, data: Any) -> Json:
    """One row, in the columns form."""
    cells = {**probes.base, **change}
    if probes.form.has_names:
        by_text = {str(label): cell for label, cell in cells.items()}
        row = {name: by_text.get(target.column_of(name)) for name in target.inputs}
    elif isinstance(probes.form, SparseMatrix):
        entries = {"indices": data.matrix.indices.tolist(), "values": list(data.matrix.data)}
        row = {name: entries[target.column_of(name)] for name in target.inputs}
    elif isinstance(probes.form, Matrix):
        whole = np.array(data[0], object)
        for place in set(range(whole.size)) - set(cells):  # not used, and still as in the sample
            whole.flat[place] = "" if isinstance(whole.flat[place], str) else 0
        row = dict.fromkeys(target.inputs, whole.tolist())
    else:
        row = dict.fromkeys(target.inputs, cells.get(0))
    return {name: [_input_json(cell, target.inputs[name])] for name, cell in row.items()}


def _input_json(cell: Any, declared: Declaration) -> Any:
    if isinstance(cell, (list, tuple, np.ndarray)):
        return [_input_json(item, declared) for item in cell]
    if is_gap(cell):
        return None
    if isinstance(cell, np.datetime64) and declared.get("time") == "zoned":
        return f"{cell}Z"
    if isinstance(cell, (float, np.floating)) and declared["dtype"] in ("float32", "float64"):
        with np.errstate(over="ignore"):
            return _float_json(np.dtype(declared["dtype"]).type(cell))
    return json.loads(JsonWriter().text(cell), parse_constant=str)


def _float_json(value: Any) -> float | str:
    """The shortest digits that give the value in its own dtype."""
    if math.isfinite(value):
        return float(np.format_float_scientific(value))
    if math.isnan(value):
        return "NaN"
    return "Infinity" if value > 0 else "-Infinity"


def _checks_of(trial: Trial, change: Row, data: Any, request: Json) -> list[Json]:
    """A check for each tolerance that the outputs need. None if the row does not stand alone, as a gap may not."""
    try:
        outputs = trial.target.run_inputs(request["inputs"])
    except Exception:
        return []
    pairs = _agreeing(trial, outputs, lambda: trial.known_result(change))
    pairs = pairs or _agreeing(trial, outputs, lambda: trial.subject.transform(data))
    checks: dict[float, Json] = {}
    for pair in pairs:
        check = checks.setdefault(pair.relative_bound, {"request": request, "outputs": {}})
        check["outputs"] |= _answers(pair, outputs)
        if pair.relative_bound:
            absolute = pair.relative_bound * max(trial.scales[pair.name], float(pair.row_scales()[0]))
            absolute += 0 if pair.tied_rows else pair.leeway
            check |= {"rtol": pair.relative_bound, "atol": max(check.get("atol", 0), _rounded_up(absolute))}
    return list(checks.values())


def _agreeing(trial: Trial, outputs: Outputs, get_result: Callable[[], Any]) -> list[Pair]:
    """Both sides' values, or none unless the library has a result that agrees."""
    try:
        result = get_result()
        pairs = [] if result is None else pairs_of(outputs, result, trial.target.metadata)
    except Exception:
        return []
    return pairs if all(pair.agrees(trial.scales[pair.name]) for pair in pairs) else []


def _rounded_up(value: float) -> float:
    return float(f"{value * 1.05:.1e}")


def _answers(pair: Pair, outputs: Outputs) -> Json:
    """The library's values, laid out as the pipeline's: the two may store other zeros, or zeros of another sign."""
    values = pair.got.copy()
    differing = pair.differing()
    values[differing] = pair.expected[differing]
    output = outputs[pair.name]
    if not isinstance(output, Ragged):
        return {pair.name: _tensor_json(values.reshape(output.shape))}
    if not pair.is_sparse:
        return {pair.name: [_tensor_json(values.reshape(output.values.shape))]}
    indices = outputs["indices"][0]
    return {"indices": [indices.tolist()], "values": [_tensor_json(values[np.isin(np.asarray(pair.places), indices)])]}


def _tensor_json(array: Array) -> Any:
    if array.dtype.kind != "f":
        return array.tolist()
    return [_tensor_json(part) if array.ndim > 1 else _float_json(part) for part in array]
