"""Label encoders, pairwise functions, further projections, IterativeImputer and the nearest neighbours."""

import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition, preprocessing, random_projection
from sklearn.cluster import KMeans
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.metrics import pairwise
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor
from tensord import TensordError

from tests.support.export import check, exported
from tests.support.hostile import check_on_odd_rows

RNG = np.random.default_rng(0)
SAMPLE, FRESH = (pd.DataFrame(RNG.normal(size=(60, 3)), columns=["a", "b", "c"]) for _ in range(2))
LABELS = RNG.choice(["x", "y", "z"], 60)
POINTS = RNG.normal(size=(4, 3))
WORDS = pd.DataFrame({"town": LABELS, "tags": RNG.choice(["p,q", "q", "r,p,p"], 60), "zone": RNG.integers(3, 5, 60)})

TRANSFORMERS = [
    decomposition.KernelPCA(2, kernel="rbf"),
    decomposition.FastICA(2, random_state=0),
    decomposition.FactorAnalysis(1, random_state=0),
    random_projection.GaussianRandomProjection(2, random_state=0),
    random_projection.SparseRandomProjection(2, random_state=0),
    NeighborhoodComponentsAnalysis(2, max_iter=3),
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("step", TRANSFORMERS, ids=lambda step: type(step).__name__)
def test_projections(step):
    check_on_odd_rows(step.fit(SAMPLE, LABELS), SAMPLE)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("options", [{}, {"add_indicator": True, "min_value": -0.01, "skip_complete": True}])
def test_iterative_imputer(options):
    gappy = SAMPLE.assign(a=(SAMPLE.a + SAMPLE.c).mask(SAMPLE.b > 1), b=SAMPLE.b.mask(SAMPLE.b < -1))
    check_on_odd_rows(IterativeImputer(max_iter=2, **options).fit(gappy), gappy)


CODER = preprocessing.LabelEncoder().fit(WORDS.town)
TOWNS, ZONES = (
    preprocessing.LabelBinarizer().fit(WORDS.town),
    preprocessing.LabelBinarizer(neg_label=-1).fit(WORDS.zone),
)
TAGS = preprocessing.MultiLabelBinarizer().fit(WORDS.tags.str.split(","))
ON_WORDS = {
    "LabelEncoder": lambda df: CODER.transform(df.town),
    "LabelBinarizer": lambda df: TOWNS.transform(df.town),
    "MultiLabelBinarizer": lambda df: TAGS.transform(df.tags.str.split(",")),
}


@pytest.mark.parametrize("name", ON_WORDS)
def test_label_encoders(name):
    check_on_odd_rows(ON_WORDS[name], WORDS[["tags" if name.startswith("Multi") else "town"]])


def test_a_binarizer_of_two_classes_gives_one_column_and_takes_no_third():
    pipeline = check(lambda df: ZONES.transform(df.zone), WORDS[["zone"]])
    with pytest.raises(TensordError, match="does not know"):
        pipeline.run({"zone": [5]})


CLUSTERS = KMeans(3, n_init=1, random_state=0).fit(SAMPLE)
ON_NUMBERS = {
    "rbf_kernel": lambda df: rbf_kernel(df, POINTS, 0.3),
    "polynomial_kernel": lambda df: pairwise.polynomial_kernel(df.to_numpy(), POINTS, degree=2),
    "cosine_similarity": lambda df: pairwise.cosine_similarity(df, POINTS),
    "euclidean_distances": lambda df: pairwise.euclidean_distances(df, POINTS).min(axis=1),
    "pairwise_distances": lambda df: pairwise.pairwise_distances(df, POINTS, "manhattan"),
    "haversine_distances": lambda df: pairwise.haversine_distances(np.radians(df[["a", "b"]]), POINTS[:, :2]),
    "KMeans": lambda df: np.column_stack([CLUSTERS.predict(df), CLUSTERS.transform(df)]),
}


@pytest.mark.parametrize("name", ON_NUMBERS)
def test_distances_and_kernels(name):
    check(ON_NUMBERS[name], SAMPLE, FRESH, exact=False)


@pytest.mark.parametrize("options", [{}, {"weights": "distance"}, {"algorithm": "brute"}, {"p": 1, "n_neighbors": 4}])
def test_nearest_neighbours(options):
    voter = make_pipeline(preprocessing.StandardScaler(), KNeighborsClassifier(**options)).fit(SAMPLE, LABELS)
    got = exported(voter, SAMPLE, outputs=["predict", "predict_proba"]).run(FRESH)
    assert list(got["predict"]) == list(voter.predict(FRESH))
    np.testing.assert_allclose(got["predict_proba"], voter.predict_proba(FRESH), 1e-12)
    regressor = KNeighborsRegressor(**options).fit(SAMPLE, SAMPLE.a**2)
    np.testing.assert_allclose(exported(regressor, SAMPLE).run(FRESH)["predict"], regressor.predict(FRESH), 1e-12)


def test_a_tie_among_neighbours_is_refused_only_where_it_decides():
    places = pd.DataFrame({"x": [0.0, 2.0, 4.0, 9.0]})
    pipeline = exported(KNeighborsRegressor(1).fit(places, [5.0, 5.0, 7.0, 8.0]), places)
    assert pipeline.run({"x": [1.0]})["predict"].tolist() == [5.0]
    with pytest.raises(TensordError, match="tie"):
        pipeline.run({"x": [3.0]})


def test_a_kernel_of_coordinates_before_trees():
    """Far from the origin the library's own formula loses digits."""
    places, fresh = (rows[["a", "b"]] / 20 + [40.7, -74.0] for rows in (SAMPLE, FRESH))
    near = preprocessing.FunctionTransformer(lambda x: rbf_kernel(x, places.to_numpy()[:3], gamma=500.0))
    model = make_pipeline(near, DecisionTreeRegressor(max_depth=3, random_state=0)).fit(places, SAMPLE.c)
    got = exported(model, places, outputs=["predict"]).run(fresh)["predict"]
    np.testing.assert_array_equal(got, model.predict(fresh))
