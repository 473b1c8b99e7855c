"""Arrow batches in every layout, against rules for records that are written out here in Python."""

import ctypes
import datetime
import json
import math
import random
from decimal import Decimal
from fractions import Fraction

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import tensord

ABSENT = object()
WORDS = ["", "a", "?", "twelve bytes", "thirteen byte", "naïve", "a string that is too long for any view"]
TEXTS = [pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary(), pa.binary_view()]
INTEGERS = [pa.int8(), pa.uint8(), pa.int16(), pa.uint16(), pa.int32(), pa.uint32(), pa.int64(), pa.uint64()]
FLOATS = [pa.float16(), pa.float32(), pa.float64()]
RAGGED = {"ragged": True, "shape": [-1, -1]}


@pytest.fixture
def load(tmp_path):
    def load_inputs(inputs, **keys):
        """A pipeline whose outputs are its inputs."""
        declared = {name: {"shape": [-1], **declaration} for name, declaration in inputs.items()}
        document = {"format": 1, "row_wise": True, "inputs": declared, "steps": [], "outputs": list(inputs), **keys}
        path = tmp_path / "echo.json"
        path.write_text(json.dumps(document))
        return tensord.load(path)

    return load_inputs


def plain(value):
    """Nested lists that compare equal when they have the same values, NaN included."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tensord.Ragged):
        return [plain(item) for item in value]
    if isinstance(value, bytes):
        return value.decode()
    return "NaN" if isinstance(value, float) and math.isnan(value) else value


def answers(pipeline, table):
    return {name: plain(output) for name, output in pipeline.run(table).items()}


def refusal(pipeline, table):
    with pytest.raises(tensord.TensordError) as caught:
        pipeline.run(table)
    return str(caught.value)


# The reference


def follow(value, keys):
    for key in keys:
        if value is None or value is ABSENT:
            break
        if isinstance(value, list):
            value = value[int(key)] if int(key) < len(value) else ABSENT
        else:
            value = value.get(key, ABSENT)
    return value


def expected_value(value, declaration, filler):
    if isinstance(value, list):
        return [expected_value(item, declaration, "item_default") for item in value]
    if value is None or value is ABSENT or plain(value) in declaration.get("missing", []):
        return declaration.get(filler, "NaN")
    if declaration["dtype"] == "string":
        return str(plain(value))
    return plain(np.dtype(declaration["dtype"]).type(value))


def expected_row(record, declaration):
    to_list, star, in_item = declaration["from"].partition("/*")
    value = follow(record, to_list.split("/")[1:])
    if star and isinstance(value, list):
        value = [follow(item, in_item.split("/")[1:]) for item in value]
    return expected_value(value, declaration, "default")


def expected(inputs, table):
    records = table.to_pylist()
    return {name: [expected_row(record, declaration) for record in records] for name, declaration in inputs.items()}


# Random arrays. Each is a slice of a longer one, and has values beneath its nulls.


class Arrays:
    def __init__(self, seed, common_layouts):
        self.random = random.Random(seed)
        self.common_layouts = common_layouts  # only those that polars, pandas and DuckDB all take
        self.null_share = self.random.choice([0, 0.1, 0.5])

    def mask(self, count):
        return pa.array([self.random.random() < self.null_share for _ in range(count)], pa.bool_())

    def sliced(self, build, count):
        before = self.random.choice([0, 1, 8, 11])
        return build(before + count + 2).slice(before, count)

    def values(self, choices, arrow_type, count):
        def build(size):
            picked = [None if hidden.as_py() else self.random.choice(choices) for hidden in self.mask(size)]
            return pa.array(picked, arrow_type)

        return self.sliced(build, count)

    def leaf(self, choices, types, count):
        arrow_type = types[0] if self.common_layouts else self.random.choice(types)
        if self.common_layouts or self.random.random() < 0.6:
            return self.values(choices, arrow_type, count)
        indices = self.values(range(9), self.random.choice(INTEGERS), count)
        return pa.DictionaryArray.from_arrays(indices, self.values(choices, arrow_type, 9))

    def texts(self, count):
        return self.leaf(WORDS, TEXTS, count)

    def integers(self, count):
        return self.leaf(range(100), INTEGERS, count)

    def floats(self, count):
        return self.leaf([0.1, -2.5, 7.0, math.nan, math.inf], FLOATS[::-1], count)

    def structs(self, count, **fields):
        def build(size):
            children = [make(size) for make in fields.values()]
            return pa.StructArray.from_arrays(children, list(fields), mask=self.mask(size))

        return self.sliced(build, count)

    def lists(self, count, items, length=None, nullable=True):
        kinds = [pa.ListArray, pa.LargeListArray]
        if not self.common_layouts:
            kinds += [pa.ListViewArray, pa.LargeListViewArray, pa.FixedSizeListArray]
        kind = self.random.choice(kinds)

        def build(size):
            mask = self.mask(size) if nullable else None
            if kind is pa.FixedSizeListArray:
                return kind.from_arrays(items(size * (length or 3)), length or 3, mask=mask)
            lengths = [length or self.random.randrange(4) for _ in range(size)]
            if kind in (pa.ListViewArray, pa.LargeListViewArray):
                return kind.from_arrays([self.random.randrange(20) for _ in lengths], lengths, items(24), mask=mask)
            return kind.from_arrays(np.cumsum([2, *lengths]).tolist(), items(sum(lengths) + 2), mask=mask)

        return self.sliced(build, count)

    def batch(self, count):
        def events(size):
            return self.structs(size, id=self.integers, tag=self.texts, place=lambda n: self.structs(n, x=self.floats))

        def pairs(size, nullable=True):
            return self.lists(size, self.floats, 2, nullable)

        columns = {
            "word": self.texts(count),
            "count": self.integers(count),
            "price": self.floats(count),
            "flag": self.leaf([True, False], [pa.bool_()], count),
            "quoted": self.leaf(["1", "-7", "?", "25"], TEXTS, count),
            "user": self.structs(count, age=self.integers, tags=lambda size: self.lists(size, self.texts)),
            "events": self.lists(count, events),
            "pair": pairs(count),
            "track": self.lists(count, lambda size: pairs(size, nullable=False)),
            "stops": self.lists(count, lambda size: self.structs(size, at=lambda n: pairs(n, nullable=False))),
        }
        return pa.record_batch(columns)


INPUTS = {
    "word": {"from": "/word", "dtype": "string", "missing": ["?"], "default": "none"},
    "count": {"from": "/count", "dtype": "int64", "missing": [7], "default": -1},
    "small_count": {"from": "/count", "dtype": "int8", "default": -1},
    "float_count": {"from": "/count", "dtype": "float32"},
    "digits": {"from": "/count", "dtype": "string", "default": ""},
    "price": {"from": "/price", "dtype": "float64", "default": 1.5},
    "rounded_price": {"from": "/price", "dtype": "float32"},
    "flag": {"from": "/flag", "dtype": "bool", "default": True},
    "unquoted": {"from": "/quoted", "dtype": "int32", "missing": ["?"], "default": 0},
    "age": {"from": "/user/age", "dtype": "float64"},
    "height": {"from": "/user/height", "dtype": "int64", "default": 170},
    "absent": {"from": "/absent", "dtype": "int64", "default": 4},
    "tags": {"from": "/user/tags", "dtype": "string", **RAGGED, "default": [], "item_default": "-"},
    "some_tags": {"from": "/user/tags", "dtype": "string", **RAGGED, "default": ["x", "y"], "item_default": "-"},
    "second_tag": {"from": "/user/tags/1", "dtype": "string", "default": "no"},
    "ids": {"from": "/events/*/id", "dtype": "int64", **RAGGED, "default": [], "item_default": -1, "missing": [3]},
    "event_tags": {"from": "/events/*/tag", "dtype": "string", **RAGGED, "default": ["new"], "item_default": ""},
    "xs": {"from": "/events/*/place/x", "dtype": "float64", **RAGGED, "default": []},
    "ys": {"from": "/events/*/place/y", "dtype": "float64", **RAGGED, "default": []},
    "first_id": {"from": "/events/0/id", "dtype": "int64", "default": -2},
    "pair": {"from": "/pair", "dtype": "float64", "shape": [-1, 2], "default": [8, 9], "item_default": 0},
    "ragged_pair": {"from": "/pair", "dtype": "float64", **RAGGED, "default": []},
    "track": {"from": "/track", "dtype": "float64", "ragged": True, "shape": [-1, -1, 2], "default": []},
    "stop_ys": {"from": "/stops/*/at/1", "dtype": "float64", **RAGGED, "default": [], "item_default": 5},
}


@pytest.mark.parametrize("seed", range(40))
def test_any_layout_gives_what_its_records_give(load, seed):
    arrays = Arrays(seed, common_layouts=False)
    table = pa.Table.from_batches([arrays.batch(arrays.random.choice([0, 1, 9, 70]))])
    assert answers(load(INPUTS), table) == expected(INPUTS, table)


@pytest.mark.parametrize("seed", range(4))
def test_each_library_s_frames_give_what_their_records_give(load, seed):
    whole = pa.Table.from_batches([Arrays(seed, common_layouts=True).batch(80)])
    table = pa.concat_tables([whole.slice(40), whole.slice(3, 20)])
    pipeline, due = load(INPUTS), expected(INPUTS, table)
    assert answers(pipeline, table) == due
    categories = pl.from_arrow(whole).with_columns(pl.col("word").cast(pl.Categorical))
    # Version 1 of polars and of DuckDB each spoil a slice of structs before tensord sees it.
    if not pl.__version__.startswith("1."):
        assert answers(pipeline, pl.concat([categories[40:], categories[3:23]], rechunk=False)) == due
    if not duckdb.__version__.startswith("1."):
        assert answers(pipeline, duckdb.from_arrow(table)) == due

    flat = {name: INPUTS[name] for name in ["word", "count", "flag", "unquoted"]}
    frame = table.select(["word", "count", "flag", "quoted"]).to_pandas().astype({"word": "category"})
    assert answers(load(flat), frame) == expected(flat, table)


def test_malformed_chunks_raise_and_do_not_abort(load):
    """As polars 1.31 gives a slice of structs: the offset lies past the children."""
    batch = pa.record_batch({"user": [{"age": 1}, {"age": 2}]})
    exported = (ctypes.c_int64 * 10)()  # a struct ArrowArray: field 2 is its offset, and field 6 its children
    batch._export_to_c(ctypes.addressof(exported))
    users = (ctypes.c_int64 * 10).from_address(ctypes.c_int64.from_address(exported[6]).value)
    users[2] = 5
    spoilt = pa.RecordBatch._import_from_c(ctypes.addressof(exported), batch.schema)
    with pytest.raises(pa.ArrowInvalid, match="child array"):
        load({"age": {"from": "/user/age", "dtype": "int64"}}).run(pa.Table.from_batches([batch, spoilt]))


def test_long_columns_cross_tiles(load):
    arrays = Arrays(1, common_layouts=False)
    arrays.null_share = 0.3
    table = pa.table({"word": arrays.texts(9000), "price": arrays.floats(9000)})
    inputs = {name: INPUTS[name] for name in ["word", "price"]}
    assert answers(load(inputs), table) == expected(inputs, table)


def test_a_missing_item_of_a_higher_rank_is_filled_whole(load):
    pipeline = load({"x": {"from": "/e/*/at", "dtype": "int64", "shape": [-1, -1, 2], "item_default": 9}})
    table = pa.table({"e": [[{"at": [1, None]}, None], [], [{"at": None}]]})
    assert answers(pipeline, table) == {"x": [[[1, 9], [9, 9]], [], [[9, 9]]]}


def test_dotted_names_reach_nested_places(load):
    pipeline = load({"age": {"from": "/user/age", "dtype": "int64"}, "id": {"from": "/user/id", "dtype": "int64"}})
    due = {"age": [30], "id": [1]}
    assert answers(pipeline, pa.table({"user": [None], "user.age": [30], "user.id": [1]})) == due
    assert answers(pipeline, pa.table({"user": [{"id": 1}], "user.age": [30]})) == due
    assert "user.age is given twice" in refusal(pipeline, pa.table({"user": [{"id": 1, "age": 2}], "user.age": [30]}))


def nearest_float32(number):
    guess = np.float32(float(number))
    neighbours = [guess, np.nextafter(guess, np.float32("inf")), np.nextafter(guess, np.float32("-inf"))]
    return float(min(neighbours, key=lambda near: abs(Fraction(float(near)) - Fraction(number))))


@pytest.mark.parametrize(
    "arrow_type", [pa.decimal32(9, 2), pa.decimal64(18, 18), pa.decimal128(38, 10), pa.decimal256(76, 50)], ids=str
)
def test_decimals_are_rounded_once(load, arrow_type):
    rng = random.Random(0)
    bounds = [10 ** rng.randint(0, arrow_type.precision) for _ in range(200)]
    numbers = [Decimal(f"{rng.randrange(1 - bound, bound)}e-{arrow_type.scale}") for bound in bounds]
    if arrow_type.scale == 50:
        numbers.append(Decimal("16777217.000000000000000000001"))  # as a float64, a tie between two float32
    pipeline = load({"wide": {"from": "/x", "dtype": "float64"}, "narrow": {"from": "/x", "dtype": "float32"}})
    assert answers(pipeline, pa.table({"x": pa.array([None, *numbers], arrow_type)})) == {
        "wide": ["NaN", *map(float, numbers)],
        "narrow": ["NaN", *map(nearest_float32, numbers)],
    }


DAY = datetime.date(1969, 12, 31)


@pytest.mark.parametrize(
    ("column", "declaration", "due"),
    [
        (pa.array([Decimal(2**63 - 1), Decimal(0)], pa.decimal128(38, 0)), {"dtype": "int64"}, [2**63 - 1, 0]),
        (pa.array([Decimal(-(10**30)), Decimal(5)], pa.decimal128(38, 0)), {"dtype": "string"}, [str(-(10**30)), "5"]),
        (pa.array([Decimal("12e2")], pa.decimal128(5, -2)), {"dtype": "int64"}, [1200]),
        (
            pa.array([-1, None], pa.timestamp("us", "Asia/Tokyo")),
            {"dtype": "int64", "unit": "s", "default": 5},
            [-1, 5],
        ),
        (pa.array([1500], pa.timestamp("ms")), {"dtype": "string"}, ["1970-01-01T00:00:01.500"]),
        (pa.array([DAY], pa.date32()), {"dtype": "int64", "unit": "s"}, [-86400]),
        (pa.array([DAY], pa.date64()), {"dtype": "string"}, ["1969-12-31"]),
        (pa.array([2], pa.duration("s")), {"dtype": "int64", "unit": "ns"}, [2 * 10**9]),
        (pa.array([b"ab", None], pa.binary(2)), {"dtype": "string", "default": "-"}, ["ab", "-"]),
        (pa.array(["TRUE", "false"]), {"dtype": "bool"}, [True, False]),
        (pa.array([1.0, math.nan]), {"dtype": "int64", "default": 3}, [1, 3]),
        (pa.nulls(2), {"dtype": "int64", **RAGGED, "default": [1]}, [[1], [1]]),
        (pa.array([[1, 2], None]), {"dtype": "float32", "shape": [-1, 2]}, [[1, 2], ["NaN", "NaN"]]),
        (pa.array([None], pa.string()).dictionary_encode(), {"dtype": "string", "default": "-"}, ["-"]),
    ],
)
def test_a_column_is_read_as_its_input_declares(load, column, declaration, due):
    assert answers(load({"x": declaration}), pa.table({"x": column})) == {"x": due}


def test_unaligned_buffers_are_read_and_never_written(load):
    memory = bytearray(b"\0" * 9 + np.arange(3, dtype=np.int64).tobytes())
    before = bytes(memory)
    pipeline = load({"x": {"dtype": "int64", "missing": [0], "default": -1}})
    for start, due in [(9, [-1, 1, 2]), (8, [-1, 256, 512])]:
        column = pa.Array.from_buffers(pa.int64(), 3, [None, pa.py_buffer(memory).slice(start)])
        assert answers(pipeline, pa.table({"x": column})) == {"x": due}
    assert memory == before


INT = {"dtype": "int64"}


@pytest.mark.parametrize(
    ("column", "declaration", "words"),
    [
        ([1, None], INT, ["record 1", "x", "no default"]),
        ([[1], [], [2, None]], {**INT, **RAGGED}, ["record 2", "no item_default"]),
        ([[1], None], {**INT, **RAGGED}, ["record 1", "no default"]),
        ([[1.0, 2.0], [2.5]], {**INT, **RAGGED}, ["record 1", "2.5 is not a whole number"]),
        ([1, 300], {"dtype": "int8"}, ["record 1", "300 is out of range"]),
        ([1.0, 1e300], {"dtype": "float32"}, ["record 1", "out of range"]),
        (["1", "one"], INT, ["record 1", '"one" is not a value of int64']),
        ([1.5], {"dtype": "string"}, ["record 0", "1.5 is not a string"]),
        ([Decimal("1.00"), Decimal("1.50")], INT, ["record 1", "1.50 is not a whole number"]),
        ([[1, 2], [3]], {**INT, "shape": [-1, 2]}, ["record 1", "shape [1]"]),
        ([[[1], [2, 3]]], {**INT, "ragged": True, "shape": [-1, -1, -1]}, ["record 0", "differ in length"]),
        ([[1, 2]], INT, ["record 0", "a single value"]),
        ([1], {**INT, **RAGGED}, ["record 0", "a single value"]),
        ([None, {"a": 1}], {"dtype": "float32"}, ["record 1", "is a struct"]),
        ([None, 1], {**INT, "from": "/x/a"}, ["record 0", "no default"]),
        ([None, 1], {**INT, "from": "/x/a", "default": 0}, ["record 1", "must be a struct"]),
        ([{"a": 1}], {**INT, **RAGGED, "from": "/x/*"}, ["record 0", "must be a list"]),
        ([[1, 2], [3]], {"dtype": "float32", "from": "/x/1"}, ["records[1]", "no field x.1"]),
        ([{"a": 1, "b": 2}], {**INT, "from": "/x/a"}, ["x.b", "has no input"]),
        (pa.array([1], pa.timestamp("s")), INT, ['"unit"']),
        (pa.array([0, 2**62], pa.timestamp("s")), {**INT, "unit": "ns"}, ["record 1", "out of range"]),
        (pa.array([1], pa.time32("s")), INT, ["column x", "time of day"]),
        (pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int64())), {**INT, "from": "/x/a"}, ["column x", "map"]),
    ],
)
def test_a_refusal_names_the_record_and_the_cause(load, column, declaration, words):
    message = refusal(load({"x": declaration}), pa.table({"x": column}))
    assert [word for word in words if word not in message] == [], message


def test_the_first_record_at_fault_is_named_whatever_its_column(load):
    table = pa.table({"a": [1, 2, 3, None], "b": [1, None, 3, 4], "c": [1, 2, None, 4]})
    assert "record 1: b" in refusal(load(dict.fromkeys("abc", INT)), table)


def test_periods_are_not_read_as_their_ordinals(load):
    table = pa.table(pd.DataFrame({"x": pd.period_range("2020-01", periods=2, freq="M")}))
    assert '"2020-01"' in refusal(load({"x": INT}), table)


def test_unread_columns_of_any_type_are_passed_over(load):
    table = pa.table({"x": [1], "clock": pa.array([1], pa.time32("s"))})
    pipeline = load({"x": {**INT, "default": 0}}, extra_fields="ignore")
    assert answers(pipeline, table) == {"x": [1]}
    assert "no record has any input" in refusal(pipeline, table.drop_columns("x"))


def test_offsets_and_indices_that_point_outside_are_refused(load):
    offsets, indices = np.array([0, 1, 2], np.int32), np.array([0, 1], np.int32)
    buffers = [None, pa.py_buffer(offsets)]
    texts = pa.table({"x": pa.Array.from_buffers(pa.string(), 2, [*buffers, pa.py_buffer(b"ab")])})
    lists = pa.table({"x": pa.Array.from_buffers(pa.list_(pa.int64()), 2, buffers, children=[pa.array([1, 2])])})
    categories = pa.table({"x": pa.DictionaryArray.from_arrays(pa.array(indices), ["a", "b"])})
    offsets[1] = indices[1] = 3  # after pyarrow's own checks
    assert "outside its buffer" in refusal(load({"x": {"dtype": "string"}}), texts)
    assert "outside its items" in refusal(load({"x": {**INT, **RAGGED}}), lists)
    assert "outside its dictionary" in refusal(load({"x": {"dtype": "string"}}), categories)
