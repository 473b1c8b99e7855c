"""A statement that prints is left out of a trace only if it can change nothing."""

import io
import logging
import sys

import pandas as pd
import pytest
import tensord

from tests.support.export import exported
from tests.support.row_by_row import check_rows

TAME, ROWS = pd.DataFrame({"a": [0.5, 1.5], "b": [2.0, 4.0]}), pd.DataFrame({"a": [7.0, 1.0], "b": [11.0, 1.0]})


def clean(d):
    d.loc[d.a * d.b == 77, "a"] = 0
    return "cleaned"


class Cleaner:
    info = staticmethod(clean)


display, cleaner = clean, Cleaner()


def in_an_argument(d):
    print(clean(d))
    print(d)
    return d.a


def in_a_method_called_info(d):
    cleaner.info(d)
    print(d.head(), file=sys.stderr)
    return d.a


def in_a_function_called_display(d):
    display(d)
    logging.getLogger().debug("starting")
    print(f"{d.a.mean():.2f}")
    return d.a


@pytest.mark.parametrize("function", [in_an_argument, in_a_method_called_info, in_a_function_called_display])
def test_a_change_on_the_way_is_kept(function):
    check_rows(lambda d: function(d.copy()), TAME, ROWS)


def test_a_print_that_takes_a_column_is_refused():
    def function(d):
        print(d.pop("a"))
        return d.b

    with pytest.raises(tensord.ExportError, match="formatting cannot follow"):
        exported(function, TAME)


def test_a_print_to_a_file_is_refused():
    def written(x):
        file = io.StringIO()
        print("large" if x > 1e300 else "", end="", file=file)
        return len(file.getvalue())

    with pytest.raises(tensord.ExportError, match="print to a file"):
        exported(lambda d: d.a.apply(written), TAME)
