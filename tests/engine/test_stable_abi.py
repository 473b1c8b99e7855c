"""A wheel is tagged for Python 3.10, whichever release's headers built it."""

import re
from pathlib import Path

# From 3.13 on, a format with # calls a function that older releases refuse it in. From 3.12 on, Py_RETURN_NONE and its
# kin take no reference, which older releases need.
UNPORTABLE = re.compile(r'"[^"\s]*[suyzUZt]#[^"\s]*"|Py_RETURN_\w+')


def test_the_module_uses_nothing_that_newer_headers_break():
    sources = list((Path(__file__).parents[2] / "clients/python/native").glob("*.[ch]"))
    assert sources
    assert [(source.name, found) for source in sources for found in UNPORTABLE.findall(source.read_text())] == []
