"""scikit-learn's models without trees: each is exported on its training rows, and compared on others."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import tensord
from sklearn import cluster, dummy, mixture, naive_bayes, svm
from sklearn import linear_model as lm
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.kernel_ridge import KernelRidge
from sklearn.neighbors import NearestCentroid
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tests.support.export import check, exported

pytestmark = pytest.mark.filterwarnings("ignore")

METHODS = ("predict", "predict_proba", "decision_function", "score_samples")
RNG = np.random.default_rng(5)
X = RNG.normal(size=(80, 5))
HOSTILE = np.vstack([RNG.normal(size=(60, 5)), X[:5] * 300, X[:5] * 1e-30, np.zeros(5), np.eye(5), -np.ones(5)])
SIGNAL = X @ RNG.normal(size=(5, 4)) + RNG.normal(size=(80, 4))
AMOUNTS = np.exp(SIGNAL[:, 0] / 4)
TWO, FOUR = SIGNAL[:, 0] > 0, np.array(["d", "b", "a", "c"])[SIGNAL.argmax(axis=1)]
WORDS = [f"word{number}" for number in range(40)]
TEXTS = [" ".join(RNG.choice(WORDS, RNG.integers(1, 12))) for _ in range(80)]
HOSTILE_TEXTS = ["", "never seen", "word1 " * 500, " ".join(WORDS), *(f"{text} word7" for text in TEXTS)]


def fit(model, data, y):
    model = clone(model)
    model.set_params(**{name: 0 for name in model.get_params() if name.endswith("random_state")})
    return model.fit(data, y)


def kind(value):
    return " ".join(repr(value).split()) if hasattr(value, "fit") else getattr(value, "dtype", np.dtype("O")).name


def compare(fitted, sample, data, methods=None):
    methods = methods or [method for method in METHODS if hasattr(fitted, method)]
    pipeline = exported(fitted, sample, outputs=methods)
    got = pipeline.run(data if isinstance(data, pd.DataFrame) else {"x": data})
    for method in methods:
        want = getattr(fitted, method)(data)
        assert got[method].shape == want.shape
        assert got[method].dtype == want.dtype or want.dtype.kind in "OU"
        if want.dtype.kind != "f":
            assert got[method].tolist() == want.tolist()
            continue
        bound = 1e-5 if getattr(data, "dtype", None) == "float32" else 1e-11
        for ours, theirs in zip(got[method], want, strict=True):  # a far row must not loosen the others' bound
            np.testing.assert_allclose(ours, theirs, bound, bound * np.nan_to_num(np.abs(theirs)).max(initial=1))
    return pipeline


def linear_models(role):
    classes = [getattr(lm, name) for name in lm.__all__ if isinstance(getattr(lm, name), type)]
    return [model() for model in classes if model().__sklearn_tags__().estimator_type == role]


@pytest.mark.parametrize("model", linear_models("regressor"), ids=kind)
def test_every_linear_regressor(model):
    if "max_subpopulation" in model.get_params():
        model.set_params(max_subpopulation=20)
    if "cv" in model.get_params():
        model.set_params(cv=2)
    compare(fit(model, X, SIGNAL if "MultiTask" in kind(model) else AMOUNTS), X, HOSTILE)


@pytest.mark.parametrize("y", [TWO, FOUR], ids=kind)
@pytest.mark.parametrize(
    "model",
    [
        *(model.set_params(cv=2) if "CV" in kind(model) else model for model in linear_models("classifier")),
        lm.SGDClassifier(loss="log_loss"),
        lm.SGDClassifier(loss="modified_huber"),
        svm.LinearSVC(fit_intercept=False),
        svm.SVC(probability=True),
        svm.SVC(kernel="poly", degree=5, coef0=1, decision_function_shape="ovo"),
        svm.SVC(kernel="sigmoid", break_ties=True),
        svm.NuSVC(kernel="linear", probability=True),
        naive_bayes.GaussianNB(),
        naive_bayes.BernoulliNB(binarize=0.1),
        LinearDiscriminantAnalysis(),
        QuadraticDiscriminantAnalysis(reg_param=0.1),
        MLPClassifier((9, 3), activation="tanh", max_iter=5),
        NearestCentroid(priors="empirical"),
        NearestCentroid(metric="manhattan"),
        dummy.DummyClassifier(),
    ],
    ids=kind,
)
def test_classifiers(model, y):
    compare(fit(model, X, y), X, HOSTILE)


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (lm.Ridge(), SIGNAL),
        (lm.LinearRegression(), SIGNAL[:, :1]),
        (lm.RidgeClassifier(), SIGNAL > 0),
        (lm.SGDOneClassSVM(), None),
        (svm.LinearSVR(), AMOUNTS),
        (svm.SVR(), AMOUNTS),
        (svm.SVR(epsilon=100), AMOUNTS),
        (svm.NuSVR(kernel="poly"), AMOUNTS),
        (svm.OneClassSVM(), None),
        (KernelRidge(kernel="laplacian"), SIGNAL),
        (KernelRidge(kernel="cosine"), AMOUNTS),
        (PLSRegression(), SIGNAL),
        (MLPRegressor(hidden_layer_sizes=(7,), activation="logistic", max_iter=5), SIGNAL),
        (MLPClassifier((), max_iter=5), SIGNAL > 0),
        (cluster.KMeans(5), None),
        (cluster.MiniBatchKMeans(3), None),
        (cluster.BisectingKMeans(6), None),
        *((mixture.GaussianMixture(3, covariance_type=shape), None) for shape in ("full", "tied", "diag", "spherical")),
        (mixture.BayesianGaussianMixture(n_components=2), None),
        (dummy.DummyRegressor(strategy="median"), SIGNAL),
    ],
    ids=kind,
)
def test_other_models(model, y):
    compare(fit(model, X, y), X, HOSTILE)


@pytest.mark.parametrize(
    "model",
    [
        lm.LogisticRegression(),
        lm.SGDClassifier(loss="modified_huber"),
        svm.SVC(),
        naive_bayes.GaussianNB(),
        LinearDiscriminantAnalysis(),
        QuadraticDiscriminantAnalysis(reg_param=0.1),
        MLPClassifier((32, 8), max_iter=5),
        cluster.KMeans(3),
    ],
    ids=kind,
)
def test_float32(model):
    compare(fit(model, X.astype("float32"), FOUR), X.astype("float32"), HOSTILE.astype("float32"))


@pytest.mark.parametrize(
    "model",
    [
        lm.LogisticRegression(),
        naive_bayes.MultinomialNB(),
        naive_bayes.ComplementNB(),
        naive_bayes.BernoulliNB(binarize=1),
        svm.SVC(probability=True),
        svm.SVC(kernel="linear"),
        MLPClassifier((8,), max_iter=5),
        cluster.KMeans(3),
        dummy.DummyClassifier(strategy="most_frequent"),
    ],
    ids=kind,
)
def test_sparse_features(model):
    vectorizer = CountVectorizer() if "NB" in kind(model) else TfidfVectorizer()
    compare(fit(make_pipeline(vectorizer, model), TEXTS, FOUR), TEXTS, HOSTILE_TEXTS)


def test_sparsified_weights():
    fitted = fit(make_pipeline(TfidfVectorizer(), lm.SGDClassifier(penalty="l1")), TEXTS, FOUR)
    fitted[-1].sparsify()
    compare(fitted, TEXTS, HOSTILE_TEXTS)


def test_one_hots_stay_sparse_where_the_library_makes_them_dense(tmp_path):
    frame = pd.DataFrame({"size": X[:, 0], "word": [text.split()[0] for text in TEXTS]})
    steps = (StandardScaler(), ["size"]), (OneHotEncoder(handle_unknown="ignore"), ["word"])
    model = make_pipeline(make_column_transformer(*steps, sparse_threshold=0), lm.LogisticRegression())
    compare(fitted := fit(model, frame, TWO), frame, frame.assign(word=[*WORDS, *["new"] * 40]))
    tensord.export(fitted, frame, tmp_path / "p.json", outputs=["predict"])
    assert "SparseMatMul" in (tmp_path / "p.json").read_text()


def test_categorical_bayes_refuses_codes_that_it_has_not_seen():
    codes = np.minimum(np.abs(X * 2), 2).astype(int)
    pipeline = compare(fit(naive_bayes.CategoricalNB(), codes, FOUR), codes, codes[::-1, ::-1])
    for code in -1, 3:
        with pytest.raises(tensord.TensordError, match="a category is negative, or above"):
            pipeline.run({"x": [[0, 0, code, 0, 0]]})


def test_tied_votes_go_to_the_first_class():
    fitted = fit(svm.SVC(kernel="linear"), X, np.arange(80) % 5)
    votes = np.sort(np.round(fitted.decision_function(HOSTILE)), axis=1)
    assert (votes[:, -1] == votes[:, -2]).any()
    compare(fitted, X, HOSTILE)
    compare(fitted.set_params(break_ties=True), X, HOSTILE)


def test_a_kernel_far_from_the_origin_keeps_its_digits():
    compare(fit(svm.SVC(gamma=1), X + 1e6, TWO), X + 1e6, HOSTILE + 1e6)


def test_a_linear_kernel_with_a_useless_feature():
    """Its weight is a small sum of large terms, which shows where a probe makes the feature large."""
    random = np.random.default_rng(0)
    half = random.normal(size=(400, 3))
    rows, labels = np.r_[half, half * [-1, 1, 1]], np.tile(half[:, 1] + random.normal(size=400) > 0, 2)
    compare(fit(svm.SVC(kernel="linear"), rows, labels), rows, random.normal(size=(50, 3)))


def test_a_linear_kernel_whose_terms_cancel():
    fitted = fit(svm.SVC(kernel="linear"), X + 30, TWO)
    got = exported(fitted, X + 30, outputs=["decision_function"]).run({"x": HOSTILE})["decision_function"]
    np.testing.assert_allclose(got, fitted.decision_function(HOSTILE), 1e-9, 1e-9)


def test_random_features_refuse_only_rows_that_are_very_far():
    pipeline = check(fit(RBFSampler(n_components=9), X, None), X, X * 20, exact=False)
    with pytest.raises(tensord.TensordError, match="hundreds of kernel widths"):
        pipeline.run({"x": X * 1e4})


def test_a_precomputed_kernel():
    compare(fit(svm.SVC(kernel="precomputed"), X[:20] @ X[:20].T, TWO[:20]), X @ X[:20].T, HOSTILE @ X[:20].T)


@pytest.mark.parametrize("loss", ["log_loss", "modified_huber"])
def test_a_row_that_every_class_rejects(loss):
    fitted = fit(lm.SGDClassifier(loss=loss), X, FOUR)
    fitted.coef_[:, 0] = 1
    compare(fitted, X, np.outer([-30, -720, -800, -1e5], np.eye(5)[0]))


@pytest.mark.parametrize("model", [lm.Lasso(100), svm.SVR(), naive_bayes.GaussianNB(), cluster.KMeans(2)], ids=kind)
def test_gaps_and_infinities_are_refused(model):
    pipeline = exported(fit(model, X, TWO), X, outputs=["predict"])
    for cell in np.nan, np.inf:
        with pytest.raises(tensord.TensordError, match="missing or infinite"):
            pipeline.run({"x": np.array([[0, 0, cell, 0, 0]])})


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (svm.SVC(kernel=lambda a, b: a @ b.T), TWO, "kernel=<lambda> cannot be exported"),
        (dummy.DummyClassifier(strategy="uniform"), TWO, "its predict is random"),
        (MLPClassifier((2,), max_iter=2), scipy.sparse.csr_matrix(SIGNAL > 0), "fitted on sparse labels"),
    ],
    ids=["callable", "random", "sparse labels"],
)
def test_refusals(model, y, message):
    with pytest.raises(tensord.ExportError, match=message):
        exported(fit(model, X, y), X, outputs=["predict"])


@pytest.mark.parametrize(
    "transformer",
    [
        cluster.KMeans(4),
        LinearDiscriminantAnalysis(n_components=2),
        LinearDiscriminantAnalysis(solver="eigen"),
        Nystroem(n_components=12),
        Nystroem("poly", degree=2, n_components=8),
    ],
    ids=kind,
)
def test_transformers(transformer):
    pipeline = make_pipeline(fit(transformer, X, FOUR), "passthrough")
    check(pipeline, X, HOSTILE, exact=False)
