"""The polars front end: functions of polars frames, as values with a mask of their nulls. Importing it needs polars."""

from tensord._polars.frames import FRAME_METHODS, OnPolars
from tensord._polars.lowered import entry_names
from tensord._polars.tables import with_null_inputs

__all__ = ["OnPolars", "traced_names", "with_null_inputs"]


def traced_names() -> dict[str, list[str]]:
    """What is traced, by polars' names: the frames' methods, the plain expressions, and each namespace's."""
    names = {"frames": sorted(FRAME_METHODS)}
    for name in sorted(entry_names()):
        space, _, method = name.rpartition(".")
        names.setdefault(space or "expressions", []).append(method)
    return names
