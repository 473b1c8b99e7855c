"""Python's regular expressions as RE2's, with the same meaning on all text; or an ExportError."""

import importlib
import re
import sys
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from tensord._graph import characters
from tensord._graph.characters import Characters, is_within, word_characters
from tensord.errors import ExportError

_parser = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
_compiler = importlib.import_module("re._compiler" if sys.version_info >= (3, 11) else "sre_compile")

# What str.split and str.strip take for white space, as does Python's \s.
WHITE_SPACE = r"[\t-\r\x1c-\x20\x85\xa0" + "\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
WORD = r"[\pL\pN_]"
_NOT_WORD = r"[^\pL\pN_]"
_MOST_COPIES = 1000  # RE2's limit
MOST_GROUPS = 9  # that a rewrite can name
_LACKING = {
    "ASSERT": "look-ahead or look-behind",
    "ASSERT_NOT": "look-ahead or look-behind",
    "FAILURE": "look-ahead or look-behind",
    "GROUPREF": "back-references",
    "GROUPREF_EXISTS": "conditional groups",
    "ATOMIC_GROUP": "atomic groups",
    "POSSESSIVE_REPEAT": "possessive repeats",
    "AT_NON_BOUNDARY": r"\B like Python's",
}

Method = Literal["search", "match", "fullmatch"]


def to_re2(pattern: str, flags: int = 0, *, captures: bool = True) -> str:
    """A pattern that finds the same matches and groups. To ask only whether there is one, to_re2_test takes more."""
    translation = _Translation(pattern, flags, captures=captures)
    return _text(translation.sequence(translation.tree, translation.flags, opens=True, closes=True))


def before_line_end(pattern: str, flags: int = 0, *, captures: bool = True) -> str | None:
    r"""For X$, where X takes a character and no line feed: X. The pattern's matches are those of X before \n?$."""
    translation = _Translation(pattern, flags, captures=captures)
    nodes = list(translation.tree)
    if translation.flags & re.MULTILINE or nodes[-1:] != [(_parser.AT, _parser.AT_END)]:
        return None
    body = _joined(translation.sequence(nodes[:-1], translation.flags, opens=True))
    return body.text if body.least > 0 and not body.members[ord("\n")] else None


def to_rewrite(pattern: str, flags: int, template: str) -> str:
    """RE2's form of a replacement for `re.sub`. `re` reads it, and fills each group with a surrogate that marks it."""
    compiled = re.compile(pattern, flags)
    names = {number: f"?P<{name}>" for name, number in compiled.groupindex.items()}
    marks = [chr(characters.SURROGATES.start + number) for number in range(compiled.groups + 1)]
    marked = marks[0] + "".join(f"({names.get(number, '')}{marks[number]})" for number in range(1, len(marks)))
    [match] = re.finditer(marked, "".join(marks))
    rewrite = match.expand(template).replace("\\", "\\\\").replace(match[0], r"\0")
    if set(rewrite) & set(marks[MOST_GROUPS + 1 :]):
        raise ExportError(f"the replacement {template!r} names a group above {MOST_GROUPS}: write others as (?:...)")
    return rewrite.translate({ord(mark): rf"\{number}" for number, mark in enumerate(marks)})


def with_cases_apart(pattern: str) -> str:
    """RE2 reads [Aa] as a letter without case, and merges those wrongly across "|". No text has this third member."""

    def mended(part: re.Match[str]) -> str:
        is_pair = len(part[0]) == 4 and part[0][1:3].isalpha() and part[0][1].swapcase() == part[0][2]
        return part[0][:-1] + r"\x{d800}]" if is_pair else part[0]

    return re.sub(r"(?s)\\Q.*?(?:\\E|\Z)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]", mended, pattern)


def to_re2_test(pattern: str, flags: int = 0, method: Method = "search") -> str:
    r"""A pattern for RegexFullMatch that holds where `re.METHOD` finds a match. It may end in $, or lie between \b."""
    translation = _Translation(pattern, flags, method)
    body = _text(translation.sequence(translation.tree, translation.flags, opens=True, closes=True))
    return {"search": f"(?s:.*){body}(?s:.*)", "match": f"{body}(?s:.*)", "fullmatch": body}[method]


def whole_word_test(pattern: str, flags: int = 0) -> str | None:
    r"""For \bX\b, where X takes only word characters: X. The pattern's matches are the runs of WORD that X matches."""
    translation = _Translation(pattern, flags)
    nodes, boundary = list(translation.tree), (_parser.AT, _parser.AT_BOUNDARY)
    if translation.flags & re.ASCII or len(nodes) < 3 or nodes[0] != boundary or nodes[-1] != boundary:
        return None
    inner = _joined(translation.sequence(nodes[1:-1], translation.flags))
    is_word = inner.least > 0 and is_within(inner.members, word_characters())
    return inner.text if is_word and not translation.has_anchors else None


