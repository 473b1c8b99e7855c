"""Exports a function of a column on tame rows, and holds each hostile row against the function itself."""

import numpy as np
import pandas as pd
import pytest
import tensord

from tests.support.export import exported

TAME_TEXTS = ["Reed, Mr. Alex 12", "a-b, c. 3 d", "Aho, Miss. Eve 7 a"]
TEXTS = [
    *TAME_TEXTS,
    *("", " ", "a", "A", "-", ",", ",,", "a,b,,c", " a  b\tc \n", "a\u00a0b\x1cc\u3000", "x\r\ny\n\nz\x85", "a\n"),
    *("ΟΔΟΣ ΔΣ'Δ Σ", "İSTANBUL İi", "straße ßa", "ǆa ǅa ǄA", "ﬁn ŉa", "o'neil mc-DONALD", "Title Case", "ʰa ªb"),
    *("café 12 é3 4é", "日本 語", "😀 a😀", "٣ ²½", "aaa aaaa", "the THE The cat", "+5", "-5", "007", "a\\b.c*"),
]


def _raises(function, row):
    try:
        function(row)
    except Exception:
        return True
    return False


def check_rows(function, tame, rows, *, exact=True, may_refuse=()):
    """Where the function raises, the pipeline must refuse. It may also refuse the rows listed, by their position."""
    pipeline = exported(function, tame)
    for position in range(len(rows)):
        row = rows.iloc[[position]].reset_index(drop=True)
        batch = pd.concat([row, tame], ignore_index=True)
        if _raises(function, batch):
            with pytest.raises(tensord.TensordError):
                pipeline.run(row)
            continue
        try:
            [got] = pipeline.run(row).values()
        except tensord.TensordError:
            if position in may_refuse:
                continue
            raise
        got, want = np.asarray(got)[0], np.asarray(function(batch))[0]
        if np.asarray(got).dtype.kind == "f":
            want = np.where(pd.isna(want), np.nan, want).astype(float)
        if exact:
            np.testing.assert_array_equal(got, want, repr(row.iloc[0].tolist()))
        else:
            np.testing.assert_allclose(got, want, 1e-12, err_msg=repr(row.iloc[0].tolist()))
