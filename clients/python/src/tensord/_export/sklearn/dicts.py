"""Vectorizers of records. A pipeline declares its inputs, so the sample must show what each key holds."""

from __future__ import annotations

import numbers
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from sklearn.feature_extraction import DictVectorizer, FeatureHasher

from tensord._export.inputs import Records
from tensord._export.registry import converts, refuse_option
from tensord._export.sklearn.hashing import hashed_rows, number_dtype
from tensord._graph import GAP, Sparse, Table, Value, op, ops
from tensord._trace import absent
from tensord.errors import ExportError

TEXT_KINDS = ("string", "list")
_ABSENT = absent.MARKS["float64"]  # stands for an absent number where 0 cannot


@converts(DictVectorizer, options="dtype separator sort sparse")
def dict_vectorizer(fitted: DictVectorizer, x: Records | Table) -> Sparse:
    if isinstance(x, Table) and isinstance(x.example, list) and isinstance(x.example[0], dict):
        return _of_columns(fitted, x)
    records, dtype, width = _records(x), number_dtype(fitted.dtype), len(fitted.vocabulary_)
    kinds = _kinds(records)
    number_feature_ids, text_feature_ids = _features_by_key(fitted, records, kinds)

    # An entry at the feature id `width` stands for no feature.
    feature_ids, weights = [], []
    if number_feature_ids:
        if records.graph.stores_zeros and fitted.sparse:
            values, is_absent = _given_numbers(records, number_feature_ids, dtype)
        else:
            values = _numbers(records, {key: kinds.get(key, "float") for key in number_feature_ids}, dtype)
            is_absent = values.equals(0)
        feature_ids.append(op("Where", is_absent, width, np.array(list(number_feature_ids.values()))))
        weights.append(values)
    ids_of_texts = []
    for key, feature_id_of in text_feature_ids.items():
        texts = _texts(records, key, kinds[key], feature_id_of)
        entry = op("Lookup", texts, np.array(list(feature_id_of), object), oov_position="last")
        ids_of_texts.append(op("Gather", np.array([*feature_id_of.values(), width]), entry))
    if ids_of_texts:
        feature_ids.append(_joined(ids_of_texts))
        weights.append((feature_ids[-1] < width).cast(dtype))
    return _summed(feature_ids, weights, dtype, width)


def _of_columns(fitted: DictVectorizer, x: Table) -> Sparse:
    """Dicts in a function. A gap in text is None or NaN there, which counts as a number under the column's name."""
    _check_keys(fitted, x)
    dtype, width = number_dtype(fitted.dtype), len(fitted.vocabulary_)
    feature_ids, weights = [], []
    for position, key in enumerate(x.example[0]):
        column, own = x.column(position), fitted.vocabulary_.get(key, width)
        if column.ragged:
            raise ExportError(f"the column {key!r} holds lists: give the sample itself as a list of dicts")
        if column.dtype == "string":
            prefix = f"{key}{fitted.separator}"
            known = {
                str(name)[len(prefix) :]: i for name, i in fitted.vocabulary_.items() if str(name).startswith(prefix)
            }
            x.offer(position, known)
            entry = op("Lookup", column, np.array([*known, GAP], object), oov_position="last")
            ids = op("Gather", np.array([*known.values(), own, width]), entry)
            weight = op("Gather", np.array([1.0] * len(known) + [np.nan if own < width else 0, 0]), entry).cast(dtype)
        elif own < width:
            is_absent = absent.where_absent(column)
            weight = (column if is_absent is None else op("Where", is_absent, 0, column)).cast(dtype)
            ids = op("Where", weight.equals(0), np.int64(own if x.graph.stores_zeros and fitted.sparse else width), own)
        else:
            continue
        is_absent = absent.where_absent(column)
        feature_ids.append(ids if is_absent is None else op("Where", is_absent, np.int64(width), ids))
        weights.append(weight)
    stacked = [[op("Stack", *columns, axis=1)] if columns else [] for columns in (feature_ids, weights)]
    return _summed(stacked[0], stacked[1], dtype, width)


