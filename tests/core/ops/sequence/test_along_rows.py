"""Pools, groups, scans, shifts and windows, against pandas or NumPy on each row, and against exact fractions."""

import itertools
import statistics
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from tests.support.features import random_split, send
from tests.support.formats import SAFETENSORS, from_json, run_op, to_json
from tests.support.tensors import FLOATS, INTEGERS, Ragged, assert_same, random_tensor

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# On both sides of the sorting networks, and of a tile.
LENGTHS = np.array([0, 1, 2, 3, 7, 8, 9, 0, 16, 17, 40, 200, 4500])
TOLERANCES = {"float16": 1e-3, "float32": 1e-6, "float64": 1e-9}
ROLLING_MODES = ["sum", "mean", "min", "max", "std", "count"]
LARGEST = 2**63 - 1


def run(server, op, x, args, **inputs):
    return run_op(server, op, {"x": x, **inputs}, args, "application/json" if is_text(x) else SAFETENSORS)


def is_text(x):
    return x.rows.dtype.kind == "U"


def joined(rows):
    return Ragged(np.concatenate(rows), np.array([len(row) for row in rows]))


def floats(rng, dtype="float64", item=(), odd=(np.nan,)):
    """With ties. Odd values are in every other row, and fill the row of 3."""
    rows = [rng.normal(5, 1, (length, *item)).round(2) for length in LENGTHS]
    for row in rows[::2]:
        chosen = rng.random(row.shape) < 0.3
        row[chosen] = rng.choice(odd, chosen.sum())
    rows[3][:] = odd[0]
    return joined([row.astype(dtype) for row in rows])


def series(row):
    return pd.Series(row, dtype="float64")


def assert_close(got, want, dtype="float64", atol=0):
    got = got.rows if isinstance(got, Ragged) else got
    assert got.dtype == dtype
    np.testing.assert_allclose(got, np.array(want, "float64"), rtol=TOLERANCES[dtype], atol=atol)


POOLS = {
    "sum": ({}, np.sum),
    "mean": ({}, np.mean),
    "sqrtn": ({}, lambda row: row.sum() / np.sqrt(len(row))),
    "min": ({}, np.min),
    "max": ({}, np.max),
    "std": ({}, lambda row: series(row).std(skipna=False)),
    "var": ({"ddof": 2}, lambda row: series(row).var(ddof=2, skipna=False)),
    "median": ({}, np.median),
    "quantile": ({"q": 0.83}, lambda row: np.quantile(row, 0.83)),
    "first": ({}, lambda row: row[0]),
    "last": ({}, lambda row: row[-1]),
    "count": ({}, len),
    "argmax": ({}, np.argmax),
    "argmin": ({}, np.argmin),
}


def pooled(mode, row, skip_nan):
    kept = np.flatnonzero(~np.isnan(row)) if skip_nan else np.arange(len(row))
    if not len(kept):
        return 0 if mode == "count" else -1
    result = POOLS[mode][1](row[kept].astype("float64"))
    return kept[result] if mode.startswith("arg") else result


@pytest.mark.parametrize("mode", POOLS)
def test_pool(server, rng, mode):
    for dtype, item, skip_nan in itertools.product(FLOATS, [(), (3,)], [False, True]):
        x = floats(rng, dtype, item)
        got = run(server, "SequencePool", x, {"mode": mode, "skip_nan": skip_nan, "empty_value": -1, **POOLS[mode][0]})
        columns = [row.T if item else [row] for row in x.sequences()]
        want = np.reshape([[pooled(mode, column, skip_nan) for column in row] for row in columns], (-1, *item))
        if mode in ("count", "argmax", "argmin"):
            assert_same(got, want)
        else:
            assert got.dtype == dtype
            summed = dtype == "float32" and mode in ("sum", "mean", "sqrtn")
            np.testing.assert_allclose(got, want, rtol=1e-5 if summed else TOLERANCES[dtype])


@pytest.mark.parametrize("dtype", ["bool", "string", "int8", "uint64"])
def test_ends_and_counts_of_any_dtype(server, rng, dtype):
    x = random_split(rng, random_tensor(rng, dtype, (60,)))
    for mode, at in [("first", 0), ("last", -1)]:
        want = [row[at] if len(row) else np.zeros((), x.rows.dtype) for row in x.sequences()]
        assert_same(run(server, "SequencePool", x, {"mode": mode, "skip_nan": True}), np.array(want))
    assert_same(run(server, "SequencePool", x, {"mode": "count"}), x.lengths)


