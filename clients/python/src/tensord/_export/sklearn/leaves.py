"""A forest's leaves as features."""

from dataclasses import replace

from sklearn.ensemble import RandomTreesEmbedding

from tensord._export.models.registry import predictions
from tensord._export.registry import convert, converts, library_answer
from tensord._graph import Table


@converts(
    RandomTreesEmbedding,
    options="max_depth max_leaf_nodes min_impurity_decrease min_samples_leaf min_samples_split "
    "min_weight_fraction_leaf n_estimators n_jobs random_state sparse_output verbose warm_start",
)
def random_trees_embedding(fitted: RandomTreesEmbedding, x: Table) -> Table:
    leaves = Table.of(predictions(fitted, x, ["apply"])["apply"])
    return convert(fitted.one_hot_encoder_, replace(leaves, example=library_answer(fitted.apply, x.example)))
