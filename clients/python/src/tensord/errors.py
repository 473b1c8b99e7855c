"""What a call raises when the server refuses it, or cannot be reached."""


class TensordError(Exception):
    """`code` is the server's, or "unreachable"; `at` is a JSON Pointer; `status` is 0 if there was no reply."""

    def __init__(self, message: str, code: str = "", at: str = "", status: int = 0) -> None:
        super().__init__(message)
        self.code, self.at, self.status = code, at, status
