"""Finds where each name is defined and used.

It reads the syntax, not the assembled program, so it also sees an unused macro and the branches for other machines.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile

from rpnkit.analysis.document import DocumentLine, covers
from rpnkit.diagnostics import Span
from rpnkit.syntax import Token
from rpnkit.syntax.tree import NAME, mnemonic_length
from rpnkit.target.keys import keystrokes
from rpnkit.target.machine import Machine

# The file and line of a macro or function, or the file and the count of ENDs above, negated. None is everywhere.
Scope = tuple[str, int] | None

_DECLARES = {"const": "constant", "register": "register", "flag": "flag", "label": "label"}
_HAVE_PARAMETERS = ("macro", "function")
_NAME_OR_TEXT = re.compile(rf'"[^"]*"?|(?<![\w.])({NAME})')
_NAME_IN_KEYS = re.compile(rf'"[^"]*"?|(?<![^\s;\[(,])({NAME})(?![^\s;\](),])')
_CHECKED_NAME = re.compile(rf"({NAME})(?:\[[0-9]+\])?==")
_SIZE = re.compile(rf"(?<=\[)({NAME})")


@dataclass(eq=False)
class SourceName:
    name: str
    kind: str  # "register", "flag", "label", "constant", "macro", "function", "parameter" or "local"
    scope: Scope
    definitions: list[Span] = field(default_factory=list)  # several, if the branches of an .if each have one
    uses: list[Span] = field(default_factory=list)
    note: str = ""  # the comment on its definition


class Names:
    """The names of a source and its includes."""

    def __init__(self, rows: Sequence[DocumentLine], machine: Machine | None) -> None:
        self.symbols: dict[tuple[Scope, str, bool], SourceName] = {}  # the flag tells macros, whose names are apart
        self.on_line: dict[tuple[str, int], dict[Span, SourceName]] = defaultdict(dict)
        self._is_key = cache(lambda word: bool(machine and keystrokes(word, machine)))
        self._parse = cache(machine.code.parse if machine else lambda _: None)
        self._ends = [row.place for row in rows if _ends_a_program(row)]
        for row in rows:
            self._declare(row)
        self._mark_labels([row for row in rows if row.line.label])
        for row in rows:
            self._define_locals(row)
        for row in rows:
            self._find_uses(row)

    def at(self, place: Span) -> tuple[Span, SourceName] | None:
        found = self.on_line.get(place[:2], {}).items()
        return next((each for each in found if covers(each[0], place)), None)

    def visible_from(self, row: DocumentLine) -> list[SourceName]:
        scopes = self._scopes(row)
        return [symbol for symbol in self.symbols.values() if symbol.scope in scopes]

    def _scopes(self, row: DocumentLine) -> list[Scope]:
        """Innermost first."""
        own = [line.source.span[:2] for line in reversed(row.blocks) if line.directive in _HAVE_PARAMETERS]
        ends_above = sum(file == row.span.file and line < row.number for file, line in self._ends)
        return [*own, (row.span.file, -ends_above), None]

    def _look_up(self, name: str, row: DocumentLine, is_macro: bool = False) -> SourceName | None:
        return next(filter(None, (self.symbols.get((scope, name, is_macro)) for scope in self._scopes(row))), None)

    # Definitions.

    def _define(self, token: Token, kind: str, scope: Scope, row: DocumentLine) -> None:
        symbol = self.symbols.setdefault((scope, token.text, kind == "macro"), SourceName(token.text, kind, scope))
        span = row.span_of(token)
        # A label is where its mark is, so that comes before its declaration.
        symbol.definitions.insert(0 if token.kind == "LABEL" else len(symbol.definitions), span)
        symbol.note = symbol.note or ((row.line.comment or "").strip() if kind != "parameter" else "")
        self.on_line[row.place][span] = symbol

    def _declare(self, row: DocumentLine) -> None:
        directive = row.directive
        if directive in _DECLARES and len(row.tokens) > 1:
            for name in _names_in(row.tokens[1], _NAME_OR_TEXT)[:1]:
                if not self._is_parameter(name, row):
                    self._define(name, _DECLARES[directive], None, row)
        elif directive in _HAVE_PARAMETERS and row.last:
            names = _signature(row)
            for name in names[:1]:
                self._define(name, directive, None, row)
            for name in names[1:] if directive == "macro" else ():
                self._define(name, "parameter", row.place, row)

    def _is_parameter(self, name: Token, row: DocumentLine) -> bool:
        return (known := self._look_up(name.text, row)) is not None and known.kind == "parameter"

    def _mark_labels(self, rows: Sequence[DocumentLine]) -> None:
        """A label is local to its macro. It is local to its program if another program has one of the same name."""
        marks = [(row.tokens[0]._replace(text=row.tokens[0].text[:-1]), row) for row in rows]
        programs: dict[tuple[str, str], set[Scope]] = defaultdict(set)
        for name, row in marks:
            programs[name.text, row.span.file].add(self._scopes(row)[-2])
        declared = {symbol.name for symbol in self.symbols.values() if symbol.kind == "label"}
        for name, row in marks:
            is_repeated = len(programs[name.text, row.span.file]) > 1
            is_local = name.text not in declared and (row.inside("macro") or is_repeated)
            if not self._is_parameter(name, row):
                self._define(name, "label", self._scopes(row)[0] if is_local else None, row)

    def _define_locals(self, row: DocumentLine) -> None:
        """A function's parameters and the names that it assigns to are its own, unless they are declared."""
        is_signature = row.directive == "function" and row.last
        for name in _signature(row)[1:] if is_signature else _assigned(row):
            known = self._look_up(name.text, row)
            if not known or known.kind in ("label", "function"):
                scope = row.place if is_signature else self._scopes(row)[0]
                self._define(name, "parameter" if is_signature else "local", scope, row)
            elif is_signature:
                self._use(name, known, row)

    # Uses.

    def _find_uses(self, row: DocumentLine) -> None:
        for token, symbol in self._in_keys(row) if row.tokens[0].kind == "KEY" else self._in_code(row):
            self._use(token, symbol, row)

    def _use(self, token: Token, symbol: SourceName | None, row: DocumentLine) -> None:
        here = self.on_line[row.place]
        if symbol and (span := row.span_of(token)) not in here:
            here[span] = symbol
            symbol.uses.append(span)

    def _in_code(self, row: DocumentLine) -> Iterator[tuple[Token, SourceName | None]]:
        words = [token for token in row.tokens if token.kind == "WORD"]
        for token in row.tokens:
            name = token._replace(text=token.text.removesuffix(":")) if token.kind == "LABEL" else token
            if token.kind == "NAME" or (token.kind in ("WORD", "LABEL") and self._is_parameter(name, row)):
                yield name, self._look_up(name.text, row)
        if row.directive == "register":
            yield from ((size, self._look_up(size.text, row)) for word in words for size in _names_in(word, _SIZE))
        elif words and not row.directive:
            yield from self._in_instruction(words, row)

    def _in_instruction(self, words: Sequence[Token], row: DocumentLine) -> Iterator[tuple[Token, SourceName | None]]:
        texts = [word.text for word in words]
        if macro := self._look_up(texts[0], row, is_macro=True):
            yield words[0], macro
            for word in words[1:]:  # an argument can be a name, or a macro to call
                yield word, self._look_up(word.text, row) or self._look_up(word.text, row, is_macro=True)
        elif len(words) < 3 or not (line := self._parse(" ".join(texts))) or line.operand:  # f HYP SIN has no name
            yield from ((word, self._look_up(word.text, row)) for word in words[mnemonic_length(texts) :])

    def _in_keys(self, row: DocumentLine) -> Iterator[tuple[Token, SourceName | None]]:
        """A word that is also a key is a name only after a key that waits for an operand, such as RCL."""
        before = ""
        keys = list(takewhile(lambda token: token.kind == "KEY" and token.text != "=>", row.tokens))
        for token in keys:
            for name in _names_in(token, _NAME_IN_KEYS):
                symbol = self._look_up(name.text, row)
                is_operand = bool(before) and not before.endswith(";") and not self._is_key(before)
                if symbol and (is_operand or symbol.kind == "function" or not self._is_key(name.text)):
                    yield name, symbol
            before = token.text
        yield from self._in_checks([token for token in row.tokens[len(keys) :] if token.kind == "KEY"], row)

    def _in_checks(self, words: Sequence[Token], row: DocumentLine) -> Iterator[tuple[Token, SourceName | None]]:
        """After the arrow, a name stands only before ==."""
        for word, following in zip(words, [*(each.text for each in words[1:]), ""], strict=False):
            if found := _CHECKED_NAME.match(word.text + following):
                yield word._replace(text=found[1]), self._look_up(found[1], row)


def _names_in(token: Token, pattern: re.Pattern[str]) -> list[Token]:
    """The names in a word such as `gcd(a,b)` or `t[5]`, each as a token of its own."""
    found = (name for name in pattern.finditer(token.text) if name[1] and token.kind in ("WORD", "KEY"))
    return [token._replace(text=name[1], column=token.column + name.start()) for name in found]


def _signature(row: DocumentLine) -> list[Token]:
    """The name of a macro or function, and then its parameters."""
    words = row.code[1:]
    stop = next((count for count, word in enumerate(words, 1) if ")" in word.text), len(words))
    return [name for word in words[:stop] for name in _names_in(word, _NAME_OR_TEXT)]


def _assigned(row: DocumentLine) -> Iterator[Token]:
    """The names before a statement's equals sign, but for those in an index."""
    stop = next((at for at, token in enumerate(row.tokens) if token.kind == "ASSIGN"), 0)
    depth = 0
    for token in row.tokens[:stop]:
        depth += (token.kind == "[") - (token.kind == "]")
        if token.kind == "NAME" and not depth:
            yield token


def _ends_a_program(row: DocumentLine) -> bool:
    return not row.blocks and [token.text.upper() for token in row.code] == ["END"]
