"""The zones of ParseTime and TimePart against zoneinfo, and the names that they refuse."""

import importlib.resources
import json
import shutil
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pytest

from tests.support.formats import run_op
from tests.support.program import tensord
from tests.support.server import Server

EPOCH = datetime(1970, 1, 1)
WEEK = 7 * 86400
SYSTEM_ZONES = Path("/usr/share/zoneinfo")
SLIM_ZONES = Path(str(importlib.resources.files("tzdata"))) / "zoneinfo"
# Half-hour and negative summer time, a skipped day, changes weeks apart, and changes at hours outside 0 to 24.
ODD_ZONES = ["America/New_York", "Australia/Lord_Howe", "Europe/Dublin", "Pacific/Apia", "Africa/Casablanca"]
ODD_ZONES += ["Africa/Cairo", "Asia/Gaza", "America/Nuuk", "Europe/Lisbon", "America/Havana"]
# A slim file of these ends with a change of rules that changes no offset.
ODD_ZONES += ["Europe/Riga", "Pacific/Norfolk"]
OLD_NAME = "US/Eastern"


@pytest.fixture(scope="module", params=[SYSTEM_ZONES, SLIM_ZONES], ids=["fat", "slim"])
def folder(request):
    return request.param


@pytest.fixture(scope="module")
def server(folder):
    with Server(env={"TZDIR": str(folder)}) as running:
        yield running


def read_zone(folder, name):
    with (folder / name).open("rb") as file:
        return ZoneInfo.from_file(file, name)


def offset_at(instant, zone):
    return int(datetime.fromtimestamp(instant, zone).utcoffset().total_seconds())


def changes(zone, years):
    for year in years:
        start = int((datetime(year, 1, 1) - EPOCH).total_seconds())
        for early in range(start, start + 53 * WEEK, WEEK):
            late, before = early + WEEK, offset_at(early, zone)
            if offset_at(late, zone) == before:
                continue
            while late - early > 1:
                middle = (early + late) // 2
                early, late = (middle, late) if offset_at(middle, zone) == before else (early, middle)
            yield late


def check_zone(server, zone, instants, local_times):
    name = zone.key
    parts = ["day", "hour", "minute", "second"]
    steps = [
        {"op": "TimePart", "inputs": {"x": "instants"}, "args": {"part": part, "timezone": name}, "outputs": [part]}
        for part in parts
    ]
    steps.append({"op": "ParseTime", "inputs": {"x": "texts"}, "args": {"timezone": name}, "outputs": ["parsed"]})
    clocks = [EPOCH + timedelta(seconds=seconds) for seconds in local_times]
    inputs = {"instants": instants, "texts": [clock.isoformat() for clock in clocks]}
    got = server.post("/v1/run", {"inputs": inputs, "steps": steps, "outputs": [*parts, "parsed"]}).ok().json()
    shown = [datetime.fromtimestamp(instant, zone) for instant in instants]
    for part in parts:
        assert got["outputs"][part]["data"] == [getattr(time, part) for time in shown], name
    assert got["outputs"]["parsed"]["data"] == [clock.replace(tzinfo=zone).timestamp() for clock in clocks], name


@pytest.mark.parametrize("name", [*ODD_ZONES, OLD_NAME])
def test_each_side_of_folds_and_gaps(server, folder, name):
    zone = read_zone(folder, name)
    found = list(changes(zone, [*range(1880, 2110), 2437, 2438, 2500, 9000]))
    assert found
    edges = [change + offset_at(change + side, zone) for change in found for side in (-1, 0)]
    instants = [change + step for change in found for step in (-1, 0)]
    check_zone(server, zone, instants, [edge + step for edge in edges for step in (-1, 0, 1)])


