"""A progress bar, on a terminal only."""

import datetime
import sys
import time

BAR_WIDTH = 24
SECONDS_BETWEEN_DRAWS = 0.1
CLEAR_LINE = "\r\x1b[K"


class Progress:
    def __init__(self) -> None:
        self._is_shown = sys.stderr.isatty()
        self._start = self._next_draw = time.monotonic()

    def show(self, share: float, rows: int) -> None:
        now = time.monotonic()
        if not self._is_shown or now < self._next_draw or share <= 0:
            return
        self._next_draw = now + SECONDS_BETWEEN_DRAWS
        left = datetime.timedelta(seconds=round((now - self._start) * (1 - share) / share))
        bar = "#" * int(share * BAR_WIDTH)
        self._draw(f"[{bar:{BAR_WIDTH}}] {share:4.0%}  {rows:,} rows  {left} left")

    def close(self) -> None:
        if self._is_shown:
            self._draw("")

    @staticmethod
    def _draw(line: str) -> None:
        print(CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
