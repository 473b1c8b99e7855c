"""The work that is measured, and the target for each kind."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bench.kernels import peers
from bench.kernels.arrays import Array, aligned_empty, random_array, random_lengths
from bench.kernels.library import Call, Library

WIDE_ROW_BYTES = 256
PADDING_VALUE = -1


@dataclass(frozen=True)
class Contest:
    out: Array
    ours: Call
    peers: Mapping[str, Call]
    least_speedup: float | None = None
    """Over the fastest peer."""
    least_speedup_over_numpy: float | None = None
    most_copies: float | None = None
    """Our time over that of a memcpy as large as the output."""


def _row_contest(out: Array, ours: Call, others: Mapping[str, Call], row_bytes: int) -> Contest:
    if row_bytes >= WIDE_ROW_BYTES:
        return Contest(out, ours, others, most_copies=1.3)
    return Contest(out, ours, others, least_speedup=1.5)


def _compact(numbers: tuple[int, ...]) -> str:
    return ",".join(map(str, numbers))


@dataclass(frozen=True)
class Transpose:
    dtype: str
    shape: tuple[int, ...]
    axes: tuple[int, ...] = (1, 0)
    least_speedup_over_numpy: float | None = None

    def __str__(self) -> str:
        return f"Transpose {self.dtype} [{_compact(self.shape)}] to {_compact(self.axes)}"

    def prepare(self, library: Library) -> Contest:
        x = random_array(self.shape, self.dtype)
        out = aligned_empty([self.shape[axis] for axis in self.axes], self.dtype)
        ours, others = library.transpose(out, x, self.axes), peers.transpose(out, x, self.axes)
        return Contest(out, ours, others, least_speedup=1, least_speedup_over_numpy=self.least_speedup_over_numpy)


@dataclass(frozen=True)
class Stack:
    dtype: str
    count: int
    shape: tuple[int, ...]
    axis: int

    def __str__(self) -> str:
        return f"Stack {self.count} x {self.dtype} [{_compact(self.shape)}] on axis {self.axis}"

    def prepare(self, library: Library) -> Contest:
        inputs = [random_array(self.shape, self.dtype, seed) for seed in range(self.count)]
        out = aligned_empty([*self.shape[: self.axis], self.count, *self.shape[self.axis :]], self.dtype)
        row_bytes = int(np.prod(self.shape[self.axis :])) * out.itemsize
        return _row_contest(out, library.stack(out, inputs, self.axis), peers.stack(out, inputs, self.axis), row_bytes)


@dataclass(frozen=True)
class LengthsPad:
    dtype: str
    batch: int
    longest: int
    row: int

    def __str__(self) -> str:
        return f"LengthsPad {self.dtype} [{self.batch},0-{self.longest},{self.row}]"

    def prepare(self, library: Library) -> Contest:
        lengths = random_lengths(self.batch, self.longest)
        x = random_array([int(lengths.sum()), self.row], self.dtype)
        out = aligned_empty([self.batch, self.longest, self.row], self.dtype)
        ours, others = library.pad(out, x, lengths, PADDING_VALUE), peers.pad(out, x, lengths, PADDING_VALUE)
        return _row_contest(out, ours, others, x[0].nbytes)


@dataclass(frozen=True)
class SequenceExpandAs:
    dtype: str
    batch: int
    longest: int
    row: int

    def __str__(self) -> str:
        return f"SequenceExpandAs {self.dtype} [{self.batch},0-{self.longest},{self.row}]"

    def prepare(self, library: Library) -> Contest:
        lengths = random_lengths(self.batch, self.longest)
        x = random_array([self.batch, self.row], self.dtype)
        out = aligned_empty([int(lengths.sum()), self.row], self.dtype)
        return _row_contest(out, library.repeat(out, x, lengths), peers.repeat(out, x, lengths), x[0].nbytes)


Case = Transpose | Stack | LengthsPad | SequenceExpandAs

TO_NCHW = (0, 3, 1, 2)
TO_NHWC = (0, 2, 3, 1)

TRANSPOSES: list[Case] = [
    Transpose("float32", (250, 260)),
    Transpose("float32", (1024, 1024), least_speedup_over_numpy=5),
    Transpose("float32", (4096, 4096), least_speedup_over_numpy=5),
    Transpose("float32", (1000, 1003)),
    Transpose("float32", (3001, 4003)),
    Transpose("float32", (100000, 13)),
    Transpose("uint8", (2048, 2048)),
    Transpose("uint8", (1999, 2001)),
    Transpose("float16", (1024, 2048)),
    Transpose("float16", (1234, 777)),
    Transpose("int64", (701, 903)),
    Transpose("float64", (2048, 2048)),
    # Images
    Transpose("uint8", (1024, 1024, 3), (2, 0, 1)),
    Transpose("uint8", (3, 1080, 1920), (1, 2, 0)),
    Transpose("uint8", (1080, 1920, 3), (1, 0, 2)),
    Transpose("uint8", (16, 224, 224, 4), TO_NCHW),
    Transpose("float32", (8, 224, 224, 3), TO_NCHW),
    Transpose("float32", (8, 3, 224, 224), TO_NHWC),
    # Feature maps
    Transpose("float32", (64, 56, 56, 64), TO_NCHW),
    Transpose("float32", (8, 64, 56, 56), TO_NHWC),
    Transpose("float16", (32, 512, 7, 7), TO_NHWC),
    # Time-major sequences, attention heads, small matrices
    Transpose("float32", (256, 200, 32), (1, 0, 2)),
    Transpose("float32", (8, 512, 12, 64), (0, 2, 1, 3)),
    Transpose("float32", (100000, 3, 3), (0, 2, 1)),
    # Video, patches and arbitrary permutations
    Transpose("uint8", (4, 16, 112, 112, 3), (0, 4, 1, 2, 3)),
    Transpose("float16", (16, 16, 16, 16, 16), (3, 0, 4, 2, 1)),
    Transpose("float32", (8, 3, 14, 16, 14, 16), (0, 2, 4, 3, 5, 1)),
    Transpose("float32", (8, 9, 10, 11, 12, 13), (5, 4, 3, 2, 1, 0)),
]

ROW_MOVES: list[Case] = [
    Stack("float32", 2, (250000,), axis=1),
    Stack("uint8", 3, (720, 1280), axis=2),
    Stack("float32", 13, (20000,), axis=1),
    Stack("int64", 26, (4096,), axis=1),
    Stack("float32", 26, (2048, 4), axis=1),
    Stack("float32", 26, (512, 64), axis=1),
    Stack("float32", 512, (8,), axis=0),
    Stack("float32", 8, (256, 256), axis=0),
    Stack("float32", 64, (3, 224, 224), axis=0),
    LengthsPad("int64", 4096, 50, row=1),
    LengthsPad("int32", 20000, 10, row=1),
    LengthsPad("float32", 4096, 50, row=3),
    LengthsPad("float32", 256, 50, row=64),
    LengthsPad("float32", 512, 100, row=257),
    SequenceExpandAs("int64", 8192, 50, row=1),
    SequenceExpandAs("float32", 50000, 5, row=1),
    SequenceExpandAs("float32", 8192, 50, row=3),
    SequenceExpandAs("float32", 512, 50, row=64),
    SequenceExpandAs("float32", 1024, 100, row=257),
]
