"""What each value, gap and name means to a pipeline's input x, through whichever interface it comes."""

import datetime as dt
from decimal import Decimal
from typing import NamedTuple

import numpy as np

NAN, INF = float("nan"), float("inf")
ODD = 2**53 + 1  # no float64 holds it
TIE = 1 + 2**-24  # halfway between two float32s; its shortest text lies above that
NOON = dt.datetime(2025, 3, 4, 12, tzinfo=dt.UTC)
SECONDS = int(NOON.timestamp())
NAIVE = NOON.replace(tzinfo=None)
TOKYO = dt.timezone(dt.timedelta(hours=9))

# Each is the input x of a pipeline of that name, which gives x back and ignores extra fields.
DECLARATIONS = {
    "float": {"dtype": "float32", "default": 9},
    "bare_float": {"dtype": "float32"},
    "int": {"dtype": "int64", "default": 9},
    "bare_int": {"dtype": "int64"},
    "byte": {"dtype": "uint8", "default": 9},
    "unsigned": {"dtype": "uint64", "default": 9},
    "bool": {"dtype": "bool", "default": True},
    "text": {"dtype": "string", "default": "?"},
    "listing": {"dtype": "int64", "default": 9, "missing": [-1, "?", False]},
    "time": {"dtype": "int64", "unit": "s", "default": 9},
    "naive": {"dtype": "int64", "unit": "s", "time": "naive", "bare_numbers": False, "default": 9},
    "zoned": {"dtype": "int64", "unit": "s", "time": "zoned", "bare_numbers": False, "default": 9},
    "zoned_lists": {"dtype": "int64", "shape": [-1, -1], "ragged": True, "unit": "s", "time": "zoned"},
    "duration": {"dtype": "int64", "unit": "ms", "time": "duration", "bare_numbers": False},
    "millis": {"dtype": "int64", "unit": "ms", "steps_unit": "us", "missing": [-1, 2000], "default": 9},
    "ints": {"dtype": "int64", "shape": [-1, -1], "ragged": True, "default": [9], "item_default": 8},
    "texts": {"dtype": "string", "shape": [-1, -1], "ragged": True, "default": []},
    "pair": {"dtype": "float32", "shape": [-1, 2], "default": [8, 9]},
    "nested": {"dtype": "int64", "from": "/user/age", "default": 9},
    "starred": {"dtype": "int64", "shape": [-1, -1], "from": "/events/*/id", "default": [], "item_default": 8},
    "first": {"dtype": "int64", "from": "/items/0/price", "default": 9},
    "city": {"dtype": "string", "from": "/home_city", "default": "?"},
}

# These have an input y too, so that a body without x is still theirs.
PRESENCES = {"required": False, "in_records": "in_records", "optional": True}


class Refused(NamedTuple):
    code: str
    record: int | None


class Case(NamedTuple):
    pipeline: str
    columns: dict  # by label; a list stands for {"x": list}
    expected: list | Refused
    needs: frozenset = frozenset()  # what an interface must be able to say, beyond the values' own types


def case(pipeline, columns, expected, *needs):
    return Case(pipeline, columns if isinstance(columns, dict) else {"x": columns}, expected, frozenset(needs))


TYPES = "types"  # a number is not its text
NAN_VALUE = "NaN apart from null"
FIELDS = "a record's fields"  # and not the inputs' own names
BARE = "a number that is in no typed tensor"
TABLE = "a table or columns"
RECORDS = "loose records"
ZONED_ITEMS = "a zone inside a list"
OWN_TEXT = "the engine's own text for a time"

