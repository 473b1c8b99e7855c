from typing import Any

class Loaded:
    """Stands for a capsule that owns a pipeline."""

def load(path: bytes, /) -> Loaded: ...
def load_files(*files: tuple[bytes, bytes]) -> Loaded:
    """Each is a name and its content. The first is the pipeline's own."""

def files_of(pipeline: Loaded, /) -> list[tuple[bytes, bytes]]: ...
def describe(pipeline: Loaded, /) -> bytes:
    """JSON, as GET /v1/pipelines/NAME, with "warnings"."""

def operators() -> bytes:
    """JSON, as GET /v1/ops."""

def run(pipeline: Loaded | None, arrays: dict[str, Any], body: bytes, to_arrow: bool, /) -> Any:
    """`body` is a JSON request, or empty. native/inputs.h describes `arrays`, and native/outputs.h the two results."""

def run_plain(pipeline: Loaded, columns: dict[Any, Any], /) -> dict[str, Any] | None:
    """Takes a caller's own dict. None if a column is not plain, as native/inputs.h has it, or if the run fails."""

def run_arrow(pipeline: Loaded, schema: object, batch: object, transforms: bool, /) -> Any:
    """Takes Arrow's capsules. With `transforms`, it passes over unread fields, and gives Arrow's capsules too."""

def transform_csv(pipeline: Loaded, text: bytes, /) -> Any:
    """Reads a table with its header, as the server does, and gives Arrow's capsules."""
