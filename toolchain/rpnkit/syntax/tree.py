"""The nodes of the syntax tree.

A file is a tuple of nodes, and a block holds another. A node keeps the line that it came from, and each word knows
its place in that line, so `line.span_of(word)` finds anything in the user's file. Blank lines make no node.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from rpnkit.diagnostics import Span, quoted
from rpnkit.program import SourceLine

NAME = r"[^\W\d]\w*"


class Expression(NamedTuple):
    """A formula, in braces or in a function. `text` is the number, name or operator, and `at` is its place."""

    kind: str  # "number", "name", "function", "prefix" or "infix"; in a function also "element" or "text"
    text: str
    at: int
    operands: "tuple[Expression, ...]" = ()

    @property
    def width(self) -> int:
        return len(self.text)

    def parts(self) -> "list[Expression]":
        """Itself and everything inside it."""
        parts = [self]
        for part in parts:
            parts += part.operands
        return parts


class Word(NamedTuple):
    """A mnemonic, operand, number, name or text, or an expression with its braces. `at` counts from 0 in the line.

    The assembler fills in `value` and `scope`. It also puts a macro's argument in the place of the parameter, which
    is why `width` can differ from the length of `text`.
    """

    text: str
    at: int
    width: int
    gap: str = " "  # the space before it
    expression: Expression | None = None
    value: Decimal | None = None  # of the expression
    scope: int = 0  # the number of the macro call to which a label is local


class SourceError(Exception):
    """Something wrong with one line. `place` is the part to point at."""

    def __init__(self, message: str, fix: str = "", place: Word | Expression | None = None) -> None:
        super().__init__(message)
        self.message, self.fix, self.place = message, fix, place


class Clause(NamedTuple):
    """Values with commas between them, and the word before them: `a, b = 1, 2` and `for k = 1 to n` have several."""

    word: Word | None  # "=", "+=", "to" and so on; None in a statement's first clause
    values: tuple[Expression, ...]


class ParsedLine(NamedTuple):
    """An instruction, macro call, label, directive, statement, example's row or comment.

    If it has an `error`, `words` stop there.
    """

    source: SourceLine
    words: tuple[Word, ...] = ()
    comment: str | None = None
    error: SourceError | None = None
    label: Word | None = None  # without its colon
    directive: str = ""  # in lower case, without its dot
    keyword: str = ""  # of a function's statement, in lower case; or "assignment" or "call"
    clauses: tuple[Clause, ...] = ()  # of a statement
    keys: tuple[Word, ...] = ()  # of an example's row, `KEYS => PAUSE | DISPLAY`
    displays: tuple[str, ...] = ()  # the pauses first; none if the row checks nothing

    @property
    def text(self) -> str:
        """What follows a directive such as `.title` and one space, exactly as it is written."""
        rest = self.source.text[len(self.directive) + 1 :]
        return rest[1:] if rest[:1].isspace() else rest

    def span_of(self, place: Word | Expression | None) -> Span:
        return narrowed(self.source.span, place)


class Branch(NamedTuple):
    """A line such as `.macro`, `.else` or `while`, with the lines that it governs."""

    line: ParsedLine
    body: "tuple[Node, ...]"


class Compound(NamedTuple):
    """A block, from the directive or keyword that opens it to its `.end`, `end` or `until`."""

    branches: tuple[Branch, ...]  # only `.if` and `if` have more than one
    end: ParsedLine | None  # None if the block is never closed
    name: Word | None = None  # of a macro or function, unless its first line has an error
    parameters: tuple[Word, ...] = ()
    label: tuple[Word, ...] = ()  # what follows a function's `at`

    @property
    def line(self) -> ParsedLine:
        return self.branches[0].line

    @property
    def body(self) -> "tuple[Node, ...]":
        return self.branches[0].body

    @property
    def signature(self) -> str:
        return f"{self.name.text if self.name else ''}({', '.join(word.text for word in self.parameters)})"


Node = ParsedLine | Compound


def lines_in(nodes: Iterable[Node]) -> Iterator[ParsedLine]:
    """Every line of the nodes, in the order of the file."""
    for node in nodes:
        if isinstance(node, ParsedLine):
            yield node
            continue
        for line, body in node.branches:
            yield line
            yield from lines_in(body)
        if node.end:
            yield node.end


def expressions_in(nodes: Iterable[Node]) -> Iterator[Expression]:
    """Every expression of these statements, with every part of it."""
    clauses = (clause for line in lines_in(nodes) for clause in line.clauses)
    return (part for clause in clauses for value in clause.values for part in value.parts())


def narrowed(line: Span, place: Word | Expression | None) -> Span:
    """The span of a part of a line."""
    return line._replace(column=line.column + place.at, length=place.width) if place else line


def text_of(words: Iterable[Word]) -> str:
    return "".join(word.gap + word.text for word in words).strip()


def mnemonic_length(words: Sequence[str]) -> int:
    """How many of an instruction's first words cannot be names: the mnemonic, and a prefix key before it."""
    return 2 if words and words[0].upper() in ("F", "G", "H", "INV", "2ND") else 1


def joined(words: Sequence[Word]) -> Word:
    """Several words as one, which points at the first."""
    return words[0] if len(words) == 1 else words[0]._replace(text=text_of(words), value=None)


def between_commas(words: Sequence[Word]) -> list[tuple[Word, ...]]:
    phrases: list[list[Word]] = [[]] if words else []
    for word in words:
        if word.text == ",":
            phrases.append([])
        else:
            phrases[-1].append(word)
    if not all(phrases):
        raise SourceError("something is missing beside a comma")
    return list(map(tuple, phrases))


def check_name(word: Word) -> None:
    if not re.fullmatch(NAME, word.text):
        raise SourceError(
            f"{quoted(word.text)} cannot be a name", "use letters, digits and _, and no digit first", word
        )
