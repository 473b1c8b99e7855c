"""In a row-wise pipeline a record gets what it gets alone, or the file or the run is refused."""

import json
import random

import numpy as np
import pytest
import tensord
from tensord import Ragged, TensordError

from tests.support.pipelines import step

SHAPES = {"v": [-1], "w": [-1], "m": [-1, 3], "c": [-1, 2, 3]}
RAGGED = {name: {"dtype": "int64", "shape": [-1, -1], "ragged": True} for name in "st"}
CONSTANTS = {"one": [1], "two": [1, 2], "three": [1, 2, 3], "square": [[1, 0, 2], [0, 3, 1], [2, 2, 0]]}
LISTS = [[1, 2, 0], [2, 1], [1]]


def load(folder, steps, declares_shapes=True):
    inputs = {
        name: {"dtype": "int64"} | ({"shape": shape} if declares_shapes else {}) for name, shape in SHAPES.items()
    }
    members = {"inputs": inputs | RAGGED, "constants": CONSTANTS, "steps": steps, "outputs": steps[-1]["outputs"]}
    (folder / "p.json").write_text(json.dumps({"format": 1, "row_wise": True} | members))
    return tensord.load(folder / "p.json")


def batch_of(lists, seed=0):
    """`s` and `t` have the same lengths. Every value can index an axis of size 3."""
    rng = np.random.default_rng(seed)
    dense = {name: rng.integers(3, size=(len(lists), *shape[1:])).tolist() for name, shape in SHAPES.items()}
    return dense | {"s": lists, "t": [row[::-1] for row in lists]}


def rows_of(pipeline, batch):
    arrays = {name: np.array(batch[name], "int64") for name in SHAPES}
    for name in RAGGED:
        arrays[name] = Ragged(np.array([x for row in batch[name] for x in row], "int64"), [*map(len, batch[name])])
    (result,) = pipeline.run(arrays).values()
    return result.tolist()


def rows_alone(pipeline, batch):
    records = [{name: rows[i : i + 1] for name, rows in batch.items()} for i in range(len(batch["s"]))]
    return [rows_of(pipeline, record)[0] for record in records]


def reshape(x, y, *shape):
    return step("Reshape", x, y, shape=shape)


SIZE = step("Shape", "v", "n")
PER_RECORD = [step("Concat", "n three", "all", axis=0), step("Gather", "all", "shape", indices=[0, 3])]

# The steps, and what each record gets.
APART = {
    "width": (
        [step("Shape", "m", "n"), step("Gather", "n", "k", indices=1), step("Add", "v k", "y")],
        lambda r: r["v"] + 3,
    ),
    "sliced width": (
        [
            step("Shape", "m", "n"),
            step("Neg", "n", "a"),
            step("Slice", "a", "k", starts=[1], ends=[2]),
            step("Add", "v k", "y"),
        ],
        lambda r: r["v"] - 3,
    ),
    "constant for each": ([SIZE, *PER_RECORD, step("Expand", "three shape", "y")], lambda r: [1, 2, 3]),
    "shape of another": (
        [step("Shape", "m", "n"), reshape("m", "f", -1), step("Reshape", "f n", "y")],
        lambda r: r["m"],
    ),
    "product of sizes": (
        [
            SIZE,
            step("Mul", "n", "rows", x1=2),
            step("Neg", "one", "rest"),
            step("Concat", "rows rest", "k", axis=0),
            step("Reshape", "c k", "a"),
            step("ReduceSum", "a", "b", axes=[1]),
            reshape("b", "y", -1, 2),
        ],
        lambda r: [sum(row) for row in r["c"]],
    ),
    "turned and back": (
        [step("Transpose", "m", "a"), step("Sub", "a v", "b"), step("Transpose", "b", "y")],
        lambda r: [x - r["v"] for x in r["m"]],
    ),
    "stacked and summed": (
        [step("Stack", "v w", "a"), step("ReduceSum", "a", "y", axes=[0], keepdims=False)],
        lambda r: r["v"] + r["w"],
    ),
    "end to end": (
        [step("Concat", "v w", "a", axis=0), reshape("a", "b", 2, -1), step("Transpose", "b", "y")],
        lambda r: [r["v"], r["w"]],
    ),
    "up to the last": (
        [step("Shape", "m", "n"), step("Slice", "m", "y", starts=[0, 1]) | {"inputs": {"x": "m", "ends": "n"}}],
        lambda r: r["m"][1:],
    ),
    "items and lengths": (
        [
            *(reshape(name, name + "_items", -1) for name in "st"),
            step("Add", "s_items t_items", "sums"),
            step("SequenceLength", "s", "n"),
            step("LengthsPad", "sums n", "p", target_length=3),
            reshape("p", "y", -1, 3),
        ],
        lambda r: ([a + b for a, b in zip(r["s"], r["t"], strict=True)] + [-1] * 3)[:3],
    ),
    "best two": ([step("TopK", "m", "y", k=2)], lambda r: sorted(r["m"], reverse=True)[:2]),
    "own elements": ([step("GatherElements", "m m", "y", axis=1)], lambda r: [r["m"][i] for i in r["m"]]),
    "elements of a table": ([step("GatherElements", "three v", "y")], lambda r: r["v"] + 1),
    "tiled and padded": (
        [step("Tile", "m", "a", repeats=[1, 2]), step("Pad", "a", "y", pads=[0, 1, 0, 0])],
        lambda r: [0, *r["m"], *r["m"]],
    ),
    "ragged vectors": (
        [
            step("Unsqueeze", "s", "a", axes=[-1]),
            step("Mul", "a two", "b"),
            step("ReduceSum", "b", "y", axes=[-1], keepdims=False),
        ],
        lambda r: [3 * x for x in r["s"]],
    ),
    "unused mixing": ([step("ReduceSum", "v", "total"), step("Neg", "v", "y")], lambda r: -r["v"]),
}

