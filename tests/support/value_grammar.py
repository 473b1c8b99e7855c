"""Seeded Python on one value or row, as source text. The columns are those of function_grammar."""

import collections
import math
import random
import re
import textwrap
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

NAMES = {
    **{"np": np, "pd": pd, "math": math, "re": re, "datetime": datetime, "timedelta": timedelta},
    "SIZES": {"S": 1, "M": 2.5, "Oslo": 7, "": None},
    "CODES": {0: "none", 1: "one", 2.5: "half", 7: "week", 2**53 + 1: "long"},
    "PAIRS": {("S", 1): 10, ("M", 5): 20, ("S", 7): 30.5, ("L", 3): 40},
    "LEARNT": pd.Series({"S": 0.25, "Oslo": 4.0, "12": -1.0}),
    "COUNTS": collections.defaultdict(int, {"a b": 3, "L": 9}),
}
# The variables that an expression may read, by kind: N number, T text, W time.
COLUMNS = {"N": ["a", "a", "b", "b", "n", "n", "m", "s", "f", "k", "q", "p"], "T": ["t", "t", "c"], "W": ["w"]}
# A capital in braces is another expression: B is a condition and L a list of texts. The others are constants.
RULES = {
    "N": """({N} + {N}); ({N} - {x}); ({N} * {x}); ({x} / {N}); ({N} // {j}); ({N} % {j}); ({j} % {N}); ({N} // {N});
        (-{N}); abs({N}); round({N}, {r}); round({N}); int({N}); float({N}); min({N}, {x}); max({x}, {N}, {N});
        ({N} if {B} else {N}); ({x} if {B} else {x}); ({N} or {x}); ({B} and {N}); int({B}); ({B} + {B});
        SIZES.get({T}, {x}); SIZES[{T}]; LEARNT.get({T}, {x}); COUNTS.copy()[{T}]; PAIRS.get(({T}, {N}), {x});
        [10, 20, 30][int({N})]; sum({N} > e for e in (0, 2.5, 7)); sum(e for e in (1, 5, 7) if {N} > e);
        next((i for i, e in enumerate([0, 3, 10]) if {N} < e), -1); halve({N}); halve({N}, by={j});
        (lambda z, y={x}: z + y)({N}); np.floor({N}); np.maximum({N}, {x}); np.abs({N}); math.floor({N});
        math.sqrt({N}); len({T}); len({L}); {T}.count('a'); {T}.find('.'); int({T}); float({T}); parsed({T});
        sum(len(e) for e in {L}); sum(e.isdigit() for e in {T}); max((len(e) for e in {L}), default=0);
        {W}.hour; {W}.weekday(); ({W} - datetime(2020, 1, 1)).days; ({W} + timedelta(hours={j})).day""",
    "B": """({N} > {x}); ({N} <= {N}); ({N} == {x}); ({x} < {N} <= 12); ({N} != {N}); (not {N}); ({B} and {B});
        ({B} or {B}); (not {B}); pd.isna({N}); pd.notna({T}); ({N} in (1, 2.5, 7)); ({N} in range(3, 8));
        ({N} not in CODES); ({T} in {{'S', 'Oslo', ''}}); ({T} in ['M', 'a b', None]); ({T} == {s}); ({T} != {T});
        isinstance({T}, str); isinstance({N}, float); isinstance({N}, int); (type({T}) == str); ({T} is None);
        bool({T}); any({N} == e for e in (3, 7)); all({N} > e for e in (-1, 0.5)); ({s} in {T}); ({T} in 'SML');
        {T}.startswith({s}); {T}.isdigit(); any(e in {T} for e in ('a', '.')); ({s} in {L}); math.isnan({N});
        bool(re.search(r'[a-z]\\.', {T})); any(e == {s} for e in {L}); ({W} > datetime(2024, 1, 1)); pd.isna({W})""",
    "T": """{T}.lower(); {T}.strip(); {T}.upper(); {T}[:2]; {T}[0]; {T}[-1]; ({T} + {s}); {T}.replace('.', '');
        ({T} if {B} else {s}); ({s} if {B} else {s}); ({T} or {s}); CODES.get({N}, {s}); CODES.get({N}); str({T});
        {L}[0]; {L}[-1]; {L}[1]; '-'.join({L}); re.sub(r'[. ]+', '_', {T}); label({N}); str(int({N}))""",
    "L": """{T}.split(); {T}.split('.'); [e.upper() for e in {L}]; [e for e in {L} if e != {s}];
        [e for e in {L} if len(e) > {N}]; [e for e in ('a', 'b', '.') if e in {T}]; re.findall('[a-z]+', {T})""",
    "W": "({W} + timedelta(days={j})); ({W} if {B} else {W})",
}
CONSTANTS = {
    "x": [0, 1, -1, 3, 7, 0.5, 2.5, -1.5, 0.1, 3.0],
    "j": [2, 7, 10, -3],
    "r": [0, 1, 2, -1],
    "s": ["'S'", "'a'", "'Oslo'", "'.'", "''", "'b'"],
    "error": ["ValueError", "Exception", "(TypeError, KeyError)", "ZeroDivisionError", "(AttributeError, IndexError)"],
}
HELPERS = """
def halve(z, by=2):
    return z / by if z > 1 else z

def label(z):
    for edge, name in ((0, 'low'), (5, 'mid')):
        if z <= edge:
            return name
    return 'high'

def parsed(z):
    try:
        return float(z)
    except (TypeError, ValueError):
        return None
"""
# R is an expression of the result's kind.
BODIES = [
    "return {R}",
    "return {R}",
    "if {B}:\n    return {R}\nreturn {R}",
    "if {B}:\n    return {R}\nelif {B}:\n    return {R}",
    "y = {R}\nif {B}:\n    y = {R}\n    if {B}:\n        return y\nelse:\n    z = {N}\nreturn y",
    "if {B}:\n    y = {R}\nif {B}:\n    return y\nreturn {R}",
    "try:\n    return {R}\nexcept {error}:\n    return {R}",
    "y = {R}\ntry:\n    z = {N}\n    y = {R}\n    z = {T}\nexcept {error}:\n    pass\nelse:\n    y = {R}\nreturn y",
    "try:\n    if {B}:\n        raise ValueError('no')\n    y = {R}\nexcept {error}:\n    y = None\nreturn y",
    "assert {B} or {B}\ny, z = {R}, {R}\nif {B}:\n    y, z = z, y\nreturn y",
    "y = 0\nfor edge in (0, 2.5, 7):\n    if {N} < edge:\n        break\n    if {B}:\n        continue\n    y += edge\n"
    "else:\n    y -= 1\nreturn y",
    "for key, y in SIZES.items():\n    if {T} == key and {B}:\n        return y\nreturn {N}",
]