def against_the_pivots(count):
    """Distinct values in which the middle of each ninth, at each turn of a selection, is among the least left."""
    values, places, least = np.zeros(count), np.arange(count), itertools.count(-count)
    for _ in range(40):
        gap = len(places) // 9
        samples = places[gap // 2 + gap * np.arange(9)]
        for place in samples[values[samples] == 0]:
            values[place] = next(least)
        pivot = np.median(np.median(values[samples].reshape(3, 3), 1))
        places = places[values[places] > pivot][::-1]
    values[values == 0] = 1.01 ** np.arange((values == 0).sum())
    return values


@pytest.mark.parametrize("q", [0, 0.001, 0.25, 0.5, 0.999, 1])
def test_quantiles_in_any_order(server, rng, q):
    rising = np.arange(3000.0)
    rows = [rng.permutation(length) - 9.5 for length in range(1, 70) for _ in range(5)]
    rows += [rng.normal(size=length) for length in (2047, 2048, 20_000)]
    rows.append(rng.normal(size=4096) + 9 * (np.arange(4096) % 16 == 0))  # a sample of it misleads
    rows += [rising, rising[::-1], np.minimum(rising, rising[::-1]), rising % 2, rising * 0, against_the_pivots(2000)]
    got = run(server, "SequencePool", joined(rows), {"mode": "quantile", "q": q})
    assert_close(got, [np.quantile(row, q) for row in rows])


def test_medians_at_the_ends_of_the_range(server):
    x = joined([[1, np.inf], [np.inf, np.inf], [-np.inf, 2, np.inf], [1.5e308, 1.7e308], [-1.7e308, 1.7e308]])
    assert_close(run(server, "SequencePool", x, {"mode": "median"}), [np.inf, np.inf, 2, 1.6e308, 0])


def hard_rows(rng):
    units = rng.integers(5, size=40) + rng.choice([0, 0.1], 40)
    rows = [1e9 + units, 1e15 + units, np.full(9, 0.1), units * 1e-200, units * 1e200, 1.7e308 - units * 1e300]
    rows += [np.concatenate([units[:3], [huge], units]) for huge in (1e18, -1e100, 1e300)]
    return [*rows, np.concatenate([[1e9], units.repeat(20)]), np.array([1e18, 1, -1e18, 3, 1e18, -1e18, 2])]


def test_deviation_is_exact(server, rng):
    rows = hard_rows(rng)
    got = run(server, "SequencePool", joined(rows), {"mode": "std"})
    assert_close(got, [statistics.stdev(row.tolist()) for row in rows])


@pytest.mark.parametrize("window", [3, 7])
def test_rolling_is_exact(server, rng, window):
    rows = hard_rows(rng)
    windows = [row[max(end - window, 0) : end].tolist() for row in rows for end in range(1, len(row) + 1)]
    sums = [sum(map(Fraction, items)) for items in windows]
    wanted = {
        "sum": [float(total) if total < np.finfo(float).max else np.inf for total in sums],
        "mean": [float(total / len(items)) for total, items in zip(sums, windows, strict=True)],
        "std": [statistics.stdev(items) if len(items) > 1 else np.nan for items in windows],
    }
    for mode, want in wanted.items():
        assert_close(run(server, "SequenceRolling", joined(rows), {"mode": mode, "window": window}), want)


@pytest.mark.parametrize("mode", ROLLING_MODES)
def test_rolling(server, rng, mode):
    for dtype, (window, min_periods) in zip(
        [*FLOATS, *["float64"] * 3], [(1, 1), (4, 2), (3, 0), (16, 16), (4200, 1), (2**31 - 1, 3)], strict=True
    ):
        x = floats(rng, dtype, odd=(np.nan, np.nan, np.inf, -np.inf))
        times = joined([rng.geometric(0.4, length).cumsum() - np.arange(length) - 50 for length in LENGTHS])
        args = {"mode": mode, "window": window, "min_periods": min_periods}
        by_count = [series(row).rolling(window, min_periods) for row in x.sequences()]
        by_time = [
            series(row).set_axis(pd.to_datetime(at, unit="s")).rolling(f"{window}s", min_periods)
            for row, at in zip(x.sequences(), times.sequences(), strict=True)
        ]
        for inputs, rolls in [({}, by_count), ({"times": times}, by_time)]:
            want = np.concatenate([getattr(roll, mode)() for roll in rolls])
            got = run(server, "SequenceRolling", x, args, **inputs)
            assert_close(got, want, dtype, atol=1e-6 * (mode == "std"))  # pandas leaves a trace where 0 is true


def test_rolling_over_all_of_time(server):
    x, times = joined([[1.0, 2, 4, 8]]), joined([[-LARGEST - 1, -2, 0, LARGEST]])
    got = run(server, "SequenceRolling", x, {"mode": "sum", "window": LARGEST}, times=times)
    assert_close(got, [1, 3, 6, 8])


@pytest.mark.parametrize("mode", [mode for mode in POOLS if not mode.startswith("arg")])
def test_group_pool(server, rng, mode):
    x = floats(rng)
    numbers = rng.integers(-20, 20, len(x.rows))
    for keys, skip_nan in [
        (numbers.astype("int8"), False),
        (np.char.add("a rather long key ", numbers.astype(str)), True),
    ]:
        args = {"mode": mode, "skip_nan": skip_nan, "empty_value": -1, **POOLS[mode][0]}
        got = run_op(server, "SequenceGroupPool", {"x": x, "keys": Ragged(keys, LENGTHS)}, args)
        rows = zip(x.sequences(), Ragged(keys, LENGTHS).sequences(), strict=True)
        groups = [group.to_numpy() for row, by in rows for _, group in series(row).groupby(by, sort=False)]
        np.testing.assert_allclose(got.rows, [pooled(mode, group, skip_nan) for group in groups], rtol=1e-9)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "uint64"])
