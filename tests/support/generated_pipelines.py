"""Random nested scikit-learn pipelines, exported on a few tame rows and compared with the library on hostile ones."""

import random
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse
import sklearn
import tensord
from sklearn import decomposition, feature_selection, impute
from sklearn import preprocessing as pre
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction import text
from sklearn.pipeline import make_pipeline, make_union

from tests.support.export import features

TRAINING_ROWS, SAMPLE_ROWS = 40, 5
WORDS = ["red", "Fish", "blue", "café", "old", "BOAT", "the", "a", "42", "it's"]
ODD_TEXTS = ["", " ", "never seen", "RED\u00a0fish", "İstanbul ΟΔΟΣ ﬁsh", "cafe\u0301 東京 🙂", "nan", "red\r\nred_red"]
ODD_FLOATS = [np.nan, np.inf, 0.0, -0.0, -1.0, 1e-30, 5e-324, 1e6, -1e6, 1e15, 1e30]
ODD_INTEGERS = [0, -1, 1000, 2**24 + 1, 2**53 + 1, 1234567890123456789, 2**63 - 1, -(2**63)]
DOUBT = "within rounding of an edge"
BOUNDS = {"float32": 1e-6, "float64": 1e-12}


def training_rows(chance):
    rng, count = np.random.default_rng(chance.getrandbits(32)), TRAINING_ROWS
    makers = [
        lambda: rng.gamma(7, 5.5, count).round(),
        lambda: rng.normal(size=count),
        lambda: rng.lognormal(2, 1, count).round(2),
        lambda: rng.integers(1, 6, count).astype(float),
        lambda: np.where(rng.random(count) < 0.2, np.nan, rng.normal(50, 9, count).round(1)),
        lambda: rng.gamma(3, 2, count).round(1).astype(np.float32),
        lambda: rng.integers(1, 90, count),
        lambda: rng.integers(0, 9, count).astype(chance.choice(["int32", "int16", "uint8"])),
    ]
    columns = {f"n{i}": chance.choice(makers)() for i in range(chance.randint(1, 3))}
    columns["kind"] = rng.choice(["a", "b", "B", "c d", "é"], count, p=[0.4, 0.3, 0.15, 0.1, 0.05])
    columns["note"] = [" ".join(rng.choice(WORDS, rng.integers(1, 6))) for _ in range(count)]
    return pd.DataFrame(columns)


def number_step(chance):
    def one(*options):
        return chance.choice(options)

    def flag():
        return one(True, False)

    makers = [
        lambda: pre.StandardScaler(with_mean=flag(), with_std=flag()),
        lambda: pre.MinMaxScaler(one((0, 1), (-1, 3)), clip=flag()),
        lambda: pre.RobustScaler(with_centering=flag(), unit_variance=flag()),
        pre.MaxAbsScaler,
        lambda: pre.Normalizer(one("l1", "l2", "max")),
        lambda: impute.SimpleImputer(strategy=one("mean", "median", "most_frequent", "constant"), add_indicator=flag()),
        lambda: pre.PowerTransformer(one("yeo-johnson", "yeo-johnson", "box-cox"), standardize=flag()),
        lambda: pre.QuantileTransformer(n_quantiles=one(5, 20, 40), output_distribution=one("uniform", "normal")),
        lambda: pre.KBinsDiscretizer(
            one(2, 5, 8), encode=one("ordinal", "onehot", "onehot-dense"), strategy=one("quantile", "uniform")
        ),
        lambda: pre.Binarizer(threshold=one(0.0, 0.5, 1.0, 3.0)),
        lambda: pre.PolynomialFeatures(2, interaction_only=flag(), include_bias=flag()),
        lambda: pre.SplineTransformer(
            one(3, 5),
            one(0, 1, 3),
            knots=one("uniform", "quantile"),
            extrapolation=one("constant", "linear", "continue", "periodic"),
        ),
        lambda: pre.FunctionTransformer(one(np.log1p, np.sqrt, np.tanh, np.abs, np.floor)),
        lambda: decomposition.PCA(one(1, 2), whiten=flag(), random_state=0),
        lambda: decomposition.TruncatedSVD(1, random_state=0),
        feature_selection.VarianceThreshold,
        lambda: encoder(chance),
    ]
    return chance.choice(makers)()