class _Filler(dict):
    def __init__(self, chance, variables, result, depth):
        self.chance, self.variables, self.result, self.depth = chance, variables, result, depth

    def __missing__(self, kind):
        if kind in CONSTANTS:
            return self.chance.choice(CONSTANTS[kind])
        kind = self.result if kind == "R" else kind
        if kind in self.variables and self.depth <= 0:
            return self.chance.choice(self.variables[kind])
        rules = [rule.strip() for rule in RULES[kind].split(";")]
        if self.depth <= 0:  # the way to a variable that ends soonest
            rules = [x for x in rules if set(re.findall(r"\{([A-Z])\}", x)) <= set(self.variables)] or rules
        if "W" not in self.variables:
            rules = [rule for rule in rules if "{W}" not in rule]
        if self.depth < -3 or (kind == "W" and kind not in self.variables):
            return {"N": "3", "T": "'a b'", "B": "True", "L": "['a']"}[kind]
        deeper = _Filler(self.chance, self.variables, self.result, self.depth - self.chance.randint(1, 2))
        return self.chance.choice(rules).format_map(deeper)


def source_of(seed):
    """The text, and the labels of the columns that its `function` reads."""
    chance = random.Random(seed)
    kinds = [chance.choice("NNNNTTTW") for _ in range(chance.choice([1, 1, 2, 3]))]
    labels = {chance.choice(COLUMNS[kind]): kind for kind in kinds}
    first, names = next(iter(labels)), ", ".join(labels)
    if len(labels) == 1:
        uses = [f"d.{first}.apply(one)", f"d.{first}.map(one)", f"d.{first}.map(one, na_action='ignore')"]
        uses += [f"pd.Series([one(v) for v in d.{first}])"]
    else:
        cells, columns = (", ".join(f"{owner}[{label!r}]" for label in labels) for owner in "rd")
        uses = [f"d.apply(lambda r: one({cells}), axis=1)", f"pd.Series([one(*r) for r in zip({columns})])"]
    variables = {kind: [label for label in labels if labels[label] == kind] for kind in labels.values()}
    body = chance.choice(BODIES).format_map(_Filler(chance, variables, chance.choice("NNNBT"), chance.randint(1, 2)))
    one = f"def one({names}):\n{textwrap.indent(body, '    ')}"
    return f"{one}\n\ndef function(d):\n    return {chance.choice(uses)}\n", list(labels)
