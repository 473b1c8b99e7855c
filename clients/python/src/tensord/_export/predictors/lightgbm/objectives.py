"""What each of LightGBM's objectives makes of the scores."""

from tensord._export.models.links import exp, sigmoid, softmax
from tensord._graph import Value, op
from tensord.errors import ExportError

_PLAIN = ("regression", "regression_l1", "huber", "fair", "quantile", "mape", "lambdarank", "rank_xendcg", "custom")


def linked(scores: Value, objective: str, slope: float | None) -> Value:
    """`objective` is the model's line, as in "binary sigmoid:1". `slope` stands for its sigmoid, if it is given."""
    name, *words = objective.split() or ["custom"]
    options = dict(word.partition(":")[::2] for word in words)
    if name in _PLAIN:
        return scores * abs(scores) if "sqrt" in options else scores
    if name in ("binary", "multiclassova"):
        slope = slope or float(options["sigmoid"])
        return sigmoid(scores if slope == 1 else scores * slope)
    if name in ("poisson", "gamma", "tweedie"):
        return exp(scores)
    if name == "multiclass":
        return softmax(scores)
    if name == "cross_entropy":
        return sigmoid(scores)
    if name == "cross_entropy_lambda":
        return op("Log1p", exp(scores))
    raise ExportError(f"tensord does not know the objective {name!r}")
