"""Lays a source out in the one standard way. Only spaces and line breaks change, and the case of directives."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rpnkit.analysis.document import OPERANDS, Document, DocumentLine, Edit, is_label_line
from rpnkit.analysis.source import Analysis
from rpnkit.diagnostics import Error, Span, failure
from rpnkit.formats.text.source import COMMENT_COLUMN, INDENT
from rpnkit.syntax import Token

_PLAIN_WORD = re.compile(r"""[^'“”„‘"]*(?:"[^"]*")?""")
_NEEDS_NO_SPACE = re.compile(r"[#@]|.*:|\.[A-Za-z]+")  # or it would be read as a comment, a label or a directive


def formatted(source: Analysis, file: str) -> str:
    """The new text of one of the source's files. Raises `Error` if it has a syntax error, or is a published listing."""
    document = source.documents[file]
    # A file that cannot be assembled alone is taken for source only if it has a directive, as a library has.
    is_library = not source.named_machine and any(row.directive for row in source.rows_in(file))
    is_listing = file == source.file and _is_listing(source)
    is_unread = not source.assembly and not is_library and document.text.strip()
    if is_unread or (is_listing and not source.outcome.program):
        raise Error(source.outcome.diagnostics)
    if document.syntax_errors and not is_listing:
        raise Error(document.syntax_errors)
    text = "".join(f"{line}\n" for line in _lines(document))
    whole = Edit(Span(file, 1, 1, len(document.text)), text)
    if is_listing or (text != document.text and _result(source.after([whole])) != _result(source)):
        fix = "turn it into source first, with rpnasm -f source"
        raise failure("this is a listing, whose layout matters", Span(file), fix)
    return text


def _is_listing(source: Analysis) -> bool:
    """Whether the assembler was given other lines than those of the file."""
    if not (assembly := source.assembly):
        return False
    written = [row.span[:3] for row in source.rows_in(source.file) if row.code]
    return not {line.span[:3] for line in assembly.lines}.issuperset(written)


def _result(source: Analysis) -> object:
    program = source.outcome.program
    return program and (program.instructions, program.registers, program.modes)


def _lines(document: Document) -> Iterator[str]:
    rows = list(document.rows.values())
    indents = _indents(rows)
    widths = _key_widths(rows)
    for before, row in pairwise([*rows[:1], *rows]):
        if row.number > before.number + 1:
            yield ""
        code = _example_row(row, widths) if _is_keys(row) else _spaced(row.code)
        if row.directive in ("macro", "function", "mode"):
            head, parenthesis, rest = code.partition(")")
            code = re.sub(r" ?\( ?", "(", re.sub(r" ?, ?", ", ", head)).rstrip() + parenthesis + rest
        label = row.tokens[0].text if row.line.label else ""
        # At the start of a line, these would be read as a directive, a label or a comment.
        if label and code and not (code[0] in ".#@" or row.code[0].text.endswith(":")):
            yield INDENT * _label_level(row) + label
            label = ""
        indent = INDENT * (_label_level(row) if label else indents[row.number])
        yield _with_comment(indent + " ".join(filter(None, (label, code))), row)


def _label_level(row: DocumentLine) -> int:
    return max(len(row.blocks) - 1, 0)


def _indents(rows: Sequence[DocumentLine]) -> dict[int, int]:
    """The level of each row's code. A comment stands in line with the row straight below it."""
    levels: dict[int, int] = {}
    below: DocumentLine | None = None
    for row in reversed(rows):
        if row.directive or not row.code:
            level = len(row.blocks)
        else:
            level = _label_level(row) if is_label_line(row) else max(len(row.blocks), 1)
        if row.tokens[0].kind == "COMMENT" and below and below.number == row.number + 1 and not below.closes:
            level = _label_level(below) if below.line.label else levels[below.number]
        levels[row.number], below = level, row
    return levels


def _with_comment(code: str, row: DocumentLine) -> str:
    last = row.tokens[-1]
    if last.kind != "COMMENT":
        return code
    if not code.strip():
        return code + last.text
    before = row.tokens[-2]
    touches = before.kind == "WORD" and before.column + len(before.text) == last.column
    if touches and _NEEDS_NO_SPACE.fullmatch(before.text):
        return code + last.text
    gap = " " if last.text.startswith(";") else "  "  # after one space, a # can be part of the line
    return (code + gap).ljust(COMMENT_COLUMN) + last.text


def _spaced(tokens: Sequence[Token]) -> str:
    """Words get one space between them, and formulas a space on each side of an operator."""
    # The lexer does not know every quotation mark, so the spaces beside an odd one may be part of a text.
    keeps_gaps = not all(_PLAIN_WORD.fullmatch(token.text) for token in tokens if token.kind == "WORD")
    parts = [token.text.lower() if token.kind == "DIRECTIVE" else token.text for token in tokens[:1]]
    for index, (left, right) in enumerate(pairwise(tokens)):
        gap = right.column - left.column - len(left.text)
        if right.kind == "TEXT" or keeps_gaps:
            parts.append(" " * gap)
        elif _is_word(left, "}") and _is_word(right, "{"):
            is_apart = left.kind == "DIRECTIVE" or (tokens[0].kind == "DIRECTIVE" and "=" in (left.text, right.text))
            parts.append(" " * (is_apart or gap > 0))
        else:
            is_sign = left.kind == "SUM" and (not index or tokens[index - 1].kind not in OPERANDS)
            parts.append("" if is_sign or _touch(left, right) else " ")
        parts.append(right.text)
    return "".join(parts)


def _is_word(token: Token, brace: str) -> bool:
    return token.kind in ("WORD", "DIRECTIVE", brace)


def _touch(left: Token, right: Token) -> bool:
    """Whether two tokens of a formula are written with no space between them."""
    is_call = left.kind == "NAME" and right.kind in ("(", "[")
    return is_call or left.kind in ("(", "[", "{") or right.kind in (")", "]", "}", ",")


def _is_keys(row: DocumentLine) -> bool:
    return row.tokens[0].kind == "KEY"


def _halves(row: DocumentLine) -> tuple[str, str]:
    words = [token.text for token in row.code]
    arrow = words.index("=>") if "=>" in words else len(words)
    return " ".join(words[:arrow]), " ".join(words[arrow:])


def _example_of(row: DocumentLine) -> Span:
    return next(line for line in reversed(row.blocks) if line.directive == "example").source.span


def _key_widths(rows: Sequence[DocumentLine]) -> dict[Span, int]:
    """For each example, the column at which its longest keys end."""
    widths: dict[Span, int] = {}
    for row in filter(_is_keys, rows):
        width = len(INDENT * len(row.blocks) + _halves(row)[0])
        widths[_example_of(row)] = max(width, widths.get(_example_of(row), 0))
    return widths


def _example_row(row: DocumentLine, widths: dict[Span, int]) -> str:
    keys, displays = _halves(row)
    return f"{keys:{widths[_example_of(row)] - len(INDENT * len(row.blocks))}}  {displays}".rstrip()