# The steps, whether declared shapes show it at load, and the mend or the record that cannot run alone.
MIXING = {
    "batch size": ([SIZE, step("Add", "v n", "y")], True, "only as the shape"),
    "item count": ([step("Shape", "s", "n"), step("Add", "v n", "y")], True, "only as the shape"),
    "computed size": ([SIZE, step("Mul", "n n", "k"), step("Add", "v k", "y")], False, "only as the shape"),
    "size as a width": ([SIZE, reshape("v", "a", -1, 1), step("Expand", "a n", "y")], False, "every other"),
    "columns": ([step("Sub", "m v", "y")], True, "Reshape"),
    "constant rows": ([step("Add", "m square", "y")], True, "its own position"),
    "constant list": ([step("Add", "v three", "y")], True, "its own position"),
    "constant column": ([step("Stack", "v three", "y", axis=1)], True, "Expand and Shape"),
    "constant lengths": ([step("SequenceUnpad", "m three", "y")], True, "make it an input"),
    "mean": ([step("ReduceSum", "v", "a", axes=[-1]), step("Sub", "v a", "y")], True, "give axes"),
    "best records": ([step("TopK", "v", "y", k=1)], True, "give another axis"),
    "shares of the batch": (
        [step("Cast", "v", "a", to="float64"), step("Softmax", "a", "y")],
        True,
        "give another axis",
    ),
    "shifted records": ([step("Pad", "v", "y", pads=[1, -1])], True, "pads of 0"),
    "tiled records": ([step("Tile", "v", "y", repeats=[2])], True, "give repeats a 1"),
    "another's element": ([step("GatherElements", "v w", "y")], True, "make x a constant"),
    "row of a table": ([step("GatherElements", "square m", "y", axis=1)], True, "its own position"),
    "regrouped items": ([reshape("s", "y", -1, 2)], False, "record 0"),
    "regrouped columns": ([step("Transpose", "m", "a"), reshape("a", "y", -1, 3)], True, "start it with 0"),
    "fixed rows": ([reshape("m", "y", 3, 3)], True, "start it with 0"),
    "other lengths": (
        [
            reshape("s", "a", -1),
            step("Clip", "v", "n", min=2, max=2),
            step("LengthsPad", "a n", "p", target_length=3),
            reshape("p", "y", -1, 3),
        ],
        False,
        "record 0",
    ),
}


@pytest.mark.parametrize("declares_shapes", [True, False])
@pytest.mark.parametrize("name", APART)
def test_what_keeps_records_apart_runs(tmp_path, name, declares_shapes):
    steps, expected = APART[name]
    pipeline = load(tmp_path, steps, declares_shapes)
    for lists in LISTS[:1], LISTS, [*LISTS, []]:
        batch = batch_of(lists)
        records = [dict(zip(batch, values, strict=True)) for values in zip(*batch.values(), strict=True)]
        assert rows_of(pipeline, batch) == [expected(record) for record in records]


def test_items_may_be_regrouped_where_each_record_has_a_whole_group(tmp_path):
    pairs = [[1, 2], [0, 1], [2, 2]]
    assert rows_of(load(tmp_path, [reshape("s", "y", -1, 2)]), batch_of(pairs)) == pairs


@pytest.mark.parametrize("declares_shapes", [True, False])
@pytest.mark.parametrize("name", MIXING)
def test_what_mixes_records_is_refused_though_the_sizes_fit(tmp_path, name, declares_shapes):
    steps, is_certain, mend = MIXING[name]
    if is_certain and declares_shapes:
        with pytest.raises(TensordError, match=f"{mend}.*row_wise"):
            load(tmp_path, steps)
    else:
        with pytest.raises(TensordError, match=mend):
            rows_of(load(tmp_path, steps, declares_shapes), batch_of(LISTS))


