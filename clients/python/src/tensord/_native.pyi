from collections.abc import Callable
from typing import Any

import pyarrow as pa

from tensord._arrays.libraries import Array
from tensord.errors import Rejection

class Loaded:
    """Stands for a capsule that owns a pipeline."""

def load(path: bytes, /) -> Loaded: ...
def load_files(*files: tuple[bytes, bytes]) -> Loaded:
    """Each is a name and its content. The first is the pipeline's own."""

def narrow(pipeline: object, labels: tuple[bytes, ...], /) -> Loaded:
    """The same pipeline with only these outputs. It borrows from `pipeline`, which must outlive it."""

def files_of(pipeline: Loaded, /) -> list[tuple[bytes, bytes]]: ...
def describe(pipeline: Loaded, /) -> bytes:
    """JSON, as GET /v1/pipelines/NAME, with "warnings"."""

def operators() -> bytes:
    """JSON, as GET /v1/ops."""

def run(
    pipeline: Loaded | None,
    arrays: list[tuple[str, Array, Array | None]],
    body: bytes,
    is_table: bool,
    transforms: bool = False,
    first_record: int = 0,
    rejected: list[Rejection] | None = None,
    /,
) -> Any:
    """Takes a Request's parts. With `transforms`, it passes over unread fields, and gives Arrow's capsules.

    Records are numbered from `first_record`. If `rejected` is a list, bad records are skipped and added to it.
    """

def run_csv(pipeline: Loaded, text: bytes, rejected: list[Rejection] | None, /) -> Any:
    """Runs on a table with a header, as the server reads text/csv."""

def run_plain(pipeline: Loaded, columns: object, /) -> dict[str, Any] | None:
    """None unless it gets a dict of columns that are plain, as native/inputs.h has it, and the run succeeds."""

def run_arrow(
    pipeline: Loaded, schema: object, batch: object, transforms: bool, first_record: int, rejected: list[Rejection] | None, /
) -> Any:
    """The same for Arrow's capsules."""

def only_batch(stream: object, /) -> tuple[object, object] | None:
    """Arrow's capsules, from that of a stream, which is spent. None unless it gives exactly one batch."""

def json_text(value: object, is_wanted: Callable[[str], bool], text_of_other: Callable[[object], str], /) -> str:
    """A member that is not wanted becomes null. It leaves all but the commonest values to `text_of_other`."""

def pack_strings(items: tuple[str | bytes, ...], /) -> bytes: ...
def unpack_strings(packed: bytes, count: int, /) -> list[str | bytes]: ...

_Gathered = tuple[Array, Array | None] | None

def gather_items(items: list[Any], nan_is_null: bool, /) -> _Gathered:
    """Values and their nulls. None unless the items, None aside, are all bool, all int64, all float or all Unicode.

    With `nan_is_null`, a NaN among items that are not floats counts as None.
    """

def gather_fields(
    records: list[Any], labels: tuple[Any, ...], wanted: tuple[bool, ...], nan_is_null: tuple[bool, ...], /
) -> list[tuple[_Gathered, bool]] | None:
    """The same for each wanted field, and whether some record lacks it, which shows as a null.

    None if a record is no dict, or has another field.
    """

class Reader:
    """Stands for a capsule that knows a text's header. core/job/pieces.h describes its use."""

# Arrow's capsules of the good rows; each bad one's number, code, reason and text; each input's defaults; whether a row
# had an input; the work; for each kept field of a text, the three buffers of an Arrow string array; the inputs found.
_Done = tuple[
    tuple[object, object], list[tuple[int, str, str, str]], list[int], bool, int, list[tuple[bytes, ...]], list[int]
]
_Partition = tuple[tuple[str, str | None], ...]

def open_text(
    pipeline: Loaded, head: bytes, is_whole: bool, separator: bytes, keep: tuple[str, ...], partition: _Partition, /
) -> tuple[Reader, int, int]:
    """No separator means JSON Lines. Also gives the byte and the line at which the records start."""

def cut_text(
    reader: Reader, text: pa.Buffer, start: int, line: int, most_records: int, is_last: bool, /
) -> tuple[int, int, int] | None:
    """Where the whole records from `start` end, their number, and their lines; None if there are none."""

def survey(reader: Reader, piece: pa.Buffer, first_record: int, first_line: int, /) -> list[list[str]]:
    """For each kept field, the kinds of its values."""

def backfill_text(reader: Reader, piece: pa.Buffer, first_record: int, first_line: int, /) -> _Done: ...
def backfill_batch(pipeline: Loaded, schema: object, batch: object, first_record: int, /) -> _Done: ...
def usable_cores() -> int:
    """Those that the process may run on, or fewer if its container has a quota."""

def json_rows(
    schema: object, batch: object, positions: list[int], prefixes: list[str], written: list[list[str] | None], /
) -> list[str]:
    """In braces, each column's prefix and cell. `written` has the cells at the positions, or None for a column of
    text or of floats or signed integers of 32 or 64 bits. Raises UnicodeDecodeError if such text is not UTF-8."""

def has_fixed_outputs(pipeline: object, /) -> bool:
    """Whether the declarations alone give each output's sizes, but for its rows and their lengths."""

def may_read(pipeline: Loaded, column: str, /) -> bool:
    """False if a column of this name makes no difference where unread ones are passed over."""
