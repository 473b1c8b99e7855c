"""ParseTime against pandas and Python's strptime."""

import re
from datetime import datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest

from tests.support.formats import run_op
from tests.support.tensors import Ragged, assert_same

NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
FORMATS = ["%d/%m/%Y %H:%M", "%m/%d/%y %I:%M:%S %p", "%Y%m%d%H%M%S", "%A, %d %B %Y", "%d/%b/%Y:%H:%M:%S %z"]
FORMATS += ["%a %b %d %H:%M:%S %Z %Y", "%Y-%j", "%Y-%m-%dT%H:%M:%S.%f%z", "%H:%M", "%Y年%m月 100%%", "%I h"]


def parse(server, texts, **args):
    return run_op(server, "ParseTime", {"x": np.array(texts)}, args).tolist()


def ask(server, texts, **args):
    return server.post("/v1/ops/ParseTime", {"args": args, "inputs": {"x": texts}})


def random_times(rng, count):
    return [EPOCH + timedelta(microseconds=int(us)) for us in rng.integers(-9 * 10**15, 9 * 10**15, count)]


def strptime(text, pattern):
    time = datetime.strptime(text, pattern)
    return (time.replace(tzinfo=time.tzinfo or timezone.utc) - EPOCH) // timedelta(microseconds=1)


