"""One file as an editor sees it: row by row, each with its tokens and the blocks round it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rpnkit.diagnostics import Span
from rpnkit.files import LARGEST_FILE, LINE_END
from rpnkit.program import SourceLine
from rpnkit.syntax import Token, parse
from rpnkit.syntax.tree import Node, ParsedLine, mnemonic_length

OPERANDS = ("NAME", "NUMBER", "STRING", ")", "]")  # the kinds of token that end a value


class DocumentLine(NamedTuple):
    """A line that is not blank."""

    line: ParsedLine
    tokens: Sequence[Token]  # without the spaces
    blocks: tuple[ParsedLine, ...]  # the lines that open those round it, outermost first
    last: int = 0  # the number of the last line of the block that it opens
    closes: bool = False  # it ends a block, or a branch of one

    @property
    def span(self) -> Span:
        return self.line.source.span

    @property
    def number(self) -> int:
        return self.span.line

    @property
    def place(self) -> tuple[str, int]:
        return self.span[:2]

    @property
    def directive(self) -> str:
        return self.line.directive

    @property
    def code(self) -> list[Token]:
        """Its tokens without a label and a comment."""
        return [token for token in self.tokens if token.kind not in ("LABEL", "COMMENT")]

    @property
    def code_span(self) -> Span:
        first, last = self.code[0], self.code[-1]
        return self.span._replace(column=first.column, length=last.column + len(last.text) - first.column)

    def span_of(self, token: Token) -> Span:
        return self.span._replace(column=token.column, length=len(token.text))

    def inside(self, directive: str) -> bool:
        return any(opener.directive == directive for opener in self.blocks)


class Document:
    def __init__(self, text: str, file: str) -> None:
        self.text, self.file = text, file
        tree, tokens, self.syntax_errors = parse(text if len(text) <= LARGEST_FILE else "", file)
        self._tokens: dict[int, list[Token]] = defaultdict(list)
        for token in tokens:
            row = self._tokens[token.line]
            if token.kind == "NAME" and row and row[-1].kind in OPERANDS:  # the `to` and `step` of a loop
                row.append(token._replace(kind="KEYWORD"))
            elif token.kind not in ("SPACE", "NEWLINE"):
                row.append(token)
        self.rows = {row.number: row for row in self._rows(tree, ())}

    def row_at(self, number: int) -> DocumentLine:
        """For a blank line, an empty row in the blocks that are open there."""
        if number in self.rows:
            return self.rows[number]
        openers = [row for row in self.rows.values() if row.number < number <= row.last]
        blocks = (*openers[-1].blocks, openers[-1].line) if openers else ()
        return DocumentLine(ParsedLine(SourceLine("", Span(self.file, number, 1, 0))), (), blocks)

    def _rows(self, nodes: Iterable[Node], blocks: tuple[ParsedLine, ...]) -> Iterator[DocumentLine]:
        for node in nodes:
            if isinstance(node, ParsedLine):
                yield self._row(node, blocks)
                continue
            last = node.end.source.span.line if node.end else len(LINE_END.split(self.text))
            for index, branch in enumerate(node.branches):
                yield self._row(branch.line, blocks)._replace(last=last, closes=index > 0)
                yield from self._rows(branch.body, (*blocks, branch.line))
            if node.end:
                yield self._row(node.end, blocks)._replace(closes=True)

    def _row(self, line: ParsedLine, blocks: tuple[ParsedLine, ...]) -> DocumentLine:
        return DocumentLine(line, self._tokens[line.source.span.line], blocks)


def is_label_line(row: DocumentLine) -> bool:
    """Whether it is the machine's own LBL instruction."""
    words = [token.text.upper() for token in row.code[:2] if token.kind == "WORD"]
    return not row.directive and any(re.match(r'LBL(?![^"])', word) for word in words[: mnemonic_length(words)])


def covers(span: Span, place: Span) -> bool:
    """Whether a cursor at the place touches the span, at either end too."""
    return span[:2] == place[:2] and span.column <= place.column <= span.column + span.length


class Edit(NamedTuple):
    """Text to put in the place of a span. A span of length 0 inserts it."""

    span: Span
    text: str


def line_starts(text: str) -> list[int]:
    """The offset at which each line begins. A byte order mark belongs to no line."""
    return [int(text.startswith("\ufeff")), *(end.end() for end in LINE_END.finditer(text))]


def edited(text: str, edits: Iterable[Edit]) -> str:
    starts = line_starts(text)
    for span, new in sorted(edits, reverse=True):
        at = starts[span.line - 1] + span.column - 1
        text = text[:at] + new + text[at + span.length :]
    return text
