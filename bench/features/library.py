"""tensord's operators through ctypes."""

import ctypes
from collections.abc import Callable, Mapping

import numpy as np

from bench.kernels.arrays import Array
from bench.settings import BenchError, Settings


class Vector:
    """An array as tensord holds it: strings become pointers and sizes into one text."""

    def __init__(self, array: Array) -> None:
        self.dtype = b"string" if array.dtype == object else array.dtype.name.encode()
        self.count = ctypes.c_size_t(len(array))
        if array.dtype == object:
            self._text = np.frombuffer(b"".join(array), np.uint8)
            sizes = np.fromiter(map(len, array), np.int64)
            array = np.stack([self._text.ctypes.data + sizes.cumsum() - sizes, sizes], 1)
        self.data = array.ctypes.data_as(ctypes.c_void_p)


class Library:
    def __init__(self, settings: Settings) -> None:
        self._library = ctypes.CDLL(str(settings.build_dir / "bench" / "libtd_bench_features.so"))
        self._library.bench_error.restype = ctypes.c_char_p
        self._library.bench_start()
        self._borrowed: object = None

    def bind(self, op: str, x: Array, table: Array | None, args: Mapping[str, int]) -> Callable[[], Array]:
        """Replaces the call that was bound before."""
        keys, constant = Vector(x), Vector(x[:0] if table is None else table)
        names = (ctypes.c_char_p * len(args))(*(name.encode() for name in args))
        values = (ctypes.c_int64 * len(args))(*args.values())
        self._borrowed = (constant, names, values)
        given = (None if table is None else constant.data, constant.count)
        self._check(
            self._library.bench_bind(op.encode(), keys.dtype, *given, names, values, ctypes.c_size_t(len(args)))
        )
        result = ctypes.POINTER(ctypes.c_int64 * len(x))()

        def call() -> Array:
            self._check(self._library.bench_run(keys.data, keys.count, ctypes.byref(result)))
            return np.frombuffer(memoryview(result.contents), np.int64)

        return call

    def _check(self, status: int) -> None:
        if status:
            raise BenchError(self._library.bench_error().decode())
