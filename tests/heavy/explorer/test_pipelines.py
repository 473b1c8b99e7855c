"""Records in, features by name, and the steps between them."""

import io
import json
import subprocess

import numpy as np
import pandas as pd
import pytest
import tensord
from selenium.webdriver.common.keys import Keys
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tests.heavy.explorer.page import MARKUP, Page
from tests.support.pipelines import step, write_pipeline
from tests.support.program import environment
from tests.support.server import Server, wait_until

CSV = "age,city,plan\n20,Oslo,free\n40,Rome,team\n,Oslo,free\n60,Lima,solo\n"
PEOPLE = pd.read_csv(io.StringIO(CSV))
FITTED = make_column_transformer(
    (make_pipeline(SimpleImputer(), StandardScaler()), ["age"]),
    (OneHotEncoder(sparse_output=False), ["city", "plan"]),
    verbose_feature_names_out=False,
).fit(PEOPLE)
RECORDS = json.loads(PEOPLE.to_json(orient="records"))
MESSAGES = ["aa bb cc dd ee ff", "gg hh ii jj kk ll aa aa"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    tensord.export(FITTED, PEOPLE, folder / "people.json")
    tensord.export(CountVectorizer().fit(MESSAGES), MESSAGES, folder / "words.json")
    return folder


@pytest.fixture(scope="module")
def exported(folder):
    with Server("--pipelines", folder, "--reveal-constants") as server:
        yield server


@pytest.fixture
def page(chromium, exported):
    return Page(chromium, f"{exported.url}/#people")


def assert_has_the_features(page):
    assert page.texts("#outputs thead th")[1:] == list(FITTED.get_feature_names_out()), page["error"].text
    np.testing.assert_array_equal(np.array(page.grid("outputs"), float), FITTED.transform(PEOPLE))
    assert page.texts("#inputs thead th")[1:] == list(PEOPLE)
    assert [row[1].strip('"') for row in page.grid("inputs")] == list(PEOPLE.city)


def step_number(server, op):
    return [s["op"] for s in server.get("/v1/pipelines/people/steps").json()["steps"]].index(op)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"records": RECORDS}),
        json.dumps(RECORDS, indent=1),
        "".join(f"{json.dumps(record)}\n" for record in RECORDS),
        CSV,
        CSV.replace(",", "\t"),
        "sep=;\nPeople\n\n" + CSV.replace(",", ";"),
    ],
    ids=["records", "list", "lines", "csv", "spreadsheet cells", "excel"],
)
def test_pasted_records_give_named_features(page, text):
    page.run(text)
    assert_has_the_features(page)


def test_a_dropped_file_and_an_opened_one(page, tmp_path):
    page.drop(b"\xef\xbb\xbf" + CSV.replace("\n", "\r\n").encode())
    assert_has_the_features(page)
    (tmp_path / "two.csv").write_text("age,city,plan\n1,Rome,free\n2,Lima,free\n")
    page.forget_reply()
    page["file"].send_keys(str(tmp_path / "two.csv"))
    page.wait()
    assert [row[0] for row in page.grid("inputs")] == ["1", "2"]


def test_a_long_file_is_cut_and_says_so(page):
    page.drop(b"age,city,plan\n" + b"".join(b"%d,Oslo,free\n" % i for i in range(5000)))
    assert "The first 1000 records of rows.csv" in page["notice"].text
    page["row"].send_keys(Keys.CONTROL, "a")
    page["row"].send_keys("950")
    assert page.texts("#inputs .chosen td")[0] == "950"
    assert "Rows 900 to 999 of 1000" in page["outputs"].text


def test_a_file_that_is_not_utf8_is_refused_by_the_server(page):
    page.drop(CSV.encode("utf-16"))
    assert "UTF-16" in page["error"].text
    page.drop(CSV.replace("Oslo", "Malmö").encode("latin-1"))
    assert "UTF-8" in page["error"].text


def test_the_curl_command_carries_csv(page):
    page.run(CSV)
    page["copy"].click()
    reply = json.loads(subprocess.check_output(page["curl"].text, shell=True, env=environment()))
    np.testing.assert_array_equal(reply["outputs"]["features"]["data"], FITTED.transform(PEOPLE))


