"""What each of XGBoost's objectives makes of the margins."""

from tensord._export.models import links
from tensord._export.predictors.xgboost import exponentials
from tensord._graph import Value, op
from tensord.errors import ExportError

_PLAIN = [
    "reg:squarederror",
    "reg:linear",
    "reg:squaredlogerror",
    "reg:pseudohubererror",
    "reg:absoluteerror",
    "reg:quantileerror",
    "binary:logitraw",
    "rank:pairwise",
    "rank:ndcg",
    "rank:map",
]
_LOWEST_LOGIT = -88.7  # XGBoost's sigmoid stops here, so that no probability is 0


def linked(margins: Value, objective: str) -> Value:
    if objective in _PLAIN:
        return margins
    exp, sigmoid, softmax = links.exp, links.sigmoid, links.softmax
    if margins.graph.needs_bits and exponentials.have_library_bits():
        exp, sigmoid, softmax = exponentials.exp, exponentials.sigmoid, exponentials.softmax
    if objective in ("binary:logistic", "reg:logistic"):
        return sigmoid(op("Max", margins, _LOWEST_LOGIT))
    if objective in ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft"):
        return exp(margins)
    if objective == "binary:hinge":
        return (margins > 0).cast("float32")
    if objective == "multi:softprob":
        return softmax(margins)
    if objective == "multi:softmax":
        return op("ArgMax", margins, axis=1, keepdims=False).seamless().cast("float32")
    raise ExportError(f"tensord does not know the objective {objective!r}")
