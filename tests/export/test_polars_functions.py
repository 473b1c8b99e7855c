"""Functions of polars frames. polars itself gives every expected value."""

import datetime
import re

import numpy as np
import polars as pl
import polars.selectors as cs
import pytest
import tensord
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from tests.support.generated_polars import outcome

NAN = float("nan")
c = pl.col
SAMPLE = pl.DataFrame(
    {
        "x": [1.5, 2.0, None, 30.0, 4.0, 8.5],
        "y": [3.0, 0.5, 4.0, 11.0, 1.0, 2.0],
        "n": [1, 2, 5, 12, 3, 3],
        "city": ["Oslo, NO", "Rome, IT", "Oslo, NO", "Lima, PE", "Rome, IT", "Lima, PE"],
        "day": [datetime.date(2024, month, 9) for month in range(1, 7)],
        "tags": [["a"], ["a", "b"], [], ["c"], ["b"], ["b", "c"]],
    }
)
OTHERS = pl.DataFrame(
    {
        "x": [NAN, None, -2.5, 49.0],
        "y": [None, 1.0, NAN, 0.0],
        "n": [None, 0, -7, 3],
        "city": ["Bern, CH", "Rome, IT", "Lima, PE", "Oslo, NO"],
        "day": [datetime.date(1969, 12, 31), None, datetime.date(2021, 1, 3), datetime.date(2024, 2, 29)],
        "tags": [[], ["b"], ["z", "a"], ["a"]],
    }
)
LABELS = [0, 1, 0, 1, 1, 0]
MEANS = SAMPLE.group_by("city", "n").agg(c("y").mean(), seen=pl.len()).sort("city", "n")
SCALER = StandardScaler().fit(SAMPLE.select("x", "y"))


def exported(fitted, folder, sample=SAMPLE, **options):
    assert tensord.export(fitted, sample, folder / "p.json", **options).ok
    return tensord.load(folder / "p.json")


def _halved(n):
    if n in (0, 1):
        return -1
    return n // 2


def _band(y):
    if y > 2:
        return 1.0
    return 0.5


