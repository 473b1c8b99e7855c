"""Which columns of a table a pipeline reads."""

from tensord._engine.pipeline import Pipeline
from tensord._values.json_rows import record_places


def fields_read(pipeline: Pipeline) -> set[str]:
    """The top-level names that can give an input: for `/user/age`, both `user` and `user.age`."""
    return set(record_places(pipeline.description).members)
