"""The values to try in one column, by what kind of thing it holds."""

import datetime
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tensord._proof.forms import is_gap, spread

OFFERED_VALUES = 36  # of a column, in the probes that may become checks
MOST_OFFERS = 4096  # of a column, in all
_LARGE_INTEGERS = [2**24 + 1, 2**31, 2**53 + 1, -(2**53) - 1, 1234567890123456789]
UNSEEN = "never seen"
_TEXTS = [
    "",
    " ",
    "a",
    "nan",
    "12",
    "-3.5",
    "The Quick brown fox, the LAZY dog; it's 42.5% off_road!",
    "  two\tspaces  and\r\nlines\x0b\x0c ",
    "no\u00a0break\u2003wide\u2028line\x1fend\x85",
    "Café ÉCOLE nai\u0308ve Straße İstanbul ΟΔΟΣ ﬁn",
    "東京 タワー \uff12\uff10 ٣٤ x² 🙂",
]
# Each season, the ends of days and years, and both sides of America's and Europe's clock changes, local and in UTC.
_MOMENTS = [
    "2021-06-15T12:34:56",
    "2021-01-01T00:00:00",
    "2020-02-29T23:59:59",
    "2020-12-31T23:59:59",
    "2021-03-14T02:30:00",
    "2021-03-14T06:59:59",
    "2021-03-14T07:00:00",
    "2021-03-28T00:59:59",
    "2021-03-28T01:00:00",
    "2021-03-28T02:30:00",
    "2021-10-31T00:59:59",
    "2021-10-31T01:00:00",
    "2021-11-07T01:30:00",
    "2021-11-07T05:59:59",
    "2021-11-07T06:00:00",
    "2024-09-30T18:00:01",
    "1969-12-31T23:59:59",
    "2040-07-04T04:05:06",
]
_SECONDS = [5400, 0, 1, -1, 86399, 86400, -86400, -86401, 40_000_000]
_ISO_TIME = re.compile(r"\d{4}([-/])\d\d\1\d\d(?:([ T])\d\d:\d\d(:\d\d)?)?")


@dataclass
class Choices:
    typical: Any  # made up, unless it is one of the fitted object's own values
    essential: list[Any] = field(default_factory=list)  # what the library is most likely to refuse
    unusual: list[Any] = field(default_factory=list)
    offered: list[list[Any]] = field(default_factory=list)  # each offered value, then its neighbours
    private: list[Any] = field(default_factory=list)  # made from the sample's cells, so never written to a file
    extreme: list[Any] = field(default_factory=list)  # integers that a float rounds, and the dtype's limits


def choices_for(cells: Sequence[Any], dtype: Any, offered: Sequence[Any]) -> Choices:
    """`cells` are some of the column's own, none of them a gap, and `dtype` is its container's."""
    if hasattr(dtype, "categories"):  # it can hold nothing else
        categories = spread(dtype.categories.tolist(), MOST_OFFERS)
        return Choices(categories[0] if categories else math.nan, offered=[[category] for category in categories])
    offered = [value for value in spread(offered, MOST_OFFERS) if not is_gap(value)]
    dtype = getattr(dtype, "numpy_dtype", dtype)
    known = cells or offered
    if dtype.kind == "M":
        moments = list(np.array(_MOMENTS, "M8[s]"))
        return Choices(moments[0], unusual=moments[1:], offered=_near_times(dtype, offered))
    if dtype.kind == "m":
        usual, *spans = (np.timedelta64(n, "s") for n in _SECONDS)
        return Choices(usual, unusual=spans, offered=_near_times(dtype, offered))
    if dtype.kind in "iuf":
        return _numbers(cells, dtype, offered)
    if _all_are(known, str):
        return _texts(cells, [str(value) for value in offered if isinstance(value, str)])
    if _all_are(known, bool, np.bool_):
        return Choices(True, unusual=[False])
    if _all_are(known, int, float, np.integer, np.floating):
        return _numbers(cells, np.dtype(np.int64 if _all_are(known, int, np.integer) else np.float64), offered)
    if _all_are(known, list, tuple, np.ndarray):
        return _lists(cells, offered)
    return Choices(known[0])


def commonest(cells: Sequence[Any]) -> Any:
    """Ties go by the value, not by the order of rows, so that the cells of a base row do not all come from one."""
    counts = Counter(map(str, cells))
    text = min(counts, key=lambda text: (-counts[text], text))
    return next(cell for cell in cells if str(cell) == text)


def _all_are(cells: Sequence[Any], *types: type) -> bool:
    return all(issubclass(kind, types) for kind in set(map(type, cells)))