def _check_keys(fitted: DictVectorizer, x: Table) -> None:
    """The caller's own records may have any key that the fit saw."""
    columns = {key: x.column(position) for position, key in enumerate(x.example[0])}
    if not any(map(absent.is_field, columns.values())):
        return
    prefixes = tuple(f"{key}{fitted.separator}" for key, column in columns.items() if column.dtype == "string")
    for name in fitted.vocabulary_:
        if name in columns and absent.is_unclear(columns[name]):
            raise ExportError(f"the key {name!r} holds None, which a pipeline cannot tell from an absent key")
        if name not in columns and not str(name).startswith(prefixes):
            raise ExportError(f"no key of the sample gives the feature {name!r}: add a record that has it")


def _summed(feature_ids: list[Value], weights: list[Value], dtype: str, width: int) -> Sparse:
    if not feature_ids:
        raise ExportError("it has no feature")

    feature_id = _joined(feature_ids)
    is_feature = feature_id < width
    weight = _joined(weights).cast("int64" if dtype == "bool" else dtype)
    indices, sums = ops("SequenceCount", 2, *(op("SequenceFilter", part, is_feature) for part in (feature_id, weight)))
    return Sparse(indices, sums.cast(dtype), width)


@converts(FeatureHasher, options="alternate_sign dtype input_type n_features")
def feature_hasher(fitted: FeatureHasher, x: Records | Table) -> Sparse:
    if fitted.input_type == "pair":
        raise refuse_option("input_type", "pair", "no input holds pairs of a name and a value: use 'dict' or 'string'")
    if fitted.input_type == "dict":
        return _hash_records(fitted, _records(x))
    if isinstance(x, Records) or set(x.dtypes) != {"string"} or (x.names is not None and not x.is_vector):
        raise refuse_option("input_type", "string", "the sample must be lists of strings")
    return _hashed(fitted, x.column(0) if x.is_vector else x.matrix(), None)


def _hash_records(fitted: FeatureHasher, records: Records) -> Sparse:
    kinds = _kinds(records)
    # A key that one record alone has is the sign of an open set of keys, such as words.
    for key, count in Counter(key for record in records.sample for key in record).items():
        if count == 1:
            raise ExportError(
                f"the key {key!r} is in only one record of the sample, so other records may have keys that it lacks, "
                "and a pipeline reads only declared keys: show every key twice, or use input_type='string'"
            )

    records.graph.needs_every_field = True
    terms, weights = [], []
    number_kinds = {key: kind for key, kind in kinds.items() if kind not in TEXT_KINDS}
    if number_kinds:
        values = _numbers(records, number_kinds, "float64")
        terms.append(op("Where", values.equals(0), GAP, np.array(list(number_kinds), object)))
        weights.append(values)
    if text_keys := [key for key in kinds if key not in number_kinds]:
        texts = op("Stack", *(records.field(key, "string", default=GAP) for key in text_keys), axis=1)
        terms.append(op("StringConcat", np.array([f"{key}=" for key in text_keys], object), texts))
        weights.append((~texts.equals(GAP)).cast("float64"))
    if not terms:
        raise ExportError("the sample has no key")

    return _hashed(fitted, _joined(terms), _joined(weights))


def _hashed(fitted: FeatureHasher, terms: Value, weights: Value | None) -> Sparse:
    return hashed_rows(terms, weights, fitted.n_features, fitted.alternate_sign, fitted.dtype)


def _joined(parts: list[Value]) -> Value:
    return parts[0] if len(parts) == 1 else op("SequenceConcat", *parts)


def _records(x: Records | Table) -> Records:
    if not isinstance(x, Records):
        raise ExportError("its input must be the sample itself, as a list of dicts")
    return x


def _kinds(records: Records) -> dict[str, str]:
    """What each key holds in the sample: string, list, bool, integer or float."""
    found = defaultdict(set)
    for record in records.sample:
        for key, value in record.items():
            found[_checked_key(key)].add(_kind(key, value))
    for key, kinds in found.items():
        if kinds == {"integer", "float"}:
            kinds.remove("integer")
        if len(kinds) > 1:
            raise ExportError(f"the key {key!r} holds {' and '.join(sorted(kinds))} values, but an input has one type")
    return {key: kind for key, (kind,) in found.items()}


