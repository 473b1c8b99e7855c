"""Models that give each class a log likelihood: naive Bayes, QDA and Gaussian mixtures."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn import mixture, naive_bayes
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from tensord._export.models.labels import best_label
from tensord._export.models.links import exp, softmax
from tensord._export.models.products import product
from tensord._export.models.registry import Methods, predicts
from tensord._export.sklearn.numbers import in_place, row_sums
from tensord._export.sklearn.operands import promoted, validated, validated_matrix
from tensord._graph import Sparse, Table, Value, op, require


def _log_of_total(logs: Value) -> Value:
    """[B,1]: `logsumexp` of each row."""
    return op("ReduceMax", logs, axes=[1]) - op("ReduceMax", op("LogSoftmax", logs, axis=1), axes=[1])


def _posterior(logs: Value, classes: Any) -> Methods:
    # The library rounds the logarithm of the total, which in a long text shows beside a softmax.
    return {"predict": lambda: best_label(logs, classes), "predict_proba": lambda: exp(logs - _log_of_total(logs))}


def discriminant_methods(logs: Value, classes: Any) -> Methods:
    def decision_function() -> Value:
        return op("Gather", logs, 1, axis=1) - op("Gather", logs, 0, axis=1) if len(classes) == 2 else logs

    return {
        "predict": lambda: best_label(logs, classes),
        "predict_proba": lambda: softmax(logs),
        "decision_function": decision_function,
    }


@predicts(naive_bayes.MultinomialNB)
def multinomial(fitted: Any, x: Table) -> Methods:
    logs = product(validated(x), fitted.feature_log_prob_.T)
    return _posterior(promoted("Add", logs, fitted.class_log_prior_), fitted.classes_)


@predicts(naive_bayes.ComplementNB)
def complement(fitted: Any, x: Table) -> Methods:
    return _posterior(product(validated(x), fitted.feature_log_prob_.T), fitted.classes_)


@predicts(naive_bayes.BernoulliNB)
def bernoulli(fitted: Any, x: Table) -> Methods:
    features = validated(x) if fitted.binarize is None else _binarized(x, fitted.binarize)
    absent = np.log(1 - np.exp(fitted.feature_log_prob_))
    logs = product(features, (fitted.feature_log_prob_ - absent).T)
    return _posterior(in_place("Add", logs, fitted.class_log_prior_ + absent.sum(axis=1)), fitted.classes_)


def _binarized(x: Table, threshold: float) -> Value | Sparse:
    def ones(cells: Value) -> Value:
        dtype = np.result_type(np.zeros(1, cells.dtype), threshold, 0.0)
        return (cells.cast(dtype) > threshold).cast(cells.dtype)

    for position in range(x.width if x.sources else 0):
        x.offer(position, [threshold])
    features = validated(x)
    if isinstance(features, Sparse):
        return Sparse(features.indices, ones(features.values), features.width)
    return ones(features)


@predicts(naive_bayes.CategoricalNB)
def categorical(fitted: Any, x: Table) -> Methods:
    counts = np.array([table.shape[1] for table in fitted.feature_log_prob_])
    for position, count in enumerate(counts.tolist()):
        x.offer(position, [0, count - 1])
    codes = validated_matrix(x).cast("int64")
    codes = require(codes, (codes >= 0) & (codes < counts), "a category is negative, or above those of the fit")
    terms = op("Gather", np.concatenate(fitted.feature_log_prob_, axis=1).T, codes + (np.cumsum(counts) - counts))
    logs = op("ReduceSum", terms.cast("float64"), axes=[1], keepdims=False)
    return _posterior(logs + fitted.class_log_prior_, fitted.classes_)


@predicts(naive_bayes.GaussianNB)
def gaussian(fitted: Any, x: Table) -> Methods:
    features, logs = validated_matrix(x), []
    with np.errstate(divide="ignore"):
        for prior, means, variances in zip(fitted.class_prior_, fitted.theta_, fitted.var_, strict=True):
            offsets = promoted("Sub", features, means)
            spread = row_sums(promoted("Div", offsets * offsets, variances))
            likelihood = promoted("Add", spread * -0.5, -0.5 * np.sum(np.log(2 * np.pi * variances)))
            logs.append(promoted("Add", likelihood, np.log(prior)))
    return _posterior(op("Concat", *logs, axis=1), fitted.classes_)


def _squared_lengths(whitened: list[Value]) -> Value:
    """[B,C], from each class's [B,K]."""
    return op("Concat", *(row_sums(offsets * offsets) for offsets in whitened), axis=1)


@predicts(QuadraticDiscriminantAnalysis)
def quadratic_discriminant(fitted: Any, x: Table) -> Methods:
    features = validated_matrix(x)
    whitened = [
        product(promoted("Sub", features, mean), rotation * scaling**-0.5)
        for mean, rotation, scaling in zip(fitted.means_, fitted.rotations_, fitted.scalings_, strict=True)
    ]
    volumes = np.array([np.sum(np.log(scaling)) for scaling in fitted.scalings_])
    likelihoods = promoted("Add", _squared_lengths(whitened), volumes) * -0.5
    with np.errstate(divide="ignore"):
        return discriminant_methods(promoted("Add", likelihoods, np.log(fitted.priors_)), fitted.classes_)


@predicts(mixture.GaussianMixture, mixture.BayesianGaussianMixture)
def gaussian_mixture(fitted: Any, x: Table) -> Methods:
    features, means, factors = validated_matrix(x), fitted.means_, fitted.precisions_cholesky_
    if fitted.covariance_type == "tied":
        factors = [factors] * len(means)
    whitened = []
    for mean, factor in zip(means, factors, strict=True):
        offsets = promoted("Sub", features, mean)
        whitened.append(product(offsets, factor) if np.ndim(factor) == 2 else promoted("Mul", offsets, factor))
    # At its own mean, a component's logarithm is just the terms that do not depend on the row.
    peaks = np.diagonal(fitted._estimate_weighted_log_prob(means))
    logs = promoted("Add", _squared_lengths(whitened) * -0.5, peaks)
    return {**_posterior(logs, np.arange(len(means))), "score_samples": lambda: _log_of_total(logs)}
