"""The path walker against a reference in Python, and the declarations that are refused at load."""

import json
import random

import pytest

from tests.support.formats import JSON
from tests.support.pipelines import data
from tests.support.program import tensord
from tests.support.records import call, echo_server, forms, write_echo

KEYS = ["a", "b", "ab", "id", "user", "a/b", "~", "é", "x y", "", "01", "a_rather_long_key", 'q"']
ABSENT = object()
FILLERS = {"int64": (-1, -2), "float64": (-1.5, -2.5), "string": ("row", "item"), "bool": (True, False)}
VALUES = {
    "int64": [0, 7, -12, 1234567, 12345678, 2**63 - 1],
    "float64": [0.5, -3.0, 1e-7, 1e300, 25],
    "string": ["", "x", "}],", 'tab\t"', "naïve", "\U0001f600"],
    "bool": [True, False],
}
LISTED = {"int64": -999, "float64": -999.0, "string": "?"}


def random_schema(rand, depth=0, in_list=False):
    """A dtype's name, a dict of fields, a list of one schema for "*", or a tuple of schemas by position."""
    kind = rand.choice(["object"] if depth == 0 else ["value"] * 2 * depth + ["object", "list", "list", "tuple"])
    if kind == "object":
        return {
            key: random_schema(rand, depth + 1, in_list)
            for key in rand.sample(KEYS, rand.randint(1, 3 if depth else 5))
        }
    if kind == "list" and not in_list:
        return [random_schema(rand, depth + 1, True)]
    if kind == "tuple":
        return tuple(random_schema(rand, depth + 1, in_list) for _ in range(2))
    return rand.choice(list(VALUES))


def leaves(schema, path=()):
    if isinstance(schema, str):
        yield path, schema
    elif isinstance(schema, list):
        yield from leaves(schema[0], (*path, "*"))
    else:
        for key, below in schema.items() if isinstance(schema, dict) else enumerate(schema):
            yield from leaves(below, (*path, key))


def declare(path, dtype):
    default, item_default = FILLERS[dtype]
    pointer = "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in path)
    fillers = {"default": [default], "item_default": item_default} if "*" in path else {"default": default}
    return {"dtype": dtype, "from": pointer, "missing": [LISTED.get(dtype)]} | fillers


def random_value(rand, schema, extras, nullable=True):
    if nullable and rand.random() < 0.12:
        return None
    if isinstance(schema, str):
        return rand.choice([*VALUES[schema], LISTED.get(schema)])
    if isinstance(schema, list):
        return [random_value(rand, schema[0], extras) for _ in range(rand.randrange(4))]
    if isinstance(schema, tuple):
        return [random_value(rand, below, extras) for below in schema[: rand.choice([0, 1, 2, 2])]]
    members = [(key, random_value(rand, below, extras)) for key, below in schema.items() if rand.random() < 0.85]
    if extras and rand.random() < 0.5:
        members.append(("extra", rand.choice([1, "}", [{"a": [None]}], {"id": 3}])))
    if rand.random() < 0.3:
        rand.shuffle(members)
    return dict(members)


def follow(value, path):
    for key in path:
        if value is None:
            break
        if key not in (value if isinstance(value, dict) else range(len(value))):
            return ABSENT
        value = value[key]
    return value


def reference(record, path, dtype):
    def or_else(value, filler):
        return filler if value is None or value is ABSENT or value == LISTED.get(dtype) else value

    default, item_default = FILLERS[dtype]
    if "*" not in path:
        return or_else(follow(record, path), default)
    star = path.index("*")
    items = follow(record, path[:star])
    if items is None or items is ABSENT:
        return [default]
    return [or_else(follow(item, path[star + 1 :]), item_default) for item in items]


def has_input(records, places):
    return any(path[0] in record for record in records for path, _ in places)


def random_writer(rand):
    """Most texts repeat their layout from record to record, as real ones do, and some do not."""
    styles = [{}, {"separators": (",", ":")}, {"separators": (" ,\t", " : ")}, {"ensure_ascii": False}]
    usual = rand.choice(styles)
    return lambda value: json.dumps(value, **(usual if rand.random() < 0.7 else rand.choice(styles)))


def split_form(records):
    columns = sorted({key for record in records for key in record})
    rows = [[record.get(key) for key in columns] for record in records]
    return {"dataframe_split": {"data": rows, "index": list(range(len(rows))), "columns": columns}}


