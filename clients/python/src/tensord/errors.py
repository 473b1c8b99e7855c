"""What a call raises when it is refused, or the server cannot be reached; and what an export raises."""

from typing import TypedDict


class _Position(TypedDict, total=False):
    record: int
    step: int
    line: int


class Rejection(_Position):
    """An error as JSON has it. With `errors="skip"`, each bad record gives one."""

    error: str
    code: str
    at: str


class TensordError(Exception):
    """`code` is the server's, or "unreachable"; `at` is a JSON Pointer; `status` is 0 if there was no reply.

    `record` and `step` count from 0, and `line` from 1. Each is None where it does not apply.
    """

    def __init__(
        self,
        message: str,
        code: str = "",
        at: str = "",
        status: int = 0,
        record: int | None = None,
        step: int | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(message)
        self.code, self.at, self.status = code, at, status
        self.record, self.step, self.line = record, step, line

    @classmethod
    def of(cls, problem: Rejection, status: int = 422) -> "TensordError":
        position = problem.get("record"), problem.get("step"), problem.get("line")
        return cls(problem["error"], problem["code"], problem["at"], status, *position)


def engine_error(message: bytes, code: str, at: bytes, status: int, *facts: int) -> TensordError:
    """Called by the native module, whose text may quote bytes that are not UTF-8."""
    record, step, line = (None if fact < 0 else fact for fact in facts)
    return TensordError(message.decode(errors="replace"), code, at.decode(errors="replace"), status, record, step, line)


class ExportError(Exception):
    """Something cannot be exported, or proved equal. `steps` is the path to the step at fault, outermost first.

    Where several steps are blocked, `reason` and `steps` are the first one's, and `others` has the rest.
    """

    def __init__(self, reason: str, steps: tuple[str, ...] = (), others: "tuple[ExportError, ...]" = ()) -> None:
        super().__init__(reason, steps, others)
        self.reason, self.steps, self.others = reason, steps, others

    @staticmethod
    def of_all(errors: "list[ExportError]") -> "ExportError":
        first, *others = [each for error in errors for each in (ExportError(error.reason, error.steps), *error.others)]
        joined = ExportError(first.reason, first.steps, tuple(others))
        joined.__cause__ = errors[0].__cause__
        return joined

    def __str__(self) -> str:
        if not self.others:
            return f"step {' > '.join(self.steps)}: {self.reason}" if self.steps else self.reason
        paths: dict[str, list[str]] = {}
        for error in (self, *self.others):
            paths.setdefault(error.reason, []).append(" > ".join(error.steps))
        items = [f"- step{'s' * (len(alike) > 1)} {', '.join(alike)}: {reason}" for reason, alike in paths.items()]
        return "\n".join([f"{len(self.others) + 1} steps cannot be exported:", *items])

    def within(self, step: str) -> "ExportError":
        """The same error, as seen from the step that holds the one at fault."""
        return ExportError(self.reason, (step, *self.steps), tuple(other.within(step) for other in self.others))
