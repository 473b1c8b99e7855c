"""An array of datetime64[D], which NumPy's functions for business days ask for. It serves for nothing else."""

from typing import Any, NoReturn

import numpy as np

from tensord._graph import Value, op, require
from tensord._lowering.business_days import BusinessDays
from tensord._lowering.time import DAY, PER_SECOND, floor_divided
from tensord._trace.cells import is_gap
from tensord._trace.refusals import check_arguments, unknown
from tensord._trace.stand_in import Opaque, StandIn, examples, stand_in
from tensord._trace.times import unit_of
from tensord.errors import ExportError


def is_whole_days(dtype: Any) -> bool:
    return isinstance(dtype, (str, np.dtype)) and str(dtype).lstrip("<") in ("datetime64[D]", "M8[D]")


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise ExportError("datetime64[D] is traced only for busday_count and is_busday: use .dt.normalize()")


class WholeDays(Opaque):
    astype = __array__ = __add__ = __sub__ = _refuse

    def __init__(self, times: StandIn) -> None:
        super().__init__(times.example.astype("M8[D]"))
        cells = times.cells()
        self.is_there = ~is_gap(cells)
        self.days = floor_divided(op("Where", self.is_there, cells.value, 0), DAY * PER_SECOND[unit_of(cells.dtype)])

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function not in _CALLS:
            _refuse()
        check_arguments(f"numpy.{function.__name__}", _CALLS[function], args, kwargs)
        return stand_in(function(*examples(args), **examples(kwargs)), _CALLS[function](*args, **kwargs))


def _calendar(weekmask: Any, holidays: Any) -> BusinessDays:
    known = np.busdaycalendar(weekmask, [] if holidays is None else holidays)
    return BusinessDays(known.weekmask.tolist(), known.holidays.astype(np.int64).tolist())


def _is_busday(dates: WholeDays, weekmask: Any = "1111100", holidays: Any = None) -> Value:
    return dates.is_there & _calendar(weekmask, holidays).has(dates.days)


def _busday_count(begindates: Any, enddates: Any, weekmask: Any = "1111100", holidays: Any = None) -> Value:
    def days(x: Any, other: Any) -> Value:
        if isinstance(x, WholeDays):
            return require(x.days, x.is_there, "busday_count is given NaT")
        if isinstance(x, Opaque) or np.ndim(x) or str(x).lower() in ("today", "now"):
            raise unknown("busday_count of anything but a fixed date or a column as datetime64[D]")
        fixed: Value = other.days * 0 + int(np.datetime64(x, "D").astype(np.int64))
        return fixed

    return _calendar(weekmask, holidays).between(days(begindates, enddates), days(enddates, begindates))


_CALLS: dict[Any, Any] = {np.is_busday: _is_busday, np.busday_count: _busday_count}
