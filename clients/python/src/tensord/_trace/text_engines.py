"""Whether pandas gives a pattern to Arrow's RE2 or to Python's `re`.

That depends on pandas' version, the dtype, the arguments, and even on whether the batch has a line feed or text beyond
ASCII. So pandas is asked: it makes the call on each kind of text, and Arrow's kernels are watched.
"""

import contextlib
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pandas as pd

from tensord._graph import Value, op, require
from tensord._graph.patterns import to_re2, with_cases_apart
from tensord._trace.cells import Cells, is_gap

_KERNELS = (
    *("match_substring", "match_substring_regex", "count_substring_regex"),
    *("replace_substring_regex", "extract_regex"),
)
_watching = threading.Lock()


class ArrowCall(NamedTuple):
    pattern: str
    """In RE2's syntax, with its flags."""
    ignores_case: bool
    takes_any_character: bool = True
    """If not, a batch with text beyond ASCII goes to Python."""
    takes_line_feeds: bool = True

    @property
    def is_certain(self) -> bool:
        return self.takes_any_character and self.takes_line_feeds

    @property
    def reads_as_in_python(self) -> bool:
        """Whether both engines surely find the same first match, in the text that Arrow is given."""
        folds_case = self.ignores_case or re.search(r"\(\?[a-zA-Z]*i", self.pattern)
        return not (folds_case and self.takes_any_character) and not re.search(r"\[:|\{,|\{0\d|,0\d", self.pattern)


def is_arrow(dtype: Any) -> bool:
    return str(getattr(dtype, "storage", "")).startswith("pyarrow")


@contextlib.contextmanager
def _watched_kernels() -> Iterator[list[ArrowCall]]:
    import pyarrow.compute

    calls: list[ArrowCall] = []
    thread = threading.get_ident()

    def watched(name: str, kernel: Any) -> Any:
        def call(texts: Any, pattern: str, *args: Any, **options: Any) -> Any:
            is_line_feed_test = name == "match_substring" and "ignore_case" not in options
            if threading.get_ident() == thread and not is_line_feed_test:
                source = with_cases_apart(pattern) if name.endswith("regex") else to_re2(re.escape(pattern))
                ignores_case = options.get("ignore_case", False)
                calls.append(ArrowCall("(?i)" * ignores_case + source, ignores_case))
            return kernel(texts, pattern, *args, **options)

        return call

    with _watching:
        kernels = {name: getattr(pyarrow.compute, name) for name in _KERNELS}
        vars(pyarrow.compute).update({name: watched(name, kernel) for name, kernel in kernels.items()})
        try:
            yield calls
        finally:
            vars(pyarrow.compute).update(kernels)


def arrow_call(dtype: Any, use: Callable[[Any], object]) -> ArrowCall | None:
    """What Arrow is given when `use` is called on a column's `.str`; None if Python does the work."""
    if not is_arrow(dtype):
        return None

    def call_on(text: str) -> ArrowCall | None:
        # The call has worked on the sample. If it fails on this text, the choice of an engine has still been made.
        with _watched_kernels() as calls, warnings.catch_warnings(), contextlib.suppress(re.error, ValueError):
            warnings.simplefilter("ignore")
            use(pd.Series([text], dtype=dtype).str)
        return calls[-1] if calls else None

    call = call_on("a")
    return call and call._replace(takes_any_character=bool(call_on("\xe9")), takes_line_feeds=bool(call_on("\n")))


def by_either(
    text: Value,
    call: ArrowCall | None,
    python: Callable[[], Value],
    arrow: Callable[[str], Value],
    *,
    alike: bool = True,
) -> Value:
    """The value from pandas' engine. `alike` says that the two do the same with the same first matches.

    Where other rows decide the engine, a row has a value only if both give it.
    """
    if call is None:
        return python()
    if call.is_certain:
        return arrow(call.pattern)
    result = python()
    if alike and call.reads_as_in_python:
        return result
    others = r"\x{80}-\x{10ffff}" * (not call.takes_any_character) + r"\n" * (not call.takes_line_feeds)
    is_pythons = ~op("RegexFullMatch", text, pattern=f"[^{others}]*") | is_gap(Cells(text))
    message = (
        "pandas gives this text one value or another, by the other rows of its batch, which decide between Arrow's "
        "patterns and Python's: call astype(object) before .str"
    )
    return require(result, is_pythons | result.equals(arrow(call.pattern)), message)
