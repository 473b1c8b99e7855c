"""Tables that are long enough for the quick cutter and the batches of floats, with odd cells among the usual ones."""

import csv
import io

import numpy as np
import pyarrow as pa
import pytest
import tensord
from tensord._backfill import text

from tests.support.pipelines import write_pipeline

DTYPES = {"wide": "float64", "narrow": "float32", "word": "string", "count": "int64"}
BAD_FLOATS = ["1.2.3", "1-2", "--1", "-", "1/2", "1.5x", "1.-5", "1./"]
ODD_FLOATS = ["-0", "-0.0", "007.5", "1.", ".5", "-.5", "1e5", "2.5E-3", " 1.5", "9007199254740993.0", "0." + "3" * 30]
ODD_WORDS = ['say "a"', '"', "a,b", "a\nb", "a\r\n\nb", "\n", " a", "x" * 150, "é"]


def random_float(rng):
    if rng.random() < 0.05:
        return str(rng.choice(ODD_FLOATS + BAD_FLOATS))
    whole, fraction = (str(rng.integers(10 ** rng.integers(1, 18))) for _ in range(2))
    return rng.choice(["", "-"]) + rng.choice([repr(rng.random()), whole, f"{whole}.{fraction}", f"0.00{fraction}"])


def random_row(rng):
    word = str(rng.choice(ODD_WORDS)) if rng.random() < 0.2 else "word"
    return [random_float(rng), "unread, too", random_float(rng), word, "x" if rng.random() < 0.02 else "7"]


@pytest.mark.parametrize(
    ("quoting", "line_end", "most_rows"),
    [(csv.QUOTE_MINIMAL, "\n", 5000), (csv.QUOTE_MINIMAL, "\r\n", 37), (csv.QUOTE_ALL, "\n", 200)],
)
def test_values_and_bad_rows_are_those_that_python_finds(quoting, line_end, most_rows, rng, tmp_path):
    inputs = {name: {"dtype": dtype, "shape": [-1]} for name, dtype in DTYPES.items()}
    write_pipeline(tmp_path, "echo", row_wise=True, inputs=inputs, steps=[], outputs=[*inputs])
    rows, content = [random_row(rng) for _ in range(2000)], io.StringIO()
    writer = csv.writer(content, quoting=quoting, lineterminator=line_end)
    for row in [["wide", "note", "narrow", "word", "count"], *rows]:
        writer.writerow(row)
        if rng.random() < 0.003:
            content.write(rng.choice(["\n", "  \n", "\r"]))
    (tmp_path / "in.csv").write_bytes(content.getvalue().encode())

    source = text.TextSource(tensord.load(tmp_path / "echo.json"), tmp_path / "in.csv", [], b",")
    done = [task() for task in source.tasks(lambda: most_rows)]
    assert all(len(outcome.good_rows) + len(outcome.rejects) <= most_rows for outcome in done)
    written = content.getvalue().encode()
    pieces = list(source._pieces(lambda: most_rows))
    starts = len(written) - np.cumsum([len(piece) for piece, _, _ in reversed(pieces)])[::-1]
    lines = [len(written[:start].replace(b"\r\r\n", b"\n").splitlines()) + 1 for start in starts]
    assert [line for _, _, line in pieces] == lines
    bad = [number for number, row in enumerate(rows) if {row[0], row[2]} & {*BAD_FLOATS} or row[4] == "x"]
    assert [reject[0] for outcome in done for reject in outcome.rejects] == bad
    wide, _, narrow, words, _ = zip(*(row for number, row in enumerate(rows) if number not in bad), strict=True)
    good = pa.Table.from_batches([outcome.good_rows for outcome in done])
    assert good["word"].to_pylist() == list(words)
    assert good["wide"].to_numpy().tobytes() == np.array([*map(float, wide)]).tobytes()
    assert good["narrow"].to_numpy().tobytes() == np.array([*map(float, narrow)], np.float32).tobytes()


def test_a_quote_inside_a_cell_joins_no_rows_at_any_place_in_a_block(tmp_path):
    inputs = {"word": {"dtype": "string", "shape": [-1]}}
    write_pipeline(tmp_path, "echo", row_wise=True, inputs=inputs, steps=[], outputs=["word"])
    pipeline = tensord.load(tmp_path / "echo.json")
    for length in range(1, 140):
        words = ["a" * length + '"', "b", 'c"', *["d"] * 40]
        (tmp_path / "in.csv").write_text("word,note\n" + "".join(f'{word},"e"\n' for word in words))
        done = [task() for task in text.TextSource(pipeline, tmp_path / "in.csv", [], b",").tasks(lambda: 2)]
        assert [outcome.good_rows["word"].to_pylist() for outcome in done] == [
            words[i : i + 2] for i in range(0, 43, 2)
        ]
