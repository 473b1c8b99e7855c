# mypy: disable-error-code="import-not-found, import-untyped"
"""Checks that each peer gives our answer, times them in turn, and sums up each group by its worst case."""

import os
import time
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bench.engine.library import Operator, Ragged
from bench.kernels.arrays import Array
from bench.operators import maths
from bench.operators.case import Case, Group
from bench.report import Figure, Result
from bench.rounds import Samples, Spread, geometric_means, interleave, ratios
from bench.settings import BenchError, Settings
from bench.timing import keep_freed_memory, seconds_per_call

Speedups = Mapping[str, Samples]
"""Over each peer."""


def agrees(ours: Array | Ragged, theirs: Any, tolerance: float) -> bool:
    if isinstance(ours, Ragged) or not isinstance(theirs, np.ndarray):
        return bool(ours.tolist() == theirs.to_list())
    if ours.dtype != theirs.dtype or ours.shape != theirs.shape:
        return False
    return (
        np.allclose(ours, theirs, rtol=tolerance, atol=0, equal_nan=True) if tolerance else np.array_equal(ours, theirs)
    )


def measure(case: Case, operator: Operator, rounds: int) -> Speedups:
    operator.bind(case.op, case.inputs, case.args)
    ours = operator.answer()
    for peer, call in case.peers.items():
        if not agrees(case.comparable(ours), case.comparable(call()), case.tolerance):
            raise BenchError(f"{case.name}: the answers of {peer} and tensord differ")
    # The process's clock, since polars hands work to its one thread.
    timed = partial(seconds_per_call, clock=time.process_time)
    calls = {"tensord": operator.run, **case.peers}
    seconds = interleave({name: partial(timed, call) for name, call in calls.items()}, rounds)
    return {peer: ratios(seconds[peer], seconds["tensord"]) for peer in case.peers}


def sum_up(group: Group, cases: Mapping[str, Speedups], versions: Mapping[str, str]) -> Result:
    figures = []
    for position, peer in enumerate(group.cases[0].peers):
        compared = {name: speedups[peer] for name, speedups in cases.items() if peer in speedups}
        spreads = {name: Spread.of(samples) for name, samples in compared.items()}
        _, worst = min((spread.median, name) for name, spread in spreads.items())
        mean = geometric_means(list(compared.values()))
        target = group.at_least if position == 0 else None
        figures.append(Figure(f"speed over {peer}", Spread.of(mean)))
        figures.append(Figure(f"worst against {peer}", spreads[worst], at_least=target, remark=worst))
    return Result(group.name, figures, {"cases": cases, "versions": versions})


def run(settings: Settings) -> Iterator[Result]:
    os.environ["POLARS_MAX_THREADS"] = "1"  # read when polars is imported
    from bench.operators import dense, matrices, reductions, sequences, text

    keep_freed_memory()
    threadpool_limits(1)
    operator = Operator(settings)
    versions = {"numpy": np.__version__, **dense.VERSIONS, **text.VERSIONS}
    modules = maths, dense, reductions, matrices, sequences, text
    for group in [group for module in modules for group in module.groups()]:
        cases = {
            case.name: measure(case, operator, settings.rounds) for case in group.cases if settings.only in case.name
        }
        if not settings.only:
            yield sum_up(group, cases, versions)
            continue
        for name, speedups in cases.items():
            yield Result(name, [Figure(f"speed over {peer}", Spread.of(each)) for peer, each in speedups.items()])
