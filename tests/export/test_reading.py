"""An export takes the files and records of its sample's library, and gives that library's features for them."""

import io
import json
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction import DictVectorizer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder
from tensord import ExportError, TensordError, export, load
from tensord._engine.native import native
from tensord._export import draft

PEOPLE = pd.DataFrame({"age": [20.0, 30, 40], "height": [1.6, np.nan, 1.8]})
TIMES = pd.DataFrame({"at": pd.to_datetime(["2025-03-04 05:06:07.250", None, "2025-07-01 18:00:00.000"])})
one_hot = partial(OneHotEncoder, handle_unknown="ignore", sparse_output=False)


@pytest.fixture
def exported(tmp_path):
    def run(fitted, sample, **options):
        export(fitted, sample, tmp_path / "p.json", **options)
        return load(tmp_path / "p.json")

    return run


def from_csv(pipeline, text):
    return native().run_csv(pipeline._loaded, text.encode(), None)["features"]


def from_json(pipeline, text):
    return native().run(pipeline._loaded, [], text.encode(), False)["features"]


def year_and_hour(rows):
    return pd.concat([rows["at"].dt.year, rows["at"].dt.hour], axis=1)


def test_each_of_read_csvs_gap_words_is_a_gap(exported):
    words = [*sorted(pd._libs.parsers.STR_NA_VALUES), '"NA"']
    text = "city,n\nOslo,inf\nna,1\n NA,2\nNONE,3.0\n" + "".join(f"{word},{word}\n" for word in words)
    train = pd.read_csv(io.StringIO(text))
    fitted = make_column_transformer((one_hot(), ["city"]), ("passthrough", ["n"])).fit(train)
    pipeline = exported(fitted, train)
    np.testing.assert_array_equal(from_csv(pipeline, text), fitted.transform(train))
    in_json = fitted.transform(pd.DataFrame({"city": ["NA"], "n": [1.0]}))
    np.testing.assert_array_equal(from_json(pipeline, '[{"city":"NA","n":1}]'), in_json)


def test_a_word_that_the_fit_knows_is_a_category(exported):
    train = pd.DataFrame({"country": ["NO", np.nan, "NA"]})
    fitted = one_hot().fit(train)
    got = from_csv(exported(fitted, train.head(2)), "country\nNO\n\nnull\nNA\n")
    np.testing.assert_array_equal(got, fitted.transform(train))


@pytest.mark.parametrize("columns", [["city"], ["city", "n"]])
def test_polars_tells_an_empty_text_from_a_null(exported, columns):
    train = pl.DataFrame({"city": ["", "NA", None, "Oslo", None], "n": list("abcde")}).select(columns)
    fitted = one_hot().fit(train)
    np.testing.assert_array_equal(from_csv(exported(fitted, train), train.write_csv()), fitted.transform(train))


@pytest.mark.parametrize("header", [",a,b,c", "a,a,,a", "a,a,a.1,a", ",Unnamed: 0,b,b"])
def test_columns_have_the_names_that_read_csv_gives_them(exported, header):
    text = f"{header}\n0,1,2,3\n1,50,7,-3\n2,8,90,4\n"
    train = pd.read_csv(io.StringIO(text))
    fitted = SimpleImputer().fit(train)
    np.testing.assert_array_equal(from_csv(exported(fitted, train), text), fitted.transform(train))


@pytest.mark.parametrize(
    ("cells", "function"),
    [
        ([True, None, False], lambda rows: rows.x.isna()),
        ([["a", "b"], None, []], lambda rows: rows.x.str.len()),
        ([["a", "b"], np.nan, ["c"]], lambda rows: rows.x.str[0] == "c"),
        ([[1, 2], None, []], lambda rows: rows.x.str.len()),
        ([[1.5, 2], None, [3]], lambda rows: rows.x.str[0]),
        ([1741064767, None, 1751392800], lambda rows: pd.to_datetime(rows.x, unit="s").dt.hour),
    ],
    ids=["bools", "lists", "an item", "lists of integers", "an item of floats", "epoch seconds"],
)
def test_a_column_of_any_kind_may_have_gaps(exported, cells, function):
    train = pd.DataFrame({"x": cells})
    got = from_json(exported(function, train), train.to_json(orient="records"))
    np.testing.assert_array_equal(got, function(train))


def test_only_a_field_with_gaps_in_the_sample_may_be_absent(exported):
    pipeline = exported(SimpleImputer().fit(PEOPLE), PEOPLE)
    assert pipeline.run([{"age": None}])["features"].tolist() == [[30, PEOPLE.height.mean()]]
    for lacking in [{"height": 1.0}], [{"age": 1, "height": 1}, {"height": 1}], PEOPLE[["height"]]:
        with pytest.raises(TensordError, match=r'inputs=\{"age": \{"optional": true\}\}'):
            pipeline.run(lacking)
    with pytest.raises(TensordError, match="height"):
        pipeline.run(PEOPLE[["age"]])


