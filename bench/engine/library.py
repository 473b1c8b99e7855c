"""tensord's operators through ctypes."""

import ctypes
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from bench.kernels.arrays import Array
from bench.settings import BenchError, Settings

Arg = int | float | str


@dataclass(frozen=True)
class Ragged:
    values: Array
    offsets: Array

    @staticmethod
    def of_strings(rows: Sequence[Sequence[str]]) -> "Ragged":
        return Ragged(np.array([item for row in rows for item in row], object), np.cumsum([0, *map(len, rows)]))

    def tolist(self) -> list[list[Any]]:
        return [self.values[first:end].tolist() for first, end in pairwise(self.offsets)]


class Tensor(ctypes.Structure):
    """bench_tensor of exports.c."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("dtype", ctypes.c_char_p),
        ("rank", ctypes.c_int64),
        ("shape", ctypes.c_int64 * 2),
        ("batch", ctypes.c_int64),
        ("offsets", ctypes.c_void_p),
        ("data", ctypes.c_void_p),
    )


def _copy_from(address: int, dtype: str, count: int) -> Array:
    if dtype != "string":
        return np.frombuffer(ctypes.string_at(address, count * np.dtype(dtype).itemsize), dtype)
    views = _copy_from(address, "int64", 2 * count).reshape(count, 2)
    return np.array([ctypes.string_at(start, size).decode() for start, size in views.tolist()], object)


class Operator:
    """The operator that was bound last."""

    def __init__(self, settings: Settings) -> None:
        self._library = ctypes.CDLL(str(settings.build_dir / "bench" / "libtd_bench_engine.so"))
        self._library.bench_error.restype = ctypes.c_char_p
        self._library.bench_start.restype = ctypes.c_bool
        if not self._library.bench_start(settings.isa.encode()):
            raise BenchError(f"this processor cannot run --isa {settings.isa}")
        self._borrowed: list[object] = []
        self._result = Tensor()
        self._result_address = ctypes.byref(self._result)

    def bind(self, op: str, inputs: Sequence[Array | Ragged], args: Mapping[str, Arg]) -> None:
        self._borrowed = []
        given = (Tensor * len(inputs))(*(self._lend(x) for x in inputs))
        named = (Tensor * len(args))(*(self._lend(np.array(value), name.encode()) for name, value in args.items()))
        self._borrowed += [given, named]
        self._check(
            self._library.bench_bind(op.encode(), given, ctypes.c_size_t(len(given)), named, ctypes.c_size_t(len(args)))
        )

    def run(self) -> None:
        self._check(self._library.bench_run(self._result_address))

    def answer(self) -> Array | Ragged:
        """Runs it, and copies the first output."""
        self.run()
        result = self._result
        shape = result.shape[: result.rank]
        values = _copy_from(result.data, result.dtype.decode(), math.prod(shape)).reshape(shape)
        return Ragged(values, _copy_from(result.offsets, "int64", result.batch + 1)) if result.offsets else values

    def _lend(self, x: Array | Ragged, name: bytes | None = None) -> Tensor:
        values = x.values if isinstance(x, Ragged) else x
        is_text = values.dtype.kind in "OU"
        data = self._string_views(values) if is_text else values
        self._borrowed += [x, data]
        dtype = "string" if is_text else values.dtype.name
        tensor = Tensor(name, dtype.encode(), values.ndim, values.shape, data=data.ctypes.data)
        if isinstance(x, Ragged):
            tensor.batch, tensor.offsets = len(x.offsets) - 1, x.offsets.ctypes.data
        return tensor

    def _string_views(self, strings: Array) -> Array:
        """Pointers and sizes into one text."""
        encoded = [item if isinstance(item, bytes) else item.encode() for item in strings.flat]
        text = np.frombuffer(b"".join(encoded), np.uint8)
        self._borrowed.append(text)
        sizes = np.fromiter(map(len, encoded), np.int64)
        return np.stack([text.ctypes.data + sizes.cumsum() - sizes, sizes], 1)

    def _check(self, status: int) -> None:
        if status:
            raise BenchError(self._library.bench_error().decode())
