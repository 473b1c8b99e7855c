"""What a proof found, for a program, a terminal and a notebook."""

import html
from dataclasses import dataclass, field
from typing import Any

_SHOWN_FEATURES = 10
_NAMED_FEATURES = 30
_HEADINGS = ("feature", "values that differ", "by at most", "first in", "pipeline", "library")


@dataclass
class Difference:
    """How one feature differs. `row` is the first such row of the data, or None if only probes differ."""

    count: int
    largest: float
    within_bound: bool
    row: int | None
    where: str  # the first row or probe in words; one beyond the bound, if there is any
    got: Any
    expected: Any


@dataclass(repr=False)
class Report:
    rows: int = 0
    probes: int = 0
    differences: dict[str, Difference] = field(default_factory=dict)  # by the feature's name
    problems: list[str] = field(default_factory=list)  # failures that are not a value's
    notes: list[str] = field(default_factory=list)
    bound: str = ""  # what approximate features may differ by
    approximate: list[str] = field(default_factory=list)  # the names of those features

    @property
    def ok(self) -> bool:
        """Every value is the library's, or within the bound where that is allowed."""
        return not self.problems and all(difference.within_bound for difference in self.differences.values())

    @property
    def exact(self) -> bool:
        """Every value that was tried is the library's. On other rows, the `approximate` features may differ."""
        return not self.problems and not self.differences

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        lines = [self._verdict(), *(f"  {problem}" for problem in self.problems)]
        if self.differences:
            table = [_HEADINGS, *self._table()]
            widths = [max(map(len, column)) for column in zip(*table, strict=True)]
            lines += ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
        return "\n".join(map(_printable, [*lines, *self._remarks()]))

    def _repr_html_(self) -> str:
        def tagged(tag: str, texts: Any) -> str:
            return "".join(f"<{tag}>{html.escape(_printable(text))}</{tag}>" for text in texts)

        rows = [tagged("th", _HEADINGS), *(tagged("td", row) for row in self._table())]
        table = f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>" if self.differences else ""
        verdict = tagged("strong", [self._verdict()])
        return f"<div><p>{verdict}</p>{tagged('p', self.problems)}{table}{tagged('p', self._remarks())}</div>"

    def _verdict(self) -> str:
        tried = counted(self.rows, "row") + (f" and {counted(self.probes, 'probe')}" if self.probes else "")
        if self.exact and self.approximate:
            return f"OK: the library's values on {tried}."
        if self.exact:
            return f"Exact: the library's values on {tried}."
        if self.ok:
            features = counted(len(self.differences), "feature")
            return f"OK: the library's values on {tried}, with {features} within the bound."
        return f"NOT OK: the pipeline is not shown to match the library on {tried}."

    def _table(self) -> list[tuple[str, ...]]:
        worst_first = sorted(self.differences.items(), key=lambda item: (item[1].within_bound, -item[1].largest))
        return [
            (
                name,
                f"{found.count:,}",
                f"{found.largest:.2g}" + (" (within the bound)" if found.within_bound else ""),
                found.where,
                shortened(repr(found.got)),
                shortened(repr(found.expected)),
            )
            for name, found in worst_first[:_SHOWN_FEATURES]
        ]

    def _remarks(self) -> list[str]:
        hidden = len(self.differences) - _SHOWN_FEATURES
        more = [f"And {counted(hidden, 'more feature')}, in report.differences."] if hidden > 0 else []
        bound = [f"Bound: {self.bound}"] if self.bound else []
        if self.approximate:
            unnamed = len(self.approximate) - _NAMED_FEATURES
            names = ", ".join(self.approximate[:_NAMED_FEATURES])
            rest = f", and {unnamed:,} more in report.approximate" if unnamed > 0 else ""
            more.append(f"On other rows, these may differ in their last bits: {names}{rest}.")
        return [*more, *bound, *(f"Note: {note}" for note in self.notes)]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, length: int = 40) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."


def _printable(text: str) -> str:
    """A column's name may hold a line break or a terminal's escape code."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
