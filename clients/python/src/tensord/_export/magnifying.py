"""Refuses a pipeline whose later steps magnify an approximate step's last bits past the bound."""

from typing import Any

import numpy as np

from tensord._export.draft import Draft, loaded
from tensord._proof.compare import RELATIVE_BOUNDS, SMALLEST_SCALE
from tensord._proof.target import Target
from tensord.errors import ExportError
from tensord.ragged import Ragged

_OVERESTIMATE = 16  # a drift adds up the worst case of every step


def check_drift(draft: Draft, sample: Any) -> None:
    """The sample's last bits may happen to agree, so this goes by how far they could be off."""
    files = draft.drift_files()
    if files is None:
        return
    answers = Target.in_process(loaded(files)).answers(sample)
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
