"""Marked values are planted in a sample, in vocabularies and in constants. Only --reveal-constants lets any be seen."""

import json
import re
import warnings

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, OrdinalEncoder, StandardScaler

from tests.support.pipelines import step, write_pipeline
from tests.support.program import ROOT
from tests.support.server import Server

NUMBER, WORD = 91827364, "zqmark"
MARK = re.compile(f"{NUMBER // 10}|{WORD}")
FLAGS = {"hidden": (), "revealed": ("--reveal-constants",)}
TEXT = {"dtype": "string", "shape": [-1]}

SAMPLE = pd.DataFrame(
    {
        "name": [f"{WORD}-name-{i}" for i in range(200)],
        "illness": [f"{WORD}-flu", f"{WORD}-gout", np.nan, f"{WORD}-flu"] * 50,
        "note": [f"call {WORD}_word_{i % 7}" for i in range(200)],
        "pay": NUMBER + np.arange(200) / 100,
        "ward": [NUMBER, NUMBER + 1] * 100,
    }
)
FITTED = make_column_transformer(
    (OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), ["name"]),
    (make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder()), ["illness"]),
    (CountVectorizer(stop_words=[f"{WORD}_stop"]), "note"),
    (make_pipeline(SimpleImputer(), StandardScaler()), ["pay"]),
    (KBinsDiscretizer(3, strategy="uniform"), ["pay"]),
    (OneHotEncoder(handle_unknown="ignore"), ["ward"]),
).fit(SAMPLE)
RECORD = {"name": "Al", "illness": None, "note": "hello", "pay": 1.0, "ward": 1}


def whole(reply):
    return f"{reply.headers}{reply.body.decode(errors='replace')}"


def replies_of_every_route(server, bodies):
    """`bodies` has some for each pipeline."""
    seen = []
    for route in server.get("/").ok().json()["routes"]:
        for name in bodies if "{name}" in route["path"] else ["*"]:
            path = route["path"].replace("{name}", name)
            if route["method"] == "GET":
                seen += [whole(server.request("GET", path, None, {"Accept": kind})) for kind in ("*/*", "text/html")]
                continue
            steps = server.get(f"/v1/pipelines/{name}/steps").json().get("steps", [])
            queries = [f"?step={i}" for i in range(len(steps))] if path.endswith("/values") else ["", "?errors=skip"]
            for body in bodies.get(name, [{}]):
                seen += [whole(server.post(path + query, body)) for query in queries]
    return "".join(seen) + whole(server.get("/metrics").ok())


def protocol_body(record):
    kinds = {str: "BYTES", float: "FP64", int: "INT64"}
    tensors = [{"name": k, "datatype": kinds[type(v)], "shape": [1], "data": [v]} for k, v in record.items()]
    return {"inputs": tensors}


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    tensord.export(FITTED, SAMPLE, folder / "people.json")
    write_pipeline(
        folder,
        "salted",
        row_wise=True,
        inputs={"x": TEXT},
        constants={"salt": f"{WORD}-salt", "known": [f"{WORD}-salta"]},
        steps=[step("StringConcat", "salt x", "salted"), step("Lookup", "salted known", "id", num_oov=0)],
        outputs=["id"],
        metadata={"before": [1], "feature_names": [f"{WORD}-feature"], "classes": ["yes", "no"]},
    )
    return folder


@pytest.mark.parametrize("mode", FLAGS)
def test_every_route_and_the_log(exports, mode):
    unknown = RECORD | {"illness": "cold"}
    bodies = {
        "people": [{"records": [RECORD, unknown]}, {"records": [RECORD]}, protocol_body(unknown)],
        "salted": [{"records": [{"x": ""}]}, protocol_body({"x": ""})],
    }
    with Server("--pipelines", exports, "--access-log", *FLAGS[mode]) as server:
        seen = replies_of_every_route(server, bodies)
    seen += server.log
    if mode == "hidden":
        assert MARK.findall(seen) == []
        return
    for kind in "-name-", "-flu", "_word_", "-salt", "-feature":
        assert f"{WORD}{kind}" in seen
    assert str(NUMBER) in seen


def test_what_is_not_secret_is_still_said(exports):
    with Server("--pipelines", exports) as server:
        server.post("/v1/pipelines/people", RECORD | {"illness": "cold"}).refused(422, mentions='x: "cold" is not in')
        problem = server.post("/v1/pipelines/salted", {"records": [{"x": ""}]}).refused(422)
        assert problem["error"].startswith("record 0: step 1 (Lookup): x: (hidden) is not in the vocabulary")
        assert server.get("/v1/pipelines/salted").json()["metadata"] == {"before": [1], "classes": ["yes", "no"]}
        with tensord.Client(server.url) as client:
            assert tensord.verify(FITTED, SAMPLE, (client, "people")).ok