CASES = {
    # Values
    "floats are rounded": case("float", [0.1, -2.5], np.float32([0.1, -2.5]).tolist()),
    "a bool is no count of a unit": case("millis", [None, True], Refused("invalid_value", 1)),
    "a list of one item is that item": case("int", [[1], [2]], [1, 2]),
    "a missing lone item is a missing row": case("float", [[1], [None]], [1, 9]),
    "a lone item may be listed as missing": case("listing", [[1], [-1]], [1, 9]),
    "a tie is rounded to even": case("float", [TIE], [float(np.float32(TIE))]),
    "infinities": case("float", [INF, -INF], [INF, -INF]),
    "integers for a float": case("float", [1, 2**24 + 1], [1, 2**24]),
    "text for a float": case("float", ["2.5", "-1e3"], [2.5, -1000]),
    "bools for a float": case("float", [True, False], [1, 0]),
    "words of truth for a float": case("float", ["True", "false"], [1, 0]),
    "decimals for a float": case("float", [Decimal("1.50")], [1.5]),
    "mixed kinds for a float": case("float", [1, 2.5, "3", True], [1, 2.5, 3, 1]),
    "integers past a float's digits": case("int", [ODD, -(2**63)], [ODD, -(2**63)]),
    "integers past int64": case("unsigned", [2**64 - 1, 0], [2**64 - 1, 0]),
    "whole floats for an integer": case("int", [2.0, 2.0**60], [2, 2**60]),
    "text for an integer": case("int", ["007", str(ODD)], [7, ODD]),
    "bools for an integer": case("byte", [True, False], [1, 0]),
    "bools": case("bool", [False, True], [False, True]),
    "text for a bool": case("bool", ["true", "FALSE", "0"], [True, False, False]),
    "integers for a bool": case("bool", [0, 1], [False, True]),
    "floats for a bool": case("bool", [0.0, 1.0], [False, True]),
    "text": case("text", ['é,\n"', " 007 ", "NA"], ['é,\n"', " 007 ", "NA"]),
    "integers for a string": case("text", [7, -ODD], ["7", str(-ODD)]),
    "timestamps": case("time", [NOON, NOON - dt.timedelta(microseconds=1)], [SECONDS, SECONDS - 1]),
    "a timestamp in a zone": case("time", [NOON.astimezone(TOKYO)], [SECONDS]),
    "dates": case("time", [dt.date(1969, 12, 31)], [-86400]),
    "durations": case("time", [dt.timedelta(days=1), dt.timedelta(seconds=-0.5)], [86400, -1]),
    "text for a time": case(
        "time", ["2025-03-04T12:00Z", "2025-03-04 07:30:00.9-0430", "P1DT1H1M"], [SECONDS, SECONDS, 90060]
    ),
    "times as Java, Node and polars write them": case(
        "zoned",
        [
            "2025-03-04T13:00+01:00[Europe/Paris]",
            "2025-03-04T12:00Z[UTC]",
            "2025-03-04T12:00:00.000Z",
            "2025-03-04T12:00:00.000000+0000",
        ],
        [SECONDS] * 4,
    ),
    "an offset with seconds, and a long year": case(
        "zoned", ["1970-01-01T00:09:21+00:09:21", "+010000-01-01T00:00:00.000Z"], [0, 253402300800]
    ),
    "durations as pandas, polars and Java write them": case(
        "duration",
        ["-1 days +23:59:58.500000", "P-1DT23H59M58.500S", "-PT1.5S", "PT-1.5S", "PT-1M-0.0005S", "2 days", "P0D"],
        [-1500, -1500, -1500, -1500, -60001, 172800000, 0],
    ),
    "naive times": case("naive", [NAIVE, None], [SECONDS, 9]),
    "a date is naive": case("naive", [dt.date(1970, 1, 2)], [86400]),
    "zoned times": case("zoned", [NOON.astimezone(TOKYO), None], [SECONDS, 9]),
    "lists of zoned times": case(
        "zoned_lists", [[NOON], [NOON, NOON], []], [[SECONDS], [SECONDS] * 2, []], ZONED_ITEMS
    ),
    "a zoned time for a string": case("text", [NOON.astimezone(TOKYO)], ["2025-03-04T12:00:00.000000Z"], OWN_TEXT),
    "numbers in another unit than the steps'": case("millis", [2, -1, None], [2000, 9, 9]),
    "many such numbers": case("millis", list(range(20)), list(range(0, 20000, 1000))),
    "their text, and times": case("millis", ["2", "1970-01-01T00:00:00.000003"], [2000, 3]),
    "lists": case("ints", [[1, ODD], [], [3]], [[1, ODD], [], [3]]),
    "lists of one length": case("texts", [["a"], ["b"]], [["a"], ["b"]]),
    "text in lists of integers": case("ints", [["1", "2"], ["3"]], [[1, 2], [3]]),
    "rows of a matrix": case("pair", [[1, 2], [3, 4]], [[1, 2], [3, 4]]),
    # Gaps
    "a null float": case("float", [1.5, None], [1.5, 9]),
    "a null float with no default": case("bare_float", [1.5, None], [1.5, NAN]),
    "NaN is a float's value": case("float", [1.5, NAN], [1.5, NAN], NAN_VALUE),
    "NaN is a missing integer": case("int", [1.0, NAN], [1, 9]),
    "NaN is a missing string": case("text", [NAN], ["?"], TYPES),
    "a null beside a large integer": case("int", [ODD, None], [ODD, 9]),
    "a null bool": case("bool", [False, None], [False, True]),
    "a null beside bools for a float": case("float", [True, None], [1, 9]),
    "a null string": case("text", ["a", None], ["a", "?"]),
    "a null time": case("time", [NOON, None], [SECONDS, 9]),
    "only nulls": case("ints", [None, None], [[9], [9]]),
    "a listed number": case("listing", [1, -1], [1, 9]),
    "a listed word": case("listing", ["1", "?"], [1, 9]),
    "a listed bool is not its number": case("listing", [0], [0]),
    "a listed bool": case("listing", [True, False], [1, 9]),
    "a null list": case("ints", [[1], None], [[1], [9]]),
    "a null item": case("ints", [[1, None], [ODD]], [[1, 8], [ODD]]),
    "a null row of a matrix": case("pair", [[1, 2], None], [[1, 2], [8, 9]]),
    "a null item of floats": case("pair", [[1.0, None]], [[1, NAN]]),
    "a null where absence is an error": case("required", {"x": [1, None], "y": [1, 1]}, [1, 9]),
    "no field that is required": case("required", {"y": [1]}, Refused("invalid_argument", None)),
    "no field that records may lack": case("in_records", {"y": [1]}, [9], RECORDS),
    "no such column": case("in_records", {"y": [1]}, Refused("invalid_argument", None), TABLE),
    "no column that is optional": case("optional", {"y": [1]}, [9]),
    # Places and names
    "a nested field": case("nested", {"user": [{"age": 1}, {"age": None}, None]}, [1, 9, 9], FIELDS),
    "an object with no input in it": case("nested", {"user": [{"agee": 1}]}, Refused("invalid_argument", None), FIELDS),
    "only a null on the way": case("nested", {"user": [None], "y": [1]}, [9], FIELDS),
    "only lists that are too short": case("first", {"items": [[]]}, [9], FIELDS),
    "a dotted name": case("nested", {"user.age": [1, 2]}, [1, 2], FIELDS),
    "a field of each item": case("starred", {"events": [[{"id": 1}, {"id": None}], []]}, [[1, 8], []], FIELDS),
    "no first item beside one": case("first", {"items": [[], [{"price": 2}]]}, [9, 2], FIELDS),
    "no first item alone": case("first", {"items": [[]]}, [9], FIELDS),
    "an extra field": case("int", {"x": [1], "note": ["a"]}, [1]),
    "a name in another case": case("int", {"X": [1, 2]}, [1, 2]),
    "a name in spaces": case("int", {" x ": [1, 2]}, [1, 2]),
    "the exact name wins": case("int", {"X": [1], "x": [2]}, [2]),
    "a nested name in another case": case("nested", {"User": [{"AGE": 1}]}, [1], FIELDS),
    "a name with another separator": case("city", {"home city": ["a"]}, Refused("invalid_argument", None), FIELDS),
    "such a name beside the exact one": case("city", {"home city": ["a"], "home_city": ["b"]}, ["b"], FIELDS),
    # Refusals
    "a word for a float": case("float", ["1", "one"], Refused("invalid_value", 1)),
    "a float past float32": case("float", [1.0, 1e300], Refused("invalid_value", 1)),
    "a fraction for an integer": case("int", [1.0, 2.5], Refused("invalid_value", 1)),
    "an integer out of range": case("byte", [1, 2, 256], Refused("invalid_value", 2)),
    "a negative for an unsigned": case("unsigned", [1, -1], Refused("invalid_value", 1)),
    "2 for a bool": case("bool", [1, 2], Refused("invalid_value", 1)),
    "a fraction for a string": case("text", [None, 1.5], Refused("dtype_mismatch", 1), TYPES),
    "a bool for a string": case("text", [None, True], Refused("dtype_mismatch", 1), TYPES),
    "a day that no month has": case("time", ["2025-02-28", "2025-02-29"], Refused("invalid_value", 1)),
    "a zoned time for a naive one": case("naive", [None, NOON], Refused("invalid_value", 1)),
    "a naive time for a zoned one": case("zoned", [None, NAIVE], Refused("invalid_value", 1)),
    "a duration for a time": case("naive", [None, dt.timedelta(1)], Refused("invalid_value", 1)),
    "a time for a duration": case("duration", ["PT1S", "2025-03-04"], Refused("invalid_value", 1)),
    "a bare number for a time": case("naive", [None, SECONDS], Refused("invalid_value", 1), BARE),
    "a bare float for a time": case("naive", [None, 5.0], Refused("invalid_value", 1)),
    "a number past the steps' unit": case("millis", [1, 2**62], Refused("invalid_value", 1)),
    "a null with no default": case("bare_int", [1, None], Refused("invalid_value", 1)),
    "a null item with no default": case("texts", [["a"], ["b", None]], Refused("invalid_value", 1)),
    "a bad item": case("ints", [[1.0], [2.0, 2.5]], Refused("invalid_value", 1)),
    "a row of the wrong length": case("pair", [[1, 2], [3]], Refused("shape_mismatch", 1)),
}
