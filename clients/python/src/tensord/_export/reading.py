"""The keys of a declaration that say how its column is read: when it may be absent, and what its CSV means."""

from collections.abc import Iterable, Mapping
from typing import Any

from tensord._arrays.exact import Array, is_from
from tensord._lowering.time import PER_SECOND
from tensord._proof.files import words_kept_as_text
from tensord.errors import ExportError

Keys = dict[str, Any]


def csv_library(sample: object) -> str | None:
    return next(
        (name for name in ("pandas", "polars") if is_from(sample, name, "DataFrame", "LazyFrame", "Series")), None
    )


def csv_keys(library: str | None, cells: Array, known: Iterable[object]) -> Keys:
    """`known` are the values that the fit tells apart, such as its categories."""
    if library != "pandas":
        return {"csv": library} if library else {}
    kept = words_kept_as_text(cells, known)
    return {"csv": library, "csv_keeps": sorted(kept)} if kept else {"csv": library}


def with_user_keys(label: str, own: Keys, given: Mapping[str, Any]) -> Keys:
    keys = {**own, **given}
    if "default" in given and "optional" not in given:
        keys.pop("optional", None)
    if keys.get("optional") and "default" not in keys:
        raise ExportError(f'{label!r} cannot have gaps, so to be optional it needs a "default" in inputs=')
    if keys.get("csv") != "pandas":
        keys.pop("csv_keeps", None)
    if "time" in own and "unit" in given:
        keys["bare_numbers"] = given.get("bare_numbers", True)
        if given["unit"] != own["unit"]:  # the steps were traced in the sample's
            keys["steps_unit"] = own["unit"]
            if isinstance(given.get("default"), int) and given["unit"] in PER_SECOND:
                keys["default"] = given["default"] * PER_SECOND[own["unit"]] // PER_SECOND[given["unit"]]
    return keys
