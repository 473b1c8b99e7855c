"""Seeded pandas and NumPy functions, as source text, and the rows to try them on."""

import random

import numpy as np
import pandas as pd

NAN, INF, LONG = np.nan, np.inf, 1234567890123456789
# For each column: its dtype, tame cells, and hostile ones.
COLUMNS = {
    "a": ("float64", [1.5, NAN, -3.25, 40], [NAN, INF, -INF, -0.0, 0.5, 2.5, 2.675, 0.025, -1e300, 5e-324, 2.0**53, 7]),
    "b": ("float64", [2.0, 0.75, 11, 4.5], [0, -1.5, 1.005, NAN, 1e15 + 0.5, 250, 3, -0.125, INF, 0.1, 1]),
    "f": ("float32", [0.5, 3, -2.25, 8], [0.1, NAN, 16777216, -0.0, 3e38, 2.5, 1e-40, -INF, 1.15, 3]),
    "n": ("int64", [1, 5, 12, -4], [LONG, 2**53 + 1, -(2**53) - 1, 2**63 - 1, -(2**63), 0, -1, 3, 25, 7, -LONG]),
    "m": ("int32", [3, 9, 2, 6], [2**31 - 1, -(2**31), 0, -1, 16777217, 100, 5]),
    "s": ("int8", [1, 2, 7, 3], [127, -128, 0, -1, 100]),
    "k": ("Int64", [4, None, 10, 1], [None, LONG, 2**53 + 1, 0, -1, 2**63 - 1, -(2**63), 3, 7]),
    "q": ("Float64", [0.5, 2, None, 6], [None, 2.5, -0.0, 1e300, 7]),
    "p": ("bool", [True, False, False, True], [True, False]),
    "t": ("str", ["a b", "Oslo", "x.y", "12"], [None, "", " ", ".", "İß ΟΣ", "a.b.", "nan", "Oslo", "🙂\n", " a b "]),
    "c": ("str", ["S", "M", "L", "S"], ["S", "XL", None, "L", "s", "M"]),
    "w": (
        "datetime64[us]",
        ["2024-05-06 07:08", "2025-01-02 13:00", "2023-11-30 23:59", "2024-08-01 00:00"],
        [None, "2021-03-28 01:00", "2021-10-31 00:59", "2021-10-31 01:30", "1969-12-31 23:59", "2040-02-29 12:00"],
    ),
}
HOSTILE_ROWS = 12

