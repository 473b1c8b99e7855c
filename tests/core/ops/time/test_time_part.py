"""TimePart against pandas, zoneinfo and NumPy."""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from tests.support.formats import SAFETENSORS, run_op
from tests.support.tensors import Ragged, assert_same

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
PARTS = ["year", "quarter", "month", "day", "hour", "minute", "second", "weekday", "day_of_year", "iso_week"]
LEAST, MOST = -(2**63), 2**63 - 1
CYCLE = 146097 * 86400  # 400 years, after which dates and weekdays repeat


def time_part(server, x, part, **args):
    return run_op(server, "TimePart", {"x": x}, {"part": part} | args, SAFETENSORS)


def pandas_part(times, part):
    fields = times.isocalendar().week if part == "iso_week" else getattr(times, part.replace("weekday", "day_of_week"))
    return np.asarray(fields, np.int64)


@pytest.mark.parametrize(
    ("unit", "zone"),
    [*((unit, "UTC") for unit in PER_SECOND), ("s", "America/New_York"), ("ns", "Asia/Kathmandu")],
)
def test_each_part_equals_pandas(server, rng, unit, zone):
    new_years = np.arange("1903", "2200", dtype="M8[Y]").astype("M8[s]").astype(np.int64)
    near_new_year = (new_years[:, None] + 86400 * np.arange(-3, 4)).ravel() * PER_SECOND[unit]
    anywhere = rng.integers(-2 * 10**9 * PER_SECOND[unit], 9 * 10**9 * PER_SECOND[unit], 2000)
    x = np.concatenate([near_new_year, near_new_year - 1, anywhere])
    times = pd.DatetimeIndex(x.view(f"M8[{unit}]"), tz="UTC").tz_convert(ZoneInfo(zone))
    for part in PARTS:
        assert_same(time_part(server, x, part, unit=unit, timezone=zone), pandas_part(times, part))


def test_every_day_of_a_cycle(server):
    x = np.arange(-CYCLE // 2, CYCLE // 2, 86400)
    for part in "year", "month", "day", "day_of_year":
        assert_same(time_part(server, x, part), pandas_part(pd.DatetimeIndex(x.view("M8[s]")), part))


@pytest.mark.parametrize("unit", PER_SECOND)
def test_the_whole_range_of_int64(server, rng, unit):
    x = np.concatenate([[LEAST, LEAST + 1, -1, 0, MOST - 1, MOST], rng.integers(LEAST, MOST, 500)])
    cycles, seconds = np.array([divmod(count // PER_SECOND[unit], CYCLE) for count in x.tolist()]).T
    times = pd.DatetimeIndex(seconds.astype("M8[s]"))
    for part in PARTS:
        want = pandas_part(times, part) + (400 * cycles if part == "year" else 0)
        assert_same(time_part(server, x, part, unit=unit), want)


def test_the_ends_of_int64_in_a_zone(server):
    for zone, inward, outward in ("Asia/Tokyo", LEAST, MOST), ("America/New_York", MOST, LEAST):
        # The first and the last rules of a zone hold for ever.
        alike = inward % CYCLE + (CYCLE if inward > 0 else -2 * CYCLE)
        want = datetime.fromtimestamp(alike, ZoneInfo(zone)).hour
        assert time_part(server, np.array([inward]), "hour", timezone=zone).tolist() == [want]
        reply = server.post(f"/v1/ops/TimePart?part=hour&timezone={zone}", {"inputs": [[0, outward]]})
        reply.refused(422, mentions=["row 1", "out of range"])


def test_ragged_input_keeps_its_lengths(server):
    lengths = np.array([2, 0, 1])
    got = time_part(server, Ragged(np.array([0, 3600, -1]), lengths), "hour")
    assert_same(got, Ragged(np.array([0, 1, 23]), lengths))
