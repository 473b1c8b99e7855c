"""Checks that every contender gives our answer, then times them in turn."""

import ctypes
import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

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
    return Result(str(case), figures, details, is_summed_up=True), speedups, copies


def measure_family(name: str, cases: Sequence[Case], library: Library, settings: Settings) -> Iterator[Result]:
    """Each case that is asked for; and if that is all of them, their mean and the worst."""
    speedups, copies = {}, {}
    for case in cases:
        if settings.only in str(case):
            result, speedups[str(case)], copies[str(case)] = measure(case, library, settings.rounds)
            yield result
    if len(speedups) < len(cases):
        return
    worst = min(speedups, key=lambda case: statistics.median(speedups[case]))
    figures = [
        Figure("speed over the fastest", Spread.of(geometric_means(list(speedups.values())))),
        Figure("time over memcpy", Spread.of(geometric_means(list(copies.values())))),
        Figure("worst against the fastest", Spread.of(speedups[worst]), remark=worst.removeprefix(f"{name} ")),
    ]
    yield Result(f"{name}, geometric mean of {len(cases)}", figures)


def run(settings: Settings) -> Iterator[Result]:
    keep_freed_memory()
    library = Library(settings)
    for name, cases in groupby([*TRANSPOSES, *ROW_MOVES], lambda case: str(case).split()[0]):
        yield from measure_family(name, list(cases), library, settings)
