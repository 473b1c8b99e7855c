"""Models that choose the nearest of some centres."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.cluster import BisectingKMeans, KMeans, MiniBatchKMeans
from sklearn.neighbors import NearestCentroid

from tensord._arrays.exact import Array
from tensord._export.models.labels import best_label
from tensord._export.models.products import product
from tensord._export.models.registry import Methods, predicts
from tensord._export.predictors.sklearn.bayes import discriminant_methods
from tensord._export.sklearn.kernels import manhattan_distances, squared_distances
from tensord._export.sklearn.operands import WIDE_FLOATS, promoted, validated, validated_matrix
from tensord._graph import Sparse, Table, Value, op


def _nearness(features: Value | Sparse, centers: Array) -> Value:
    """[B,N]: minus the squared distances, but for a term that a row's all share."""
    return promoted("Sub", product(features, 2 * centers.T), np.square(centers).sum(axis=1))


@predicts(KMeans, MiniBatchKMeans)
def k_means(fitted: Any, x: Table) -> Methods:
    centers = fitted.cluster_centers_
    return {"predict": lambda: best_label(_nearness(validated(x, WIDE_FLOATS), centers), np.arange(len(centers)))}


@predicts(BisectingKMeans)
def bisecting_k_means(fitted: Any, x: Table) -> Methods:
    features = validated(x, WIDE_FLOATS)

    def label(node: Any) -> Any:
        if node.left is None:
            return np.int32(node.label)
        centers = np.stack([node.left.center, node.right.center]) + getattr(fitted, "_X_mean", 0)
        goes_right = best_label(_nearness(features, centers), [False, True])
        return op("Where", goes_right, label(node.right), label(node.left))

    def predict() -> Value:
        root = fitted._bisecting_tree
        if root.left is None:
            return best_label(_nearness(features, fitted.cluster_centers_), [root.label])
        labels: Value = label(root)
        return labels

    return {"predict": predict}


@predicts(NearestCentroid)
def nearest_centroid(fitted: Any, x: Table) -> Methods:
    centers, deviations = fitted.centroids_.astype(np.float64), fitted.within_class_std_dev_
    scales = np.where(deviations == 0, 1, deviations)
    scaled, scaled_centers = validated_matrix(x, np.float64) / scales, centers / scales
    if fitted.metric == "euclidean":
        squares = squared_distances(scaled, scaled_centers)
        nearness = _nearness(validated(x, np.float64), centers)
    else:
        distances = manhattan_distances(scaled, scaled_centers)
        squares, nearness = distances * distances, -manhattan_distances(validated_matrix(x, np.float64), centers)
    methods = discriminant_methods(2 * np.log(fitted.class_prior_) - squares, fitted.classes_)
    if not np.isclose(fitted.class_prior_, 1 / len(centers)).all():
        return methods
    return {**methods, "predict": lambda: best_label(nearness, fitted.classes_)}
