"""Says what each part of the text is, so that an editor can colour it."""

from collections.abc import Iterator

from rpnkit.analysis.document import DocumentLine
from rpnkit.analysis.source import Analysis
from rpnkit.diagnostics import Span
from rpnkit.syntax import Token
from rpnkit.target.spelling import NUMBER

_ROLES = {
    "COMMENT": "comment",
    "DIRECTIVE": "directive",
    "NAME": "function",  # one that is built in; a name from the source gets the kind of its symbol
    "NUMBER": "number",
    **dict.fromkeys(("TEXT", "STRING"), "text"),
    **dict.fromkeys(("KEYWORD", "AND", "OR", "NOT"), "keyword"),
    **dict.fromkeys(("SUM", "PRODUCT", "POWER", "COMPARISON", "ASSIGN", "{", "}"), "operator"),
}


def colours(source: Analysis, file: str) -> list[tuple[Span, str]]:
    """Spans in the order of the text, each with a `SourceName`'s kind or one of these roles:

    "instruction", "directive", "keyword", "operator", "number", "text" and "comment".
    """
    found = []
    for row in source.rows_in(file):
        names = [(span, symbol.kind) for span, symbol in source.names.on_line[row.place].items()]
        others = ((row.span_of(token), role) for token, role in _roles(row) if role)
        found += sorted([*names, *(each for each in others if not any(_holds(each[0], name) for name, _ in names))])
    return found


def _holds(outer: Span, inner: Span) -> bool:
    return outer.column <= inner.column < outer.column + outer.length


def _roles(row: DocumentLine) -> Iterator[tuple[Token, str]]:
    is_display = False
    for token in row.tokens:
        if token.kind not in ("WORD", "KEY"):
            yield token, _ROLES.get(token.kind, "")
        elif token.text in (",", "=>", "|") or (token.text == "=" and row.directive):
            is_display |= token.text == "=>"
            yield token, "operator"
        elif is_display or '"' in token.text:
            yield token, "text"
        elif NUMBER.fullmatch(token.text):
            yield token, "number"
        else:
            yield token, "keyword" if row.directive else "instruction"
