"""Shows that a pipeline gives what its library gives. It knows nothing of how the pipeline was made."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from tensord._arrays.exact import is_from
from tensord._client.client import Client
from tensord._engine import Pipeline, load
from tensord._proof.checks import checks_and_example
from tensord._proof.compare import MismatchError, check_dtype, pairs_of
from tensord._proof.forms import form_of
from tensord._proof.models import METHODS, classes_of, split_model
from tensord._proof.polars_rows import is_polars
from tensord._proof.probes import ColumnHints, Hints, Probes, UserKeys, accepts_gaps, between, without_redefined
from tensord._proof.report import Report, shortened
from tensord._proof.subject import Subject, as_sample, subject_of
from tensord._proof.target import Target
from tensord._proof.trial import Trial
from tensord.errors import ExportError, TensordError

__all__ = ["ColumnHints", "Proof", "accepts_gaps", "agrees", "prove", "subject_of", "verify"]


@dataclass
class Proof:
    report: Report
    counterexample: Any  # the first rows that differ, in the library's own form, or None
    accepted_rows: Any = None  # of the sample
    checks_and_example: Callable[[], tuple[list[dict[str, Any]], dict[str, Any] | None]] = lambda: ([], None)
    between_edges: Callable[[], Any] = list  # rows from each stretch between the probed values of a column


def prove(
    subject: Subject,
    sample: Any,
    pipeline: Pipeline,
    hints: Hints,
    user_keys: UserKeys | None = None,
    snaps: Pipeline | None = None,
    drifts: Target | None = None,
) -> Proof:
    """Compares the two on the sample and on probes. A difference raises nothing: the report has it.

    `snaps` gives bools that are true in the rows where a mixture of columns lies within its rounding of an edge. The
    library's own side varies there with the processor and the batch, so a probe that lands there shows nothing.
    """
    trial = Trial(subject, Target.in_process(pipeline), Target.in_process(snaps) if snaps else None, drifts)
    trial.try_rows(sample, probes_follow=True)
    if not trial.report.ok:
        return Proof(trial.report, trial.counterexample)

    probes = Probes(subject, form_of(trial.accepted_rows, trial.target.is_ragged), hints, trial.target.run)
    probes.settle_base()
    fair = partial(without_redefined, form=probes.form, user_keys=user_keys or {})
    gaps = fair(probes.gaps(keeping_dtype=True))
    singles = gaps + fair(probes.singles())
    accepted = trial.taken_by_pipeline(probes, singles)
    several = probes.mixtures(accepted) + fair(probes.sweeps())
    taken = trial.try_probes(probes, singles + several)
    mixed = [{}, *taken[len(accepted) :]] if several else []
    gaps += [change for change in fair(probes.gaps(keeping_dtype=False)) if trial.try_widening_gap(probes, change)]
    trial.note_integers_without_gaps()
    never_checks = probes.private() + probes.extremes() + probes.joint_offers()
    trial.try_probes(probes, fair(never_checks + probes.remaining_offers(trial.cells_in_a_row)))
    trial.try_unknown_key(probes)
    if not trial.report.ok:
        return Proof(trial.report, trial.counterexample)
    return Proof(
        trial.report,
        None,
        trial.accepted_rows,
        partial(checks_and_example, trial, probes, hints, [mixed, gaps, accepted]),
        lambda: probes.build([{}, *between(accepted)]),
    )


def agrees(result: Any, data: Any, pipeline: Pipeline) -> bool:
    """Whether the pipeline gives for `data` the library's `result`, within the bound where it is approximate."""
    target = Target.in_process(pipeline)
    try:
        pairs = pairs_of(target.run(data), result, target.metadata)
        for pair in pairs:
            check_dtype(pair, may_be_float=True)
    except (TensordError, MismatchError):
        return False
    return all(pair.agrees() for pair in pairs)


def _outputs_asked(fitted: Any, target: Target) -> list[str] | None:
    """The `outputs` of the export that wrote this pipeline. A function's are its own affair, whatever their names."""
    methods = [name for name in target.output_names if name in METHODS]
    if not methods or (split_model(fitted)[1] is None and not is_from(fitted, "keras", "Layer")):
        return None
    if is_from(fitted, "keras", "Layer"):
        return methods if target.output_names == ["predict"] else None
    return ["features"] * (len(methods) < len(target.output_names)) + methods


def verify(fitted: Any, data: Any, pipeline: str | os.PathLike[str] | Pipeline | tuple[Client, str]) -> Report:
    """Compares a pipeline with the library on `data`. The pipeline is a path, a Pipeline, or a client and a name.

    Whatever keeps the two from matching, such as a refit, a broken file or a server that is down, gives a report
    that is not `ok`.
    """
    try:
        given, data = data, as_sample(data)
        if len(form_of(data).sample) == 0:
            return Report(problems=["the data has no rows"])
        if isinstance(pipeline, tuple):
            target = Target.served(*pipeline)
        else:
            target = Target.in_process(pipeline if isinstance(pipeline, Pipeline) else load(pipeline))
        subject = subject_of(fitted, given, _outputs_asked(fitted, target))
        trial = Trial(subject, target)
        trial.try_rows(as_sample(given, subject) if is_polars(given) else data)
        classes, stored = classes_of(subject.predictor), target.metadata.get("classes")
        if subject.methods and stored is not None and classes != stored:
            trial.report.problems.append(shortened(f"the pipeline's classes are {stored}, not {classes}", 400))
    except (TensordError, ExportError) as error:
        return Report(problems=[str(error)])
    return trial.report
