"""Rows made to find where a pipeline and its library part ways. The same sample always gives the same rows."""

import itertools
import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tensord._arrays.exact import Array, is_from
from tensord._proof.forms import Form, Label, Matrix, Row, form_of, has_gaps, is_gap, spread, take
from tensord._proof.polars_rows import stands_for_polars
from tensord._proof.subject import Subject
from tensord._proof.values import OFFERED_VALUES, Choices, choices_for, commonest

# Wide data is probed a column at a time only in some of its columns, and in all of them at once.
_FULLY_PROBED_COLUMNS = 32
_PROBED_COLUMNS = 256
_SINGLE_OFFERS = 360
_CELLS = 200_000
_FEATURE_CELLS = 2_000_000
_MIXTURES = 48
_ROWS_WITH_A_GAP = 4


@dataclass
class ColumnHints:
    """What converters know of a column: what its gap stands for, and values such as bin edges or categories."""

    gap: object = math.nan
    values: list[Any] = field(default_factory=list)
    rows: Sequence[Row] = ()  # cells of several columns that meet an edge together


Hints = Mapping[Label, ColumnHints]
UserKeys = Mapping[str, Mapping[str, Any]]  # what the user added to the declarations, by column


class Probes:
    """A probe is a change to the base row, which is made up as far as the library and `run` accept that."""

    def __init__(self, subject: Subject, form: Form, hints: Hints, run: Callable[[Any], object] | None = None) -> None:
        self.form = form
        self.labels = list(hints)
        self._subject, self._run = subject, run
        self._offered_rows = [row for hint in hints.values() for row in hint.rows]
        self._gaps = {label: form.gap(label, hint.gap) for label, hint in hints.items()}
        self._choices: dict[Label, Choices] = {}
        self._present: dict[Label, list[Any]] = {}
        looked_at = spread(range(len(form.sample)), min(max(_CELLS // max(len(hints), 1), 16), 1000))
        for label, hint in hints.items():
            cells = form.cells(label)
            present = _present(cells[looked_at]) or _present(cells)
            self._choices[label] = choices_for(present, form.dtype(label), hint.values)
            self._present[label] = present
        self.base = {label: choices.typical for label, choices in self._choices.items()}

    def settle_base(self) -> None:
        """Puts the sample's own cells in the base row where made-up ones are refused."""
        typical = self.base
        if self._accepts({}, asking_library=repr(typical) not in self._subject.accepted_bases):
            self._subject.accepted_bases.add(repr(typical))
            return
        first = {label: self.form.cells(label)[0] for label in self.labels}
        self.base = {label: commonest(cells) if cells else first[label] for label, cells in self._present.items()}
        if not self._accepts({}) and not self._accepts_in_company():
            self.base = first
        for label in self._accepted(self.labels, typical.__getitem__, alone=True):
            self.base[label] = typical[label]

    def finds_company(self) -> bool:
        """Whether the base row, so far accepted only beside other rows, turns out to need them."""
        return not self._accepts({}) and self._accepts_in_company()

    def _accepts_in_company(self) -> bool:
        """pandas may fail where a mask picks no row of the batch. Then the sample goes with every batch from now on."""
        subject, sample = self._subject, self.form.sample
        if subject.company is not None or not is_from(sample, "pandas", "DataFrame") or stands_for_polars(sample):
            return False
        subject.company = sample
        if not self._accepts({}):
            subject.company = None
        return subject.company is not None

    def build(self, changes: Sequence[Row]) -> Any:
        return self.form.build(self.base, changes)

    def gaps(self, keeping_dtype: bool) -> list[Row]:
        """A gap in each column: in those that keep their dtype with one, or in the others."""
        labels = self._spread_labels(_PROBED_COLUMNS if keeping_dtype else _FULLY_PROBED_COLUMNS)
        return [{label: self._gaps[label]} for label in labels if self.form.holds_gap(label) == keeping_dtype]

    def singles(self) -> list[Row]:
        """Changes to one column each, but for gaps."""
        changes: list[Row] = []
        for label in self._spread_labels(_PROBED_COLUMNS):
            changes += [{label: value} for value in self._choices[label].essential]
        labels = self._spread_labels(_FULLY_PROBED_COLUMNS)
        for label in labels:
            choices = self._choices[label]
            some = spread(choices.offered, min(OFFERED_VALUES, _SINGLE_OFFERS // len(labels)))
            offered = [value for near in some for value in near]
            distinct = {repr(value): value for value in choices.unusual + offered}
            changes += [{label: value} for value in distinct.values()]
        return changes

    def private(self) -> list[Row]:
        """Changes that show something of the sample, and so must not become checks."""
        labels = self._spread_labels(_FULLY_PROBED_COLUMNS)
        return [{label: value} for label in labels for value in self._choices[label].private]

    def sweeps(self) -> list[Row]:
        """Changes to all columns at once, so that every column meets all of its values."""
        if len(self.labels) < 2:
            return []
        changes = self._offers_together(OFFERED_VALUES)
        others = {label: choices.essential + choices.unusual for label, choices in self._choices.items()}
        for turn in range(max(map(len, others.values()))):
            changes.append({label: values[turn] for label, values in others.items() if turn < len(values)})
        changes.append({label: gap for label, gap in self._gaps.items() if self.form.holds_gap(label)})
        return changes

    def extremes(self) -> list[Row]:
        """Very large integers: in one column each, and for the sake of wide data in all at once."""
        labels = self._spread_labels(_FULLY_PROBED_COLUMNS)
        changes: list[Row] = [{label: value} for label in labels for value in self._choices[label].extreme]
        if len(labels) < len(self.labels):
            extremes = {label: choices.extreme for label, choices in self._choices.items() if choices.extreme}
            for turn in range(max(map(len, extremes.values()), default=0)):
                changes.append({label: values[turn % len(values)] for label, values in extremes.items()})
        return changes

    def joint_offers(self) -> list[Row]:
        """Not in categorical columns, which cannot hold just any number."""
        rows = self._offered_rows
        return [row for row in rows if not any(hasattr(self.form.dtype(label), "categories") for label in row)]

    def remaining_offers(self, features: int) -> list[Row]:
        """Every offered value, if `singles` and `sweeps` left some out, as far as so many features can be compared."""
        if all(len(choices.offered) <= OFFERED_VALUES for choices in self._choices.values()):
            return []
        return self._offers_together(max(min(_CELLS // len(self.labels), _FEATURE_CELLS // max(features, 1)), 1))

    def _offers_together(self, most: int) -> list[Row]:
        changes: list[Row] = []
        offered = {label: spread(choices.offered, most) for label, choices in self._choices.items() if choices.offered}
        for turn in range(max(map(len, offered.values()), default=0)):
            near = {label: values[turn % len(values)] for label, values in offered.items()}
            for side in range(max(map(len, near.values()))):
                changes.append({label: values[side % len(values)] for label, values in near.items()})
        return changes

    def mixtures(self, accepted: Sequence[Row]) -> list[Row]:
        """Changes to several columns, from changes that were accepted alone."""
        by_label: dict[Label, list[Any]] = {}
        for change in accepted:
            if len(change) == 1:
                [(label, value)] = change.items()
                by_label.setdefault(label, []).append(value)
        if len(by_label) < 2:
            return []
        chance = random.Random(0)
        picked = (chance.sample(list(by_label), chance.randint(2, len(by_label))) for _ in range(_MIXTURES))
        return [{label: chance.choice(by_label[label]) for label in labels} for labels in picked]

    def labels_that_take_gaps(self) -> set[Label]:
        labels = [
            label for label in self.labels if self.form.holds_gap(label) or self.form.dtype(label).kind not in "SU"
        ]
        # The usual case, in one run. A gap among integers would make floats of the base row's too.
        if all(map(self.form.holds_gap, labels)) and self._accepts({label: self._gaps[label] for label in labels}):
            self._subject.accepted_bases.add(repr(self.base))
            return set(labels)
        self.settle_base()
        accepted = set(self._accepted(labels, self._gaps.__getitem__))
        others = spread([label for label in labels if label not in accepted], _PROBED_COLUMNS)
        return accepted | set(filter(self._has_accepted_gap, others))

    def _has_accepted_gap(self, label: Label) -> bool:
        """In the sample: whether a gap is accepted may depend on the row's other cells."""
        cells = self.form.cells(label)
        rows = [i for i, cell in enumerate(cells) if is_gap(cell)] if has_gaps(cells) else []
        return any(self._accepts_rows(take(self.form.sample, [i])) for i in spread(rows, _ROWS_WITH_A_GAP))

    def _spread_labels(self, count: int) -> list[Label]:
        return spread(self.labels, min(count, max(_CELLS // 10 // max(len(self.labels), 1), 4)))

    def _accepted(self, labels: list[Label], cell_of: Callable[[Label], Any], alone: bool = False) -> list[Label]:
        """The columns in which that cell is accepted. A wide array's columns stand or fall together."""
        if not labels or self._accepts({label: cell_of(label) for label in labels}, alone=alone):
            return labels
        if len(labels) == 1 or (isinstance(self.form, Matrix) and len(labels) > _PROBED_COLUMNS):
            return []
        middle = len(labels) // 2
        return self._accepted(labels[:middle], cell_of, alone) + self._accepted(labels[middle:], cell_of, alone)

    def _accepts(self, change: Row, asking_library: bool = True, alone: bool = False) -> bool:
        """Alone, a gap would hide what kind of column it is in. A base row must need no other beside it."""
        return self._accepts_rows(self.build([change if alone else {}, change]), asking_library)

    def _accepts_rows(self, rows: Any, asking_library: bool = True) -> bool:
        try:
            if self._run:
                self._run(rows)
            if asking_library:
                self._subject.transform(rows)
        except Exception:
            return False
        return True


def _present(cells: Array) -> list[Any]:
    return list(cells[cells == cells]) if cells.dtype.kind in "biuf" else [cell for cell in cells if not is_gap(cell)]


def without_redefined(changes: Sequence[Row], form: Form, user_keys: UserKeys) -> list[Row]:
    """Leaves out the cells to which the user's `default` or `missing` gives another meaning than the library's."""
    if not user_keys:
        return list(changes)

    def is_redefined(label: Label, cell: Any) -> bool:
        keys = user_keys.get(str(label), {}) if form.has_names else next(iter(user_keys.values()))
        if isinstance(cell, list):
            return any(is_redefined(label, item) for item in cell)
        if is_gap(cell):
            return "default" in keys or "item_default" in keys
        return any(str(missing) == str(cell) or missing == cell for missing in keys.get("missing", ()))

    kept = ({label: cell for label, cell in change.items() if not is_redefined(label, cell)} for change in changes)
    return [change for change in kept if change]


def accepts_gaps(subject: Subject, sample: Any, hints: Hints) -> set[Label]:
    """The columns in which the library accepts a gap."""
    return Probes(subject, form_of(sample), hints).labels_that_take_gaps()


def between(changes: Sequence[Row]) -> list[Row]:
    """Halfway from each float that is probed alone to its column's next, unless the two lie at one edge."""
    values: dict[Label, set[float]] = {}
    for change in changes:
        for label, cell in change.items():
            if len(change) == 1 and isinstance(cell, (float, np.floating)) and math.isfinite(cell):
                values.setdefault(label, set()).add(float(cell))
    return [
        {label: low / 2 + high / 2}
        for label, cells in values.items()
        for low, high in itertools.pairwise(sorted(cells))
        if not math.isclose(low, high, rel_tol=1e-4, abs_tol=1e-4)
    ]