def test_one_record_does_not_hide_a_wrong_axis(tmp_path):
    pipeline = load(tmp_path, [step("Sub", "m v", "y")], declares_shapes=False)
    with pytest.raises(TensordError, match="Reshape"):
        rows_of(pipeline, batch_of(LISTS[:1]))


def random_step(draw, names, output):
    """Its inputs are likely to be the newest values."""

    def value():
        return draw.choice(names[-2:] if draw.random() < 0.6 else [*names, *CONSTANTS])

    x, pair, axis = value(), " ".join(draw.sample([names[-1], value()], 2)), draw.choice([-2, -1, 0, 1, 1, 2])
    sizes = [draw.choice([-1, -1, 0, 1, 2, 3]) for _ in range(draw.randint(1, 3))]
    choices = [
        ("Add", pair, {}),
        ("Mul", pair, {}),
        ("Concat", pair, {"axis": axis}),
        ("Stack", pair, {"axis": axis}),
        ("Gather", pair, {"axis": axis}),
        ("Gather", x, {"axis": axis, "indices": draw.choice([0, -1, [1, 0]])}),
        ("Reshape", x, {"shape": sizes}),
        ("Reshape", pair, {}),
        ("Expand", x, {"shape": [abs(size) for size in sizes]}),
        ("Expand", pair, {}),
        ("Shape", x, {"start": draw.choice([0, 0, 1, -1])}),
        ("Transpose", x, {}),
        ("Slice", x, {"starts": [draw.randint(-1, 1)], "ends": [draw.choice([1, 2**40])], "axes": [axis]}),
        ("Squeeze", x, {"axes": [axis]}),
        ("Unsqueeze", x, {"axes": [axis]}),
        ("ReduceSum", x, {"axes": [axis], "keepdims": draw.random() < 0.5}),
        ("ArgMax", x, {"axis": axis, "keepdims": draw.random() < 0.5}),
        ("TopK", x, {"axis": axis, "k": draw.randint(1, 2)}),
        ("GatherElements", pair, {"axis": axis}),
        ("Tile", x, {"repeats": [draw.choice([1, 1, 2]) for _ in sizes]}),
        ("Pad", x, {"axes": [axis], "pads": [draw.randint(-1, 1), draw.randint(-1, 1)], "mode": "wrap"}),
        ("Identity", x, {}),
        ("OneHot", x, {"depth": 3, "values": [0, 1], "axis": axis}),
        ("Lookup", pair, {}),
        ("LengthsPad", draw.choice([x, pair]), {"target_length": 3}),
        ("SequenceUnpad", draw.choice([x, pair]), {}),
        ("SequencePad", x, {"max_length": 3}),
        ("SequencePool", x, {}),
        ("SequenceGroupPool", pair, {}),
        ("SequenceScan", x, {"mode": "sum"}),
        ("SequenceShift", x, {}),
        ("SequenceSlice", pair, {}),
        ("SequenceRange", x, {}),
        ("SequenceWindows", x, {"size": 2}),
        ("CumSum", x, {"axis": axis}),
        ("SequenceLength", x, {}),
        ("SequenceExpandAs", pair, {}),
        ("SequenceConcat", pair, {}),
        ("HashedCross", pair, {"num_buckets": 3}),
        ("MatMul", pair, {}),
    ]
    op, inputs, args = draw.choice(choices)
    if op != "MatMul":
        return [step(op, inputs, output, **args)]
    casts = [step("Cast", name, f"{output}_{i}", to="float64") for i, name in enumerate(inputs.split())]
    return [*casts, step(op, f"{output}_0 {output}_1", f"{output}_2"), step("Cast", f"{output}_2", output, to="int64")]


def without_unused(steps):
    read, kept = set(steps[-1]["outputs"]), []
    for candidate in reversed(steps):
        if read & set(candidate["outputs"]):
            read |= set(candidate["inputs"])
            kept.insert(0, candidate)
    return kept


def test_random_pipelines_give_each_record_what_it_gets_alone(tmp_path):
    """Batches of two and three have the sizes of the other axes, so that a mix is no error of shapes."""
    draw, compared = random.Random(0), 0
    batches = [batch_of(lists, seed) for seed, lists in enumerate([LISTS, [[2], [0, 1, 1]], [[1, 0], [2, 2], [0, 1]]])]
    for _ in range(4000):
        names, steps = draw.sample([*SHAPES, *RAGGED], 6), []
        for i in range(draw.randint(1, 4)):
            steps += random_step(draw, names, f"y{i}")
            names.append(f"y{i}")
        steps = without_unused(steps)
        try:
            pipeline = load(tmp_path, steps, declares_shapes=draw.random() < 0.5)
        except TensordError:
            continue
        for batch in batches:
            try:
                together = rows_of(pipeline, batch)
            except TensordError:
                continue
            assert together == rows_alone(pipeline, batch), steps
            compared += 1
    assert compared > 1000
