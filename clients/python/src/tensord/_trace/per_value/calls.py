"""The calls that are known on one record's values. Each is one entry, in the module of its subject.

    @function(math.sqrt)
    def _sqrt(x): ...

    @method(str, "lower")
    def _lower(text): return of(op("StringLower", text.value))

An entry is called only if an argument differs by record, or is a tuple, list or dict with such an item. Each argument
is then a constant or a Scalar: the caller takes the cases of an Either one by one. So a text is never a gap, and a
method's owner may be a constant, as in `" ".join(words)`. Items of a tuple, list or dict may still be Either.

An entry gives a constant, a Scalar, `either(...)`, or a tuple or list of these. It gives NotImplemented for arguments
that are not its own, and the next entry is tried. If none is left, or no signature fits, the export is refused with
the user's line; unless Python raises TypeError or AttributeError for such types, as for `len(None)`, which then goes
to `flow.raises`. An entry that knows a better reason raises ExportError.

Syntax is looked up as functions: `operator.add`, `operator.lt`, `operator.getitem` (a slice may hold Scalars),
`operator.contains(container, x)`, `bool` for truth, and `format(x, spec)`, `str` and `repr` for the parts of an
f-string, which `operator.add` joins. Unpacking a list calls `len` and `operator.getitem`. A comprehension or generator
over a list is evaluated by the interpreter on ragged values, and reaches an entry as a Scalar of kind list.

The interpreter has the entries for numbers (arithmetic, `abs`, `round`, `int`, `float`, `bool`, `min`, `max`), for
`==`, `!=` and `bool` of texts, for constant containers, for `isinstance` and `pandas.isna`, and for NumPy's functions.
It imports each module of this package that `library.py` lists.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

Entry = Callable[..., Any]
_Entry = TypeVar("_Entry", bound=Entry)

FUNCTIONS: dict[Any, list[Entry]] = defaultdict(list)
METHODS: dict[tuple[type, str], list[Entry]] = defaultdict(list)
ATTRIBUTES: dict[tuple[type, str], list[Entry]] = defaultdict(list)


def _adding(table: dict[Any, list[Entry]], keys: list[Any], first: bool = False) -> Callable[[_Entry], _Entry]:
    def add(entry: _Entry) -> _Entry:
        for key in keys:
            table[key].insert(0 if first else len(table[key]), entry)
        return entry

    return add


def function(*functions: Any, first: bool = False) -> Callable[[_Entry], _Entry]:
    """For functions, classes and class methods: `len`, `re.sub`, `timedelta`, `datetime.strptime`.

    With `first`, it is tried before the entries that answer for any kind, as that of `==` does.
    """
    return _adding(FUNCTIONS, list(functions), first)


def method(kind: type, *names: str) -> Callable[[_Entry], _Entry]:
    """Serves the subclasses of `kind` too. The owner is the first argument."""
    return _adding(METHODS, [(kind, name) for name in names])


def attribute(kind: type, *names: str) -> Callable[[_Entry], _Entry]:
    """The same for what is read and not called, such as a time's `year`."""
    return _adding(ATTRIBUTES, [(kind, name) for name in names])
