"""FormatTime against datetime.strftime and zoneinfo."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pytest

from tests.support.formats import run_op
from tests.support.tensors import Ragged, assert_same

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
EVERY_DIRECTIVE = "|".join(
    [
        *(f"%{letter}" for letter in "YyCmBbhdejAawuUWGgVHkIlpMSfzZcxXDFTRrnt%"),
        *(f"%-{letter}" for letter in "dmyjHIMSeV"),
        "年",
    ]
)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
FIRST, LAST = -62135596800, 253402300799


def check(server, x, layout, zone="UTC", unit="s"):
    got = run_op(server, "FormatTime", {"x": x}, {"format": layout, "timezone": zone, "unit": unit})
    times = [EPOCH + timedelta(microseconds=count * 10**6 // PER_SECOND[unit]) for count in x.tolist()]
    assert got.tolist() == [time.astimezone(ZoneInfo(zone)).strftime(layout) for time in times], zone


@pytest.mark.parametrize("unit", PER_SECOND)
@pytest.mark.parametrize("zone", ["UTC", "America/New_York", "Australia/Lord_Howe"])
def test_every_directive(server, rng, zone, unit):
    x = rng.integers(-9 * 10**9 * PER_SECOND[unit], 9 * 10**9 * PER_SECOND[unit], 300)
    check(server, np.append(x, [-1, 0]), EVERY_DIRECTIVE, zone, unit)


def test_weeks_around_new_year(server):
    new_years = np.arange("1995", "2030", dtype="M8[Y]").astype("M8[s]").astype(np.int64)
    check(server, (new_years[:, None] + 86400 * np.arange(-8, 9)).ravel(), "%G %g %V %u %U %W %w %j")


def test_far_years(server, rng):
    x = rng.integers(FIRST + 86400, LAST - 86400, 500)
    check(server, np.append(x, [FIRST, LAST]), EVERY_DIRECTIVE)
    check(server, x, EVERY_DIRECTIVE, "Europe/Dublin")


def test_the_names_and_offsets_of_zones(server, rng):
    zones = sorted(zone for zone in available_timezones() if "/" in zone)
    for zone in ["Europe/London", "America/Nuuk", "Africa/Casablanca", *rng.choice(zones, 60)]:
        check(server, rng.integers(-3 * 10**9, 3 * 10**9, 200), "%F %T %z %Z", str(zone))


@pytest.mark.parametrize(("instant", "zone"), [(FIRST - 1, "UTC"), (LAST, "Asia/Tokyo"), (2**63 - 1, "Asia/Tokyo")])
def test_a_year_out_of_range(server, instant, zone):
    body = {"args": {"format": "%Y", "timezone": zone}, "inputs": {"x": [0, instant]}}
    server.post("/v1/ops/FormatTime", body).refused(422, mentions=["row 1", "9999"])


@pytest.mark.parametrize(
    ("layout", "cause"), [("%Q", "%Q"), ("%é", "%é"), ("5%", "%%"), ("%c" * 2049, "4096")], ids=range(4)
)
def test_wrong_formats(server, layout, cause):
    reply = server.post("/v1/ops/FormatTime", {"args": {"format": layout}, "inputs": {"x": [0]}})
    reply.refused(422, mentions=["format", cause])


def test_a_long_format_of_many_rows_is_refused_at_once(server):
    reply = server.post("/v1/ops/FormatTime", {"args": {"format": "%c" * 2048}, "inputs": {"x": [0] * 500_000}})
    reply.refused(413)


def test_ragged_input_keeps_its_lengths(server):
    lengths = np.array([2, 0, 1])
    for layout, want in ("%H", ["00", "01", "23"]), ("", [""] * 3):
        got = run_op(server, "FormatTime", {"x": Ragged(np.array([0, 3600, -1]), lengths)}, {"format": layout})
        assert_same(got, Ragged(np.array(want), lengths))
