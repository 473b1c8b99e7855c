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


def _in_unit(counts: object, unit: str, given_unit: str) -> object:
    if isinstance(counts, (list, tuple)):
        return [_in_unit(count, unit, given_unit) for count in counts]
    return counts * PER_SECOND[unit] // PER_SECOND[given_unit] if isinstance(counts, int) else counts


def with_user_keys(label: str, own: Keys, given: Mapping[str, Any]) -> Keys:
    keys = {**own, **given}
    if "default" in given and "optional" not in given:
        keys.pop("optional", None)
    if keys.get("optional") and "default" not in keys:
        raise ExportError(f'{label!r} cannot have gaps, so to be optional it needs a "default" in inputs=')
    if keys.get("range") is None:
        keys.pop("range", None)
    if keys.get("csv") != "pandas":
        keys.pop("csv_keeps", None)
    if "time" in own and "unit" in given:
        keys["bare_numbers"] = given.get("bare_numbers", True)
        if given["unit"] != own["unit"]:  # the steps were traced in the sample's
            keys["steps_unit"] = own["unit"]
            for key in keys.keys() & given.keys() & {"default", "range"} if given["unit"] in PER_SECOND else ():
                keys[key] = _in_unit(given[key], own["unit"], given["unit"])
    return keys
