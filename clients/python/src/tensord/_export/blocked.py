"""Goes on past a step that cannot be exported, so that one refusal names every such step."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from tensord._export.features import as_inputs, as_rows
from tensord._export.inputs import Records
from tensord._export.registry import INSPECTOR, library_answer
from tensord._graph import Table
from tensord.errors import ExportError

Result = TypeVar("Result")


class Blocked:
    """Collects the errors of steps, and raises them together at the end of its block."""

    def __init__(self) -> None:
        self._errors: list[ExportError] = []

    def __enter__(self) -> "Blocked":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trail: object) -> None:
        """Any other error after the first may be due to the stand-ins alone, so it only ends the search."""
        if self._errors and (error is None or isinstance(error, Exception)):
            joined = ExportError.of_all(self._errors)
            raise joined from joined.__cause__

    def attempt(self, convert: Callable[[], Result]) -> Result | None:
        try:
            return convert()
        except ExportError as error:
            self._errors.append(error)
            if INSPECTOR.get():  # which looks for the first
                raise
            return None

    def past(self, convert: Callable[[], Table | Records], step: Any, x: Table | Records) -> Table | Records:
        """The step's columns or, if it is blocked, new inputs like those that the library makes of `x`."""
        result = self.attempt(convert)
        if result is not None:
            return result
        answer = library_answer(step.transform, x.example)
        inputs = as_inputs(as_rows(answer))
        return replace(inputs, example=answer) if isinstance(inputs, Table) else inputs
