"""The text vectorizers and TfidfTransformer against scikit-learn."""

import io
import random

import numpy as np
import pandas as pd
import pytest
import tensord
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.pipeline import make_pipeline

from tests.support.export import check, exported

WORDS = "the and of a I free Free CALL now "
WORDS += "caf\u00e9 cafe\u0301 \ufb01n \u039f\u0394\u039f\u03a3 \u0130z x\u00b2 42 it's a_b"
BETWEEN = [" ", " ", " ", ", ", "  ", "\t", "\u00a0", "\n\n", "-", "\U0001f600"]
RANDOM = random.Random(2)
TEXTS = [
    "".join(RANDOM.choice(WORDS.split(" ")) + RANDOM.choice(BETWEEN) for _ in range(RANDOM.randrange(25)))
    for _ in range(120)
]
SAMPLE = TEXTS[:20]
COUNTS = np.random.default_rng(3).poisson(0.7, (40, 9))


@pytest.mark.parametrize(
    "vectorizer",
    [
        CountVectorizer(),
        CountVectorizer(lowercase=False, strip_accents="ascii", binary=True, dtype=np.float32),
        CountVectorizer(stop_words="english", ngram_range=(2, 3), max_features=30, dtype=bool),
        CountVectorizer(stop_words=["free"], vocabulary=["now", "free", "absent", "call"], dtype=np.uint8),
        CountVectorizer(vocabulary={"free call": 1, "the": 0}, ngram_range=(1, 2)),
        CountVectorizer(analyzer="char", ngram_range=(1, 3), strip_accents="unicode"),
        CountVectorizer(token_pattern=r"[^\s,]+"),
        CountVectorizer(token_pattern=r"\b[a-z]{3,}\b"),
        CountVectorizer(token_pattern=r"\b([^\W\d])\w*?e?\b"),
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, stop_words="english", strip_accents="unicode"),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), dtype=np.float32),
        TfidfVectorizer(norm="l1", smooth_idf=False, binary=True),
        TfidfVectorizer(norm=None, use_idf=False),
        HashingVectorizer(n_features=1024),
        HashingVectorizer(n_features=3, norm=None, dtype=np.int32),
        HashingVectorizer(n_features=3, binary=True, norm="l1", dtype=np.float32),
        HashingVectorizer(n_features=1000, alternate_sign=False, stop_words="english", dtype=np.int64),
        HashingVectorizer(n_features=7, analyzer="char_wb", norm=None, dtype=bool),
        make_pipeline(HashingVectorizer(n_features=5, norm=None), TfidfTransformer()),
        make_pipeline(CountVectorizer(dtype=np.float32), TfidfTransformer(norm="l1")),
    ],
    ids=lambda vectorizer: "".join(repr(vectorizer).split()),
)
def test_vectorizers(vectorizer):
    check(vectorizer.fit(SAMPLE), SAMPLE, TEXTS)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_sublinear_counts(dtype):
    check(TfidfVectorizer(sublinear_tf=True, dtype=dtype).fit(SAMPLE), SAMPLE, TEXTS, exact=False)


def test_a_column_of_a_frame():
    frame = pd.DataFrame({"body": TEXTS, "size": np.arange(len(TEXTS), dtype=float)})
    columns = make_column_transformer((TfidfVectorizer(), "body"), remainder="passthrough", sparse_threshold=1)
    check(columns.fit(frame[:20]), frame[:20], frame)


@pytest.mark.parametrize(("fitted_on", "given"), [("int64", "int64"), ("float32", "float32"), ("float64", "float32")])
def test_transformer_on_dense_counts(fitted_on, given):
    check(TfidfTransformer().fit(COUNTS.astype(fitted_on)), COUNTS[:20].astype(given), COUNTS.astype(given))


def test_cancelled_signs_stay_as_zeros():
    vectorizer = HashingVectorizer(n_features=2, norm=None)
    expected = sparse.csr_array(vectorizer.transform(TEXTS))
    assert (expected.data == 0).any()
    values = exported(vectorizer, SAMPLE).run({"x": TEXTS})["values"]
    assert values.tolist() == [row.tolist() for row in np.split(expected.data, expected.indptr[1:-1])]


@pytest.mark.parametrize("count", [np.nan, np.inf, -1.0])
def test_transformer_refuses_what_the_library_does(count):
    transformer, bad = TfidfTransformer(sublinear_tf=True).fit(COUNTS), np.full((1, 9), count)
    with pytest.raises(ValueError, match=r"NaN|infinity"), np.errstate(invalid="ignore"):
        transformer.transform(bad)
    pipeline = exported(transformer, COUNTS.astype(float))
    with pytest.raises(tensord.TensordError, match="NaN or infinity"):
        pipeline.run({"x": bad})


@pytest.mark.parametrize(
    "options",
    [
        {"token_pattern": r"\w+(?=a)"},
        {"ngram_range": (0, 2)},
        {"dtype": np.complex128},
    ],
    ids=lambda options: next(iter(options)),
)
def test_refused_by_name(tmp_path, options):
    vectorizer = CountVectorizer().fit(SAMPLE).set_params(**options)
    with pytest.raises(tensord.ExportError, match=next(iter(options))):
        tensord.export(vectorizer, SAMPLE, tmp_path / "refused.json")


def test_a_token_pattern_that_looks_around():
    texts = ["#free, call #me", "me, #you,#free", "", "##"]
    check(CountVectorizer(token_pattern=r"(?<=#)\w+(?=,)").fit(texts), texts, ["#you, #free #me,", "you,"])


def test_files_are_refused(tmp_path):
    (tmp_path / "a.txt").write_text("free call")
    for kind, document in ("filename", str(tmp_path / "a.txt")), ("file", io.StringIO("free call")):
        with pytest.raises(tensord.ExportError, match=f"input='{kind}'"):
            tensord.export(HashingVectorizer(input=kind), [document], tmp_path / "refused.json")
