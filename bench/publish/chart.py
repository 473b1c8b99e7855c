"""Speed-ups as an SVG bar chart, on a log scale that starts each bar at parity."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from bench.report import Figure, number

Bars = Sequence[tuple[str, Figure]]

WIDTH, MARGIN, ROW, BAR = 860, 20, 22, 14
PLOT_LEFT, PLOT_RIGHT, PLOT_TOP = 390, 790, 84

# It paints its own background, since a page's theme need not be the system's.
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.title, .group { font-weight: bold } .title { font-size: 16px } .quiet { fill: #59636e }
.page { fill: #fff } .grid { stroke: #d1d9e0 } .ink { stroke: #1f2328 } .win { fill: #54aeff } .loss { fill: #f0a050 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .quiet { fill: #9198a1 }
  .page { fill: #0d1117 } .grid { stroke: #3d444d } .ink { stroke: #f0f6fc }
  .win { fill: #1f6feb } .loss { fill: #bd561d }
}
"""


def _text(x: float, y: float, text: str, kind: str = "", anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" class="{kind}" text-anchor="{anchor}">{escape(text)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, kind: str) -> str:
    return f'<line x1="{x1:.1f}" y1="{y1}" x2="{x2:.1f}" y2="{y2}" class="{kind}"/>'


class _Axis:
    def __init__(self, figures: Sequence[Figure]) -> None:
        self._first = math.floor(math.log2(min(1, *(figure.value.low for figure in figures))))
        self._last = math.ceil(math.log2(max(2, *(figure.value.high for figure in figures))))
        self.ticks = [2.0**power for power in range(self._first, self._last + 1)]

    def __call__(self, ratio: float) -> float:
        return PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * (math.log2(ratio) - self._first) / (self._last - self._first)


def _bar(name: str, figure: Figure, y: int, axis: _Axis) -> Iterator[str]:
    value, kind = figure.value, "loss" if figure.is_loss else "win"
    left, right = sorted((axis(1), axis(value.median)))
    yield _text(PLOT_LEFT - 12, y, name, anchor="end")
    yield f'<rect x="{left:.1f}" y="{y - BAR // 2}" width="{right - left:.1f}" height="{BAR}" class="{kind}"/>'
    yield _line(axis(value.low), y, axis(value.high), y, "ink")
    yield _text(max(right, axis(value.high)) + 6, y, f"{number(value.median)}x")


def draw(groups: Mapping[str, Bars]) -> str:
    axis = _Axis([figure for bars in groups.values() for _, figure in bars])
    rows: list[str] = []
    y = PLOT_TOP
    for title, bars in groups.items():
        rows.append(_text(MARGIN, y, title, "group"))
        for name, figure in bars:
            y += ROW
            rows += _bar(name, figure, y, axis)
        y += ROW + ROW // 2
    bottom = y - ROW // 2
    height = bottom + 2 * MARGIN
    title = "How many times faster tensord is"
    key = "Median of the rounds; the line spans the lowest to the highest. Orange is a loss. Log scale."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">',
        f"<title>{title}</title><style>{STYLE}</style>",
        f'<rect width="{WIDTH}" height="{height}" rx="6" class="page"/>',
        _text(MARGIN, 26, title, "title"),
        _text(MARGIN, 48, key, "quiet"),
    ]
    for tick in axis.ticks:
        parts.append(_line(axis(tick), PLOT_TOP, axis(tick), bottom, "ink" if tick == 1 else "grid"))
        parts.append(_text(axis(tick), bottom + 14, f"{tick:g}x", "quiet", "middle"))
    return "\n".join([*parts, *rows, "</svg>\n"])
