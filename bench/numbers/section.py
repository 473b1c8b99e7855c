"""Checks that the batches give the libraries' text and values, then times both on each instruction set."""

import ctypes
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from bench.kernels.arrays import Array
from bench.report import Figure, Result
from bench.rounds import Spread, interleave, ratios
from bench.settings import BenchError, Settings
from bench.timing import seconds_per_call

COUNT = 65_000
ROOM = 32 * COUNT
ISAS = ("scalar", "avx2", "avx512")
LIBRARY = "library"

CASES: dict[str, Callable[[np.random.Generator], Array]] = {
    "float32": lambda rng: rng.standard_normal(COUNT, np.float32),
    "float64": lambda rng: rng.standard_normal(COUNT),
    "one-hots": lambda rng: (rng.random(COUNT) < 0.05).astype(np.float32),
    "ids of 1-6 digits": lambda rng: (10 ** rng.uniform(0, 6, COUNT)).astype(np.int64),
    "32-bit ids": lambda rng: rng.integers(2**32, size=COUNT),
}


class Numbers:
    def __init__(self, engine: ctypes.CDLL, values: Array) -> None:
        self._engine, self._values = engine, values
        self._dtype, self._count = values.dtype.name.encode(), ctypes.c_size_t(len(values))
        self._text, self._back = np.zeros(ROOM, np.uint8), np.zeros_like(values)

    def write(self, way: str) -> Array:
        call = self._engine.bench_write_singly if way == LIBRARY else self._engine.bench_write_batches
        return self._text[: call(self._text.ctypes, self._dtype, self._values.ctypes, self._count)]

    def read(self, way: str) -> Array:
        """What was written last."""
        call = self._engine.bench_read_singly if way == LIBRARY else self._engine.bench_read_batches
        call(self._back.ctypes, self._dtype, self._text.ctypes, ctypes.c_size_t(ROOM), self._count)
        return self._back


def measure(
    case: str, call: Callable[[str], Array], selects: Mapping[str, Callable[[], object]], rounds: int
) -> Result:
    expected = call(LIBRARY).tobytes()

    def timed(way: str) -> float:
        selects[way]()
        call(way).fill(0)
        if call(way).tobytes() != expected:
            raise BenchError(f"{case}: the answers of {way} and the library differ")
        return seconds_per_call(partial(call, way))

    seconds = interleave({way: partial(timed, way) for way in selects}, rounds)
    library = seconds.pop(LIBRARY)
    figures = [Figure("the library's time", Spread.of([sample * 1e9 / COUNT for sample in library]), unit=" ns")]
    figures += [Figure(f"speed of {isa}", Spread.of(ratios(library, samples))) for isa, samples in seconds.items()]
    return Result(case, figures)


def run(settings: Settings) -> Iterator[Result]:
    engine = ctypes.CDLL(str(settings.build_dir / "bench" / "libtd_bench_engine.so"))
    engine.bench_start.restype = ctypes.c_bool
    selects: dict[str, Callable[[], object]] = {LIBRARY: lambda: None}
    selects |= {isa: partial(engine.bench_start, isa.encode()) for isa in ISAS if engine.bench_start(isa.encode())}
    for name, make in CASES.items():
        if settings.only in name:
            numbers = Numbers(engine, make(np.random.default_rng(0)))
            yield measure(f"Write {name}", numbers.write, selects, settings.rounds)
            yield measure(f"Read {name}", numbers.read, selects, settings.rounds)
