"""Checks that every contender gives our answer, then times them in turn."""

import ctypes
import statistics
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from bench.kernels import peers
from bench.kernels.arrays import random_array
from bench.kernels.cases import ROW_MOVES, TRANSPOSES, Case, Contest
from bench.kernels.library import Library
from bench.report import Figure, Result
from bench.rounds import Samples, Spread, geometric_means, interleave, ratios
from bench.settings import BenchError, Settings
from bench.timing import keep_freed_memory, seconds_per_call


def check_answers(case: Case, contest: Contest) -> None:
    unwritten = 251  # in no input
    contest.out.fill(unwritten)
    ours = contest.ours().copy()
    for name, peer in contest.peers.items():
        contest.out.fill(unwritten)
        if not np.array_equal(peer(), ours):
            raise BenchError(f"{case}: the answers of {name} and tensord differ")


def measure(case: Case, library: Library, rounds: int) -> tuple[Result, Samples, Samples]:
    """Also gives, for each round, the speed-up over the fastest peer and the cost in memcpys."""
    contest = case.prepare(library)
    check_answers(case, contest)
    source = random_array([contest.out.nbytes], np.uint8)
    memcpy = partial(ctypes.memmove, contest.out.ctypes.data, source.ctypes.data, source.nbytes)
    calls: dict[str, Callable[[], object]] = {"tensord": contest.ours, "memcpy": memcpy, **contest.peers}
    seconds = interleave({name: partial(seconds_per_call, call) for name, call in calls.items()}, rounds)

    fastest = min(contest.peers, key=lambda name: statistics.median(seconds[name]))
    speedups = ratios(seconds[fastest], seconds["tensord"])
    copies = ratios(seconds["tensord"], seconds["memcpy"])
    figures = [
        Figure("speed over the fastest", Spread.of(speedups), at_least=contest.least_speedup, remark=fastest),
        Figure("time over memcpy", Spread.of(copies), at_most=contest.most_copies),
    ]
    if contest.least_speedup_over_numpy is not None:
        over_numpy = Spread.of(ratios(seconds["numpy"], seconds["tensord"]))
        figures.append(Figure("speed over numpy", over_numpy, at_least=contest.least_speedup_over_numpy))
    details = {"bytes": source.nbytes, "seconds": seconds, "isa": library.isa, "versions": peers.VERSIONS}
    return Result(str(case), figures, details), speedups, copies


def run(settings: Settings) -> Iterator[Result]:
    keep_freed_memory()
    library = Library(settings)
    all_speedups, all_copies = [], []
    for case in TRANSPOSES:
        if settings.only in str(case):
            result, speedups, copies = measure(case, library, settings.rounds)
            all_speedups.append(speedups)
            all_copies.append(copies)
            yield result
    if len(all_speedups) == len(TRANSPOSES):
        figures = [
            Figure("speed over the fastest", Spread.of(geometric_means(all_speedups)), at_least=2),
            Figure("time over memcpy", Spread.of(geometric_means(all_copies)), at_most=2),
        ]
        yield Result(f"Transpose, geometric mean of {len(TRANSPOSES)}", figures)
    for case in ROW_MOVES:
        if settings.only in str(case):
            yield measure(case, library, settings.rounds)[0]