def run_members(pattern: str, flags: int = 0) -> Characters | None:
    """For a pattern that is one class, taken once or more: the class."""
    translation = _Translation(pattern, flags, captures=False)
    pieces = translation.pieces(translation.tree, translation.flags, True, True)
    return pieces[0].members if len(pieces) == 1 and pieces[0].kind == "run" and pieces[0].least == 1 else None


def with_ascii_boundaries(pattern: str, flags: int = 0) -> str | None:
    r"""The pattern with RE2's own \b, if each match takes a character, and none takes _ or a letter beyond ASCII."""
    translation = _Translation(pattern, flags)
    translation.has_ascii_boundaries = True
    whole = _joined(translation.sequence(translation.tree, translation.flags, opens=True, closes=True))
    takes_them = whole.members[ord("_")] or (whole.members & word_characters())[0x80:].any()
    return None if takes_them or whole.least == 0 or "(?a" in pattern or flags & re.ASCII else whole.text


def repeated_character(pattern: str, flags: int = 0) -> tuple[str, int] | None:
    r"""For (X)\1+ or (X)\1{2,}, where X is one character: X, and how often it must come again."""
    translation = _Translation(pattern, flags, captures=False)
    nodes, again = list(translation.tree), (_parser.GROUPREF, 1)
    if len(nodes) < 2 or translation.flags & re.IGNORECASE or any(node != again for node in nodes[1:-1]):
        return None
    if nodes[0][0].name != "SUBPATTERN" or nodes[0][1][0] != 1 or nodes[-1][0].name != "MAX_REPEAT":
        return None
    least, most, repeated = nodes[-1][1]
    if most != _parser.MAXREPEAT or list(repeated) != [again] or nodes[0][1][3].getwidth() != (1, 1):
        return None
    one = _text(translation.sequence(nodes[:1], translation.flags))
    return None if translation.has_anchors else (one, least + len(nodes) - 2)


class Context(NamedTuple):
    """A pattern that starts by looking behind, or ends by looking ahead, as three that take their text."""

    before: str
    match: str
    after: str
    keeps_apart: bool
    """Whether the text that one match looks at is never needed by another."""


def in_context(pattern: str, flags: int = 0, *, captures: bool = True) -> Context | None:
    translation = _Translation(pattern, flags, captures=captures)
    nodes, nothing = list(translation.tree), _joined([])

    def taken(at: int, direction: int, edge: str) -> _Piece:
        if not nodes or nodes[at][0].name not in ("ASSERT", "ASSERT_NOT") or nodes[at][1][0] != direction:
            return nothing
        code, (_, looked_at) = nodes.pop(at)
        pieces = translation.sequence(looked_at, translation.flags)
        if _text(pieces) != _text(_Translation(pattern, flags, captures=False).sequence(looked_at, translation.flags)):
            raise translation.lacks("look-ahead or look-behind with a group in it")
        if code.name == "ASSERT":
            return _joined(pieces)
        if len(pieces) != 1 or pieces[0].kind != "run" or (pieces[0].least, pieces[0].most) != (1, 1):
            raise translation.lacks("negative look-ahead or look-behind for more than one character")
        others = ~pieces[0].members
        others[characters.SURROGATES] = False
        return _Piece(f"(?:{edge}|{characters.as_class(others)})", ~nothing.members)

    before, after = taken(0, -1, "^"), taken(-1, 1, "$")
    if before is nothing and after is nothing:
        return None
    match = _joined(translation.sequence(nodes, translation.flags))
    overlaps = (before.members & (match.members | after.members)) | (after.members & match.members)
    is_never_empty = match.least > 0 or (not nodes and before.least > 0 and after.least > 0)
    return Context(before.text, match.text, after.text, is_never_empty and not overlaps.any())


def has_anchors(pattern: str, flags: int = 0) -> bool:
    translation = _Translation(pattern, flags)
    translation.pieces(translation.tree, translation.flags, True, True)
    return translation.has_anchors


def can_match_empty(pattern: str, flags: int) -> bool:
    shortest, _ = _parser.parse(pattern, flags).getwidth()
    return bool(shortest == 0)