def test_group_sums_run_left_to_right(server, rng, dtype):
    lengths = rng.integers(40, size=300)
    size = lengths.sum()
    x = Ragged(rng.normal(size=size).astype(dtype) if dtype in FLOATS else random_tensor(rng, dtype, (size,)), lengths)
    keys = Ragged(rng.integers(6, size=size), lengths)
    rows = zip(x.sequences(), keys.sequences(), strict=True)
    want = [np.array([row[by == key].cumsum()[-1] for key in pd.unique(by)], dtype) for row, by in rows]
    assert_same(run_op(server, "SequenceGroupPool", {"x": x, "keys": keys}, {"mode": "sum"}), joined(want))


@pytest.mark.parametrize("dtype", ["int64", "uint16", "string"])
def test_groups_and_ids(server, rng, dtype):
    lengths = np.array(
        [5, 6000, 0, 33, 300, 3000, *[32] * 100]
    )  # tables that grow, and short rows whose hashes collide
    keys = Ragged(rng.integers(4000, size=lengths.sum()).astype(str if dtype == "string" else dtype), lengths)
    x = Ragged(rng.integers(100, size=(lengths.sum(), 2)), lengths)
    reply = send(server, "SequenceGroupPool", {"x": to_json(x), "keys": to_json(keys)}, {})
    got = {name: from_json(tensor) for name, tensor in reply.ok().json()["outputs"].items()}
    ids, groups = zip(*map(pd.factorize, keys.sequences()), strict=True)
    assert_same(got["ids"], joined(ids))
    assert_same(got["groups"], joined([group.astype(keys.rows.dtype) for group in groups]))
    sums = [pd.DataFrame(row).groupby(by).sum().to_numpy() for row, by in zip(x.sequences(), ids, strict=True)]
    assert_same(got["output"], joined(sums))


@pytest.mark.parametrize("mode", ["sum", "prod", "min", "max", "ffill"])
def test_scan(server, rng, mode):
    method = mode if mode == "ffill" else f"cum{mode}"
    for dtype, reverse in itertools.product([*INTEGERS, *FLOATS], [False, True]):
        item, order = (2,) * reverse, slice(None, None, -1 if reverse else 1)
        if dtype in FLOATS:
            x = Ragged(floats(rng, dtype, item).rows / 5, LENGTHS)
        else:
            x = Ragged(random_tensor(rng, dtype, (LENGTHS.sum(), *item)) | 1, LENGTHS)
        frames = [pd.DataFrame(row[order].astype("float32" if dtype == "float16" else dtype)) for row in x.sequences()]
        want = [getattr(frame, method)().to_numpy()[order].astype(dtype).reshape(-1, *item) for frame in frames]
        assert_same(run(server, "SequenceScan", x, {"mode": mode, "reverse": reverse}), joined(want))


