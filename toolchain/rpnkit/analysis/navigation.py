"""The outline of a file, and the definitions, references and renaming of a name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rpnkit.analysis.document import Edit, is_label_line
from rpnkit.analysis.names import SourceName
from rpnkit.analysis.source import Analysis
from rpnkit.diagnostics import Span, failure, quoted
from rpnkit.syntax.tree import NAME


class Heading(NamedTuple):
    name: str
    kind: str  # a `SourceName`'s, or "example"
    span: Span
    last_line: int
    note: str
    children: list["Heading"]


def outline(source: Analysis, file: str) -> list[Heading]:
    """The declarations, labels, macros, functions and examples. A macro or function holds its own names."""
    headings: list[Heading] = []
    for heading in _headings(source, file):
        is_inner = headings and heading.span.line <= headings[-1].last_line
        (headings[-1].children if is_inner else headings).append(heading)
    return headings


def _headings(source: Analysis, file: str) -> Iterator[Heading]:
    for row in source.rows_in(file):
        line, note = row.line, (row.line.comment or "").strip()
        for span, symbol in source.names.on_line[row.place].items():
            if span in symbol.definitions and not (row.directive == "label" and len(symbol.definitions) > 1):
                last = row.last if symbol.kind in ("macro", "function") else row.number
                yield Heading(symbol.name, symbol.kind, span, last, symbol.note, [])
        if row.directive == "example" and row.last:
            yield Heading(line.text.strip() or "example", "example", row.span, row.last, "", [])
        elif is_label_line(row) and not line.label:
            yield Heading(" ".join(token.text for token in row.code), "label", row.code_span, row.number, note, [])


def definitions(source: Analysis, place: Span) -> list[Span]:
    """Where the name at that place is defined, or the file that an `.include` there reads."""
    if named := source.names.at(place):
        return named[1].definitions
    included = source.included_by(source.row_at(place))
    return [Span(included.name, 1, 1, 0)] if included and included.name in source.documents else []


def references(place: Span, sources: Sequence[Analysis]) -> list[Span]:
    """Every definition and use of the name at that place. Sources that include the same file share its names."""
    return _spans(_symbols(place, sources))


def _spans(symbols: Iterable[SourceName]) -> list[Span]:
    return sorted({span for symbol in symbols for span in (*symbol.definitions, *symbol.uses)})


def _symbols(place: Span, sources: Sequence[Analysis]) -> dict[SourceName, Analysis]:
    found: dict[SourceName, Analysis] = {}
    waiting = [place]
    while waiting:
        span = waiting.pop()
        for source in sources:
            if span.file in source.documents and (there := source.names.at(span)) and there[1] not in found:
                found[there[1]] = source
                waiting += _spans([there[1]])
    return found


def rename(place: Span, name: str, sources: Sequence[Analysis]) -> list[Edit]:
    """The edits that rename what is at that place. Raises `Error` if they would change a program."""
    if not (symbols := _symbols(place, sources)):
        raise failure("there is no name here", place)
    if not re.fullmatch(NAME, name):
        raise failure(f"{quoted(name)} cannot be a name", place, "use letters, digits and _, and no digit first")
    edits = [Edit(span, name) for span in _spans(symbols)]
    for symbol, source in symbols.items():
        for other in source.names.symbols.values():
            if other.name == name and other is not symbol and _share_a_scope(symbol, other):
                raise failure(f"'{name}' is already defined at {other.definitions[0]}", place, "choose another name")
        if _result(source.after(edits)) != _result(source):
            fix = "one of the two is the machine's own name for something"
            raise failure(f"renaming '{symbol.name}' to '{name}' would change the program", place, fix)
    return edits


def _share_a_scope(one: SourceName, other: SourceName) -> bool:
    return one.scope == other.scope or not one.scope or not other.scope


def _result(source: Analysis) -> object:
    """What a renaming must leave as it is."""
    program, _, diagnostics = source.outcome
    errors = sum(found.severity == "error" for found in diagnostics)
    # This changes if the new name takes the place of a key or a stack level in an example, or the reverse.
    uses = sum(len(symbol.uses) for symbol in source.names.symbols.values())
    return source.instructions, program and (program.registers, program.modes), errors, uses