@pytest.mark.parametrize("unit", NANOSECONDS)
def test_iso_8601_equals_pandas(server, rng, unit):
    texts = []
    for time in random_times(rng, 1000):
        size = rng.choice([10, 16, 19, 21, 23, 26, 29])
        text = (time.strftime(f"%Y-%m-%d{rng.choice(['T', ' '])}%H:%M:%S.%f") + "789")[:size]
        texts.append(text + (rng.choice(["", "Z", " UTC", "+05:45", "-0330", "-00:01"]) if size > 10 else ""))
    # pandas reads " UTC" with another parser, which keeps only microseconds.
    want = [pd.Timestamp(text.replace(" UTC", "Z")).value // NANOSECONDS[unit] for text in texts]
    assert parse(server, texts, unit=unit) == want


def test_the_ends_of_the_range(server):
    texts = ["0001-01-01T00:00:00.000001", "9999-12-31T23:59:59.999999", "1600-02-29", "1969-12-31T23:59:59.9999999"]
    assert parse(server, texts, unit="us") == [np.datetime64(text, "us").astype(np.int64) for text in texts]
    ends = ["1677-09-21T00:12:43.145224192", "2262-04-11T23:47:16.854775807999"]
    assert parse(server, ends, unit="ns") == [-(2**63), 2**63 - 1]
    for text in "1677-09-21T00:12:43.145224191", "2262-04-11T23:47:16.854775808", "9999-01-01":
        ask(server, [text], unit="ns").refused(422, mentions="out of range")


def test_other_text_is_refused_with_its_row(server):
    impossible = ["2023-02-29", "1900-02-29", "2024-04-31", "2024-13-01", "2024-00-10", "2024-01-00", "0000-01-01"]
    impossible += ["2024-01-01T24:00", "2024-01-01T00:60", "2016-12-31T23:59:60"]
    malformed = ["03/04/2025", "2024", "20240101", "2024-1-1", " 2024-01-01", "2024-01-01Z", "2024-01-01T07", "NaT"]
    tails = [":", ":1", ":1x", ".5", ":00.", ":00,5", "+02", "+02:0", "+24:00", "+02:60", "ZZ", " EST", "UTC", " "]
    malformed += ["now", "2024-01-01_07:15", *("2024-01-01T07:15" + tail for tail in tails)]
    for texts, reason in (impossible, "does not exist"), (malformed, "not an ISO 8601 time"):
        for text in texts:
            ask(server, ["2024-01-01", text], default_value=0).refused(422, mentions=["row 1", text, reason])


def test_empty_text_needs_a_default(server):
    lengths = np.array([0, 2])
    got = run_op(server, "ParseTime", {"x": Ragged(np.array(["", "1970-01-02"]), lengths)}, {"default_value": -1})
    assert_same(got, Ragged(np.array([-1, 86400]), lengths))
    ask(server, [""]).refused(422, mentions="default_value")


def test_an_offset_in_the_text_beats_the_zone(server):
    assert parse(server, ["1970-01-01T00:00Z", "1970-01-01 00:00 UTC"], timezone="Asia/Tokyo") == [0, 0]
    assert parse(server, ["1970 GMT"], format="%Y %Z", timezone="Asia/Tokyo") == [0]
    assert parse(server, ["1970"], format="%Y", timezone="Asia/Tokyo") == [-9 * 3600]


@pytest.mark.parametrize("pattern", FORMATS)
def test_a_format_equals_strptime(server, rng, pattern):
    zones = [timezone(timedelta(minutes=minutes)) for minutes in (0, 345, -210)] if "%z" in pattern else [timezone.utc]
    plain = [time.astimezone(rng.choice(zones)).strftime(pattern) for time in random_times(rng, 100)]
    texts = plain + [text.swapcase() for text in plain] + [text.replace(" ", " \t") for text in plain]
    texts += [re.sub(r"(^| )0([0-9])(?![0-9])", r"\1\2", text) for text in plain]
    assert parse(server, texts, format=pattern, unit="us") == [strptime(text, pattern) for text in texts]

    for text in plain[:40]:
        at = rng.integers(len(text) + 1)
        damaged = text[:at] + rng.choice(["", *"0369 :x"]) + text[at + rng.integers(2) :]
        reply = ask(server, [damaged], format=pattern, unit="us")
        if reply.status == 200:
            assert reply.json()["outputs"]["output"]["data"] == [strptime(damaged, pattern)], damaged
        else:
            reply.refused(422, mentions="row 0")


@pytest.mark.parametrize(
    "pattern", ["%d/%m/%Y %H:%M:%S", "%y%%%m.%d  %Ih", "%Y-%m-%d" + "." * 37 + "%H", "%Y" + "." * 60]
)
def test_text_of_a_fixed_size_with_any_byte_changed(server, pattern):
    def expected(text):
        try:
            return strptime(text, pattern)
        except ValueError:
            return -1

    plain = datetime(2024, 12, 21, 12, 41, 51).strftime(pattern)
    texts = [plain[:at] + byte + plain[at + 1 :] for at in range(len(plain)) for byte in "0139/: Hx"]
    assert parse(server, texts, format=pattern, unit="us", invalid_value=-1) == list(map(expected, texts))


def test_text_that_does_not_fit_a_format(server):
    for pattern, text in ("%d/%m/%Y", "30/02/2024"), ("%Y-%j", "2023-366"), ("%d %b", "29 Feb"), ("%S", "60"):
        ask(server, [text], format=pattern).refused(422, mentions=[text, "does not exist"])
    for pattern, text in ("%Y", "2024 "), ("%Y-%m", "2024"), ("%Y%m%d", "202411"), ("%Y %Z", "2024 EST"):
        ask(server, [text], format=pattern).refused(422, mentions=[text, "does not match", pattern])


def test_formats_that_are_refused(server):
    hints = {"%T": "%H:%M:%S", "%s": "ParseNumber", "%-d": "leave out", "%c": "the directives are", "%Y%": '"%"'}
    hints |= {"%é": '"%é", which', "%m %b": "twice", "%j %d": "%j", "%H %p": "%I", "%Y" + " " * 255: "at most 256"}
    hints |= {"": "no directive", "yyyy-MM-dd": "no directive"}
    for pattern, hint in hints.items():
        assert ask(server, ["2024"], format=pattern).refused(422, mentions=hint)["at"] == "/args/format"


def test_invalid_value(server):
    texts = ["2023-02-30", "soon", "1970-01-02", "9999-01-01", ""]
    assert parse(server, texts, unit="ns", invalid_value=-1) == [-1, -1, 86400 * 10**9, -1, -1]
    assert parse(server, ["x", "1970", ""], format="%Y", invalid_value=-1, default_value=7) == [-1, 0, 7]