def _kind(key: str, value: object) -> str:
    if isinstance(value, str):
        return "string"
    if isinstance(value, (bool, np.bool_)):
        return "bool"
    if isinstance(value, numbers.Real):
        return "integer" if isinstance(value, numbers.Integral) else "float"
    if isinstance(value, Iterable) and not isinstance(value, (Mapping, bytes)):
        return "list"
    if value is None:
        raise ExportError(f"the key {key!r} holds None, which a pipeline cannot tell from an absent key: leave it out")
    raise ExportError(f"the key {key!r} holds a {type(value).__name__}, not a string, a list of them or a number")


def _checked_key(key: object) -> str:
    if not isinstance(key, str):
        raise ExportError(f"the key {key!r} is not a string, as the fields of a record are")
    return key


def _features_by_key(
    fitted: DictVectorizer, records: Records, kinds: Mapping[str, str]
) -> tuple[dict[str, int], dict[str, dict[str, int]]]:
    """The feature id of each key that holds a number; and for each that holds text, the feature id of each text.

    The fit keeps only names, and `a=b` may be the text b under the key a, or a key of its own. If the sample has not
    shown such a name, it is taken for text, provided that the sample has every key that the names call for.
    """
    number_feature_ids: dict[str, int] = {}
    text_feature_ids: dict[str, dict[str, int]] = defaultdict(dict)
    prefixes = {key: key + fitted.separator for key, kind in kinds.items() if kind in TEXT_KINDS}
    for name, feature_id in fitted.vocabulary_.items():
        if _checked_key(name) in prefixes:
            raise ExportError(f"the key {name!r} holds text in the sample, but the fit also saw numbers or None there")
        owners = [key for key, prefix in prefixes.items() if name.startswith(prefix)]
        for key in owners:
            text_feature_ids[key][name.removeprefix(prefixes[key])] = feature_id
        if name in kinds or not owners:
            number_feature_ids[name] = feature_id

    if lacking := [key for key in number_feature_ids if key not in kinds]:
        shown = set(fitted.transform(records.sample).nonzero()[1])
        for name, feature_id in fitted.vocabulary_.items():
            if fitted.separator in name and name not in kinds and feature_id not in shown:
                raise ExportError(
                    f"the sample lacks keys that the fit saw, so it does not tell where the feature {name!r} "
                    f"comes from: add a record that gives {lacking[0]!r}"
                )
    return number_feature_ids, text_feature_ids


def _numbers(records: Records, kinds: Mapping[str, str], dtype: str) -> Value:
    """The keys' numbers as [B,K]. An absent key is 0, and a null NaN."""
    columns = []
    for key, kind in kinds.items():
        if kind == "bool":
            column = records.field(key, "bool", default=False, default_for_null=False)
        else:
            is_long = kind == "integer" and dtype in ("int64", "uint64")  # which float64 would round
            column = records.field(key, dtype if is_long else "float64", default=0, default_for_null=False)
            Table.of(column).offer(0, [1])  # so that the proof knows a key that the sample lacks for a number
        columns.append(column)
    if len({column.dtype for column in columns}) > 1:
        shared = "float64" if dtype not in ("int64", "uint64") else dtype
        columns = [column.cast(shared) for column in columns]
    return op("Stack", *columns, axis=1).cast(dtype)


def _given_numbers(records: Records, keys: Iterable[str], dtype: str) -> tuple[Value, Value]:
    """The same, and where a key is absent."""
    columns = [records.field(key, "float64", default=_ABSENT, default_for_null=False) for key in keys]
    for column in columns:
        Table.of(column).offer(0, [1])
    values = op("Stack", *columns, axis=1)
    is_absent = values.equals(_ABSENT).seamless()  # which keeps the proof from sending it as a number
    return op("Where", is_absent, 0.0, values).cast(dtype), is_absent


def _texts(records: Records, key: str, kind: str, known: Iterable[str]) -> Value:
    """The key's strings as sequences."""
    if kind == "list":
        return records.field(key, "string", ragged=True, default=[])
    text = records.field(key, "string", default=GAP)
    Table.of(text).offer(0, known)
    return op("Unsqueeze", text, [1])