def encoder(chance):
    rare = chance.choice([{}, {}, {"min_frequency": 4}, {"max_categories": 3}])
    dtype = chance.choice([np.float64, np.float32, np.int64])
    if chance.random() < 0.4:
        return pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, dtype=dtype, **rare)
    return pre.OneHotEncoder(
        handle_unknown=chance.choice(["ignore", "infrequent_if_exist", "error"]),
        drop=chance.choice([None, "first", "if_binary"]),
        sparse_output=chance.random() < 0.5,
        dtype=dtype,
        **rare,
    )


def vectorizer(chance):
    options = {
        "lowercase": chance.random() < 0.7,
        "ngram_range": chance.choice([(1, 1), (1, 2)]),
        "analyzer": chance.choice(["word", "word", "char", "char_wb"]),
        "strip_accents": chance.choice([None, "unicode", "ascii"]),
        "binary": chance.random() < 0.3,
    }
    makers = [
        lambda: text.CountVectorizer(max_features=12, **options),
        lambda: text.TfidfVectorizer(max_features=12, sublinear_tf=chance.random() < 0.5, **options),
        lambda: text.HashingVectorizer(n_features=16, **options),
    ]
    return chance.choice(makers)()


def number_steps(chance, depth=0):
    def step():
        if depth == 0 and chance.random() < 0.12:
            return make_union(number_steps(chance, 1), number_steps(chance, 1))
        return number_step(chance)

    return make_pipeline(*(step() for _ in range(chance.randint(1, 3 - depth))))


def unfitted(chance, numbers):
    """The transformer, and the columns that it takes."""
    if chance.random() < 0.5:
        return number_steps(chance), numbers
    branches = [("numbers", number_steps(chance), chance.sample(numbers, chance.randint(1, len(numbers))))]
    others = [
        ("kinds", encoder(chance), ["kind"]),
        ("notes", vectorizer(chance), "note"),
        ("kept", "passthrough", numbers[:1]),
    ]
    branches.append(chance.choice(others))
    weights = chance.choice([None, None, {"numbers": 0.5}])
    whole = ColumnTransformer(branches, sparse_threshold=chance.choice([0, 0.3, 1]), transformer_weights=weights)
    return make_pipeline(whole, number_step(chance)) if chance.random() < 0.2 else whole, [*numbers, "kind", "note"]


def fitted_case(chance):
    """Draws again until the library takes the pipeline and its own training rows."""
    while True:
        rows = training_rows(chance)
        transformer, columns = unfitted(chance, [label for label in rows if label not in ("kind", "note")])
        try:
            result = transformer.fit(rows[columns]).transform(rows[columns])
        except Exception:
            continue
        if 0 < result.shape[1] <= 300:
            return transformer, rows[columns]


def fitted_edges(transformer):
    parts = [transformer]
    while parts:
        part = parts.pop()
        for name in "steps", "transformer_list", "transformers_":
            parts += [entry[1] for entry in getattr(part, name, ())]
        for edges in [*getattr(part, "bin_edges_", ()), *(spline.t for spline in getattr(part, "bsplines_", ()))]:
            yield from edges
        yield from np.ravel(getattr(part, "quantiles_", ()))


def hostile_rows(chance, transformer, rows):
    """The training rows, and then some of them again, with one cell changed."""
    edges, changes = list(fitted_edges(transformer)), []
    for label, column in rows.items():
        if column.dtype.kind == "f":
            known = np.array([*column[:4], *chance.sample(edges, min(len(edges), 6))], column.dtype)
            cells = [*ODD_FLOATS, *known, *np.nextafter(known, np.inf), *np.nextafter(known, -np.inf)]
        elif column.dtype.kind in "iu":
            limits = np.iinfo(column.dtype)
            cells = [min(max(cell, limits.min), limits.max) for cell in ODD_INTEGERS]
        else:
            cells = ODD_TEXTS + [np.nan] * (label == "kind")
        changes += [(label, cell) for cell in cells]
    order = [*range(len(rows)), *(chance.randrange(len(rows)) for _ in changes)]
    columns = {label: column.to_numpy()[order] for label, column in rows.items()}
    for row, (label, cell) in enumerate(changes, len(rows)):
        columns[label][row] = cell
    return pd.DataFrame(columns)


