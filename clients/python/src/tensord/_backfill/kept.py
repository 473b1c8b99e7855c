"""One type for a kept column, that holds its values from every file, and that other libraries can read back."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pyarrow as pa

from tensord._arrays.extensions import METADATA_KEY, NAME_KEY
from tensord._backfill.source import BackfillError


def with_fields(kind: pa.DataType, fields: list[pa.Field]) -> pa.DataType:
    """A struct, a map or a list like `kind`, of other fields."""
    if pa.types.is_struct(kind):
        return pa.struct(fields)
    if pa.types.is_map(kind):
        return pa.map_(*fields[0].type)
    if pa.types.is_large_list(kind):
        return pa.large_list(fields[0])
    return pa.list_(fields[0], getattr(kind, "list_size", -1))


def _decoded(kind: pa.DataType, frees_sizes: bool) -> pa.DataType:
    """With no dictionary, at any depth, and with no view, which pyarrow can neither unify nor filter."""
    if pa.types.is_dictionary(kind):
        return _decoded(kind.value_type, frees_sizes)
    fields = [field.with_type(_decoded(field.type, frees_sizes)) for field in map(kind.field, range(kind.num_fields))]
    if fields:
        return pa.list_(fields[0]) if frees_sizes and pa.types.is_fixed_size_list(kind) else with_fields(kind, fields)
    if pa.types.is_string_view(kind):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(kind) else kind


def _extension_of(field: pa.Field) -> dict[bytes, bytes]:
    """A type that is not registered lies in the field's metadata."""
    return {key: value for key, value in (field.metadata or {}).items() if key in (NAME_KEY, METADATA_KEY)}


def common_field(
    name: str, fields: dict[Path, pa.Field | None], categories: Callable[[Path], Sequence[object]]
) -> pa.Field:
    """A file that lacks the column has None."""
    given = {path: field for path, field in fields.items() if field is not None and field.type != pa.null()}
    extension = next(map(_extension_of, given.values()), {})
    common = pa.schema({name: pa.null()})
    for path, field in given.items():
        if _extension_of(field) != extension:
            raise BackfillError(f"--keep: {path} differs from the files before it: {name} has another extension type")
        # pyarrow writes a null among lists of a fixed size, but does not read it.
        own = pa.schema({name: _decoded(field.type, frees_sizes=len(given) < len(fields))})
        try:
            common = pa.unify_schemas([common, own], promote_options="permissive")
        except pa.ArrowException as error:
            raise BackfillError(f"--keep: {path} differs from the files before it: {error}") from error
    kind = common.types[0]
    if given and all(pa.types.is_dictionary(field.type) for field in given.values()):
        # Together the files may have more categories than their own indices count, and in no one order.
        is_ordered = all(field.type.ordered for field in given.values())
        is_ordered = is_ordered and len({tuple(categories(path)) for path in given} - {()}) < 2
        kind = pa.dictionary(pa.int32(), kind, is_ordered)
    return pa.field(name, kind, metadata=extension or None)
