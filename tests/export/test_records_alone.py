"""Where the library's answer varies with the batch or it raises for odd cells, a record gets its answer alone."""

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from tests.support.export import check, exported, features

CHILDREN = pd.DataFrame({"n": ["0", "3+", "1", "2"]})


@pytest.mark.parametrize(
    "function",
    [
        lambda d: d.n.replace("3+", 3).astype(int),
        lambda d: d.replace({"n": {"3+": 3}}).fillna(0).astype(float),
        lambda d: pd.to_numeric(d.n.replace({"3+": 3})),
        make_pipeline(FunctionTransformer(lambda d: d.replace("3+", 4)), StandardScaler()).fit(CHILDREN).transform,
    ],
)
def test_digits_beside_a_replaced_text_are_converted_later(function):
    pipeline, rows = exported(function, CHILDREN), pd.DataFrame({"n": ["7", "3+", "-12", "0"]})
    assert features(pipeline, rows).ravel().tolist() == np.ravel(function(rows)).tolist()
    with pytest.raises(tensord.TensordError, match="no number for this text"):
        features(pipeline, pd.DataFrame({"n": ["4+"]}))


@pytest.mark.parametrize("use", [lambda n: n == 5, lambda n: n.isin([3, 9]), lambda n: n.map({3: 1.0, 8: 2.0})])
def test_digits_that_are_still_text_equal_no_number(use):
    with pytest.raises(tensord.ExportError, match="differs"):
        exported(lambda d: use(d.n.replace("3+", 3)), CHILDREN)


@pytest.mark.parametrize("text", [" ", "nan", " inf"])
def test_to_numeric_refuses_what_pandas_cannot_read(text):
    def price(d):
        return pd.to_numeric(d.price.str.replace("$", "", regex=False))

    pipeline = exported(price, pd.DataFrame({"price": ["$1.5", "0"]}))
    with pytest.raises(ValueError, match="Unable to parse"):
        price(pd.DataFrame({"price": [text]}))
    with pytest.raises(tensord.TensordError, match="to_numeric cannot read"):
        features(pipeline, pd.DataFrame({"price": [text]}))


def test_a_column_of_one_none_may_be_dropped_for_its_dtype():
    def numbers(d):
        size = d["size"].map(lambda text: float(text[:-1]) if text.endswith("M") else None)
        return d.assign(size=size.fillna(5.0)).select_dtypes("number")

    apps = pd.DataFrame({"size": ["2M", "varies", "3.5M"], "stars": [1.0, 2.0, 3.0]})
    assert features(check(numbers, apps), apps[1:2]).tolist() == [[5.0, 2.0]]


def test_two_columns_may_give_a_dummy_one_name():
    people = pd.DataFrame({"who": ["man", "child", "man"], "port": ["S", "C", "S"]})

    def dummies(d):
        both = pd.concat([pd.get_dummies(d.who, dtype=int), pd.get_dummies(d.port, prefix="to", dtype=int)], axis=1)
        return both.reindex(columns=["child", "man", "to_C", "to_S"], fill_value=0)

    pipeline = check(dummies, people)
    odd = pd.DataFrame({"who": ["to_C", "to_S"], "port": ["S", "S"]})
    assert features(pipeline, odd[:1]).tolist() == dummies(odd[:1]).to_numpy().tolist()
    with pytest.raises(tensord.TensordError, match="two columns one name"):
        features(pipeline, odd[1:])


def test_a_negative_zero_has_a_dummy_of_its_own():
    def dummies(d):
        return pd.get_dummies(d.x, prefix="x", dtype=int).reindex(columns=["x_0.0", "x_2.0"], fill_value=0)

    pipeline = check(dummies, pd.DataFrame({"x": [0.0, 2.0]}))
    for zero in 0.0, -0.0:
        row = pd.DataFrame({"x": [zero]})
        assert features(pipeline, row).tolist() == dummies(row).to_numpy().tolist()


def test_a_first_row_on_which_the_function_raises_is_refused_and_noted(tmp_path):
    sample = pd.DataFrame({"x": [0.0, 2.0, 4.0]})
    report = tensord.export(lambda d: d.x.apply(lambda v: 1 / v), sample, tmp_path / "p.json")
    assert any("both refuse 1 row; row 0" in note for note in report.notes)
    with pytest.raises(tensord.TensordError):
        features(tensord.load(tmp_path / "p.json"), sample[:1])


@pytest.mark.parametrize("sign", [1, -1])
def test_a_time_that_overflows_is_refused(sign):
    def month(d):
        span = pd.to_timedelta(d.days, unit="D")
        return (d.start + span if sign > 0 else d.start - span).dt.month.astype(float)

    stays = pd.DataFrame({"start": np.array(["2020-01-05", "2021-07-01"], "M8[ns]"), "days": [3, 40]})
    with pytest.raises(tensord.TensordError, match="out of range"):
        features(check(month, stays), stays.assign(days=sign * 100_000))


@pytest.mark.filterwarnings("ignore:.*Early stopping")
@pytest.mark.parametrize("blanks_in_sample", [0, 1])
@pytest.mark.parametrize("in_a_function", [False, True])
def test_iterative_imputer_gives_a_record_of_gaps_its_result_alone(blanks_in_sample, in_a_function):
    train = pd.DataFrame(np.random.default_rng(0).lognormal(size=(30, 3)), columns=["a", "b", "c"])
    train.iloc[5, 0] = np.nan
    train.iloc[9 : 9 + blanks_in_sample] = np.nan
    model = LinearRegression() if blanks_in_sample else DecisionTreeRegressor(max_depth=2, random_state=0)
    imputer = IterativeImputer(model, max_iter=1, initial_strategy="median").fit(train)
    rows = pd.DataFrame({"a": [np.nan, 1.0], "b": [np.nan, np.nan], "c": [np.nan, 2.0]})
    alone = np.vstack([imputer.transform(rows[i : i + 1]) for i in range(2)])
    assert not np.allclose(imputer.transform(rows), alone)
    pipeline = exported((lambda d: imputer.transform(d)) if in_a_function else imputer, train)
    np.testing.assert_allclose(features(pipeline, rows), alone, 1e-12)
