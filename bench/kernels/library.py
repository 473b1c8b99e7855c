"""tensord's kernels through ctypes. Each method binds its arguments and returns the call to time."""

import ctypes
import math
from collections.abc import Callable, Sequence

import numpy as np

from bench.kernels.arrays import Array
from bench.settings import BenchError, Settings

Call = Callable[[], Array]


class Library:
    def __init__(self, settings: Settings) -> None:
        self._library = ctypes.CDLL(str(settings.build_dir / "bench" / "libtd_bench_kernels.so"))
        self._library.bench_select.restype = ctypes.c_bool
        self._library.bench_isa.restype = ctypes.c_char_p
        if not self._library.bench_select(settings.isa.encode()):
            raise BenchError(f"the instruction set {settings.isa!r} is unknown, or this CPU lacks it")
        self.isa: str = self._library.bench_isa().decode()

    def transpose(self, out: Array, x: Array, axes: Sequence[int]) -> Call:
        shape = np.array(x.shape, np.int64)
        return self._bind("bench_transpose", out, x, x.itemsize, x.ndim, shape, np.array(axes, np.intc))

    def stack(self, out: Array, inputs: Sequence[Array], axis: int) -> Call:
        """The caller keeps `inputs` alive."""
        pointers = np.array([x.ctypes.data for x in inputs], np.uintp)
        rows = math.prod(out.shape[:axis])
        return self._bind("bench_interleave", out, pointers, len(inputs), rows, inputs[0].nbytes // rows)

    def pad(self, out: Array, x: Array, lengths: Array, value: int) -> Call:
        batch, length = out.shape[:2]
        padding = np.array([value], x.dtype)
        offsets, find_offsets = _offsets_of(lengths)
        pad = self._bind("bench_pad", out, x, offsets, batch, x[:1].nbytes, length, padding, x.itemsize)
        return _after(find_offsets, pad)

    def repeat(self, out: Array, x: Array, lengths: Array) -> Call:
        offsets, find_offsets = _offsets_of(lengths)
        return _after(find_offsets, self._bind("bench_repeat", out, x, offsets, len(x), x[:1].nbytes))

    def _bind(self, name: str, out: Array, *arguments: Array | int) -> Call:
        function = self._library[name]
        function.restype = None
        # data_as keeps its array alive.
        converted = [
            ctypes.c_size_t(argument) if isinstance(argument, int) else argument.ctypes.data_as(ctypes.c_void_p)
            for argument in (out, *arguments)
        ]

        def call() -> Array:
            function(*converted)
            return out

        return call


def _offsets_of(lengths: Array) -> tuple[Array, Call]:
    """The peers start from lengths, so summing them is timed too."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    return offsets, lambda: lengths.cumsum(out=offsets[1:])


def _after(first: Call, second: Call) -> Call:
    def call() -> Array:
        first()
        return second()

    return call
