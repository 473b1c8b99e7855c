"""Columns that pandas takes from the values of each batch, as `get_dummies` does.

One placeholder column stands for all of them. It travels with its frame like any column, and no step can read it.
A `reindex`, or the like, puts real columns in its place. Code that instead expects the columns to be there, as a fitted
step does, works only on a batch that has every category: it is traced again, with the whole sample as that batch.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tensord._graph import Graph, Input, Table, Value, require
from tensord._trace.integers import upstream
from tensord._trace.memory import replaced
from tensord._trace.stand_in import StandIn, stand_in
from tensord.errors import ExportError

UNFIXED = (
    "get_dummies looks across rows here: its columns are the values that the batch happens to have. Fix them first, "
    "with reindex(columns=the_training_columns, fill_value=0), or give the column a pandas.CategoricalDtype"
)
_NOT_FITTED = ("", "FunctionTransformer", "Pipeline", "ColumnTransformer", "FeatureUnion")


@dataclass
class Openness:
    """Of one graph."""

    sample_is_batch: bool = False
    may_need_sample: bool = False
    """There are open columns, and nothing has shown that no batch would mend them."""
    families: int = 0
    refusal: str = UNFIXED
    """With the line that made the last of them."""
    guards: list[Value] = field(default_factory=list)
    """Each refuses the categories that the sample lacks."""


def openness(graph: Graph) -> Openness:
    """It lies on the graph, and so goes when that does."""
    state: Openness = vars(graph).setdefault("_openness", Openness())
    return state


@dataclass(frozen=True)
class Family:
    """The dummies of one column."""

    mark: str
    """Takes a category's place in the placeholder's label."""
    is_on: Callable[[Any], Value | None]
    """The dummy of a category, given as itself or as its text; None if it is not to be had."""
    is_known: Callable[[], Value]
    """Whether a record has only categories that the example has."""
    drops_first: bool = False


@dataclass(eq=False)
class Placeholder(Input):
    family: Family | None = None
    unfilled: Value | None = None
    """In place of a family: one dummy, which is NaN in a batch that lacks its category."""


def placeholder(graph: Graph, dtype: str, family: Family | None = None, unfilled: Value | None = None) -> Value:
    declared = Placeholder("dummies", dtype, problem=UNFIXED, family=family, unfilled=unfilled)
    return Value(graph, declared, dtype, (), False, "dummies", np.array(False))


def placeholders(table: Table) -> dict[int, Placeholder]:
    found: dict[int, Placeholder] = {}
    position = 0
    for part in table.parts:
        if isinstance(part.block, Value) and isinstance(part.block.origin, Placeholder):
            found |= dict.fromkeys(range(position, position + len(part.positions)), part.block.origin)
        position += len(part.positions)
    return found


def closed(x: StandIn) -> StandIn:
    """With just the sample's categories, for where all the columns are taken as they are."""
    found = placeholders(x.table)
    if not found:
        return x
    families = [held.family for held in found.values() if held.family]
    state, kept = openness(x.table.graph), [i for i in range(x.table.width) if i not in found]
    if not state.sample_is_batch or len(families) < len(found) or not kept:
        raise ExportError(UNFIXED)
    table = x.table.select(kept)
    last = table.column(table.width - 1)
    for family in families:
        last = require(last, family.is_known(), "get_dummies would give this category a column that the fit lacks")
    state.guards.append(last)
    return stand_in(x.example.iloc[:, kept], replaced(table, [table.width - 1], Table.of(last)))


def check_fixed_by_fit(graph: Graph) -> None:
    """The sample's categories are the right ones only if a fitted step, which checks its columns, takes them."""
    guards = openness(graph).guards
    fitted = upstream(x for step in graph.steps.values() if step.maker not in _NOT_FITTED for x in step.outputs)
    if not fitted.issuperset(guards):
        raise ExportError(openness(graph).refusal)