@dataclass(frozen=True)
class _Piece:
    """A part of a pattern, in RE2's syntax."""

    text: str
    members: Characters  # all that it may take
    least: int = 0  # characters that it takes
    kind: Literal["run", "parenthesis", "boundary", "end", "other"] = "other"  # a run is one class, taken greedily
    most: int | None = None  # of a run; None has no limit

    def is_open_run(self) -> bool:
        return self.kind == "run" and self.most is None

    def is_word_run(self) -> bool:
        return self.is_open_run() and self.least > 0 and bool((self.members == word_characters()).all())


def _text(pieces: list[_Piece]) -> str:
    return "".join(piece.text + (_count(piece.least, piece.most) if piece.kind == "run" else "") for piece in pieces)


def _count(least: int, most: int | None) -> str:
    short = {(1, 1): "", (0, 1): "?", (0, None): "*", (1, None): "+"}
    return short.get((least, most), f"{{{least}}}" if least == most else f"{{{least},{most or ''}}}")


def _joined(pieces: list[_Piece]) -> _Piece:
    members = characters.no_characters()
    for piece in pieces:
        members |= piece.members
    return _Piece(_text(pieces), members, sum(piece.least for piece in pieces))


def _append(pieces: list[_Piece], piece: _Piece) -> None:
    r"""Merges \w\w+ into \w{2,}, which the engine runs fastest."""
    last = pieces[-1] if pieces else None
    if last and last.kind == "run" and piece.is_open_run() and last.text == piece.text:
        piece = replace(piece, least=pieces.pop().least + piece.least)
    pieces.append(piece)


def _side(pieces: list[_Piece]) -> Literal["word", "other"] | None:
    """The kind of the nearest character that the pieces, nearest first, must take; None if that is not certain."""
    for count, piece in enumerate(pieces, 1):
        if piece.least > 0:
            members = _joined(pieces[:count]).members
            if is_within(members, word_characters()):
                return "word"
            return None if (members & word_characters()).any() else "other"
    return None


