"""From scores to probabilities and means. Each result has the dtype of its scores."""

from tensord._graph import Value, op


def sigmoid(scores: Value) -> Value:
    return op("Sigmoid", scores)


def softmax(scores: Value) -> Value:
    """Of each row of [B,C]."""
    return op("Softmax", scores, axis=1)


def exp(scores: Value) -> Value:
    return op("Exp", scores)


def as_vector(scores: Value) -> Value:
    """[B], from [B] or [B,1]."""
    return op("Squeeze", scores, axes=[1]) if scores.shape else scores


def two_columns(second: Value) -> Value:
    """[B,2], from the second class's probability, which is [B] or [B,1]."""
    if second.shape:
        return op("Concat", 1 - second, second, axis=1)
    return op("Stack", 1 - second, second, axis=1)


def shares(weights: Value) -> Value:
    """Each row of [B,C], divided by its sum."""
    return weights / op("ReduceSum", weights, axes=[1]).approximate()
