"""What the assembler's passes exchange: statements, pieces and comments, and the log in which they report errors."""

from collections.abc import Iterable
from typing import NamedTuple

from rpnkit.diagnostics import MOST_ERRORS, Diagnostic, Report, Severity, Span
from rpnkit.program import Instruction
from rpnkit.syntax.tree import Expression, ParsedLine, SourceError, Word, narrowed


class Site(NamedTuple):
    """A line of a file, and the macro call that brought it here."""

    span: Span
    call: "Call | None" = None


class Call(NamedTuple):
    """One use of a macro."""

    macro: str
    site: Site
    number: int  # counts the calls, from 1


class Statement(NamedTuple):
    """A label, an instruction or a number, with every macro and expression worked out."""

    site: Site
    words: tuple[Word, ...]
    is_label: bool = False
    comment: str = ""
    heading: tuple[str, ...] = ()
    instruction: Instruction | None = None  # if the listing reader has decoded it
    keeps: tuple[str, ...] = ()  # in a function: the locals whose registers have to outlast it


class Piece(NamedTuple):
    """A statement with the machine lines that it makes: none for a label that is only a line number."""

    statement: Statement
    instructions: tuple[Instruction, ...]
    is_number: bool = False  # written as a whole, not as a keystroke
    is_named: bool = False  # its operand is a name


def lines_of(pieces: Iterable[Piece]) -> list[Instruction]:
    return [line for piece in pieces for line in piece.instructions]


class Comments:
    """The comment lines that wait for the next statement."""

    def __init__(self) -> None:
        self.of_call = ""  # the comment on a macro call, which goes to the macro's first line
        self._waiting: list[str] = []
        self._run_start = 0  # in `_waiting`, of the last run of comment lines
        self._run_end = ("", 0)  # the file and line after that run

    def add(self, text: str, span: Span) -> None:
        if self._run_end != (span.file, span.line):
            self._run_start = len(self._waiting)
        self._run_end = span.file, span.line + 1
        self._waiting.append(text.rstrip())

    def drop_above(self, span: Span) -> None:
        """Comments straight above a macro or an example are about it, not about the next instruction."""
        if self._run_end == (span.file, span.line):
            del self._waiting[self._run_start :]

    def take(self) -> tuple[str, ...]:
        lines, self._waiting, self._run_start = tuple(self._waiting), [], 0
        return lines

    def attached_to(self, statement: Statement) -> Statement:
        if not (self._waiting or self.of_call):
            return statement
        comment, self.of_call = ": ".join(filter(None, (self.of_call, statement.comment))), ""
        return statement._replace(comment=comment, heading=self.take())


def comment_of(line: ParsedLine) -> str:
    return (line.comment or "").strip() or line.source.comment


class Complaints:
    """Adds errors and warnings to a report. Each is added once, however often a macro repeats its line."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self._first = len(report.diagnostics)
        self._seen: set[tuple[Span, str]] = set()
        self._repeats = self.errors = 0

    def add(
        self, severity: Severity, site: Site, message: str, fix: str = "", place: Word | Expression | None = None
    ) -> None:
        span = narrowed(site.span, place)
        if (span, message) in self._seen:
            self._repeats += severity == "error"
            if self._repeats > MOST_ERRORS:
                self.close()
            return
        self._seen.add((span, message))
        self.errors += severity == "error"
        if site.call:
            message += f" (in macro {site.call.macro}, called at {site.call.site.span})"
        self.report.add(Diagnostic(severity, message, span, fix))

    def caught(self, site: Site, error: SourceError) -> None:
        self.add("error", site, error.message, error.fix, error.place)

    def error(self, site: Site, message: str, fix: str = "") -> None:
        self.add("error", site, message, fix)

    def warning(self, site: Site, message: str, fix: str = "") -> None:
        self.add("warning", site, message, fix)

    def close(self) -> None:
        """Sort the messages into the order of the file, and raise them if one is an error."""
        ours = self.report.diagnostics[self._first :]
        self.report.diagnostics[self._first :] = sorted(ours, key=lambda found: found.span[:3] if found.span else ())
        self.report.check()
