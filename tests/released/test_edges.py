"""Exports of 0.2.0 in which an edge lies on the very value of a logarithm are named, and still load.

That release's package wrote 0.2.0/edges from the `orders` of make_exports.py, with NumPy held to glibc's functions.

| File | Source |
|---|---|
| log_onehot | log1p, OneHotEncoder |
| log_binarize | log1p, RobustScaler, Binarizer |
| floor_log | A function with `floor(log10(price))` as "d", `tanh(weight) > 0.5` as "t", and `visits + 1` as "n" |
| log_norm | log1p, SimpleImputer, Normalizer |
| boxcox | PowerTransformer("box-cox") |
"""

import json
from pathlib import Path

import numpy as np
import pytest
import tensord

from tests.released.make_exports import estimators, orders
from tests.support.pipelines import write_pipeline
from tests.support.program import tensord as command

RELEASE = Path(__file__).parent / "0.2.0"


def named_by_check(folder):
    done = command("check", folder)
    assert done.returncode == 0, done.stderr
    lines = done.stderr.splitlines()
    assert all(line.endswith("; export it again") for line in lines)
    return [line.split(":")[0] for line in lines]


def kept(name):
    return json.loads((RELEASE / "edges" / f"{name}.json").read_text())


@pytest.mark.parametrize(
    ("folder", "names"), [("exports", ["log_bins"]), ("edges", ["floor_log", "log_binarize", "log_onehot"])]
)
def test_only_files_with_such_an_edge_are_named(folder, names):
    assert named_by_check(RELEASE / folder) == names


def test_a_check_on_the_other_side_does_not_refuse_the_file(tmp_path):
    file = kept("floor_log")
    outputs = next(check["outputs"] for check in file["checks"] if "t" in check["outputs"])
    outputs["t"] = [not outputs["t"][0]]
    assert named_by_check(write_pipeline(tmp_path, **file)) == ["p"]


def test_nor_does_a_logarithm_that_is_no_longer_a_category(tmp_path):
    file = kept("log_onehot")
    [keys] = [given for given in file["constants"].values() if given["dtype"] == "float64"]
    keys["data"] = np.nextafter(keys["data"], 100).tolist()
    assert named_by_check(write_pipeline(tmp_path, **file)) == ["p"]


def test_an_output_with_no_edge_is_still_checked(tmp_path):
    file = kept("floor_log")
    next(check["outputs"] for check in file["checks"] if "n" in check["outputs"])["n"][0] += 1
    assert 'output "n", row 0' in command("check", write_pipeline(tmp_path, **file)).stderr


def test_a_new_export_is_not_named(tmp_path):
    sample = orders(200, seed=1)
    tensord.export(estimators()["log_bins"].fit(sample), sample, tmp_path / "bins.json")
    tensord.export(lambda f: {"log": np.log(f.price), "is_high": np.log(f.price) > 3}, sample, tmp_path / "both.json")
    assert named_by_check(tmp_path) == []
