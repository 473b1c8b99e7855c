"""What becomes of last bits that later steps magnify: features are refused, and a model's scores get some leeway."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tensord._export.draft import Draft, loaded
from tensord._proof.compare import RELATIVE_BOUNDS
from tensord._proof.target import Answers, Target
from tensord._proof.ties import SMALLEST_SCALE
from tensord.errors import ExportError
from tensord.ragged import Ragged

_OVERESTIMATE = 16  # a drift adds up the worst case of every step
# As a share of an output's scale, by its precision. A model that needs more has lost too many digits.
_MOST_LEEWAY = {"float64": 1e-9, "float32": 1e-4}


def with_leeway(draft: Draft, sample: Any) -> Target | None:
    """Widens the bound of scores that are small sums of large terms, by what the order of adding can change.

    Returns the pipeline that says how much that is in any row, if there is one.
    """
    try:
        files = draft.drift_files()
    except ExportError:  # a step has no rule for its drift, so the plain bound must hold
        return None
    if files is None:
        return None
    drifts = Target.in_process(loaded(files))
    answers = drifts.answers(sample)
    for name in draft.loose if answers.accepted else ():
        cells, drift = answers.outputs.get(name), answers.outputs.get(f"{name}_drift")
        if not isinstance(cells, np.ndarray) or not isinstance(drift, np.ndarray):
            continue
        precision = draft.metadata.get("precision", {}).get(name, cells.dtype.name)
        scale = float(np.nan_to_num(np.abs(cells), posinf=0).max(initial=SMALLEST_SCALE))
        leeway = min(float(drift.max(initial=0)), _MOST_LEEWAY.get(precision, 0) * scale)
        if leeway > RELATIVE_BOUNDS.get(precision, 0) * scale:
            draft.metadata.setdefault("leeway", {})[name] = float(f"{leeway:.1e}")
    return drifts


def check_drift(draft: Draft, sample: Any, between_edges: Callable[[], Any], has_leeway: bool) -> None:
    """The last bits of these rows may happen to agree, so this goes by how far they could be off."""
    files = draft.drift_files()
    if files is None:
        return
    target = Target.in_process(loaded(files))
    for table in sample, between_edges():
        _check_answers(draft, target.answers(table), RELATIVE_BOUNDS | _MOST_LEEWAY if has_leeway else RELATIVE_BOUNDS)


def _check_answers(draft: Draft, answers: Answers, bounds: Mapping[str, float]) -> None:
    if not answers.accepted:
        return
    cells = {name: x.values if isinstance(x, Ragged) else x for name, x in answers.outputs.items()}
    for name, approximate in draft.metadata["approximate"].items():
        if f"{name}_drift" not in cells:
            continue
        sizes, drifts = np.nan_to_num(np.abs(cells[name]), posinf=0), cells[f"{name}_drift"]
        bound = bounds.get(draft.metadata.get("precision", {}).get(name, sizes.dtype.name), np.inf)
        loose = sizes if approximate is True else sizes[:, approximate]
        if np.any(drifts > _OVERESTIMATE * bound * (sizes + loose.max(initial=SMALLEST_SCALE))):
            raise ExportError(
                f"later steps magnify the last bits of {draft.approximate_steps(name)} to {drifts.max():.1g} in output "
                f"{name}, which is past the bound. That happens where a scaler stretches a column that is nearly "
                "constant: drop that column, or scale it before the step that flattens it"
            )
