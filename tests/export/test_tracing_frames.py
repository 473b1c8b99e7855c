"""Joins, dummies, row statistics and the like: exported on tame rows, and compared with pandas on hostile ones."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import scipy.special
import tensord
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from tests.support.export import check, exported, features

TAME = pd.DataFrame(
    {
        "a": [1.5, np.nan, -2.0, 4.0, 0.5, 7.25] * 2,
        "b": [0.25, 0.5, 3.0, np.nan, 0.5, 0.125] * 2,
        "c": [3.0, 1.0, 0.5, 2.0, 9.0, 0.75] * 2,
        "n": [1, 2, 3, 1, 2, 2, 1, 2, 3, 1, 2, 5],
        "city": ["Oslo", "Rome", None, "Oslo", "Rome", "Rome"] * 1 + ["Oslo"] * 5 + ["Bern"],
        "tags": ["x|y", "y", "x", None, "z|x", "y"] * 2,
        "day": pd.to_datetime(["2020-01-01", "2020-01-02", None] * 4),
    }
)
HOSTILE = pd.DataFrame(
    {
        "a": [np.nan, -0.0, 1e9, 1.5, -3.0, 2.0],
        "b": [np.nan, 0.0, 1e-9, 1.5, np.nan, 2.0],
        "c": [0.0, 0.5, 1e9, 1.5, 0.1, 2.0],
        "n": [0, -1, 2**40, 1, 4, 2],
        "city": ["Lima", "", None, "oslo", "Kyiv", "Rome"],
        "tags": ["", "|", "x|x", " y", "w|z", None],
        "day": pd.to_datetime(["2020-01-02", "1960-01-02", None] * 2),
    }
)
ROWS = pd.concat([TAME, HOSTILE], ignore_index=True)
NUMBERS = ["a", "b", "c"]
LEARNT = pd.DataFrame(
    {
        "city": ["Oslo", "Rome", None, "Lima", "Oslo"],
        "n": [1, 2, 3, 0, 2],
        "mean": np.float32([0.1, 0.2, 0.3, np.nan, 0.5]),
        "seen": [5, 6, 7, 8, 9],
        "c": [True, False, True, True, False],
        "zone": ["north", "south", None, "west", "north"],
    }
)
BY_CITY = LEARNT[:4].drop(columns=["n", "c", "zone"])
DUMMIES = ["c", "city_Lima", "city_Oslo", "city_Rome", "n_1", "n_4", "n_01", "other"]
TRAINING = pd.DataFrame(0, index=[0], columns=DUMMIES)


def assert_same(got, want):
    want = want.toarray() if scipy.sparse.issparse(want) else np.asarray(want)
    if got.dtype == object:
        assert got.tolist() == want.tolist()
    else:
        np.testing.assert_allclose(got.astype(float), want.astype(float), 1e-13)


def compare(function, rows=ROWS):
    pipeline = exported(function, TAME)
    with np.errstate(all="ignore"):
        got, want = features(pipeline, rows), getattr(function, "transform", function)(rows.copy())
    if isinstance(got, dict):
        assert list(got) == list(want)
        for name in got:
            assert_same(got[name], want[name])
    else:
        assert_same(got, want)
    return pipeline


def two_keys(d):
    d = d.merge(LEARNT, on=["city", "n"], how="left", suffixes=("", "_learnt"), validate="m:1")
    return d[["c", "mean", "seen"]].assign(flag=d.c_learnt.isna(), zone=d.zone.fillna("none"))


def other_joins(d):
    by_day = pd.DataFrame({"when": pd.to_datetime(["2020-01-02", None]).as_unit("s"), "rate": [1.5, 2.5]})
    by_pair = LEARNT.dropna(subset="city").set_index(["city", "n"]).seen
    return {
        "shared": pd.merge(d, BY_CITY, "left").seen,
        "index": d.merge(BY_CITY.set_index("city"), how="left", left_on="city", right_index=True).seen,
        "level": d.merge(by_pair, how="left", on=["city", "n"]).seen,
        "floats": d.merge(pd.DataFrame({"k": [0.0, np.nan, 1.5], "v": [1, 2, 3]}), "left", left_on="a", right_on="k").v,
        "times": d.merge(by_day, how="left", left_on="day", right_on="when").rate,
        "join": d.join(by_pair, on=["city", "n"]).seen.fillna(-1),
        "known": d.merge(BY_CITY, how="left", on="city", indicator=True)["_merge"] == "both",
        "beside": d[["a"]].join(d.c * 2).c,
        "mapped": d.set_index(["city", "n"]).index.map(by_pair).fillna(0).values,
    }


def spread(d, **options):
    return pd.get_dummies(d[["c", "city", "n"]], columns=["city", "n"], **options)


def reindexed(d):
    return spread(d).astype(float).replace(np.inf, 0).reindex(columns=DUMMIES, fill_value=0)


def reindexed_then_filled(d):
    return spread(d, dtype=int).reindex(DUMMIES, axis=1).fillna(0)


def aligned(d):
    return TRAINING.align(spread(d), join="left", axis=1, fill_value=0)[1]


def missing_columns_added(d):
    d = spread(d)
    for name in set(DUMMIES) - set(d.columns):
        d[name] = 0
    return d[DUMMIES]


def gaps_and_prefixes(d):
    wide = pd.concat([pd.get_dummies(d.city, prefix="at", prefix_sep="=", dummy_na=True), pd.get_dummies(d.a)], axis=1)
    wide = wide.join(d.tags.str.get_dummies("|").add_prefix("tag_"))
    return wide.reindex(columns=["at=Lima", "at=nan", "at=", 1.5, "tag_x", "tag_w", "tag_ y"], fill_value=0) * 1


def fixed_categories(d):
    city = d.city.where(d.city.isin(["Oslo", "Lima"])).astype(pd.CategoricalDtype(["Oslo", "Lima"]))
    return pd.get_dummies(city, dummy_na=True, drop_first=True, dtype=float)


def statistics(d):
    x = d[NUMBERS]
    names = ["std", "var", "median", "prod", "count", "nunique", "idxmax", "idxmin"]
    return {
        **{name: getattr(x, name)(axis=1) for name in names},
        "strict": x.median(axis=1, skipna=False),
        "population": x.std(axis=1, ddof=0),
        "two": x.sum(axis=1, min_count=2),
        "numeric": d.mean(axis=1, numeric_only=True),
        "texts": d[["city", "tags"]].nunique(axis=1),
        "numpy": np.nanstd(x.values, axis=1) + np.median(x, axis=1) + x.values.var(axis=1),
        "more": np.ptp(x.values, axis=1) + np.count_nonzero(x, axis=1) + np.average(x, axis=1, weights=[1, 2, 3]),
    }


def special(d):
    return {
        "boxcox1p": scipy.special.boxcox1p(d.c, 0.15),
        "boxcox": scipy.special.boxcox(d.c, -0.5),
        "log": scipy.special.boxcox(d.c, 0),
        "back": scipy.special.inv_boxcox1p(d.b, 0.5),
        "logit": scipy.special.logit(d.b),
        "expit": scipy.special.expit(d.a),
        "arcsinh": np.arcsinh(d.a),
        "cbrt": np.cbrt(d.a),
    }


def constants(d):
    if d.empty or len(d) == 0:
        raise ValueError("no rows")
    out = pd.DataFrame(index=d.index)
    out["one"] = 1
    print(d.shape)
    count = len(d)
    out[["five", "ones"]] = 5, 1
    out["ones"] += np.ones(count)
    out["band"] = None
    out.loc[d.a > 0, "band"] = "up"
    out["band"] = out.band.fillna("down")
    out["zeros"] = np.zeros(len(d))
    out["sevens"] = np.full(d.shape[0], 7)
    out["score"] = pd.Series(0.5, index=d.index) + d.c
    block = np.ones((len(d), 2))
    block[:, 1] = d.c.values
    more = pd.DataFrame({"k": 2, "v": d.c}), pd.DataFrame(block, columns=["p", "q"], index=d.index)
    return pd.concat([out, *more, pd.DataFrame(0, index=d.index, columns=["r"])], axis=1)


def methods(d):
    limit = 2  # noqa: F841
    d.eval("ratio = a / (c + 1)", inplace=True)
    d["b"] = d.b.combine_first(d.a)
    return {
        "ratio": d.ratio,
        "test": d.eval("0 < a <= @limit | `c` > 2 & n in [1, 2]"),
        "filled": d.a.add(d.b, fill_value=0),
        "reflected": d.c.rsub(1),
        "nested": d.replace({"city": {"Oslo": "Rome"}, "n": {1: 5}}).n,
        "dot": d[["c", "n"]].dot(pd.Series({"n": 2.0, "c": 0.5})),
        "cases": d.c.case_when([(d.a > 1, 0.0), (d.a > 0, d.b)]),
        "cut": pd.cut(d.c, [-1, 1, 1, 2, np.inf], labels=False, duplicates="drop"),
        "band": pd.cut(d.a, [0, 1, 5], labels=["l", "h"]).cat.add_categories("none").fillna("none").astype(str),
        "close": np.isclose(d.a, d.b),
        "clipped": d[NUMBERS].clip(pd.Series({"a": 0, "b": 0, "c": 1}), 2, axis=1).c,
    }


def picked_rows(d):
    gaps = d.a.isna()
    d.loc[gaps, "a"] = d.loc[gaps, "n"].map({2: 3.5})
    d.loc[d.b > 0.3, "b"] += d.c[d.b > 0.3] * 2
    d.loc[gaps, "letters"] = d[gaps].tags.str.len()
    x = d[NUMBERS].to_numpy(copy=True)
    is_big = x[:, 2] > 1
    x[is_big, 0] = x[is_big, 1]
    return np.c_[x, d.letters]


def along_rows(d):
    x = d[NUMBERS]
    frames = x.cumsum(axis=1), x.diff(axis=1), x.bfill(axis=1), x.agg(["min", "sem"], axis=1), (x.T / d.c).T, x[x > 1]
    arrays = np.sort(x.values), np.diff(x.values), np.cumsum(x.values, axis=1), np.insert(x.values, 1, 7, axis=1)
    columns = x.quantile(0.25, axis=1), np.percentile(x, 90, axis=1), np.max([d.a, d.b], axis=0), x.T.mean()
    return np.column_stack([*frames, *arrays, *columns, np.linalg.norm(x.values, 1, axis=1)])


def more_methods(d):
    order = pd.CategoricalDtype(["Rome", "Oslo"], ordered=True)
    return {
        "safe": np.divide(d.a.values, d.c.values, out=np.zeros(len(d)), where=d.c.values != 0),
        "dummy": pd.get_dummies(d.city).get("Lima", 0) * d.c,
        "blank": d.replace(r"^\s*$", np.nan, regex=True).city.isna(),
        "pattern": d.city.replace({"^O": "R", "R(.)": r"\1"}, regex=True).fillna(""),
        "later": d.city.where(d.city.isin(order.categories)).astype(order) > "Rome",
        "joined": d[["city", "tags"]].fillna("").agg("_".join, axis=1),
        "polynomial": np.polyval([1, 2, 3], d.c),
    }


def labels(d):
    return np.select([d.a > 1, d.a < 0], ["high", "low"], "middle")


def text_and_numbers(d):
    return d[["a", "n"]].assign(city=d.city.fillna("?"))


def sparse_beside_dense(d):
    return scipy.sparse.hstack([scipy.sparse.csr_matrix(d[["c"]].values), d[["n"]].values]).tocsr()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "function",
    [
        *(two_keys, other_joins, reindexed, reindexed_then_filled, aligned, missing_columns_added, gaps_and_prefixes),
        *(picked_rows, along_rows, more_methods),
        *(fixed_categories, statistics, special, constants, methods, labels, text_and_numbers, sparse_beside_dense),
    ],
)
def test_as_pandas_does(function):
    compare(function)


@pytest.mark.parametrize("drop_first", [False, True])
def test_a_fitted_step_fixes_the_dummies_and_another_category_is_refused(drop_first):
    model = make_pipeline(FunctionTransformer(spread, kw_args={"drop_first": drop_first}), StandardScaler(), Ridge())
    pipeline = exported(model.fit(TAME, TAME.c), TAME, outputs=["predict"])
    alone = [pipeline.run(TAME[i : i + 1])["predict"][0] for i in range(len(TAME))]
    np.testing.assert_allclose(alone, model.predict(TAME), 1e-12)
    with pytest.raises(tensord.TensordError, match="a column that the fit lacks"):
        pipeline.run(TAME.assign(city="Lima"))


def in_two_steps(**options):
    fix = FunctionTransformer(lambda d: d.reindex(columns=DUMMIES, fill_value=0))
    return make_pipeline(FunctionTransformer(spread, kw_args=options), fix, StandardScaler()).fit(TAME)


def test_the_next_step_reindexes_the_dummies(tmp_path):
    compare(in_two_steps())
    with pytest.raises(tensord.ExportError, match="only zeros"):
        tensord.export(in_two_steps(drop_first=True), TAME, tmp_path / "p.json")


def test_the_dummies_of_a_column_share_one_lookup(tmp_path):
    def dummies(d):
        return pd.get_dummies(d.city, dtype=int).reindex(columns=["Rome", "Lima", "Oslo", "Bern", ""], fill_value=0)

    compare(dummies)
    tensord.export(dummies, TAME, tmp_path / "p.json")
    assert (tmp_path / "p.json").read_text().count('"op": "Lookup"') == 1


def test_dummies_that_are_read_by_name():
    compare(
        lambda d: spread(d, drop_first=True)["city_Rome"] * d.c + spread(d).n_5,
        pd.concat([TAME, TAME[:2]], ignore_index=True),
    )


@pytest.mark.parametrize("sparse", [False, True])
def test_records_go_into_a_dict_vectorizer(sparse):
    records = FunctionTransformer(lambda d: d[["a", "n", "city"]].to_dict(orient="records"))
    compare(make_pipeline(records, DictVectorizer(sparse=sparse)).fit(TAME))


def test_categories_of_the_batch_go_into_an_encoder():
    categorical = FunctionTransformer(lambda d: d[["city"]].fillna("?").astype("category"))
    compare(make_pipeline(categorical, OneHotEncoder(handle_unknown="ignore")).fit(TAME))


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda d: d.merge(BY_CITY, on="city").seen, "drops the records whose key the table lacks"),
        (lambda d: d.merge(LEARNT, on="city", how="left").seen, "a key in several rows"),
        (lambda d: d.merge(d[["n", "a"]], on="n", how="left").c, "computed from the batch"),
        (lambda d: spread(d), "Fix them first"),
        (lambda d: spread(d).values, "Fix them first"),
        (lambda d: spread(d).sum(axis=1), "Fix them first"),
        (lambda d: spread(d, drop_first=True).reindex(columns=DUMMIES, fill_value=0), "only zeros"),
        (lambda d: spread(d).reindex(columns=DUMMIES, fill_value=-1), "0 in some batches and -1 in others"),
        (lambda d: spread(d).reindex(columns=DUMMIES), "Fix them first"),
        (lambda d: spread(d).rename(columns=str.lower).reindex(columns=DUMMIES, fill_value=0), "cannot be renamed"),
        (lambda d: spread(d, drop_first=True).drop(columns="n_5").reindex(columns=DUMMIES, fill_value=0), "batch"),
        (lambda d: spread(d)["city_Olso"], "city_Olso"),
        (lambda d: np.zeros(len(d)) + len(d), "looks across rows"),
        (lambda d: d[NUMBERS].std(), "looks across rows"),
        (lambda d: d.a[d.a > 0] * 2, "picking rows"),
        (lambda d: d.assign(k=d.a[d.a > 0].values).k, "picking rows"),
        (lambda d: d.a[d.a > 0] + d.b[d.b > 0], "picking rows"),
        (lambda d: d.index.map({0: 1}), "place in the sample"),
    ],
)
def test_what_depends_on_the_batch_is_refused(function, reason, tmp_path):
    with pytest.raises(tensord.ExportError, match=reason):
        tensord.export(function, TAME, tmp_path / "p.json")


def test_skew_and_kurtosis_of_each_row(rng):
    def shapes(d):
        return {"skew": d.skew(axis=1), "kurt": d.kurt(axis=1), "strict": d.kurtosis(axis=1, skipna=False)}

    rows = pd.DataFrame(rng.normal(size=(200, 6)), columns=list("abcdef")).mask(rng.random((200, 6)) < 0.3)
    pipeline = check(shapes, rows[:10], rows, exact=False)
    with pytest.raises(tensord.TensordError, match="too alike"):
        pipeline.run(rows[:1].fillna(0) * 1e-15 + 1)


def layers_before_a_write(d):
    x = d.to_numpy(copy=True)
    layers = np.array([x, x * 2])
    x[x > 50] = 0
    return layers.mean(axis=0)


@pytest.mark.parametrize(
    "function",
    [
        lambda d: np.average(d, axis=1),
        lambda d: d.a.gt(d.b, fill_value=0),
        lambda d: d.a.ne(d.b, fill_value=0),
        layers_before_a_write,
    ],
    ids=["an average keeps a gap", "two gaps are not greater", "two gaps differ", "an array of tables is a copy"],
)
def test_rows_that_the_sample_lacks(function):
    pipeline = exported(function, pd.DataFrame({"a": [1.5, 2.0], "b": [4.0, 0.5]}))
    rows = pd.DataFrame({"a": [np.nan, np.nan, 3.0, 100.0], "b": [np.nan, -1.0, np.nan, 2.0]})
    np.testing.assert_array_equal(pipeline.run(rows)["features"], np.asarray(function(rows)))