@pytest.mark.parametrize("alpha", [1e-6, 0.3, 1])
@pytest.mark.parametrize("dtype", FLOATS)
def test_ewma(server, rng, dtype, alpha):
    x = floats(rng, dtype, odd=(np.nan, np.inf))
    want = np.concatenate([series(row).ewm(alpha=alpha).mean() for row in x.sequences()])
    assert_close(run(server, "SequenceScan", x, {"mode": "ewma", "alpha": alpha}), want, dtype)


@pytest.mark.parametrize(("dtype", "item"), [("float16", ()), ("float64", (3,)), ("int32", ()), ("string", ())])
def test_shift(server, rng, dtype, item):
    x = random_split(rng, random_tensor(rng, dtype, (200, *item)))
    fill = np.full((1, *item), np.nan, dtype) if dtype in FLOATS else np.zeros(1, x.rows.dtype)
    for periods in [0, 1, -1, 3, -20, 300, LARGEST, -LARGEST - 1]:
        places = [pd.Series(range(length)).shift(max(min(periods, 999), -999), fill_value=-1) for length in x.lengths]
        want = [np.concatenate([row, fill])[at.to_numpy(int)] for row, at in zip(x.sequences(), places, strict=True)]
        assert_same(run(server, "SequenceShift", x, {"periods": periods}), joined(want))


@pytest.mark.parametrize("dtype", ["bool", "float64", "string"])
def test_windows(server, rng, dtype):
    x = random_split(rng, random_tensor(rng, dtype, (300,)))
    for size, step in [(1, 1), (3, 2), (40, 1), (2, LARGEST), (500, 1)]:
        none = np.zeros((0, size), x.rows.dtype)
        want = [sliding_window_view(row, size)[::step] if len(row) >= size else none for row in x.sequences()]
        assert_same(run(server, "SequenceWindows", x, {"size": size, "step": step}), joined(want))


def test_range(server):
    assert_same(run_op(server, "SequenceRange", {"x": LENGTHS}), joined([np.arange(length) for length in LENGTHS]))


@pytest.mark.parametrize("step", [1, -2])
def test_slice_with_bounds_for_each_row(server, rng, step):
    x = random_split(rng, np.arange(400), batch=60)
    starts, ends = rng.integers(-9, 9, (2, 60))
    want = [row[start:end:step] for row, start, end in zip(x.sequences(), starts, ends, strict=True)]
    assert_same(run(server, "SequenceSlice", x, {"step": step}, start=starts, end=ends), joined(want))


ROWS = [[1.5, 2.5], [3.5]]


@pytest.mark.parametrize(
    ("op", "inputs", "args", "words"),
    [
        ("SequencePool", [ROWS], {"mode": "quantile"}, "needs q"),
        ("SequencePool", [ROWS], {"mode": "quantile", "q": "NaN"}, "from 0 to 1"),
        ("SequencePool", [ROWS], {"mode": "median", "q": 0.2}, "only for"),
        ("SequencePool", [[["a"]]], {"mode": "max"}, "needs numbers"),
        ("SequenceScan", [ROWS], {"mode": "ewma", "alpha": 0}, "above 0"),
        ("SequenceScan", [[[2**29] * 3]], {"mode": "prod"}, "does not fit"),
        ("ReduceProd", [[2**29] * 3], {}, "does not fit"),
        ("SequenceRolling", [ROWS, [[2, 1], [0]]], {"mode": "sum", "window": 2}, "less than the time before"),
        ("SequenceRange", [[1, -1]], {}, "negative"),
        ("SequenceRange", [[LARGEST, LARGEST]], {}, "memory"),
        ("SequenceWindows", [ROWS], {"size": LARGEST}, "memory"),
        ("SequenceSlice", [ROWS], {"end": [1]}, "one for each row"),
    ],
)
def test_refusals(server, op, inputs, args, words):
    reply = send(server, op, inputs, args)
    assert 400 <= reply.status < 500
    assert words in reply.json()["error"]
