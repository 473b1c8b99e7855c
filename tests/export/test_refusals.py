"""A refusal gives the line, the true reason and the nearest thing that works, for every step that is blocked."""

import pickle

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.compose import ColumnTransformer
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

ROWS = pd.DataFrame({"a": [1.0, 4.0, 2.0, 8.0], "b": [3.0, 1.0, 5.0, 2.0], "k": ["x", "y", "x", "y"]})
NUMBERS = ["a", "b"]


def refusal(fitted, tmp_path, sample=ROWS, **options):
    with pytest.raises(tensord.ExportError) as caught:
        tensord.export(fitted, sample, tmp_path / "p.json", **options)
    return caught.value


@pytest.mark.parametrize(
    ("function", "nearest"),
    [
        (lambda d: d.groupby("k").a.transform("mean"), "map(t) or a left merge"),
        (lambda d: d.a - d.a.mean(), "Learn it first"),
        (lambda d: d[NUMBERS] - d[NUMBERS].mean(), "Learn it first"),
        (lambda d: d.a - np.median(d.a), "Learn it first"),
        (lambda d: d.a.rank(), "numpy.searchsorted"),
        (lambda d: d.a.shift(), "Send the earlier values"),
        (lambda d: d.a.rolling(2).mean(), "Send the earlier values"),
        (lambda d: np.diff(d.a.to_numpy(), prepend=0), "Send the earlier values"),
        (lambda d: pd.factorize(d.k)[0], "Learn the codes first"),
        (lambda d: d.a.ffill(), "Use fillna"),
        (lambda d: d.k.map(d.k.value_counts()), "Learn the counts first"),
        (lambda d: pd.qcut(d.a, 2, labels=False), "retbins=True"),
        (lambda d: pd.cut(d.a, 2, labels=False), "retbins=True"),
        (lambda d: StandardScaler().fit_transform(d[NUMBERS]), "Fit it first"),
    ],
)
def test_what_looks_across_rows_is_told_the_nearest_thing_that_works(tmp_path, function, nearest):
    message = str(refusal(function, tmp_path))
    assert "looks across rows" in message
    assert nearest in message
    assert f"line {function.__code__.co_firstlineno}: (lambda d:" in message


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda d: d.dropna(), "Use fillna"),
        (lambda d: d[d.a > 1], "one result for each record"),
        (lambda d: d.query("a > 1"), "one result for each record"),
        (lambda d: d[NUMBERS].rank(axis=1), "along each row"),
        (lambda d: d[NUMBERS].shift(1, None, 1), "along each row"),
        (lambda d: np.argsort(d[NUMBERS].to_numpy(), axis=1), "along each row"),
        (lambda d: np.roll(d[NUMBERS].to_numpy(), 1, axis=1), "along each row"),
        (lambda d: d.a + np.arange(4), "a row's place in the sample"),
    ],
)
def test_what_keeps_to_its_row_is_not_said_to_look_across_rows(tmp_path, function, reason):
    message = str(refusal(function, tmp_path))
    assert reason in message
    assert "across rows" not in message


def centred(x):
    return x - x.mean()


def ranked(x):
    return x.rank()


def test_every_blocked_step_is_listed_up_to_the_model(tmp_path):
    chain = [("centre", FunctionTransformer(centred)), ("rank", FunctionTransformer(ranked))]
    union = FeatureUnion([("fine", StandardScaler()), ("rank", FunctionTransformer(ranked))])
    columns = [("chain", Pipeline(chain), ["a"]), ("hot", OneHotEncoder(), ["k"]), ("union", union, ["b"])]
    steps = [
        ("columns", ColumnTransformer(columns)),
        ("scale", StandardScaler()),
        ("last", FunctionTransformer(centred)),
    ]
    fitted = Pipeline([*steps, ("model", GaussianProcessRegressor())]).fit(ROWS, ROWS.a)
    error = refusal(fitted, tmp_path, outputs=["predict"])
    paths = [[step.split()[0] for step in each.steps if step != "Pipeline"] for each in (error, *error.others)]
    assert paths == [
        ["columns", "chain", "centre"],
        ["columns", "chain", "rank"],
        ["columns", "union", "rank"],
        ["last"],
        ["model"],
    ]
    message = str(error)
    assert message.startswith("5 steps cannot be exported:\n- steps ")
    assert message.count("return x.rank()") == 1
    assert str(pickle.loads(pickle.dumps(error))) == message


def test_the_search_goes_on_past_a_sparse_result(tmp_path):
    columns = ColumnTransformer([("rank", FunctionTransformer(ranked), ["a"]), ("hot", OneHotEncoder(), ["k"])])
    steps = [("columns", columns.set_params(sparse_threshold=1)), ("scale", StandardScaler(with_mean=False))]
    fitted = Pipeline([*steps, ("sum", FunctionTransformer(lambda x: x.toarray().cumsum(axis=0)))]).fit(ROWS)
    error = refusal(fitted, tmp_path)
    assert [each.steps[-1].split()[0] for each in (error, *error.others)] == ["rank", "sum"]
