"""Turns the advice of a diagnostic into edits that the user can accept."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rpnkit.analysis.document import DocumentLine, Edit
from rpnkit.analysis.source import Analysis
from rpnkit.diagnostics import Diagnostic, Span
from rpnkit.machines import NAMES

_HEADER = ("machine", "title", "description", "const", "register", "flag", "label")


class Fix(NamedTuple):
    title: str
    edit: Edit


class _Fault(NamedTuple):
    rows: list[DocumentLine]  # of its file
    row: DocumentLine
    span: Span


def fixes(source: Analysis, diagnostic: Diagnostic) -> list[Fix]:
    """For one of `source.diagnostics_in`."""
    if not (span := diagnostic.span):
        return []
    fault = _Fault(list(source.rows_in(span.file)), source.row_at(span), span)
    message = re.sub(r" \(in macro .*\)$", "", diagnostic.message)
    for pattern, mend in _REMEDIES.items():
        if fault.row.tokens and (found := re.search(pattern, f"{message}\n{diagnostic.fix}")):
            return [mend(fault, text) for text in found.groups()]
    if not source.named_machine and "-m" in diagnostic.fix:
        chosen = [name for name in NAMES if name in diagnostic.fix] or NAMES
        return [Fix(f"Add .machine {name}", Edit(Span(span.file, 1, 1, 0), f".machine {name}\n")) for name in chosen]
    return []


def _replace(fault: _Fault, text: str) -> Fix:
    """A diagnostic for a whole line means its instruction, without the label and the comment."""
    _, row, span = fault
    is_whole = span == row.span and row.code
    return Fix(f"Write {text}", Edit(row.code_span if is_whole else span, text))


def _replace_mnemonic(fault: _Fault, text: str) -> Fix:
    return Fix(f"Write {text}", Edit(fault.row.span_of(fault.row.code[0]), text))


def _insert_above(fault: _Fault, text: str) -> Fix:
    start = fault.row.span
    return Fix(f"Put {text} before it", Edit(start._replace(length=0), f"{text}\n{start.text[: start.column - 1]}"))


def _append(fault: _Fault, text: str) -> Fix:
    return Fix(f"Add {text}", _after(fault.row.code_span, text))


def _close_block(fault: _Fault, text: str) -> Fix:
    return Fix(f"Add {text} at the end of the file", _after(fault.rows[-1].span, f"\n{text}"))


def _declare(fault: _Fault, text: str) -> Fix:
    """After the declarations above the line, or else at the top."""
    above = (row for row in fault.rows if row.number < fault.row.number and not row.blocks)
    header = [row for row in above if row.directive in _HEADER]
    top = Edit(Span(fault.span.file, 1, 1, 0), f"{text}\n")
    return Fix(f"Declare {text}", _after(header[-1].span, f"\n{text}") if header else top)


def _after(span: Span, text: str) -> Edit:
    return Edit(span._replace(column=span.column + span.length, length=0), text)


# Each pattern is sought in the message and the advice, with a line end between them. Each of its groups is one fix.
_REMEDIES: dict[str, Callable[[_Fault, str], Fix]] = {
    r"\ndid you mean (.+)\?$": _replace,
    r"could mean (\S+) or (\S+)\n": _replace,
    r"(?:needs braces|declared with \.const|for the digit \d)\nwrite (.+)": _replace,
    r"\nhere it is called (\S+)$": _replace_mnemonic,
    r"\nput (ENTER) between them": _insert_above,
    r"\nend (?:it|the text) with (.)$": _append,
    r"\nclose it with (\.end)$": _close_block,
    r"\ndeclare it: (.+)": _declare,
}
