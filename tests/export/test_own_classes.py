"""Transformers and models of the user's own classes, which are traced."""

import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectorMixin
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data
from tensord import ExportError, TensordError

from tests.support.export import check, exported


def people(seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"age": rng.integers(18, 80, 60), "pay": rng.lognormal(size=60)})


SAMPLE, FRESH = people(0), people(1)
STAYS = np.where(SAMPLE.age + 10 * SAMPLE.pay > 60, "stays", "leaves")


class Plain:
    def fit(self, x, y=None):
        self.mean, self.lock = x.pay.mean(), threading.Lock()
        return self

    def transform(self, x):
        return x.assign(above=x.pay - self.mean)


class Validating(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    def fit(self, x, y=None):
        self.low_ = validate_data(self, x).min(axis=0)
        return self

    def transform(self, x):
        check_is_fitted(self)
        return validate_data(self, x, reset=False) - self.low_


class Checking(Validating):
    def transform(self, x):
        return check_array(x, dtype=np.float32, ensure_all_finite="allow-nan") * 2


class Renamed(StandardScaler):
    def describe(self):
        return "a scaler"


class Clipped(StandardScaler):
    def transform(self, x):
        return np.clip(super().transform(x), -1, 1)


class LastColumn(SelectorMixin, BaseEstimator):
    def fit(self, x, y=None):
        self.width_ = validate_data(self, x).shape[1]
        return self

    def _get_support_mask(self):
        return np.arange(self.width_) == self.width_ - 1


class Holding(TransformerMixin, BaseEstimator):
    def fit(self, x, y=None):
        self.scale_, self.inner_ = StandardScaler().fit(x).transform, Validating().fit(x)
        self.coder_ = OneHotEncoder(handle_unknown="ignore").fit(x[["age"]])
        return self

    def transform(self, x):
        return np.hstack([self.scale_(x), self.inner_.transform(x), self.coder_.transform(x[["age"]]).toarray()])


class Remembering(TransformerMixin, BaseEstimator):
    def fit(self, x, y=None):
        self.calls_, self.seen_ = 0, []
        return self

    def transform(self, x):
        self.calls_ += 1
        self.seen_.append(list(x.columns))
        self.last_, self.names_ = x, list(x.columns)
        return x[self.names_] + 1


class OwnPipeline(Pipeline):
    pass


TRANSFORMERS = {
    "plain": Plain,
    "validate_data": Validating,
    "check_array": Checking,
    "set_output": lambda: Validating().set_output(transform="pandas"),
    "subclass": Renamed,
    "super": Clipped,
    "super with set_output": lambda: Clipped().set_output(transform="pandas"),
    "mixin": LastColumn,
    "holding": Holding,
    "harmless state": Remembering,
    "in columns": lambda: make_column_transformer((Clipped(), ["pay"]), (Validating(), ["age"])),
    "own pipeline": lambda: OwnPipeline([("a", Plain()), ("b", Clipped())]),
}


@pytest.mark.parametrize("name", TRANSFORMERS)
def test_a_transformer_gives_what_its_class_gives(name):
    check(TRANSFORMERS[name]().fit(SAMPLE), SAMPLE, FRESH)


def test_tracing_leaves_no_stand_in_in_the_object():
    fitted = Remembering().fit(SAMPLE)
    exported(fitted, SAMPLE)
    assert type(fitted.last_) is pd.DataFrame


class Tiring(Remembering):
    def transform(self, x):
        self.calls_ += 1
        return x * (2 if self.calls_ > 1_000_000 else 1)


class LearningLate(Remembering):
    def transform(self, x):
        if not hasattr(self, "mean_"):
            self.mean_ = x.pay.mean()
        return x - self.mean_


@pytest.mark.parametrize(("kind", "reason"), [(Tiring, "each call changes self.calls_"), (LearningLate, "across rows")])
def test_state_that_reaches_the_result_is_refused(kind, reason):
    with pytest.raises(ExportError, match=f"(?s){kind.__name__}.*{reason}.*line"):
        exported(Pipeline([("own", kind().fit(SAMPLE))]), SAMPLE)


class Strict(Plain):
    def transform(self, x):
        if x.isna().any().any() or (x.pay < 0).sum() > 0:
            raise ValueError(f"bad rows in {list(x.columns)}")
        if not np.all(x.age < 500):
            raise ValueError("too old")
        return x[["age"]]


def test_a_check_of_the_batch_refuses_the_records_that_fail_it():
    pipeline = exported(Strict().fit(SAMPLE), SAMPLE)
    assert pipeline.run({"age": [30], "pay": [0.0]})["features"].tolist() == [[30]]
    for age, pay in (30, np.nan), (30, -1.0), (500, 1.0):
        with pytest.raises(TensordError, match="fails a check in transform"):
            pipeline.run({"age": [age], "pay": [pay]})


def test_a_check_holds_for_sparse_features_too():
    pipeline = check(make_pipeline(Strict(), OneHotEncoder()).fit(SAMPLE), SAMPLE)
    with pytest.raises(TensordError, match="fails a check"):
        pipeline.run(SAMPLE.assign(pay=-1.0))


def test_a_branch_on_the_batch_is_refused():
    with pytest.raises(ExportError, match="across rows"):
        exported(lambda x: x * 2 if (x.pay > 1e9).any() else x, SAMPLE)


def test_a_hook_that_the_library_calls_is_refused():
    class Stemming(CountVectorizer):
        def build_tokenizer(self):
            return lambda text: [word[:20] for word in text.split()]

    texts = pd.Series(["aa bb", "bb cc"], name="text")
    with pytest.raises(ExportError, match="its own build_tokenizer"):
        exported(Stemming().fit(texts), texts)


class Cautious(LogisticRegression):
    def predict(self, x):
        return np.where(self.predict_proba(x)[:, 1] > 0.8, "stays", "leaves")


class Averaging(BaseEstimator):
    def fit(self, x, y):
        self.models_ = [LogisticRegression().fit(x, y), DecisionTreeClassifier(max_depth=2, random_state=0).fit(x, y)]
        self.classes_ = self.models_[0].classes_
        return self

    def predict_proba(self, x):
        return np.mean([model.predict_proba(x) for model in self.models_], axis=0)

    def predict(self, x):
        return self.classes_[self.predict_proba(x).argmax(axis=1)]


class Weighing(Averaging):
    def predict_proba(self, x):
        chances = np.array([model.predict_proba(x)[:, 1] for model in self.models_])
        chance = np.average(chances, axis=0, weights=[3, 1])
        return np.vstack([1 - chance, chance]).T


class Stacking(Averaging):
    def predict_proba(self, x):
        return np.stack([model.predict_proba(x) for model in self.models_]).sum(axis=0) / 2


class Contrary(Pipeline):
    def predict_proba(self, x):
        return 1 - super().predict_proba(x)


@pytest.mark.parametrize(
    "kind", [Cautious, Averaging, Weighing, Stacking, lambda: Contrary([("model", LogisticRegression())])]
)
def test_a_model_predicts_as_its_class_does(kind):
    model = make_pipeline(Clipped(), kind()).fit(SAMPLE, STAYS)
    results = exported(model, SAMPLE, outputs=["predict", "predict_proba"]).run(FRESH)
    assert list(results["predict"]) == list(model.predict(FRESH))
    np.testing.assert_allclose(results["predict_proba"], model.predict_proba(FRESH), rtol=1e-12)


def test_the_step_before_the_model_need_not_show_that_it_is_fitted():
    class Centred(TransformerMixin, BaseEstimator):
        def fit(self, table, y=None):
            self.middle = table.median()
            return self

        def transform(self, table):
            return table - self.middle

    fitted = make_pipeline(Centred(), DecisionTreeClassifier(random_state=0)).fit(SAMPLE, STAYS)
    assert exported(fitted, SAMPLE, outputs=["predict"]).run(FRESH)["predict"].tolist() == list(fitted.predict(FRESH))
    assert exported(fitted, SAMPLE).run(FRESH)["features"].tolist() == (FRESH - SAMPLE.median()).to_numpy().tolist()
