"""The clock and random numbers, which an export would freeze."""

import datetime
import os
import random
import sys
import time
import uuid
from types import FrameType
from typing import Any

import numpy as np

from tensord.errors import ExportError

_CLOCK_METHODS = frozenset({"now", "today", "utcnow"})
_CLOCKS = (time.time, time.time_ns, time.clock_gettime, time.clock_gettime_ns)
# These read the clock unless they are given a time, as the argument of this number.
_CLOCKS_BY_DEFAULT = ((time.localtime, 1), (time.gmtime, 1), (time.ctime, 1), (time.asctime, 1), (time.strftime, 2))
_TIME_READERS = frozenset(
    {"Timestamp", "to_datetime", "datetime64", "Period", "DatetimeIndex", "date_range", "bdate_range", "period_range"}
)
_ENTROPY = (os.urandom, uuid.uuid1, uuid.uuid4)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_SEEDABLE = (np.random.default_rng, *_GENERATORS)


def clock() -> ExportError:
    return ExportError(
        "the function reads the clock, and a pipeline would keep the time of its export for ever. "
        "Send the time with each record, as a column"
    )


def chance() -> ExportError:
    return ExportError(
        "the function draws random numbers, and a pipeline would keep one draw for ever. "
        "Send the value with each record, as a column, or draw it beforehand and use that as a constant"
    )


def means_now(text: Any) -> bool:
    return type(text) is str and text.lower() in ("now", "today")


def takes_shared_generator(frame: FrameType) -> bool:
    """Whether this call is pandas' or scikit-learn's turning `random_state=None` into NumPy's own generator."""
    code = frame.f_code
    if code.co_name not in ("random_state", "check_random_state") or code.co_argcount != 1:
        return False
    return frame.f_locals[code.co_varnames[0]] is None


def _reads_clock(function: Any, arguments: int | None) -> bool:
    owner = getattr(function, "__self__", None)
    if getattr(function, "__name__", None) in _CLOCK_METHODS and isinstance(owner, type):
        pandas = sys.modules.get("pandas")
        return issubclass(owner, datetime.date) or (pandas is not None and owner is pandas.Period)
    if any(function is known for known in _CLOCKS):
        return True
    return arguments is not None and any(function is known and arguments < n for known, n in _CLOCKS_BY_DEFAULT)


def check_callable(function: Any, arguments: int | None, next_value: Any) -> None:
    """`arguments` is how many it is called with, if that is known, and `next_value` is the first of them."""
    if type(function).__module__ == "polars.functions.col":  # which gives a column for any attribute
        return
    if _reads_clock(function, arguments):
        raise clock()
    if means_now(next_value) and getattr(function, "__name__", None) in _TIME_READERS:
        raise clock()
    is_unseeded = arguments == 0 and any(function is known for known in _SEEDABLE)
    is_draw = isinstance(getattr(function, "__self__", None), _GENERATORS)
    is_secret = getattr(function, "__module__", None) == "secrets"
    if is_unseeded or is_draw or is_secret or any(function is known for known in _ENTROPY):
        raise chance()