def test_random_records_in_every_form(tmp_path, dispatch_flags):
    rand = random.Random(12)
    schemas = {f"p{number}": random_schema(rand) for number in range(30)}
    places = {name: list(leaves(schema)) for name, schema in schemas.items()}
    for found in places.values():
        found.append(rand.choice(found))  # two inputs may read one place
    pipelines = {name: {f"x{i}": declare(*leaf) for i, leaf in enumerate(found)} for name, found in places.items()}
    compared = 0
    with echo_server(tmp_path, dispatch_flags, pipelines) as server:
        for name, schema in schemas.items():
            for count, extras in (1, False), (1, True), (20, False), (20, True):
                records = [random_value(rand, schema, extras, nullable=False) for _ in range(count)]
                pipeline = f"{name}_lax" if extras else name
                if not has_input(records, places[name]):
                    call(server, pipeline, records).refused(422, mentions="no record has any input")
                    continue
                wanted = {f"x{i}": [reference(r, *leaf) for r in records] for i, leaf in enumerate(places[name])}
                others = [(json.dumps(records, indent=2), JSON), (split_form(records), JSON)]
                for body, content_type in [*forms(records, random_writer(rand)), *others]:
                    assert data(call(server, pipeline, body, content_type)) == wanted, body
                    compared += 1
    assert compared > 700


@pytest.fixture(scope="module")
def nested(tmp_path_factory, dispatch_flags):
    def number(pointer):
        return {"dtype": "int64", "from": pointer, "default": 0}

    ids = {"dtype": "int64", "from": "/events/*/id", "default": []}
    pipelines = {
        "event": {"age": number("/user/age"), "ids": ids},
        "both_ways": {"first": number("/events/0/id"), "ids": ids},
        "mixed": {"first": number("/m/0"), "size": number("/m/size")},
        "dots": {"real": number("/a.b"), "deep": number("/a/b")},
        "deepest": {"x": number("/a" * 16)},
    }
    with echo_server(tmp_path_factory.mktemp("paths"), dispatch_flags, pipelines) as server:
        yield server


def test_a_dotted_key_reaches_a_nested_place(nested):
    records = [{"user.age": 1}, {"user": {"age": 2}}, {"user": None, "user.age": 3}]
    assert data(call(nested, "event", records))["age"] == [1, 2, 3]
    assert data(call(nested, "dots", [{"a.b": 1, "a": {"b": 2}}])) == {"real": [1], "deep": [2]}


def test_a_list_is_read_by_star_and_by_position(nested):
    assert data(call(nested, "both_ways", {"events": [{"id": 4}, {"id": 5}]})) == {"first": [4], "ids": [[4, 5]]}


def test_the_deepest_path(nested):
    assert data(call(nested, "deepest", '{"a":' * 16 + "7" + "}" * 16)) == {"x": [7]}


@pytest.mark.parametrize(
    ("pipeline", "record", "at", "mentions"),
    [
        ("event_lax", '{"user":5}', "/user", "must be an object"),
        ("event_lax", '{"user":[{"age":5}]}', "/user", "must be an object"),
        ("event_lax", '{"events":{"id":5}}', "/events", "must be a list"),
        ("event_lax", '{"events":[5]}', "/events/0", "must be an object"),
        ("both_ways_lax", '{"events":{"0":{"id":5}}}', "/events", "must be a list"),
        ("mixed_lax", '{"m":[5]}', "/m", "must be an object"),
        ("event", '{"user":{"age":{}}}', "/user/age", "is an object"),
        ("event", '{"user":{"agee":1}}', "/user/agee", '"age"'),
        ("event", '{"events":[{"id":1,"x":2}]}', "/events/0/x", '"x"'),
        ("event", '{"events":[{"id":1},{}]}', "/events/1/id", "item_default"),
        ("event", '{"events":[{"id":1,"id":2}]}', "/events/0/id", "twice"),
        ("event", '{"user":{"age":1},"user.age":2}', "/user.age", "twice"),
        ("event", '{"age":1}', "/age", "/user/age"),
    ],
)
def test_a_record_that_does_not_fit(nested, pipeline, record, at, mentions):
    assert call(nested, pipeline, f"[{{}},{record}]").refused(422, mentions=mentions)["at"] == "/1" + at


@pytest.mark.parametrize(
    ("declaration", "mentions"),
    [
        ({"from": "user.age"}, "JSON Pointer"),
        ({"from": ""}, "JSON Pointer"),
        ({"from": 5}, "a string"),
        ({"from": "/a~2"}, "lone ~"),
        ({"from": "/a~"}, "lone ~"),
        ({"from": "/*/id"}, "one *"),
        ({"from": "/a/*/b/*"}, "one *"),
        ({"from": "/a" * 17}, "16 levels"),
        ({"from": "/a/*", "ragged": False}, "ragged"),
        ({"from": "/a/*", "shape": [3]}, "ragged"),
        ({"missing": "?"}, "a list"),
        ({"missing": [[1]]}, "a single value"),
        ({"missing": list(range(65))}, "at most 64"),
        ({"item_default": [1]}, "a single value"),
        ({"item_default": 1.5}, "item_default"),
        ({"unit": "days"}, "s, ms, us or ns"),
        ({"unit": "ms", "dtype": "float32"}, "int64"),
    ],
)
def test_a_bad_declaration_is_refused_at_load(tmp_path, declaration, mentions):
    done = tensord("check", write_echo(tmp_path, "p", {"x": {"dtype": "int64"} | declaration}))
    assert done.returncode == 1
    assert mentions in done.stdout.decode() + done.stderr
