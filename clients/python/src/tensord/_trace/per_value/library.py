"""Imports the modules that fill the tables of `calls`."""

from tensord._trace.per_value import formats, maths, moments, patterns, texts, urls, words

__all__ = ["formats", "maths", "moments", "patterns", "texts", "urls", "words"]
