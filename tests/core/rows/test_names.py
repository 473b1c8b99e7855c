"""A value that is present never takes the default because of its name."""

import json

import numpy as np
import pyarrow as pa
import pytest
import safetensors.numpy
import tensord

from tests.support.formats import JSON
from tests.support.pipelines import data
from tests.support.records import JSON_LINES, call, echo_server

INPUT = {"dtype": "int64", "shape": [-1], "default": 0}
PIPELINES = {
    "flat": {"home_city": INPUT, "other": INPUT},
    "nested": {"country": INPUT | {"from": "/user/country"}, "ids": {"dtype": "int64", "from": "/events/*/item_id"}},
    "renamed": {"Home_City": INPUT | {"from": "/Home City"}, "age": INPUT | {"from": "/âge"}},
    "twins": {"a": INPUT | {"from": "/id"}, "b": INPUT | {"from": "/ID"}},
    "first": {"price": INPUT | {"from": "/items/0/price"}},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("names")


@pytest.fixture(scope="module")
def server(folder):
    with echo_server(folder, [], PIPELINES) as running:
        yield running


def bodies(record):
    """Two copies of a flat record, in each form."""
    yield [record, record], JSON
    yield "\n".join([json.dumps(record)] * 2), JSON_LINES
    yield {"inputs": {name: [value] * 2 for name, value in record.items()}}, JSON
    yield {"dataframe_split": {"columns": list(record), "data": [list(record.values())] * 2}}, JSON
    yield "\n".join([",".join(record), *[",".join(map(str, record.values()))] * 2]), "text/csv"
    yield safetensors.numpy.save({n: np.array([v] * 2) for n, v in record.items()}), "application/x-safetensors"


@pytest.mark.parametrize("pipeline", ["flat", "flat_lax"])
@pytest.mark.parametrize("name", ["Home_City", "HOME_CITY", " home_city "])
def test_case_and_outer_spaces_do_not_matter(server, pipeline, name):
    for body, content_type in bodies({name: 7, "other": 1}):
        assert data(call(server, pipeline, body, content_type))["home_city"] == [7, 7], body
    assert data(call(server, pipeline, {name: 7}))["home_city"] == [7]


@pytest.mark.parametrize("name", ["Home City", "homeCity", "home-city", "home.city", "_home_city"])
def test_a_near_miss_is_refused_with_both_names(server, name):
    for body, content_type in bodies({name: 7, "other": 1}):
        call(server, "flat_lax", body, content_type).refused(422, mentions=['"home_city"', f'"{name}"'])


@pytest.mark.parametrize("name", ["Home_City", "Home City"])
def test_beside_the_exact_name_it_is_an_extra_field(server, name):
    for record in {name: 7, "home_city": 5}, {"home_city": 5, name: 7}:
        for body, content_type in bodies(record):
            assert data(call(server, "flat_lax", body, content_type))["home_city"] == [5, 5], body
            call(server, "flat", body, content_type).refused(422, mentions=name)


def test_two_spellings_of_one_field_are_refused(server):
    for body, content_type in bodies({"HOME_CITY": 7, "Home_City": 5}):
        call(server, "flat_lax", body, content_type).refused(422)


def test_each_record_is_judged_alone(server):
    records = [{"home_city": 1, "Home_City": 9}, {"Home_City": 2}, {"Home_City": 3}, {"other": 1}]
    assert data(call(server, "flat_lax", records))["home_city"] == [1, 2, 3, 0]


def test_a_name_that_fits_two_fields_is_refused(server):
    call(server, "twins_lax", [{"Id": 1}]).refused(422, mentions="could be")
    assert data(call(server, "twins_lax", [{"Id": 1, "ID": 2}])) == {"a": [1], "b": [2]}


def test_a_field_goes_by_its_inputs_name_too(server):
    call(server, "renamed_lax", [{"Home_City": 1}]).refused(422, mentions=['"Home City"', '"Home_City"'])
    assert data(call(server, "renamed_lax", [{"ÂGE": 4}]))["age"] == [4]


NESTED = [
    ({"User": {"Country": 1}, "events": [{"ITEM_ID": 2}]}, {"country": [1], "ids": [[2]]}),
    ({"country": 1, "events": [{"item_id": 2}]}, {"country": [0], "ids": [[2]]}),
    ({"user_country": 9, "user": {"country": 1}, "events": [{"item_id": 2}]}, {"country": [1], "ids": [[2]]}),
    ({"user_country": 9, "events": [{"item_id": 2}]}, None),
    ({"events": [{"itemId": 2}]}, None),
]


@pytest.mark.parametrize(("record", "wanted"), NESTED)
def test_names_are_compared_where_the_input_lies(server, folder, record, wanted):
    pipeline, table = tensord.load(folder / "nested_lax.json"), pa.Table.from_pylist([record])
    if wanted:
        assert data(call(server, "nested_lax", [record])) == wanted
        assert {name: column.tolist() for name, column in pipeline.run(table).items()} == wanted
        return
    call(server, "nested_lax", [record]).refused(422, mentions="rename")
    with pytest.raises(tensord.TensordError, match="rename"):
        pipeline.run(table)


def test_an_empty_list_gets_the_default_alone_too(server):
    assert data(call(server, "first", {"items": []})) == {"price": [0]}
