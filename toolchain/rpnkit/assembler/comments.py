"""Carries the comments of a source to the statements that they are about."""

from rpnkit.assembler.statements import Statement
from rpnkit.diagnostics import Span
from rpnkit.syntax.tree import ParsedLine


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
