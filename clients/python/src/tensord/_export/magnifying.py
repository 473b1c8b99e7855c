"""Refuses a pipeline whose later steps magnify an approximate step's last bits past the bound."""

from typing import Any

import numpy as np

from tensord._export.draft import Draft, loaded
from tensord._proof.compare import RELATIVE_BOUNDS, SMALLEST_SCALE
from tensord._proof.target import Answers, Target
from tensord.errors import ExportError
from tensord.ragged import Ragged

_OVERESTIMATE = 16  # a drift adds up the worst case of every step


def check_drift(draft: Draft, *tables: Any) -> None:
    """The last bits of these rows may happen to agree, so this goes by how far they could be off."""
    files = draft.drift_files()
    if files is None:
        return
    target = Target.in_process(loaded(files))
    for table in tables:
        _check_answers(draft, target.answers(table))


def _check_answers(draft: Draft, answers: Answers) -> None:
    if not answers.accepted:
        return
    cells = {name: x.values if isinstance(x, Ragged) else x for name, x in answers.outputs.items()}
    for name, approximate in draft.metadata["approximate"].items():
        if f"{name}_drift" not in cells:
            continue
        sizes, drifts = np.nan_to_num(np.abs(cells[name]), posinf=0), cells[f"{name}_drift"]
        bound = RELATIVE_BOUNDS.get(draft.metadata.get("precision", {}).get(name, sizes.dtype.name), np.inf)
        loose = sizes if approximate is True else sizes[:, approximate]
        if np.any(drifts > _OVERESTIMATE * bound * (sizes + loose.max(initial=SMALLEST_SCALE))):
            raise ExportError(
                f"later steps magnify the last bits of {draft.approximate_steps(name)} to {drifts.max():.1g} in output "
                f"{name}, which is past the bound. That happens where a scaler stretches a column that is nearly "
                "constant: drop that column, or scale it before the step that flattens it"
            )
