"""Tables for TreeEnsemble and rows that probe them, with a walk in NumPy to say what is right."""

import numpy as np

ZERO = float(np.float32(1e-35))
EDGES = [np.nan, 0.0, -0.0, ZERO, -ZERO, 2 * ZERO, 5e-324, np.inf, -np.inf, -0.5, -1, 60, 61, 62, 63, 64, 2**31, 2**32]


def random_tables(
    rng, leaves, columns=6, flags=(0, 1), codes=9, width=1, scores=1, dtype="float64", distinct=40, shape="any"
):
    """`leaves` has a count for each tree. The nodes are shuffled, so that nothing can rely on their order."""
    roots, children, levels = [], [], {}
    for count in leaves:
        roots.append(len(children))
        open_nodes = [len(children)]
        levels[len(children)] = (len(children), 0)
        children.append(None)
        for _ in range(count - 1):
            choices = {"any": open_nodes, "chain": open_nodes[-2:], "symmetric": open_nodes[:1]}[shape]
            node = choices[rng.integers(len(choices))]
            open_nodes.remove(node)
            children[node] = [len(children), len(children) + 1]
            levels |= dict.fromkeys(children[node], (levels[node][0], levels[node][1] + 1))
            open_nodes += children[node]
            children += [None, None]
    size, rows = len(children), sum(leaves)
    place = rng.permutation(size)
    is_leaf = np.ones(size, bool)
    pairs = np.stack([rng.integers(max(rows, 1), size=size), rng.integers(-5, 10**6, size=size)], axis=1)
    for node, pair in enumerate(children):
        if pair:
            pairs[place[node]], is_leaf[place[node]] = place[pair], False
    model, firsts = np.arange(size), {}  # the node whose test each one copies
    if shape == "symmetric":
        model[place] = [firsts.setdefault(levels[node], place[node]) for node in range(size)]
    chosen = rng.choice(flags, size).astype("uint8")[model]
    members = [
        (node, code)
        for node in np.flatnonzero(~is_leaf & (chosen & 4 > 0))
        for code in np.unique(rng.integers(codes, size=rng.integers(min(codes, 40))))
    ]
    return {
        "roots": place[roots].astype("int32"),
        "targets": rng.integers(scores - width + 1, size=len(leaves), dtype="int32"),
        "features": np.where(is_leaf, -1, rng.integers(columns, size=size)[model]).astype("int32"),
        "thresholds": rng.choice([*rng.normal(size=distinct), 0.0, -0.0, 0.5, np.inf, -np.inf], size)[model],
        "children": pairs.astype("int32"),
        "flags": chosen,
        "categories": np.array(members, "int32").reshape(-1, 2),
        "values": (rng.normal(size=(rows, width)) * 10.0 ** rng.integers(-3, 4, (rows, 1))).astype(dtype),
        "base": rng.normal(size=scores).astype(dtype),
    }


def probing_rows(rng, tables, rows, columns=6, dtype="float64"):
    """Values at and next to thresholds and codes, and those that no rule of thumb covers."""
    at = np.append(tables["thresholds"], 0).astype(dtype)
    codes = np.append(tables["categories"][:, 1], 0).astype(float)
    pools = [at, np.nextafter(at, at + 1), np.nextafter(at, at - 1), codes, codes + 0.75, codes + 1, EDGES]
    drawn = np.stack([rng.choice(pool, (rows, columns)) for pool in pools])
    return np.take_along_axis(drawn, rng.integers(len(pools), size=(1, rows, columns)), 0)[0].astype(dtype)


def walk(tables, x):
    scores = np.tile(tables["base"], (len(x), 1))
    leaves = np.zeros((len(x), len(tables["roots"])), "int32")
    members = {}
    for node, code in tables["categories"].tolist():
        members.setdefault(node, []).append(code)
    for tree, (root, target) in enumerate(zip(tables["roots"], tables["targets"], strict=True)):
        waiting = [(root, np.arange(len(x)))]
        while waiting:
            node, rows = waiting.pop()
            (first, second), flags = tables["children"][node], tables["flags"][node]
            if tables["features"][node] < 0:
                scores[rows, target : target + tables["values"].shape[1]] += tables["values"][first]
                leaves[rows, tree] = second
            elif len(rows):
                value = x[rows, tables["features"][node]].astype("float64")
                is_gap = np.isnan(value) | (bool(flags & 2) & (abs(value) <= ZERO))
                fits = (
                    np.isin(np.trunc(value), members.get(node, []))
                    if flags & 4
                    else value <= tables["thresholds"][node]
                )
                left = np.where(is_gap, bool(flags & 1), fits)
                waiting += [(first, rows[left]), (second, rows[~left])]
    return scores, leaves