def test_nothing_is_hidden_from_one_who_has_the_file(exports):
    pipeline = tensord.load(exports / "people.json")
    assert pipeline.description["metadata"]["feature_names"] == FITTED.get_feature_names_out().tolist()
    with pytest.raises(tensord.TensordError, match=f"{WORD}-salt"):
        tensord.load(exports / "salted.json").run({"x": [""]})


def test_an_example_is_made_up_and_runs(exports):
    pipeline = tensord.load(exports / "people.json")
    example = pipeline.description["example"]["inputs"]
    assert not MARK.search(json.dumps(example))
    assert example["pay"][0] < 1e6  # no rounded statistic either
    pipeline.run(example)


def test_an_example_has_a_placeholder_where_only_a_category_would_do(tmp_path):
    sample = pd.DataFrame({"city": [f"{WORD}-a", f"{WORD}-b"], "floor": [42, 7]})
    tensord.export(OneHotEncoder().fit(sample), sample, tmp_path / "p.json")
    pipeline = tensord.load(tmp_path / "p.json")
    example = pipeline.description["example"]["inputs"]
    assert [name for name in sample if sample[name].isin(example[name]).any()] == []
    with pytest.raises(tensord.TensordError, match="is not in the vocabulary"):
        pipeline.run(example)


@pytest.mark.parametrize("mode", FLAGS)
def test_released_exports_hide_their_feature_names(mode):
    folder = ROOT / "tests/released/0.2.0/exports"
    files = {file.stem: json.loads(file.read_text()) for file in folder.glob("*.json")}
    names = {name for file in files.values() for name in file["metadata"].get("feature_names", ()) if "__" in name}
    with Server("--pipelines", folder, *FLAGS[mode]) as server:
        seen = replies_of_every_route(server, {name: [] for name in files})
    assert "onehotencoder__city_Lima" in names
    assert {name for name in names if f'"{name}"' in seen} == (names if mode == "revealed" else set())


def typed(dtype, data):
    return {"dtype": dtype, "data": data}


def with_marks(value, mark):
    if isinstance(value, dict):
        return value | {"data": with_marks(value["data"], mark)}
    if isinstance(value, list):
        return [with_marks(item, mark) for item in value]
    if isinstance(value, bool) or value is None:
        return value
    return f"{WORD}{mark}" if isinstance(value, str) else type(value)(mark)


# Refusals that an operator's example does not meet by having marks for its values.
REFUSALS = [
    ("Cast", {"x": typed("float64", [NUMBER])}, {"to": "int8"}),
    ("Bucketize", {"x": [1.5], "boundaries": typed("float64", [NUMBER + 1, NUMBER])}, {}),
    ("Interp", {"x": typed("float64", [1]), "xp": typed("float64", [NUMBER + 1, NUMBER]), "fp": [1.0, 2.0]}, {}),
    ("Pow", {"x0": [2], "x1": [-NUMBER]}, {}),
    ("HashBucket", {"x": [NUMBER * 1000]}, {"num_buckets": 5, "method": "murmur3"}),
    ("Lookup", {"x": [WORD], "vocabulary": ["a"]}, {"num_oov": 0}),
    ("TimePart", {"x": [2**63 - 1]}, {"part": "hour", "timezone": "Asia/Tokyo"}),
]
QUOTING = {"Cast", "Bucketize", "Interp", "Pow", "Lookup", "Gather", "OneHot", "MultiHot", "ParseNumber", "ParseTime"}
QUOTING |= {"Reshape", "Expand", "SequenceGather", "SequenceToDense", "SparseMatMul"}


