"""Checks that TensorFlow gives our answer, then times both in turn."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from bench.engine.library import Operator
from bench.features import peers
from bench.kernels.arrays import Array
from bench.report import Figure, Result
from bench.rounds import Spread, interleave, ratios
from bench.settings import BenchError, Settings
from bench.timing import keep_freed_memory, seconds_per_call

KEYS = 200_000
"""Enough that the cost of an eager call does not count."""
ENTRIES = BUCKETS = 1_000_000
UNKNOWN = -1
SAME_HASH = "HashBucket of strings"
"""Both sides spend most of their time in FarmHash."""


def distinct_keys(count: int, dtype: str) -> Array:
    numbers = np.random.default_rng(0).choice(10**10, count, replace=False)
    return numbers if dtype == "int64" else np.array([b"item_%d" % number for number in numbers.tolist()], object)


def hash_bucket(dtype: str, operator: Operator) -> peers.Call:
    x = distinct_keys(KEYS, dtype)
    operator.bind("HashBucket", [x], {"num_buckets": BUCKETS})
    return peers.hash_bucket(x, BUCKETS)


def lookup(dtype: str, operator: Operator) -> peers.Call:
    """One key in eleven is unknown."""
    keys = distinct_keys(ENTRIES + ENTRIES // 10, dtype)
    x, vocabulary = np.random.default_rng(1).choice(keys, KEYS), keys[:ENTRIES]
    operator.bind("Lookup", [x, vocabulary], {"num_oov": 0, "default_value": UNKNOWN})
    return peers.lookup(x, vocabulary, UNKNOWN)


def bucketize(count: int, operator: Operator) -> peers.Call:
    x = np.random.default_rng(0).standard_normal(KEYS, np.float32)
    boundaries = np.quantile(x, np.arange(1, count + 1) / (count + 1)).astype(np.float32)
    operator.bind("Bucketize", [x, boundaries], {})
    return peers.bucketize(x, boundaries)


# Each binds our operator, and gives TensorFlow's call.
CASES: dict[str, Callable[[Operator], peers.Call]] = {
    SAME_HASH: partial(hash_bucket, "string"),
    "HashBucket of int64": partial(hash_bucket, "int64"),
    "Lookup among a million strings": partial(lookup, "string"),
    "Lookup among a million int64": partial(lookup, "int64"),
    "Bucketize, 10 boundaries": partial(bucketize, 10),
    "Bucketize, 1000 boundaries": partial(bucketize, 1000),
}


def measure(case: str, ours: Operator, theirs: peers.Call, rounds: int) -> Result:
    if ours.answer().tolist() != np.asarray(theirs()).tolist():
        raise BenchError(f"{case}: the answers of TensorFlow and tensord differ")
    # The process's clock, in case TensorFlow hands the work to another thread.
    timed = partial(seconds_per_call, clock=time.process_time)
    seconds = interleave({"tensord": partial(timed, ours.run), "TensorFlow": partial(timed, theirs)}, rounds)
    speedup = Spread.of(ratios(seconds["TensorFlow"], seconds["tensord"]))
    figures = [Figure("speed over TensorFlow", speedup, at_least=1.2 if case == SAME_HASH else 2)]
    for name, samples in seconds.items():
        figures.append(Figure(f"{name} per key", Spread.of([s * 1e9 / KEYS for s in samples]), unit=" ns"))
    return Result(case, figures, {"versions": peers.VERSIONS})


def run(settings: Settings) -> Iterator[Result]:
    keep_freed_memory()
    operator = Operator(settings)
    for case, prepare in CASES.items():
        if settings.only in case:
            yield measure(case, operator, prepare(operator), settings.rounds)