class _Translation:
    """Walks re's parse tree. With a method, only whether there is a match need be kept, and not where."""

    def __init__(self, pattern: str, flags: int, method: Method | None = None, *, captures: bool = True) -> None:
        self.pattern, self.method, self.captures = pattern, method, captures
        self.has_anchors = self.has_branches = self.has_ascii_boundaries = False
        if not isinstance(pattern, str):
            raise ExportError(f"the pattern {pattern!r} is not a str")
        try:
            self.tree = _parser.parse(pattern, int(flags))
        except (re.error, ValueError, OverflowError) as error:
            raise ExportError(f"the pattern {pattern!r} is not valid: {error}") from error
        self.flags: int = self.tree.state.flags

    def lacks(self, construct: str) -> ExportError:
        return ExportError(f"the pattern {self.pattern!r} cannot be exported: RE2 has no {construct}")

    def sequence(self, nodes: Any, flags: int, *, opens: bool = False, closes: bool = False) -> list[_Piece]:
        """`opens` and `closes` say that nothing of the whole pattern comes before, or after."""
        pieces = self.pieces(nodes, flags, opens, closes)
        return [
            replace(piece, text=self.anchor_text(pieces, at, opens, closes), kind="other")
            if piece.kind in ("boundary", "end")
            else piece
            for at, piece in enumerate(pieces)
        ]

    def pieces(self, nodes: Any, flags: int, opens: bool, closes: bool) -> list[_Piece]:
        pieces: list[_Piece] = []
        for at, (code, argument) in enumerate(nodes):
            is_first, is_last = opens and at == 0, closes and at == len(nodes) - 1
            if code.name == "SUBPATTERN":
                pieces += self.group(argument, flags, is_first, is_last)
            elif code.name == "BRANCH":
                pieces.append(self.branch(argument[1], flags, is_first, is_last))
            elif code.name in ("MAX_REPEAT", "MIN_REPEAT"):
                _append(pieces, self.repeat(argument, flags, is_greedy=code.name == "MAX_REPEAT"))
            elif code.name in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
                pieces.append(self.character(code, argument, flags))
            elif code.name == "AT":
                pieces.append(self.anchor(argument.name, flags))
            else:
                raise self.lacks(_LACKING.get(code.name, code.name))
        return pieces

    def group(self, argument: Any, flags: int, opens: bool, closes: bool) -> list[_Piece]:
        number, added, removed, nodes = argument
        if added & (re.ASCII | re.UNICODE):
            flags &= ~int(re.ASCII | re.UNICODE)
        pieces = self.pieces(nodes, (flags | added) & ~removed, opens, closes)
        if number is None or not self.captures:
            return pieces
        left, right = (_Piece(text, characters.no_characters(), kind="parenthesis") for text in "()")
        return [left, *pieces, right]

    def branch(self, alternatives: Any, flags: int, opens: bool, closes: bool) -> _Piece:
        self.has_branches = True
        choices = [_joined(self.sequence(nodes, flags, opens=opens, closes=closes)) for nodes in alternatives]
        text = with_cases_apart("|".join(choice.text for choice in choices))
        return _Piece(f"(?:{text})", _joined(choices).members, min(choice.least for choice in choices))

    def repeat(self, argument: Any, flags: int, *, is_greedy: bool) -> _Piece:
        least, limit, nodes = argument
        most = None if limit == _parser.MAXREPEAT else limit
        if (most or least) > _MOST_COPIES:
            raise self.lacks(f"counts above {_MOST_COPIES}")
        pieces = self.sequence(nodes, flags)
        body = _joined(pieces)
        if body.least == 0 and most != 1:
            raise self.lacks("repeat like Python's of a part that can be empty")
        if is_greedy and len(pieces) == 1 and pieces[0].kind == "run" and pieces[0].least == pieces[0].most == 1:
            return replace(pieces[0], least=least, most=most)
        laziness = "" if is_greedy or least == most else "?"
        return _Piece(f"(?:{body.text}){_count(least, most)}{laziness}", body.members, body.least * least)

    def character(self, code: Any, argument: Any, flags: int) -> _Piece:
        if code.name == "LITERAL" and not flags & re.IGNORECASE:
            members = characters.no_characters()
            members[argument] = True
            return _Piece(characters.literal(argument), members, 1, "run", 1)
        # re itself says which characters it takes, so its rules for case need no copy here.
        state = _parser.State()
        state.flags = flags
        run = (_parser.MAX_REPEAT, (1, _parser.MAXREPEAT, _parser.SubPattern(state, [(code, argument)])))
        members = characters.matched_by(_compiler.compile(_parser.SubPattern(state, [run])))
        return _Piece(characters.as_class(members), members, 1, "run", 1)

    def anchor(self, name: str, flags: int) -> _Piece:
        self.has_anchors = True
        nothing = characters.no_characters()
        if name == "AT_BOUNDARY":
            return _Piece(r"\b", nothing, kind="other" if flags & re.ASCII or self.has_ascii_boundaries else "boundary")
        if name in ("AT_BEGINNING", "AT_END") and flags & re.MULTILINE:
            return _Piece("(?m:^)" if name == "AT_BEGINNING" else "(?m:$)", nothing)
        if name in _LACKING:
            raise self.lacks(_LACKING[name])
        return _Piece("^" if "BEGINNING" in name else "$", nothing, kind="end" if name == "AT_END" else "other")

    def anchor_text(self, pieces: list[_Piece], at: int, opens: bool, closes: bool) -> str:
        r"""What stands for a \b or $ at this place."""
        before = [piece for piece in reversed(pieces[:at]) if piece.kind != "parenthesis"]
        after = [piece for piece in pieces[at + 1 :] if piece.kind != "parenthesis"]
        if pieces[at].kind == "end":
            return self.end_text(before, is_last=closes and not after)
        return self.boundary_text(before, after, opens, closes)

    def end_text(self, before: list[_Piece], *, is_last: bool) -> str:
        takes_line_feeds = bool(before) and before[0].is_open_run() and before[0].members[ord("\n")]
        if is_last and (takes_line_feeds or self.method == "fullmatch"):
            return "$"
        if is_last and self.method:
            return r"\n?$"
        raise self.lacks(r"$ that also matches before a last line feed; write \Z for the very end")

    def boundary_text(self, before: list[_Piece], after: list[_Piece], opens: bool, closes: bool) -> str:
        left, right = _side(before), _side(after)
        is_first, is_last = opens and not before, closes and not after
        if left and right and left != right:
            return ""
        if is_last and before and before[0].is_word_run():
            return ""  # the run's first try ends with the word
        only_word = right == "word" and after[0].is_word_run() and all(piece.kind == "boundary" for piece in after[1:])
        if is_first and closes and only_word and not self.has_branches:
            return ""  # each match takes a whole word, so no search starts within one that would do
        if self.method and is_first and right == "word":
            return f"(?:^|{_NOT_WORD})" if self.method == "search" else ""
        if self.method and is_last and left == "word":
            return "" if self.method == "fullmatch" else f"(?:$|{_NOT_WORD})"
        raise self.lacks(r"\b that knows Unicode, and here it cannot be left out; (?a) gives the ASCII one")