def test_every_zone(server, folder, rng):
    # zoneinfo also lists the zones of PyPI's tzdata, which may be newer than the system's.
    names = sorted(name for name in available_timezones() - {"localtime"} if (folder / name).exists())
    assert len(names) > 400
    for name in names:
        times = [*rng.integers(-3 * 10**9, 5 * 10**9, 30).tolist(), *rng.integers(-6 * 10**10, 10**11, 6).tolist()]
        check_zone(server, read_zone(folder, name), times, times)


NOT_ZONES = ["", "localtime", "posixrules", "right/UTC", "posix/Asia/Tokyo", "America", "tzdata.zi", "zone.tab"]
NOT_ZONES += ["/usr/share/zoneinfo/UTC", "../zoneinfo/UTC", "Asia//Tokyo", "./UTC", "file:UTC", "libc:localtime"]
NOT_ZONES += ["Fixed/UTC+01:00:00", "+02:00", "UTC\0", "Asia/Tokyo\0x", "Mars/Olympus", "A" * 100_000]


@pytest.mark.parametrize(("op", "args", "x"), [("TimePart", {"part": "hour"}, 0), ("ParseTime", {}, "2024-01-01")])
def test_only_the_names_of_zones_are_accepted(server, op, args, x):
    def ask(name):
        return server.post(f"/v1/ops/{op}", {"args": args | {"timezone": name}, "inputs": {"x": [x]}})

    for name in NOT_ZONES:
        assert ask(name).refused(422, mentions="not the name of a time zone")["at"] == "/args/timezone"
    ask("america/new york").refused(422, mentions='did you mean "America/New_York"')


def test_a_stored_pipeline_is_refused_at_load(tmp_path):
    for args, message in ({"timezone": "Europe/Pariss"}, "Europe/Paris"), ({"format": "%F"}, "%Y-%m-%d"):
        step = {"op": "ParseTime", "inputs": {"x": "x"}, "args": args, "outputs": ["y"]}
        file = {"format": 1, "inputs": {"x": {"dtype": "string"}}, "steps": [step], "outputs": ["y"]}
        (tmp_path / "p.json").write_text(json.dumps(file))
        done = tensord("check", tmp_path)
        assert done.returncode != 0
        assert message in done.stderr + done.stdout.decode()


def test_the_zone_of_the_machine_does_not_matter():
    with Server(env={"TZ": "Asia/Tokyo"}) as server:
        assert run_op(server, "TimePart", {"x": np.array([0])}, {"part": "hour"}).tolist() == [0]
        assert run_op(server, "ParseTime", {"x": np.array(["1970-01-01"])}).tolist() == [0]


def test_without_zone_data_utc_works_and_others_name_the_package(tmp_path):
    with Server(env={"TZDIR": str(tmp_path)}) as server:

        def hour_in(zone):
            return server.post(f"/v1/ops/TimePart?part=hour&timezone={zone}", {"inputs": [[7200]]})

        assert hour_in("UTC").ok().json()["outputs"]["output"]["data"] == [2]
        for file in "tzdata.zi", "Asia/Tokyo":
            hour_in("Asia/Tokyo").refused(422, mentions=[file, "install the package tzdata"])
            (tmp_path / file).parent.mkdir(exist_ok=True)
            shutil.copy(SYSTEM_ZONES / file, tmp_path / file)
        assert hour_in("Asia/Tokyo").ok().json()["outputs"]["output"]["data"] == [11]


def test_a_file_that_is_cut_short_is_damaged(tmp_path):
    whole = (SLIM_ZONES / "Europe/Lisbon").read_bytes()
    (tmp_path / "tzdata.zi").write_text("Z Lisbon 0\n")
    with Server(env={"TZDIR": str(tmp_path)}) as server:
        for size in [*range(0, len(whole), 37), len(whole) - 1]:
            (tmp_path / "Lisbon").write_bytes(whole[:size])
            server.post("/v1/ops/TimePart?part=hour&timezone=Lisbon", {"inputs": [[0]]}).refused(
                422, mentions="damaged"
            )