def test_features_are_numbered_where_their_names_are_hidden(chromium, folder):
    with Server("--pipelines", folder) as server:
        page = Page(chromium, f"{server.url}/#words")
        page.run([{"x": message} for message in MESSAGES])
        counts = CountVectorizer().fit_transform(MESSAGES).toarray()
        assert page.texts("#outputs thead th")[1:] == [f"features[{i}]" for i in range(counts.shape[1])]
        np.testing.assert_array_equal(np.array(page.grid("outputs"), int), counts)


def test_sparse_features_have_their_words_and_a_filter(chromium, exported):
    page = Page(chromium, f"{exported.url}/#words")
    page.run([{"x": message} for message in MESSAGES])
    fitted = CountVectorizer().fit(MESSAGES)
    assert page.texts("#outputs thead th")[1:] == list(fitted.get_feature_names_out())
    np.testing.assert_array_equal(np.array(page.grid("outputs"), int), fitted.transform(MESSAGES).toarray())
    page["filter"].send_keys("AA")
    assert page.grid("outputs") == [["1"], ["2"]]


BAD = [{"age": 1, "city": "Oslo", "plan": "free"}, {"age": "old", "city": "Rome", "plan": "free"}]


@pytest.mark.parametrize(
    ("text", "cell", "selected"),
    [
        (json.dumps(BAD), '"old"', '"old"'),
        (json.dumps({"instances": BAD}), '"old"', '"old"'),
        (json.dumps(BAD[1]), '"old"', '"old"'),
        ("\n".join(map(json.dumps, BAD)), '"old"', '"old"'),
        ('note,city,plan,Age\n"a,\n""b""",Oslo,free,1\n\n,Rome,free,old\n', "old", "old"),
        (CSV.replace("Lima", "Atlantis"), "Atlantis", "Atlantis"),
        (json.dumps({"records": [*RECORDS, RECORDS[0] | {"plan": "gold"}]}), '"gold"', '"gold"'),
    ],
    ids=["list", "instances", "event", "lines", "csv", "a step, from csv", "a step, from records"],
)
def test_an_error_points_at_its_cell(page, text, cell, selected):
    page.run(text)
    assert (page.texts("#inputs td.fault"), page.selected()) == ([cell], selected), page["error"].text


def test_an_error_points_at_a_nested_field_a_short_row_and_a_step(chromium, shipped, exported):
    page = Page(chromium, f"{shipped.url}/#order")
    page.run({"records": [{"customer": {"age": 3}, "items": [{"sku": "a", "cents": 1}, {"sku": "b", "cents": "x"}]}]})
    assert page.selected() == '"x"'
    assert page.texts("#inputs td.fault")[0].startswith('[{"sku": "a"')
    page = Page(chromium, f"{exported.url}/#people")
    page.run("age,city,plan\n1,Oslo,free\n2,Rome\n")
    assert (page.texts("#inputs tr.fault td"), page.selected()) == (["2", "Rome", ""], "2,Rome\n")
    page.run(CSV.replace("Lima", "Atlantis"))
    page.screenshot("error")
    [faulty] = page.texts(".node.fault span")
    assert f"step {faulty.replace(' ', ' (')})" in page["error"].text


def test_a_refused_example_says_that_it_is_made_up_and_marks_the_value(page):
    assert page["madeUp"].is_displayed()
    assert not page["results"].is_displayed()
    assert (page.texts("#inputs td.fault"), page.selected()) == (['"made-up text"'], '"made-up text"')
    page.run({"inputs": {"age": [1, 2], "city": ["Oslo", "Rome"], "plan": ["free", "gold"]}})
    assert not page["madeUp"].is_displayed()
    assert (page.texts("#inputs td.fault"), page.selected()) == (['"gold"'], '"gold"')


def test_a_faulty_step_is_brought_into_view(chromium, exported):
    page = Page(chromium, f"{exported.url}/#people", width=360)
    page.run("age,city,plan\nInfinity,Oslo,free\n")
    graph, faulty = (
        page.js(f"document.querySelector('{x}').getBoundingClientRect()") for x in ("#graph", ".node.fault")
    )
    assert graph["left"] <= faulty["left"] < faulty["right"] <= graph["right"]


