"""The native module's loops over Python's values. Where only the client is installed, Python does their work."""

import functools
import importlib
from types import ModuleType


@functools.cache
def native_loops() -> ModuleType | None:
    try:
        return importlib.import_module("tensord._native")
    except ModuleNotFoundError:
        return None
