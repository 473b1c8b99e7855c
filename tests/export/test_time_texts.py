"""`pandas.to_datetime` and `to_numeric` of text against pandas, a row at a time."""

import os
import random

import numpy as np
import pandas as pd
import pytest
import tensord

from tests.support.export import check, exported

pytestmark = pytest.mark.filterwarnings("ignore")

TIMES = pd.to_datetime(["2024-02-29 01:02:03.5", "2023-11-05 13:59:59.25", "1999-01-31 00:00:06.125"], utc=True)
JUNK = ["", "soon", "n/a", "NaT", "2023-02-30", "0000-00-00", "31/02/2023", "2024-13-01", "-", "2024-01-05 25:00:00"]
# Each format, with text that pandas takes, though it does not write it.
LAYOUTS = {
    "%Y-%m-%d": ["2024-1-5", "2024-01- 5", " 2024-01-05", "2024-01-05 "],
    "%Y%m%d": ["202411", "2024131"],
    "%Y-%m-%d %H:%M:%S": ["2024-01-05 01:02:60", "2024-01-05\xa01:2:3", "2024-01-05T01:02:03"],
    "%Y-%m-%dT%H:%M:%S.%f%z": ["2024-01-05T01:02:03.1+01", "2024-01-05T01:02:03.Z"],
    "%d/%m/%Y %H:%M": [" 5/1/2024  1:2"],
    "%a %b %d %y %I:%M %p": ["MON jan 5 69 12:00 am"],
    "%d %B %Y %z": ["5 may 2024 +01", "5 May 2024 Z"],
    "%Y %j": ["2024 366"],
    "ISO8601": ["2024", "2024-1", "2024/1/5", "20240105T010203", "2024-01-05T01", "2024-01-05 1:02:03 +01"],
}
ROUNDS = int(os.environ.get("TEST_TIME_ROUNDS", "60"))


def mutated(chance, text):
    for _ in range(chance.randint(1, 2)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(["", "", *"0013669 -:.TZ+/\t٣"]) + text[at + chance.randrange(3) :]
    return text


@pytest.mark.parametrize("layout", LAYOUTS)
def test_coerce_gives_nat_exactly_where_pandas_does(layout):
    def seconds(frame):
        read = pd.to_datetime(frame.x, format=layout, errors="coerce", utc=True)
        return {"y": (read.dt.as_unit("ms") - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds()}

    written = TIMES.strftime("%Y-%m-%d %H:%M:%S%z" if layout == "ISO8601" else layout).tolist()
    pipeline, chance = exported(seconds, pd.DataFrame({"x": written})), random.Random(layout)
    usual = [*written, *JUNK, *LAYOUTS[layout]]
    odd = ["now", *(mutated(chance, chance.choice(written + LAYOUTS[layout])) for _ in range(ROUNDS))]
    refused = []
    for text in usual + odd:
        row = pd.DataFrame({"x": [text]})
        try:
            got = pipeline.run(row)["y"]
        except tensord.TensordError:
            refused.append(text)
            continue
        np.testing.assert_array_equal(got, seconds(row)["y"], repr(text))
    assert not set(refused) & set(usual)
    assert "now" in refused
    assert len(refused) < len(odd) / 3


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("2025-03-14", {"dayfirst": True}),
        ("14/03/2025", {}),
        ("03.14.2025", {"dayfirst": True}),
        ("25/03/14", {"yearfirst": True}),
        ("2025-03-14 01:02+01:00", {"errors": "coerce", "utc": True}),
    ],
)
def test_a_guess_that_another_batch_could_change_asks_for_the_format(text, options):
    with pytest.raises(tensord.ExportError, match=r"pass (the )?format"):
        exported(lambda frame: {"y": pd.to_datetime(frame.x, **options).dt.month}, pd.DataFrame({"x": [text] * 2}))


def test_coerced_numbers():
    def numbers(frame):
        return {"y": pd.to_numeric(frame.x, errors="coerce")}

    texts = ["n/a", "1,5", " -7 ", "", None, "inf", " inf", "1e3", "0x10", "1_0", "+.5", "1e", "1e 5", "- 1"]
    check(numbers, pd.DataFrame({"x": ["1.5", "?"]}), pd.DataFrame({"x": texts}))