def dense(result):
    return result.toarray() if scipy.sparse.issparse(result) else np.asarray(result)


def wrong_cells(got, want, metadata):
    """Those beyond the manual's bound. The first rows are the sample."""
    wrong = (got != want) & ((got == got) | (want == want))
    loose = next(iter(metadata.get("approximate", {}).values()), [])
    loose = np.arange(got.shape[1]) if loose is True else np.array(loose, int)
    if got.dtype.kind == "f" and len(loose):
        bound = BOUNDS.get(next(iter(metadata.get("precision", {}).values()), got.dtype.name), 0.0)
        sizes = np.nan_to_num(np.abs(want[:, loose].astype(float)), posinf=0)
        scales = np.maximum(sizes.max(axis=1, keepdims=True), max(sizes[:SAMPLE_ROWS].max(), 0.01))
        wrong[:, loose] &= ~(np.abs(got - want)[:, loose] <= bound * (sizes + scales))
    return wrong


def judged(transformer, pipeline, rows):
    outputs = pipeline.run(rows, errors="skip")
    refused = [problem["record"] for problem in outputs["rejected"]]
    doubtful = [problem["record"] for problem in outputs["rejected"] if DOUBT in problem["error"]]
    for problem in outputs["rejected"]:
        if problem["record"] < (SAMPLE_ROWS if problem["record"] in doubtful else TRAINING_ROWS):
            return "wrong", f"a training row is refused: {problem}"
    training, served = rows[:TRAINING_ROWS], np.setdiff1d(np.arange(TRAINING_ROWS), refused)
    rows = rows.drop(index=refused)
    try:
        want = dense(transformer.transform(rows.copy()))
    except Exception as error:
        return "wrong", f"a row is accepted where the library raises {error!r}"
    got = features(pipeline, rows)
    if got.shape != want.shape:
        return "wrong", f"the shape is {got.shape} for {want.shape}"
    metadata = pipeline.description["metadata"]
    wrong = wrong_cells(got, want, metadata)
    if wrong[: len(served)].any() and "approximate" in metadata:
        # After PCA, the library can put a training row on one side of an edge in the fit, and on the other later.
        in_fit = dense(sklearn.clone(transformer).fit_transform(training.copy()))[served]
        wrong[: len(served)] &= wrong_cells(got[: len(served)], in_fit, metadata)
    wrong = np.argwhere(wrong)
    if not len(wrong):
        trained = TRAINING_ROWS - len(served)
        return "right", f"{len(doubtful)} rows refused at an edge, {trained} of them training rows" if doubtful else ""
    row, feature = wrong[0]
    cells = {label: column.iloc[row] for label, column in rows.items()}
    return "wrong", f"{len(wrong)} cells; row {row}, {cells}: {got[row, feature]!r} for {want[row, feature]!r}"


def outcome(seed):
    """`right`, `wrong`, `refused` or `crashed`, and what happened."""
    chance = random.Random(seed)
    with warnings.catch_warnings(), np.errstate(all="ignore"), sklearn.config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore")
        transformer, rows = fitted_case(chance)
        try:
            with tempfile.TemporaryDirectory() as folder:
                tensord.export(transformer, rows[:SAMPLE_ROWS], Path(folder, "p.json"))
                pipeline = tensord.load(Path(folder, "p.json"))
            verdict, detail = judged(transformer, pipeline, hostile_rows(chance, transformer, rows))
        except tensord.ExportError as error:
            verdict, detail = "refused", str(error)
        except Exception as error:
            verdict, detail = "crashed", repr(error)
    return verdict, detail and f"{' '.join(repr(transformer).split())} on {rows.dtypes.astype(str).tolist()}: {detail}"