def _numbers(cells: Sequence[Any], dtype: Any, offered: Sequence[Any]) -> Choices:
    offered = [value for value in offered if isinstance(value, (int, float, np.number)) and math.isfinite(value)]
    finite = sorted(float(cell) for cell in cells if math.isfinite(cell)) or [1.0]
    median = finite[len(finite) // 2]
    typical = median if median in offered else _rounded(median)
    reach = max(abs(finite[0]), abs(finite[-1]), 1.0)
    above, far = _rounded(2 * reach + 1), _rounded(1000 * reach)
    unusual = [0, 1, -1, 2, -above, far, -far, _rounded(finite[0]), _rounded(finite[-1])]
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            typical, above = np.array([typical, above], dtype).tolist()
            unusual = np.array([*unusual, 0.5, -2.5, 1e-9, -math.inf], dtype).tolist()
            edges = np.array(offered, dtype)
            near = np.stack([edges, np.nextafter(edges, -math.inf), np.nextafter(edges, math.inf)], axis=1)
        return Choices(typical, [above, math.inf], unusual, near.tolist())

    limits = np.iinfo(dtype)

    def whole(value: Any) -> int:
        return int(min(max(value, limits.min), limits.max))

    def made_up(value: float) -> int:
        """Never so large that a float would round it."""
        return whole(min(max(value, -(2**53)), 2**53))

    neighbours = [[whole(whole(value) + step) for step in (0, -1, 1)] for value in offered]
    extreme = list(dict.fromkeys(map(whole, [*_LARGE_INTEGERS, limits.min, limits.max])))
    return Choices(made_up(typical), [made_up(above)], list(map(made_up, unusual)), neighbours, extreme=extreme)


def _near_times(dtype: Any, offered: Sequence[Any]) -> list[list[Any]]:
    """An offered integer counts the column's unit. Times that pandas cannot hold in every unit are left out."""
    unit: Any = getattr(dtype, "unit", None) or np.datetime_data(dtype)[0]
    reach = np.timedelta64(200 * 365, "D") // np.timedelta64(1, unit)
    counts = [count for count in offered if isinstance(count, int) and abs(count) < reach]
    return [list(np.array([count, count - 1, count + 1]).astype(f"{dtype.kind}8[{unit}]")) for count in counts]


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


def _texts(cells: Sequence[str], offered: list[str]) -> Choices:
    if not offered and cells and (layout := _time_layout(cells[0])):
        typical, *others = (datetime.datetime.fromisoformat(moment).strftime(layout) for moment in _MOMENTS)
        return Choices(typical, [UNSEEN], ["", *others])
    if not offered:
        return Choices(
            "some plain text",
            [UNSEEN],
            _TEXTS,
            private=[text for cell in spread(cells, 4) for text in _distorted(cell)],
        )
    counts = Counter(cells)
    typical = max(offered, key=counts.__getitem__)
    some = spread(offered, OFFERED_VALUES)
    variants = [typical.upper(), f" {typical} ", f"{typical} {typical}", " ".join(some), ", ".join(some[::-3])]
    return Choices(typical, [UNSEEN], [*_TEXTS, *variants], [[value] for value in offered])


def _distorted(text: str) -> list[str]:
    """Made-up text may miss a vocabulary altogether; these keep some of its words."""
    spaced = [text.replace(" ", space) for space in ("\u00a0", " \t\n", "_")]
    return [text.upper(), text.replace("e", "é"), f" {text}, {text} ", *spaced]


def _time_layout(text: str) -> str | None:
    """The strftime format of a text that starts with a date. What follows the seconds, such as a zone, is kept."""
    found = _ISO_TIME.match(text)
    if found is None or len(text) - found.end() > len(".123456789 +00:00"):
        return None
    dash, before_time, seconds = found.groups()
    clock = f"{before_time}%H:%M{':%S' if seconds else ''}" if before_time else ""
    return f"%Y{dash}%m{dash}%d{clock}{text[found.end() :].replace('%', '%%')}"


def _lists(cells: Sequence[Any], offered: Sequence[Any]) -> Choices:
    items = [item for cell in cells for item in cell[:8] if not is_gap(item)]
    if not _all_are(items, str, int, float, np.number):
        return Choices(cells[0], unusual=[[]])
    item = choices_for(items, np.dtype(object), offered)
    every = [value for value, *_ in spread(item.offered, OFFERED_VALUES)]
    return Choices(
        [item.typical, *every[-1:]],
        [[item.typical, value] for value in item.essential],
        [[], [item.typical] * 3, every, every[::-1] * 2, *([value] for value in item.unusual)],
        [[[value] for value in near] for near in item.offered],
        extreme=[[value] for value in item.extreme],
    )