def test_text_is_on_the_left_and_numbers_on_the_right(page):
    page.run(CSV)
    sides = page.js("[...document.querySelectorAll('#inputs .chosen td')].map(c => getComputedStyle(c).textAlign)")
    assert sides == ["right", "left", "left"]


def test_the_graph_has_each_step_and_each_edge(page, folder):
    file = json.loads((folder / "people.json").read_text())
    assert page.texts("button.node span") == [f"{i} {written['op']}" for i, written in enumerate(file["steps"])]
    assert sorted(page.texts(".node.input code")) == sorted(PEOPLE)
    reads = [written["inputs"] for written in file["steps"]]
    edges = sum(len(set(x.values() if isinstance(x, dict) else x) - set(file["constants"])) for x in reads)
    assert len(page.texts("#graph path")) == edges
    corners = page.js("[...document.querySelectorAll('.node')].map(n => `${n.offsetLeft},${n.offsetTop}`)")
    assert len(set(corners)) == len(corners)


def test_a_step_shows_its_values_for_the_chosen_row(page, exported):
    page.run(CSV)
    scaled = [str(value) for value in FITTED.transform(PEOPLE)[:, 0]]
    page.click("#outputs tbody tr:nth-child(1) button")
    result, age, mean, _ = page.step(step_number(exported, "Standardize")).values()
    assert (age, mean, result) == (["20.0"], [str(PEOPLE.age.mean())], [scaled[0]])
    page.click("#inputs tbody tr:nth-child(4) td")
    wait_until(lambda: "row 3" in page["step"].text, "the step follows the row")
    assert page.texts("#step .made td") == [scaled[3]]
    assert page.step(step_number(exported, "Lookup"))["city_id"] == [str(sorted(set(PEOPLE.city)).index("Lima"))]
    page.js("document.getElementById('graph').scrollLeft = 0")
    page.screenshot("wide")


def test_constants_are_hidden_without_the_flag(chromium, folder):
    with Server("--pipelines", folder) as server:
        page = Page(chromium, f"{server.url}/#people")
        page.run("age,city,plan\n1,Oslo,free\n")
        page.step(step_number(server, "Lookup"))
        assert "hidden unless the server has --reveal-constants" in page["step"].text
        assert "Lima" not in page["step"].text


def test_an_inline_pipeline_shows_its_values(chromium, shipped):
    page = Page(chromium, f"{shipped.url}/#run/inline")
    assert page.step(2) == {"numbers": ["3", "1", "4"], "total": ["8"]}
    page["row"].send_keys(Keys.ARROW_UP)
    wait_until(lambda: page.texts("#step .made td") == ["6"], "the step follows the row")


def test_hostile_names_and_cells_stay_text(chromium, tmp_path):
    write_pipeline(
        tmp_path,
        row_wise=True,
        inputs={"x": {"dtype": "string", "shape": [-1], "from": f"/{MARKUP}"}},
        steps=[step("StringConcat", "x", "y", x1=MARKUP), step("Reshape", "y", "features", shape=[-1, 1])],
        outputs=["features"],
        metadata={"feature_names": [MARKUP]},
    )
    with Server("--pipelines", tmp_path, "--reveal-constants") as server:
        page = Page(chromium, server.url)
        page.run([{MARKUP: MARKUP, "__proto__": None}])
        page.drop(pd.DataFrame({MARKUP: [MARKUP]}).to_csv(index=False).encode(), MARKUP)
        assert page.texts("thead th") == ["", MARKUP, "", MARKUP]
        assert page.step(0)["y"] == [json.dumps(MARKUP * 2)]
        assert page.js("[document.title, document.querySelector('img, #injected')]") == ["tensord", None]


def test_a_wide_pipeline_fits_a_phone(chromium, exported):
    page = Page(chromium, f"{exported.url}/#people", width=360, scheme="dark")
    page.run(CSV)
    page.step(step_number(exported, "Concat"))
    page.screenshot("narrow")
    assert page.js("document.documentElement.scrollWidth") <= 360