@pytest.fixture(scope="module")
def operators(tmp_path_factory):
    """A pipeline for each input of each operator, which is computed in each request from a marked constant."""
    folder, cases = tmp_path_factory.mktemp("operators"), [(*case, list(case[1])) for case in REFUSALS]
    with Server() as server:
        for listed in server.get("/v1/ops").ok().json()["ops"]:
            example = server.get(f"/v1/ops/{listed['name']}").ok().json()["example"]
            inputs, args = example.get("inputs", {}), example.get("args", {})
            inputs = inputs if isinstance(inputs, dict) else {f"x{i}": value for i, value in enumerate(inputs)}
            for name, mark in ((name, mark) for name in inputs for mark in (NUMBER, -NUMBER)):
                cases.append((listed["name"], inputs | {name: with_marks(inputs[name], mark)}, args, [name]))
    for number, (op, inputs, args, computed) in enumerate(cases):
        steps = [step("Where", f"flag {name} {name}", f"{name}_now") for name in computed]
        ports = {name: f"{name}_now" if name in computed else name for name in inputs}
        steps.append({"op": op, "inputs": ports, "args": args, "outputs": ["result"]})
        members = {"inputs": {"flag": {"dtype": "bool", "shape": []}}, "constants": inputs, "outputs": ["flag"]}
        write_pipeline(folder, f"{op}-{number}", steps=steps, **members)
        try:
            with warnings.catch_warnings(action="ignore"):
                tensord.load(folder / f"{op}-{number}.json")
        except tensord.TensordError:
            (folder / f"{op}-{number}.json").unlink()
    return folder


@pytest.mark.parametrize("mode", FLAGS)
def test_no_operator_quotes_a_hidden_value(operators, mode):
    with Server("--pipelines", operators, "--max-request-memory", "4MiB", *FLAGS[mode]) as server:
        names = [file.stem for file in operators.iterdir()]
        replies = {name: server.post(f"/v1/pipelines/{name}", {"inputs": {"flag": True}}) for name in names}
    assert {name.split("-")[0] for name, reply in replies.items() if reply.status != 200} >= QUOTING
    quoting = {name.split("-")[0] for name, reply in replies.items() if MARK.search(whole(reply))}
    assert quoting >= QUOTING if mode == "revealed" else quoting == set()
    assert mode == "revealed" or not MARK.search(server.log)


def test_an_error_about_the_callers_values_is_the_same_either_way(tmp_path):
    cases = {
        "token": ([step("Tokenize", "x", "t", delimiter=","), step("ParseNumber", "t", "y")], "1,two"),
        "time": ([step("ParseTime", "x", "y", format="%d.%m.%Y")], "May"),
        "index": ([step("ParseNumber", "x", "n", dtype="int64"), step("Gather", "table n", "y")], "77"),
        "assert": ([step("Equal", "x", "same", x1=WORD), step("Assert", "x same", "y", message="not it")], "a"),
    }
    for name, (steps, _) in cases.items():
        write_pipeline(
            tmp_path, name, inputs={"x": TEXT}, constants={"table": [NUMBER] * 9}, steps=steps, outputs=["y"]
        )
    problems = []
    for flags in FLAGS.values():
        with Server("--pipelines", tmp_path, *flags) as server:
            problems.append([server.post(f"/v1/pipelines/{k}", {"x": x}).refused(422) for k, (_, x) in cases.items()])
    assert problems[0] == problems[1]


def lookup(known, **args):
    return {"constants": {"known": known}, "steps": [step("Lookup", "x known", "y", **args)]}


BROKEN = {
    "duplicate": lookup([WORD, WORD]),
    "mask": lookup([WORD], mask_value=WORD),
    "mixed": lookup(typed("int64", [1, WORD])),
    "folded": {"constants": {"c": WORD}, "steps": [step("ParseNumber", "c", "y")]},
    "pattern": {"steps": [step("RegexFullMatch", "x", "y", pattern=f"({WORD}")]},
    "check's answer": lookup(["a"]) | {"checks": [{"request": {"x": "a"}, "outputs": {"y": [NUMBER]}}]},
    "check's request": lookup(["a"], num_oov=0) | {"checks": [{"request": {"x": WORD}, "outputs": {"y": [0]}}]},
    "syntax": f'{{"format": 1, "constants": {{"c": ["a" {WORD}]}}}}',
}


@pytest.mark.parametrize("mode", FLAGS)
def test_the_log_of_a_failed_reload_and_of_a_warning(tmp_path, mode):
    edges = {"constants": {"edges": [float(f"0.{NUMBER}1")]}, "steps": [step("Bucketize", "x edges", "y")]}
    folder = write_pipeline(tmp_path / "p", inputs={"x": {"dtype": "float32"}}, outputs=["y"], **edges)
    with Server("--pipelines", folder, *FLAGS[mode]) as server:
        lines = {"warning": server.log_so_far()}
        assert "boundaries are rounded" in lines["warning"]
        for name, members in BROKEN.items():
            if isinstance(members, str):
                (folder / "p.json").write_text(members)
            else:
                write_pipeline(folder, inputs={"x": TEXT}, outputs=["y"], **members)
            lines[name] = json.dumps(server.reload())
            assert "reload failed" in lines[name]
    assert [name for name in lines if MARK.search(lines[name])] == (list(lines) if mode == "revealed" else [])
