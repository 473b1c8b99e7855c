"""What the engine says of a pipeline and of an operator, as at GET /v1/pipelines/NAME and GET /v1/ops/NAME."""

from typing import Any, Literal, TypedDict

_Place = TypedDict("_Place", {"from": str}, total=False)


class Port(TypedDict):
    """A pipeline's input or output."""

    name: str
    dtype: str
    ragged: bool


class Declaration(Port, _Place, total=False):
    shape: list[int]
    default: Any
    optional: bool
    optional_in_records: bool
    range: list[float]  # a server hides it
    unit: str
    steps_unit: str
    time: Literal["naive", "zoned", "duration"]
    bare_numbers: bool
    default_for_null: bool


class _Extras(TypedDict, total=False):
    metadata: Any  # the file's own JSON
    warnings: list[str]  # only in process


class PipelineDescription(_Extras):
    name: str
    version: str
    extra_fields: Literal["ignore", "error"]
    row_wise: bool
    inputs: list[Declaration]
    outputs: list[Port]


class OperatorPort(TypedDict):
    name: str


class OperatorInput(OperatorPort):
    dtypes: list[str]
    optional: bool
    variadic: bool
    ragged: bool


class OperatorArg(OperatorPort):
    type: str
    required: bool


class OperatorDescription(TypedDict):
    name: str
    subject: str
    rows: str
    approximate: bool
    inputs: list[OperatorInput]
    args: list[OperatorArg]
    outputs: list[OperatorPort]
