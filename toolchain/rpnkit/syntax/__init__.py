"""Source text to a syntax tree. It needs no machine: mnemonics stay words, which the assembler looks up later."""

from collections.abc import Iterator
from typing import NamedTuple

from rpnkit.diagnostics import Diagnostic
from rpnkit.files import LINE_END
from rpnkit.program import source_lines
from rpnkit.syntax.parser import Lexeme, parse_lines
from rpnkit.syntax.tree import Node, lines_in


class Token(NamedTuple):
    """A piece of the text. `kind` is a terminal of the grammar, or SPACE, COMMENT, TEXT, INVALID or EXCESS."""

    kind: str
    text: str
    line: int  # from 1, as in a `Span`
    column: int


class Parsed(NamedTuple):
    tree: tuple[Node, ...]
    tokens: tuple[Token, ...]  # their texts, joined, are the text that was parsed
    diagnostics: tuple[Diagnostic, ...]


def parse(text: str, file_name: str = "<text>") -> Parsed:
    """Parse any text. Its errors are in the result, and are never raised."""
    lines = source_lines(LINE_END.sub("\n", text.removeprefix("\ufeff")), file_name)
    tree, nesting_errors, lexemes = parse_lines(lines)
    errors = [
        Diagnostic("error", error.message, line.span_of(error.place), error.fix)
        for line in lines_in(tree)
        if (error := line.error)
    ]
    diagnostics = sorted([*errors, *nesting_errors], key=lambda found: found.span or ())
    return Parsed(tree, tuple(_tokens(text, lexemes)), tuple(diagnostics))


def _tokens(text: str, lexemes: dict[int, list[Lexeme]]) -> Iterator[Token]:
    """The lexemes of each line, with the space and line ends between them. A byte order mark counts as space."""
    if text.startswith("\ufeff"):
        yield Token("SPACE", "\ufeff", 1, 0)
    text = text.removeprefix("\ufeff")
    for number, (line, ending) in enumerate(zip(LINE_END.split(text), [*LINE_END.findall(text), ""], strict=True), 1):
        indent, at = len(line) - len(line.lstrip()), 0
        pieces = [(kind, value, indent + start) for kind, value, start, *_ in lexemes.get(number, ())]
        for kind, value, start in (*pieces, ("NEWLINE", ending, len(line))):
            if start > at:
                yield Token("SPACE", line[at:start], number, at + 1)
            if value:
                yield Token(kind, value, number, start + 1)
            at = start + len(value)