@pytest.mark.parametrize(("keys", "age"), [({"optional": True}, 30), ({"default": 7}, 7)])
def test_a_user_may_allow_absence(exported, keys, age):
    pipeline = exported(SimpleImputer().fit(PEOPLE), PEOPLE, inputs={"age": keys})
    assert pipeline.run(PEOPLE[["height"]])["features"][:, 0].tolist() == [age] * 3


def test_an_input_that_takes_no_gap_needs_a_default_to_be_optional(exported):
    train = pd.DataFrame({"city": ["Oslo", "Rome"]})
    with pytest.raises(ExportError, match='needs a "default"'):
        exported(OneHotEncoder().fit(train), train, inputs={"city": {"optional": True}})


def test_what_reads_dicts_takes_any_absence(exported):
    train = [{"a": 1.0, "b": 2.0}]
    pipeline = exported(DictVectorizer(sparse=False).fit(train), train)
    assert pipeline.run(pd.DataFrame({"a": [3.0]}))["features"].tolist() == [[3, 0]]


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_a_time_keeps_its_instant(exported, zone):
    train, other = (TIMES.assign(at=TIMES["at"].dt.tz_localize(z), n=1) for z in (zone, None if zone else "Asia/Tokyo"))
    millis = json.dumps([{"at": 1741064767250}, {"at": None}, {"at": 1751392800000}])
    pipeline = exported(year_and_hour, train)
    np.testing.assert_array_equal(from_csv(pipeline, train.to_csv()), year_and_hour(train))
    with pytest.raises(TensordError, match="no unit"):
        from_json(pipeline, millis)
    with pytest.raises(TensordError, match="zone"):
        pipeline.run(other)
    pipeline = exported(year_and_hour, train, inputs={"at": {"unit": "ms"}})
    np.testing.assert_array_equal(from_json(pipeline, millis), year_and_hour(train))


@pytest.mark.parametrize(
    ("train", "writer"),
    [(pd.DataFrame({"city": ["Oslo", np.nan]}), "to_csv"), (pl.DataFrame({"city": ["", None, "Oslo"]}), "write_csv")],
)
def test_the_proof_finds_a_pipeline_that_misreads_the_librarys_file(exported, monkeypatch, train, writer):
    monkeypatch.setattr(draft, "csv_keys", lambda *_: {})
    with pytest.raises(ExportError, match=f"as {writer} writes it, output features differs"):
        exported(one_hot().fit(train), train)


@pytest.mark.parametrize("inputs", [None, {"city": {"from": "/user/town"}}])
@pytest.mark.parametrize("is_series", [False, True])
def test_the_proof_writes_a_series_and_a_column_that_lies_elsewhere(exported, monkeypatch, inputs, is_series):
    def is_missing(rows):
        return (rows if is_series else rows["city"]).isna()

    frame = pd.DataFrame({"city": ["Oslo", np.nan]})
    train = frame["city"] if is_series else frame
    exported(is_missing, train, inputs=inputs)
    monkeypatch.setattr(draft, "csv_keys", lambda *_: {})
    with pytest.raises(ExportError, match="as to_csv writes it, output features differs"):
        exported(is_missing, train, inputs=inputs)


@pytest.mark.parametrize("cell", [' "Oslo"', '"Oslo" ', ' "Oslo', ' "a""b" ', '"a""" ', '"" '])
@pytest.mark.parametrize("name", ["city", ' "city"'])
def test_spaces_round_a_quoted_cell_are_text_as_to_read_csv(exported, cell, name):
    text = f"n,{name}\n1,Oslo\n2,{cell}\n3,\n"
    train = pd.read_csv(io.StringIO(text))
    fitted = make_column_transformer((one_hot(), [name]), ("passthrough", ["n"])).fit(train)
    np.testing.assert_array_equal(from_csv(exported(fitted, train), text), fitted.transform(train))


def test_quotes_after_a_space_are_text_to_polars_too(exported):
    text = 'n,city\n1,Oslo\n2, "Oslo"\n'
    train = pl.read_csv(text.encode())
    fitted = make_column_transformer((one_hot(), ["city"])).fit(train)
    np.testing.assert_array_equal(from_csv(exported(fitted, train), text), fitted.transform(train))


def test_a_sparse_column_is_refused_only_if_it_is_read(exported):
    train = PEOPLE.assign(flag=pd.arrays.SparseArray([0.0, 1, 0]))
    fitted = make_column_transformer(("passthrough", ["age"])).fit(train)
    np.testing.assert_array_equal(exported(fitted, train).run(PEOPLE)["features"], fitted.transform(train))
    with pytest.raises(ExportError, match="'flag' is sparse"):
        exported(SimpleImputer().fit(train), train)


def test_ids_past_int64_are_categories_beside_small_ones(exported):
    text = f"id\n2\n{2**64 - 1}\n{2**64 - 2}\n"
    train = pd.read_csv(io.StringIO(text))
    fitted = one_hot().fit(train)
    np.testing.assert_array_equal(from_csv(exported(fitted, train), text), fitted.transform(train))
