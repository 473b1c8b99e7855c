"""Runs the pipeline and the library on the same rows, and writes what it finds into a report.

The pipeline goes first, since its runs are far cheaper: the library then takes all accepted rows in one call.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from tensord._arrays.exact import Array
from tensord._proof.compare import RELATIVE_BOUNDS, SCORES, MismatchError, Pair, check_dtype, pairs_of, row_of
from tensord._proof.forms import Label, Records, Row, is_gap, spread, take
from tensord._proof.probes import Probes
from tensord._proof.report import Difference, Report, counted, shortened
from tensord._proof.subject import Predictions, Subject
from tensord._proof.target import Outputs, Target
from tensord._proof.values import UNSEEN
from tensord.errors import TensordError

_MOST_REFUSED_ROWS = 200
_ROWS_ALONE = 4
_WIDE = 256  # inputs
_REFUSED_PROBES_ASKED = 8  # these can only give a note, and each costs a call of the library
_REFUSED_PROBES_SECONDS = 1.0  # for all those calls together: one takes seconds with a million categories
_COUNTEREXAMPLE_ROWS = 8
_MOST_SPLITS = 200  # of batches of probes on which a function raises
_CLEAR_OF_TIES = 100  # times the bound


class Trial:
    """`drifts` gives as NAME_drift how far the order of adding can move each cell of output NAME."""

    def __init__(
        self, subject: Subject, target: Target, snaps: Target | None = None, drifts: Target | None = None
    ) -> None:
        self.subject, self.target, self._snaps, self._drifts = subject, target, snaps, drifts
        self.report = Report(notes=list(subject.notes))
        self.counterexample: Any = None
        self.accepted_rows: Any = None  # the user's data, without the rows that both sides refuse
        self.scales: dict[str, float] = {}  # of each output, on the sample
        self.cells_in_a_row = 0  # that the comparison of the sample held
        self._probe_results: dict[int, tuple[Row, Any, int]] = {}  # by `_key`: the probe, the library's batch, its row
        self._seconds_for_refused = _REFUSED_PROBES_SECONDS
        self._splits_left = _MOST_SPLITS
        self._integers_without_gaps: list[Label] = []

    @property
    def _is_wide(self) -> bool:
        """Hundreds of the library's own steps: a call takes a second, and each class is known to go row by row."""
        return len(self.target.inputs) > _WIDE and not self.subject.runs_a_function

    def known_result(self, change: Row) -> Any:
        """The library's result for a probe, as a batch of one row, or None if it has not been asked."""
        known = self._probe_results.get(_key(change))
        return None if known is None else row_of(*known[1:])

    def try_rows(self, data: Any, probes_follow: bool = False) -> None:
        """The user's own rows. One that only one side refuses is a failure."""
        self.report.rows = len(data)
        answers = self.target.answers(data, _MOST_REFUSED_ROWS)
        for row, why in answers.refused.items():
            if self._library_error(take(data, [row])) is None:
                self._fail(f"the pipeline refuses row {row}, which the library accepts: {why}", take(data, [row]))
                return
        if answers.refused:
            row, why = next(iter(answers.refused.items()))
            both = f"the library and the pipeline both refuse {counted(len(answers.refused), 'row')}"
            if len(answers.refused) == _MOST_REFUSED_ROWS or not answers.accepted:
                self._fail(f"{both}, too many to go on; row {row}: {why}", None)
                return
            self.report.notes.append(f"Left out, since {both}; row {row}: {why}")

        rows = answers.accepted
        data = self.accepted_rows = take(data, rows) if answers.refused else data
        pairs = self._compared(data, answers.outputs, lambda i: f"row {rows[i]}")
        self.scales |= {pair.name: float(pair.row_scales().max()) for pair in pairs}
        for pair in pairs:
            try:
                check_dtype(pair, self.subject.runs_a_function)
            except MismatchError as mismatch:
                self._fail(str(mismatch), take(data, [0]))
            self._record(pair, data, lambda i: f"row {rows[i]}", rows)
        self.cells_in_a_row = sum(len(pair.got) for pair in pairs) // len(rows)
        self.report.approximate = [
            self._feature_name(pair, feature) for pair in pairs for feature in pair.approximate_features().tolist()
        ]
        self.report.bound = _bound_text(pairs, self.scales)
        # The probes are a second batch, unlike this one, in which a step that looks across rows would show too.
        if self.report.ok and not (probes_follow and self._is_wide):
            self._try_alone(data, rows)

    def taken_by_pipeline(self, probes: Probes, changes: Sequence[Row]) -> list[Row]:
        """Those that it accepts, after the base row. The library is not asked."""
        if not changes:
            return []
        changes = [{}, *changes]
        return [changes[row] for row in self.target.answers(probes.build(changes)).accepted]

    def try_probes(self, probes: Probes, changes: Sequence[Row]) -> list[Row]:
        """Returns those that the pipeline accepts. One that only the pipeline refuses is a note."""
        if not changes or not self.report.ok:
            return []
        self.report.probes += len(changes)
        changes = [{}, *changes]
        data = probes.build(changes)
        answers = self.target.answers(data)
        self._note_stricter(data, changes, answers.refused)
        accepted = [changes[row] for row in answers.accepted]
        if accepted:
            self._try_together(probes, accepted, take(data, answers.accepted), answers.outputs)
        return accepted

    def _try_together(self, probes: Probes, changes: Sequence[Row], data: Any, outputs: Outputs) -> None:
        """Probes that the pipeline accepts. The first goes with every part of them, to show the columns' kinds.

        A function may raise for two probes together and for neither alone, as when both give a dummy one name.
        """

        def where(i: int) -> str:
            return f"the probe {described(changes[i])}"

        try:
            result = self.subject.transform(data)
        except Exception as error:
            if self.subject.runs_a_function and probes.finds_company():
                self._try_together(probes, changes, data, outputs)
                return
            if not self.subject.runs_a_function or len(changes) == 1 or not self._splits_left:
                self._blame_a_row(data, error, where, company=[0][: len(changes) - 1])
                return
            self._splits_left -= 1
            middle = len(changes) // 2 + 1
            parts = [[*range(middle)], [0, *range(middle, len(changes))]] if len(changes) > 2 else [[1]]
            for rows in parts:
                if self.report.ok:
                    self._try_together(
                        probes, [changes[i] for i in rows], take(data, rows), self.target.run(take(data, rows))
                    )
            return
        pairs = self._paired(data, outputs, result)
        self._probe_results |= {_key(change): (change, result, i) for i, change in enumerate(changes) if pairs}
        for pair in pairs:
            self._record(pair, data, where, None)

    def try_made_rows(self, data: Any, description: str) -> None:
        """Probes that are no changes to one base row."""
        if not self.report.ok:
            return
        answers = self.target.answers(data)
        if answers.accepted:
            data = take(data, answers.accepted) if answers.refused else data
            self.report.probes += len(data)
            for pair in self._compared(data, answers.outputs, lambda _: description):
                self._record(pair, data, lambda _: description, None)

    def library_accepts_some(self, data: Any) -> bool:
        return self._library_error(take(data, spread(range(len(data)), _ROWS_ALONE))) is None

    def steady(self, probes: Probes, changes: Sequence[Row]) -> list[Row]:
        """The probes whose answers another processor gives too: no label near a tie, no score that drifts far."""
        if "ties" not in self.target.metadata and not self._drifts:
            return list(changes)
        changes = [change for change in changes if _key(change) in self._probe_results]
        if not changes:
            return []
        data = probes.build(changes)
        is_steady, leeways = np.ones(len(changes), bool), self.target.metadata.get("leeway", {})
        if "ties" in self.target.metadata and isinstance(result := self.subject.transform(data), Predictions):
            is_steady &= ~result.tied_rows(_CLEAR_OF_TIES * self.target.metadata["ties"], leeways.get(SCORES, 0))
        for name, (drift, allowed) in self._drifts_in(data).items():
            is_steady &= (drift <= allowed + leeways.get(name, 0)).all(axis=1)
        return [change for change, is_kept in zip(changes, is_steady, strict=True) if is_kept]

    def _drifts_in(self, data: Any) -> dict[str, tuple[Array, Array]]:
        """By output, each cell's drift and its plain bound, as [B,K]."""
        answers = self._drifts.answers(data) if self._drifts else None
        if answers is None or answers.refused:
            return {}
        found = {}
        for name, cells in answers.outputs.items():
            if isinstance(drift := answers.outputs.get(f"{name}_drift"), np.ndarray) and isinstance(cells, np.ndarray):
                bound = RELATIVE_BOUNDS.get(self.target.metadata.get("precision", {}).get(name, cells.dtype.name), 0)
                allowed = bound * (np.nan_to_num(np.abs(cells), posinf=0) + self.scales.get(name, 1))
                found[name] = drift.reshape(len(data), -1), allowed.reshape(len(data), -1)
        return found

    def try_widening_gap(self, probes: Probes, change: Row) -> bool:
        """A gap that turns its column into floats. Returns whether both sides accept it, and agree.

        The library may raise, or compute otherwise, because of that dtype alone. That shows in the row beside it.
        """
        if not self.report.ok:
            return False
        self.report.probes += 1
        data = probes.build([{}, change])
        answers = self.target.answers(data)
        if answers.refused:
            [label] = change
            if answers.accepted and probes.form.dtype(label).kind not in "SU" and self._library_error(data) is None:
                self._integers_without_gaps.append(label)
            return False
        try:
            pairs = pairs_of(answers.outputs, self.subject.transform(data), self.target.metadata)
        except Exception:
            self._note_once("The pipeline accepts a gap among integers, where the library raises", described(change))
            return False
        for pair in pairs:
            cells = pair.differing()
            rows, _ = pair.rows_and_features(cells[~pair.within_bound(cells, self.scales[pair.name])])
            if 0 in rows or (pair.got.dtype != pair.expected.dtype and pair.got.dtype.kind == "f"):
                return False
            self._record(pair, data, lambda _: f"the probe {described(change)}", None)
        return self.report.ok

    def note_integers_without_gaps(self) -> None:
        """Names the columns in which `try_widening_gap` found that only the library accepts a gap."""
        if self._integers_without_gaps:
            names = ", ".join(map(_column_name, self._integers_without_gaps))
            self.report.notes.append(
                f"The pipeline refuses a gap among the integers of {names}, where the library accepts one. "
                "To accept gaps, fit and export with such a column as floats."
            )

    def try_unknown_key(self, probes: Probes) -> None:
        """A pipeline reads only the fields that it declares, while a hasher, for one, reads whatever a record has."""
        if not isinstance(probes.form, Records) or self.target.metadata.get("columns"):
            return
        data = probes.build([{UNSEEN: 1.0}])
        try:
            pairs = pairs_of(self.target.run(data), self.subject.transform(data), self.target.metadata)
        except TensordError:
            self.report.notes.append("The pipeline refuses a record with a key that the sample does not have.")
            return
        except Exception:
            pairs = []
        if not pairs or not all(pair.agrees() for pair in pairs):
            self._fail("the pipeline ignores a key that the sample does not have, but the library does not", data)

    def _note_stricter(self, data: Any, changes: Sequence[Row], refused: Mapping[int, str]) -> None:
        """Asks the library about a probe for each reason that the pipeline gave to refuse some."""
        subject = "The pipeline refuses some probes that the library accepts"
        if self._is_wide or any(note.startswith(subject) for note in self.report.notes):
            return
        first_by_reason = {why: row for row, why in sorted(refused.items(), reverse=True)}
        stricter = []
        for row in spread(sorted(first_by_reason.values()), _REFUSED_PROBES_ASKED):
            if self._seconds_for_refused <= 0:
                break
            started = time.thread_time()
            if self._library_error(take(data, [0, row])) is None:
                stricter.append(row)
            spent = time.thread_time() - started
            self._seconds_for_refused -= spent
            if spent > self._seconds_for_refused / 2:
                break
        if stricter:
            examples = "; ".join(described(changes[row]) for row in spread(stricter, 3))
            self._note_once(subject, f"such as {examples}")

    def _try_alone(self, data: Any, rows: Sequence[int]) -> None:
        """The pipeline matches the library's batch, so a row that differs alone depends on its batch."""
        tried = spread(range(len(rows)), 1 if self._is_wide else _ROWS_ALONE)
        verdicts = {i: self._verdict_apart(take(data, [i])) for i in tried}
        agreeing = [i for i in tried if verdicts[i] == "agrees"]
        for i, verdict in verdicts.items():
            if verdict == "misshapen" and self.subject.company is not None:
                continue  # too few dummies, which the model that follows turns down
            if verdict == "misshapen" and agreeing and self._verdict_apart(take(data, [i, agreeing[0]])) == "agrees":
                continue  # a lone None is of no kind, so `select_dtypes` drops its column
            if verdict in ("misshapen", "differs"):
                self._fail(f"the result for row {rows[i]} depends on the other rows of its batch", take(data, [i]))
                return

    def _verdict_apart(self, data: Any) -> Literal["agrees", "differs", "misshapen", "raises"]:
        try:
            result = replace(self.subject, company=None).transform(data)
        except Exception:  # a lone gap, for one, does not show what kind of column it is in
            return "raises"
        try:
            pairs = pairs_of(self.target.run(data), result, self.target.metadata)
        except MismatchError:
            return "misshapen"
        return "agrees" if pairs and all(pair.agrees(self.scales[pair.name]) for pair in pairs) else "differs"

    def _compared(self, data: Any, outputs: Outputs, where: Callable[[int], str]) -> list[Pair]:
        """Both sides' values for rows that the pipeline accepted; none, after a failure."""
        try:
            result = self.subject.transform(data)
        except Exception as error:
            self._blame_a_row(data, error, where, company=[])
            return []
        return self._paired(data, outputs, result)

    def _paired(self, data: Any, outputs: Outputs, result: Any) -> list[Pair]:
        try:
            return pairs_of(outputs, result, self.target.metadata)
        except MismatchError as mismatch:
            self._fail(str(mismatch), take(data, range(min(len(data), _COUNTEREXAMPLE_ROWS))))
            return []

    def _blame_a_row(self, data: Any, error: Exception, where: Callable[[int], str], company: list[int]) -> None:
        """Halves the batch on which the library raised. The rows of `company` go with each half."""
        rows = range(len(data))
        while len(rows) > 1:
            for half in rows[: len(rows) // 2], rows[len(rows) // 2 :]:
                if raised := self._library_error(take(data, [*company, *half])):
                    rows, error = half, raised
                    break
            else:
                break
        place = where(rows[0]) if len(rows) == 1 else f"{len(rows)} rows together, from {where(rows[0])}"
        why = shortened(f"{type(error).__name__}: {error}".splitlines()[0], 200)
        self._fail(f"the pipeline accepts {place}, where the library raises {why}", take(data, [*company, *rows]))

    def _record(self, pair: Pair, data: Any, where: Callable[[int], str], data_rows: Sequence[int] | None) -> None:
        """Adds an output's differences to the report. `data_rows` are the rows' numbers, or None for probes."""
        cells = pair.differing()
        if len(cells) and data_rows is None and self._snaps:
            rows, features = pair.rows_and_features(cells)
            cells = cells[~(_true_rows(self._snaps.run(data))[rows] & np.isin(features, pair.approximate_features()))]
        if not len(cells):
            return
        if data_rows is None and self._drifts and not pair.agrees(self.scales[pair.name]):
            cells = self._beyond_drift(pair, cells, data)
            if not len(cells):
                return
        if (data_rows is None and self.subject.runs_a_function) or self.target.metadata.get("varies_with_batch"):
            cells = self._also_differing_alone(pair, cells, data)
            if not len(cells):
                return
        within = pair.within_bound(cells, self.scales[pair.name] if data_rows is None else None)
        distances = pair.distances(cells)
        rows, features = pair.rows_and_features(cells)
        if not within.all() and self.counterexample is None:
            self.counterexample = take(data, np.unique(rows[~within])[:_COUNTEREXAMPLE_ROWS].tolist())

        order = np.lexsort((within, features))  # by feature; in each, the first cell beyond the bound leads
        for group in np.split(order, np.flatnonzero(np.diff(features[order])) + 1):
            first, row = group[0], int(rows[group[0]])
            found = Difference(
                count=len(group),
                largest=float(distances[group].max()),
                within_bound=bool(within[first]),
                row=None if data_rows is None else data_rows[row],
                where=where(row),
                got=pair.got.item(cells[first]),
                expected=pair.expected.item(cells[first]),
            )
            self._add(self._feature_name(pair, int(features[first])), found)

    def _beyond_drift(self, pair: Pair, cells: Array, data: Any) -> Array:
        """A probe far from the data has far larger terms in its sums, and so fewer good digits."""
        drift, allowed = self._drifts_in(data).get(SCORES if pair.tied_rows else pair.name, (None, None))
        if drift is None or allowed is None:
            return cells
        if pair.tied_rows:
            return np.asarray(cells[~pair.tied_rows(drift.max(axis=1))[pair.rows_and_features(cells)[0]]])
        return np.asarray(cells[pair.distances(cells) > (drift + allowed).ravel()[cells]])

    def _also_differing_alone(self, pair: Pair, cells: Any, data: Any) -> Any:
        """One probe's gap makes floats of the others' integers in pandas, so a probe's own result decides.

        So does any row's, where the library's own step is known to vary with the batch.
        """
        rows, _ = pair.rows_and_features(cells)
        for row in np.unique(rows[~pair.within_bound(cells, self.scales[pair.name])]).tolist():
            alone = take(data, [row])
            try:
                pairs = pairs_of(self.target.run(alone), self.subject.transform(alone), self.target.metadata)
            except Exception:
                break
            if not all(own.agrees(self.scales[own.name]) for own in pairs):
                break
            cells, rows = cells[rows != row], rows[rows != row]
        return cells

    def _add(self, name: str, found: Difference) -> None:
        earlier = self.report.differences.get(name)
        if earlier is not None:
            count, largest = earlier.count + found.count, max(earlier.largest, found.largest)
            found = found if earlier.within_bound and not found.within_bound else earlier
            found.count, found.largest = count, largest
        self.report.differences[name] = found

    def _feature_name(self, pair: Pair, feature: int) -> str:
        names = self.target.metadata.get("feature_names")
        if pair.name in ("features", "values") and isinstance(names, list) and len(names) == pair.width:
            return str(names[feature])
        return pair.name if pair.width == 1 else f"{pair.name}[{feature}]"

    def _library_error(self, data: Any) -> Exception | None:
        try:
            self.subject.transform(data)
        except Exception as error:
            return error
        return None

    def _fail(self, problem: str, counterexample: Any) -> None:
        self.report.problems.append(problem)
        if self.counterexample is None:
            self.counterexample = counterexample

    def _note_once(self, subject: str, detail: str) -> None:
        if not any(note.startswith(subject) for note in self.report.notes):
            self.report.notes.append(f"{subject}: {detail}.")


def _key(change: Row) -> int:
    """A probe is one object throughout, but for the base row."""
    return id(change) if change else 0


def _true_rows(outputs: Outputs) -> Array:
    """Whether each row has a true cell."""
    found = [[row.any() for row in map(np.asarray, output)] for output in outputs.values()]
    return np.asarray(np.any(found, axis=0))


def _column_name(label: Label) -> str:
    return label if isinstance(label, str) else f"column {label}"


def described(change: Row) -> str:
    def cell_text(cell: Any) -> str:
        if is_gap(cell):
            return "a gap"
        return str(cell) if isinstance(cell, np.generic) else shortened(repr(cell))

    cells = [f"{_column_name(label)} = {cell_text(cell)}" for label, cell in change.items()]
    more = f" and {len(cells) - 3} more" if len(cells) > 3 else ""
    return ", ".join(cells[:3]) + more if cells else "of typical values"


def _bound_text(pairs: Sequence[Pair], scales: dict[str, float]) -> str:
    bounds = [
        f"{counted(pair.width if pair.approximate is True else np.size(pair.approximate), 'approximate feature')} of "
        f"output {pair.name} may be off by {pair.relative_bound:g} of the value, "
        f"plus {pair.relative_bound * scales[pair.name] + pair.leeway:.2g}"
        for pair in pairs
        if pair.relative_bound and not pair.tied_rows
    ]
    bounds += [f"a label of {pair.name} may be another whose score ties with it" for pair in pairs if pair.tied_rows]
    return f"{'; '.join(bounds)}. All others must be equal." if bounds else ""