# What each kind of expression may be. A capital in braces is another expression: I integer, F float, N either,
# B bool, T text, W time; i and x are constants.
LEAVES = {
    "I": ["d.n", "d.n", "d.m", "d.s", "d.k"],
    "F": ["d.a", "d.a", "d.b", "d.f", "d.q"],
    "B": ["d.p"],
    "T": ["d.t", "d.c"],
    "W": ["d.w"],
    "V": ["v"],
    "R": ["r.a", "r['n']", "r.m", "r.b"],
}
RULES = {
    "I": """({I} + {I}); ({I} - {i}); ({I} * {i}); ({I} % {j}); ({I} // {j}); (-{I}); {I}.abs(); {I}.fillna({i});
        {I}.where({B}); {I}.where({B}, {i}); {I}.mask({B}, {I}); {I}.replace({i}, np.nan); {I}.replace({i}, {i});
        {I}.clip({i}, 1000); {I}.clip(lower={i}); {I}.map({{1: 10, 5: {i}, 7: LONG, LONG: 2}}); {B}.astype(int);
        {T}.str.len(); {W}.dt.hour; {W}.dt.dayofweek; np.maximum({I}, {i}); ({I}.fillna(0) % 1000); {I}.round();
        pd.Series(np.where(d.p, {I}, {i}), index=d.index); d[['n', 'k']].max(axis=1);
        d.c.map({{'S': 1, 'M': LONG}}); d.c.astype(SIZES).cat.codes; {I}.fillna(-1).astype('int64')""",
    "F": """({F} + {N}); ({N} - {F}); ({F} * {x}); ({N} / {x}); ({F} / {N}); ({F} // {x}); ({F} % {x}); {F}.round({r});
        {F}.fillna({x}); {F}.where({B}, {x}); {F}.mask({B}); {F}.clip({x}, 60); np.floor({F}); np.sqrt({F}.abs());
        {I}.astype('float64'); {F}.astype('float32'); {F}.replace({x}, {x}); ({F} ** 2); np.minimum({F}, {x});
        {I}.where({B}, {x}); {I}.clip(upper={x}); pd.cut(d.a, [-5, 0, 2.5, np.inf], labels=False); np.sign({F});
        d[['a', 'b']].max(axis=1); d[['a', 'b', 'f']].sum(axis=1); pd.Series(np.where(d.p, d.a, {x}), index=d.index);
        ({W} - pd.Timestamp('2020-01-01')).dt.days; d.{number}.apply(lambda v: {V}); d.{number}.map(lambda v: {V});
        d.{number}.apply(lambda v: {V}); d.a.map(lambda v: {V}, na_action='ignore');
        d[['a', 'b', 'n', 'm']].apply(lambda r: {R}, axis=1); d[['a', 'b', 'n', 'm', 'p']].apply(lambda r: {R}, axis=1);
        pd.Series(np.vectorize(lambda v: {V}, otypes=[float])(d.{plain}), index=d.index)""",
    "B": """({N} > {x}); ({I} <= {i}); ({N} == {N}); ({I} != {i}); {N}.isna(); {T}.notna(); {I}.isin([1, 7, LONG]);
        {F}.between(0, {x}); ({B} & {B}); ({B} | {B}); (~{B}); ({T} == 'Oslo'); {T}.isin(['S', 'a b']);
        {T}.str.contains('a', na=False); ({W} > '2021-10-31 01:00'); d.{plain}.apply(lambda v: {V} > {x});
        d.t.apply(lambda v: v.startswith('a'))""",
    "T": """{T}.str.lower(); {T}.str.strip(); {T}.fillna('none'); {T}.str[:2]; ({T} + '-' + {T}); {T}.where({B}, 'z');
        {T}.str.replace('.', '', regex=False); {T}.replace('S', 'small'); d.n.astype(str);
        d.t.apply(lambda v: v.replace('.', '')); d.t.map(lambda v: v.upper().strip() + '!', na_action='ignore')""",
    "W": """({W} + pd.Timedelta(hours={j})); {W}.dt.normalize(); {W}.where({B});
        d.w.dt.tz_localize('UTC').dt.tz_convert(PARIS).dt.tz_localize(None)""",
    "V": """({V} + {i}); ({V} * {V}); ({V} - {x}); ({V} / {j}); ({V} % {j}); ({V} // {x}); round({V}, {r}); abs({V});
        (-{V}); ({V} * {i}); (({V} > {x}) + ({V} > {i})); np.floor({V} * 1.0); round({V}, 2)""",
    "R": "({R} + {R}); ({R} * {x}); ({R} % {j}); round({R}, {r}); ({R} - {i}); abs({R})",
}
CONSTANTS = {
    "i": [0, 1, -1, 3, 7, 100],
    "j": [2, 7, 10, -3, 100],
    "x": [0.5, 2.5, -1.5, 0.1, 3.0, 7],
    "r": [0, 1, 2, -1],
    "number": ["a", "b", "f", "n", "m", "s", "k"],
    "plain": ["a", "b", "f", "n", "s"],
}
# Functions that write. The others return one expression.
BODIES = [
    "d['y'] = {I}; d.loc[{B}, 'y'] = {i}; return d.y",
    "d['y'] = {F}; d['y'] *= {x}; return d.y",
    "y = {N}; z = y; z += {i}; return y",
    "y = d['a']; y[{B}] = {x}; return d.a + y",
    "y = d['b']; d.loc[{B}, 'b'] = {x}; return y - d.b",
    "y = {N}; y.fillna({i}, inplace=True); return y",
    "x = np.column_stack([d.a, d.{plain}]); y = x[:, 0]; y[y > {x}] = {i}; return x",
    "x = np.column_stack([d.a, d.b]); y = x[:, ::-1]; x[:, 0] += {x}; return y",
    "x = d[['a', 'b']].to_numpy(copy=True); y = x[:, [0]]; y *= {x}; z = x[:, 1:]; z -= {x}; return x",
    "x = np.array(d.f); y = x.reshape(-1, 1); x *= d.b.to_numpy(); return y",
    "x = np.array(d.{plain}); y = np.asarray(x); z = np.array(x); np.maximum(y, {i}, out=y); return np.c_[x, z]",
    "y = d.b.values; d['b'] = d.b * {x}; return y",
    "return d[['n', 'k']].fillna({i}) % {j}",
]


class _Filler(dict):
    def __init__(self, chance, depth):
        self.chance, self.depth = chance, depth

    def __missing__(self, kind):
        if kind in CONSTANTS:
            return self.chance.choice(CONSTANTS[kind])
        kind = self.chance.choice("IF") if kind == "N" else kind
        if self.depth <= 0 and (kind not in "VRB" or self.depth < 0):
            return self.chance.choice(LEAVES[kind])
        rule = self.chance.choice(RULES[kind].split(";")).strip()
        return rule.format_map(_Filler(self.chance, self.depth - self.chance.randint(1, 2)))


def source_of(seed):
    chance = random.Random(seed)
    body = chance.choice(BODIES) if chance.random() < 0.2 else f"return {{{chance.choice('IIIFFFBT')}}}"
    return "def function(d): " + body.format_map(_Filler(chance, chance.randint(1, 3)))


def tame_rows(labels):
    return pd.DataFrame({label: pd.Series(COLUMNS[label][1], dtype=COLUMNS[label][0]) for label in labels})


def hostile_rows(labels, seed):
    chance, columns = random.Random(seed), {}
    for label in labels:
        dtype, _, cells = COLUMNS[label]
        columns[label] = pd.Series(chance.sample((cells * HOSTILE_ROWS)[:HOSTILE_ROWS], HOSTILE_ROWS), dtype=dtype)
    return pd.DataFrame(columns)
