"""What a call raises when it is refused, or the server cannot be reached; and what an export raises."""

import re

# How messages start that are about one record, or one row of an input.
_ROW = re.compile(r"(?:record |records\[|row (?=\d+ of input )|inputs\.\w+\[|inputs\.\w+: a value in row )(\d+)")
_ROW_POINTER = re.compile(r"(?:/records|/inputs/\w+|)/(\d+)(?=/|$)")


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
        self.code, self.at, self.status, self.step, self.line = code, at, status, step, line
        self.record = int(named[1]) if record is None and (named := _ROW.match(message)) else record

    def after_rows(self, count: int) -> "TensordError":
        """The same error for a table in which `count` rows come before the batch that raised it."""
        if self.record is None:
            return self

        def moved(pattern: re.Pattern[str], text: str) -> str:
            found = pattern.match(text)
            return f"{text[: found.start(1)]}{int(found[1]) + count}{text[found.end(1) :]}" if found else text

        message, at = moved(_ROW, str(self)), moved(_ROW_POINTER, self.at)
        return TensordError(message, self.code, at, self.status, self.record + count)


def engine_error(message: bytes, code: str, at: bytes, status: int, *facts: int) -> TensordError:
    """Called by the native module, whose text may quote bytes that are not UTF-8."""
    record, step, line = (None if fact < 0 else fact for fact in facts)
    return TensordError(message.decode(errors="replace"), code, at.decode(errors="replace"), status, record, step, line)


class ExportError(Exception):
    """Something cannot be exported, or proved equal. `steps` is the path to the step at fault, outermost first."""

    def __init__(self, reason: str, steps: tuple[str, ...] = ()) -> None:
        super().__init__(reason, steps)
        self.reason, self.steps = reason, steps

    def __str__(self) -> str:
        return f"step {' > '.join(self.steps)}: {self.reason}" if self.steps else self.reason

    def within(self, step: str) -> "ExportError":
        """The same error, as seen from the step that holds the one at fault."""
        return ExportError(self.reason, (step, *self.steps))
