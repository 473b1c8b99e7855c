"""TextVectorization."""

from typing import Any

from keras import layers

from tensord._export.keras.lookups import lookup
from tensord._export.keras.registry import converts
from tensord._export.keras.tensor import Tensor
from tensord._export.registry import refuse_option
from tensord._graph import Value, op
from tensord.errors import ExportError

_OPTIONS = """encoding idf_weights max_tokens ngrams output_mode output_sequence_length pad_to_max_tokens ragged sparse
    split standardize vocabulary vocabulary_size"""
_AWKWARD_TEXTS = ["", " \t\n", "It's A-OK, (really)_!", "ÉCOLE école\u00a0Straße\u2019s\x1cend"]


@converts(layers.TextVectorization, options=_OPTIONS)
def text_vectorization(layer: Any, x: Tensor) -> Tensor:
    config = layer.get_config()
    for option in ("standardize", "split"):
        if callable(config[option]):
            raise refuse_option(option, config[option], "a callable cannot be exported")
    if x.dtype != "string":
        raise ExportError(f"its input is {x.dtype}, not text")
    x.offer([*_AWKWARD_TEXTS, *layer.get_vocabulary()])

    tokens = _split(x.holding(_standardize(x.elements, config["standardize"])), config["split"])
    if config["ngrams"] is not None:
        tokens = _ngrams(tokens, config["ngrams"])
    # The mask is the empty string, which no split gives.
    encoded = lookup(layer._lookup_layer, tokens, may_hold_mask=config["split"] is None)
    if config["output_mode"] != "int":
        return encoded
    return _fit_length(encoded, config["output_sequence_length"], ragged=config["ragged"])


def _standardize(texts: Value, how: str | None) -> Value:
    if how in ("lower", "lower_and_strip_punctuation"):
        texts = op("StringCase", texts, mode="lower", ascii=True)
    if how in ("strip_punctuation", "lower_and_strip_punctuation"):
        texts = op("RegexReplace", texts, pattern="[[:punct:]]", rewrite="")
    return texts


def _split(texts: Tensor, how: str | None) -> Tensor:
    if how is None:
        return texts
    texts = texts.squeezed()
    if not texts.is_vector:
        raise refuse_option("split", how, "the input must have one text in a row")
    if how == "character":
        return Tensor(op("RegexFindAll", texts.elements, pattern="(?s)."))
    return Tensor(op("Tokenize", texts.elements))


def _ngrams(tokens: Tensor, ngrams: int | tuple[int, ...]) -> Tensor:
    if tokens.is_vector:
        raise refuse_option("ngrams", ngrams, "without a split, Keras joins the texts of neighbouring rows")
    widths = list(range(1, ngrams + 1) if isinstance(ngrams, int) else ngrams)
    if widths == list(range(widths[0], widths[-1] + 1)):
        return Tensor(op("NGrams", tokens.value, min_n=widths[0], max_n=widths[-1]))
    return Tensor(op("SequenceConcat", *(op("NGrams", tokens.value, min_n=width) for width in widths)))


def _fit_length(ids: Tensor, length: int | None, *, ragged: bool) -> Tensor:
    if length is None:
        if ids.ragged and not ragged:
            why = "Keras pads to the longest text of each batch; set a length, or ragged=True"
            raise refuse_option("output_sequence_length", length, why)
        return ids
    if ids.is_vector:
        raise refuse_option("output_sequence_length", length, "without a split, Keras cuts the batch to that length")
    if ragged:
        return Tensor(op("SequenceSlice", ids.value, end=length))
    return Tensor(op("SequencePad", ids.value, max_length=length, padding="post", truncating="post"))