FUNCTIONS = {
    "null is not NaN": lambda d: d.select(a=c("x").fill_null(1), b=c("x").fill_nan(2), big=c("x") > 100),
    "NaN that fills a null is none": lambda d: d.select(c("x").fill_null(NAN).is_null(), c("y").is_null()),
    "selectors": lambda d: d.select(cs.numeric()).with_columns((cs.float() * 2).name.suffix("_2")).drop("n"),
    "several columns": lambda d: d.select(pl.when(c("x", "y") > 2).then(1).otherwise(c("x", "y") + c("n")).name.keep()),
    "all but some": lambda d: d.select(pl.sum_horizontal(pl.all().exclude("city", "day", "tags", "y"))),
    "whole frames": lambda d: d[["x", "n"]].fill_nan(0).fill_null(-1).cast({"n": pl.Float64}).rename({"x": "z"}),
    "lazy": lambda d: d.lazy().with_columns(one=1).pipe(lambda q: q.select(c("y") / 49 + c("one"))).collect(),
    "series": lambda d: d.select((d["x"] * d["n"] + 1).alias("a"), b=d["city"].str.len_chars(), s=np.sqrt(d["y"])),
    "unnest": lambda d: d.select(c("city").str.split_exact(", ", 1)).unnest("city").select(pl.all().str.len_bytes()),
    "join on two keys": lambda d: d.join(MEANS, on=["city", "n"], how="left", maintain_order="left").select(
        "y_right", c("seen").fill_null(0)
    ),
    "dates": lambda d: d.select(c("day").dt.weekday(), age=(pl.date(2025, 1, 1) - c("day")).dt.total_days()),
    "lists": lambda d: d.select(c("tags").list.len(), has=c("tags").list.contains("a")),
    "integers beside floats and bools": lambda d: d.select("x", "n", big=c("y").is_null()),
    "a date from fields": lambda d: d.select(pl.date(c("n") + 2000, 2, 28).dt.weekday()),
    "Python on each value": lambda d: d.select(
        c("n").map_elements(_halved, return_dtype=pl.Int64), c("y").map_elements(_band, return_dtype=pl.Float64)
    ),
    "then NumPy": lambda d: np.abs(d.select("x", "n").to_numpy()) + 1,
    "then pandas": lambda d: d.select("x", "y").to_pandas().fillna(0),
    "a fitted scaler": lambda d: SCALER.transform(d.select("x", c("y") + 1)),
    "a divisor that is minus zero": lambda d: d.select(a=1 / (-c("y")).sign(), b=1 / (-c("y")).clip(0, 1)),
    "bounds that cross": lambda d: d.select(c("x").clip(7, 5)),
    "float32 among float64": lambda d: d.select(c("x").cast(pl.Float32).is_in([49.0000001, -2.5])),
    "NumPy on an expression": lambda d: d.select(np.log1p(c("y")), np.sqrt(c("n").abs())),
    "frames side by side": lambda d: pl.concat([d.select("x"), pl.DataFrame({"m": d["n"] * 2})], how="horizontal"),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_gives_what_polars_gives(name, tmp_path):
    function = FUNCTIONS[name]
    want = function(OTHERS)
    want = want.cast(pl.Float64).to_numpy() if isinstance(want, pl.DataFrame) else np.asarray(want)
    got = exported(function, tmp_path).run(OTHERS)["features"]
    np.testing.assert_allclose(got.astype(float), want, rtol=1e-13)


@pytest.mark.skipif(not hasattr(pl.Expr, "bin_intervals"), reason="this polars has only cut")
@pytest.mark.parametrize("options", [{"labels": False}, {"labels": ["a", "b", "c"], "right_closed": True}])
def test_bins_at_given_breaks(options, tmp_path):
    def function(d):
        return d.select(c("x").bin_intervals([-2.5, 4.0], **options).to_physical())

    np.testing.assert_array_equal(exported(function, tmp_path).run(OTHERS)["features"], function(OTHERS).to_numpy())


@pytest.mark.parametrize("pattern", [r"(?i)[^\P{Greek}ω]", r"(?i:[^\P{Greek}ω])|[^\P{Greek}Ω]", r"(?i)((?-i)[Ω\d])"])
def test_a_class_follows_the_case_flag_of_its_group(pattern, tmp_path):
    def function(d):
        return d.select(c("city").str.count_matches(pattern))

    rows = pl.DataFrame({"city": ["ω", "Ω", "λ", "Λ"]})
    np.testing.assert_array_equal(exported(function, tmp_path).run(rows)["features"], function(rows).to_numpy())


def test_null_in_a_record_is_null(tmp_path):
    pipeline = exported(lambda d: d.select(c("x").fill_null(7), c("n").fill_null(9)), tmp_path)
    assert pipeline.run([{"x": None, "n": None}])["features"].tolist() == [[7, 9]]


def test_a_lazy_sample_reaches_the_function_lazy(tmp_path):
    pipeline = exported(lambda q: q.select(c("y") * 2).collect(), tmp_path, SAMPLE.lazy())
    assert pipeline.run([{"y": 4}])["features"].tolist() == [[8]]


def test_a_strict_cast_refuses_the_record_that_polars_fails_on(tmp_path):
    pipeline = exported(lambda d: d.select(c("n").cast(pl.UInt8)), tmp_path)
    with pytest.raises(tensord.TensordError, match="cannot be cast to UInt8"):
        pipeline.run([{"n": -1}])


class Centred(TransformerMixin, BaseEstimator):
    def fit(self, d, y=None):
        self.mean_ = d["x"].mean()
        return self

    def transform(self, d):
        return d.select(c("x").fill_nan(None).fill_null(self.mean_) - self.mean_, "n", c("city").str.tail(2))


def _encoded():
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    return make_column_transformer((numbers, ["x", "n"]), (OneHotEncoder(handle_unknown="ignore"), ["city"]))


MODELS = {
    "a class before scikit-learn's steps": lambda: make_pipeline(Centred(), _encoded(), LogisticRegression()),
    "a function before trees": lambda: make_pipeline(
        FunctionTransformer(lambda d: d.select(c("x") / 3, c("day").dt.month())),
        HistGradientBoostingClassifier(max_iter=2, min_samples_leaf=1),
    ),
    "a function on some columns": lambda: make_pipeline(
        make_column_transformer(
            (FunctionTransformer(lambda d: d.fill_nan(5).fill_null(0)), ["x"]), (SimpleImputer(), ["y", "n"])
        ),
        LogisticRegression(),
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_model_behind_polars_predicts_alike(name, tmp_path):
    fitted = MODELS[name]().fit(SAMPLE, LABELS)
    pipeline = exported(fitted, tmp_path, outputs=["predict_proba"])
    np.testing.assert_allclose(pipeline.run(OTHERS)["predict_proba"], fitted.predict_proba(OTHERS), rtol=1e-11)
    assert tensord.verify(fitted, OTHERS, pipeline).ok


REFUSED = {
    "mean looks across rows": lambda d: d.select(c("x") - c("x").mean()),
    "over looks across rows": lambda d: d.select(c("x").sum().over("city")),
    "shift looks across rows": lambda d: d.select(c("x").shift()),
    "DataFrame.filter cannot be exported": lambda d: d.filter(c("x") > 1).select("x"),
    "DataFrame.sort looks across rows": lambda d: d.sort("x").select("x"),
    "strategy looks across rows": lambda d: d.select(c("x").fill_null(strategy="forward")),
    "may drop, add or move rows": lambda d: d.join(MEANS, on="city").select("x"),
    "codes depend on the other rows": lambda d: d.select(c("city").cast(pl.Categorical).to_physical()),
    "pattern 'ñ{ 1}'": lambda d: d.select(c("city").str.contains("ñ{ 1}")),
    "pattern 'ñ{01}'": lambda d: d.select(c("city").str.contains("ñ{01}")),
    "hash cannot be traced": lambda d: d.select(c("n").hash()),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_refusal_has_its_reason_and_its_line(reason, tmp_path):
    with pytest.raises(tensord.ExportError, match=re.escape(reason)) as refusal:
        tensord.export(REFUSED[reason], SAMPLE, tmp_path / "p.json")
    assert f"line {REFUSED[reason].__code__.co_firstlineno}:" in str(refusal.value)


def test_an_unknown_version_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(pl, "__version__", "3.0.0")
    with pytest.raises(tensord.ExportError, match=r"from version 1\.31 to 2\.x"):
        tensord.export(lambda d: d.select("x"), SAMPLE, tmp_path / "p.json")


def test_the_proof_finds_a_null_that_is_taken_for_a_value(tmp_path, monkeypatch):
    from tensord._polars.entries import ENTRIES

    monkeypatch.setitem(ENTRIES, "FillNull", ENTRIES["FillNull"]._replace(lower=lambda out, x, filler: x))
    with pytest.raises(tensord.ExportError, match="y = a gap"):
        tensord.export(lambda d: d.select(c("y").fill_null(0)), SAMPLE, tmp_path / "p.json")


def test_each_listed_name_is_one_of_polars():
    from tensord._polars import traced_names

    names = traced_names()
    owners = {"frames": (pl.DataFrame, pl.LazyFrame), "expressions": (pl.Expr,), "pl": (pl,)}
    for space, listed in names.items():
        known = owners.get(space) or (getattr(c("x"), space),)
        lacking = {name for name in listed if name.isidentifier() and not any(hasattr(x, name) for x in known)}
        assert lacking <= {"days_in_month", "bin_intervals", "is_close"}  # which polars 1.31 does not have
    assert "weekday" in names["dt"]


@pytest.mark.parametrize("seed", range(20))
def test_a_generated_function_is_right(seed):
    assert outcome(seed) == ("right", "")


def test_a_null_is_refused_where_only_nan_is_taken(tmp_path):
    def function(d):
        return d.select(pl.struct("y").map_elements(lambda row: row["y"] > 1, return_dtype=pl.Boolean))

    pipeline = exported(function, tmp_path)
    assert pipeline.run(OTHERS[1:])["features"].tolist() == function(OTHERS[1:]).to_numpy().tolist()
    with pytest.raises(tensord.TensordError, match="a value is missing"):
        pipeline.run(OTHERS[:1])
