"""Parses a source, opens the includes and modules that it names, and limits how far it may expand."""

from collections.abc import Callable, Sequence
from functools import cache

from rpnkit.assembler.statements import Complaints, Site
from rpnkit.diagnostics import MOST_ERRORS, Error, Span, failure, plural, quoted
from rpnkit.files import LARGEST_FILE, File, Opener
from rpnkit.program import Module, SourceLine, source_lines
from rpnkit.syntax.forms import advice_for
from rpnkit.syntax.nesting import DEEPEST, TOO_DEEP
from rpnkit.syntax.parser import parse_lines
from rpnkit.syntax.tree import Node, ParsedLine, SourceError, Word, lines_in
from rpnkit.target.machine import Machine

_MOST_LINES = 100_000
_TOO_MANY_LINES = f"the source expands beyond the limit of {_MOST_LINES:,} lines"

_MOST_OPERATIONS = 50_000
_TOO_MANY_OPERATIONS = f"the expressions are over the limit of {_MOST_OPERATIONS:,} operations in all"
_MOST_DIFFERENT = 10_000  # instructions: far more than any machine holds, and each is slow to read
_LONGEST_LINE = 1000  # characters that count as one
_MOST_MODULES = 10

# Finds what `.module` names: (the name, a way to open it if it is a file) -> Module.
ModuleOpener = Callable[[str, Callable[[str], File]], Module]


class Sources:
    """Broken syntax is an error on a line that is assembled, and a warning on any other."""

    def __init__(self, open_beside: Opener | None, open_module: ModuleOpener, complaints: Complaints) -> None:
        self._open_beside, self._open_module, self._complaints = open_beside, open_module, complaints
        self._unreached: dict[SourceError, Span] = {}
        self._included_bytes = 0
        self.included = cache(self._load)

    def parse(self, lines: Sequence[SourceLine]) -> tuple[Node, ...]:
        if len(lines) > _MOST_LINES:
            raise failure(_TOO_MANY_LINES, lines[_MOST_LINES].span)
        tree, nesting_errors = parse_lines(lines)[:2]
        for _, message, span, fix in nesting_errors:
            if message == TOO_DEEP:
                raise failure(message, span)
            self._complaints.error(Site(span or lines[0].span), message, fix)
        self._unreached |= {line.error: line.source.span for line in lines_in(tree) if line.error}
        return tree

    def check_syntax(self, line: ParsedLine) -> None:
        if line.error:
            self._unreached.pop(line.error, None)
            raise line.error.with_traceback(None)

    def warn_of_unreached(self) -> None:
        for error, span in list(self._unreached.items())[:MOST_ERRORS]:
            message = f"{error.message}, in a part that is not assembled"
            self._complaints.add("warning", Site(span), message, error.fix, error.place)

    def plug(self, written: str, site: Site, machine: Machine) -> Machine:
        """The machine with the module that `.module` names."""

        def open_file(name: str) -> File:
            if not self._open_beside:
                raise SourceError("this text is not a file, so it can name none", "plug the module in when you run it")
            return self._open_beside(name, site.span.file)

        if len(machine.modules) >= _MOST_MODULES:
            raise SourceError(f"no calculator takes more than {_MOST_MODULES} modules")
        try:
            return machine.with_modules([self._open_module(written.strip('"'), open_file)])
        except Error as error:
            _, message, span, fix = error.diagnostics[0]
            raise SourceError(f"{span}: {message}" if span else message, fix) from None

    def _load(self, written: str, neighbour: str) -> tuple[str, tuple[Node, ...]]:
        """The path and the tree of the file that `.include` names."""
        if len(written) < 3 or written[0] != '"' or written[-1] != '"':
            raise SourceError("the file's name is missing, or not in quotes", advice_for("include"))
        name = written[1:-1]
        if not self._open_beside:
            raise SourceError("this text is not a file, so it can include none", "paste the other file in its place")
        try:
            file = self._open_beside(name, neighbour)
        except Error as error:
            raise SourceError(f"{quoted(name)}: {error.diagnostics[0].message}", error.diagnostics[0].fix) from None
        self._included_bytes += len(file.data)
        if self._included_bytes > LARGEST_FILE:
            raise failure(f"the included files are over the limit of {LARGEST_FILE // 10**6} MB", Span(file.name))
        if file.is_binary:
            raise SourceError(f"{quoted(name)} is not text", "turn it into source with rpnasm -f source")
        if (text := file.text()).count("\n") > _MOST_LINES:
            raise failure(_TOO_MANY_LINES, Span(file.name))
        return file.name, self.parse(source_lines(text, file.name))


class Limits:
    """Other work that a source can multiply is added to `lines`, in proportion."""

    def __init__(self, machine: Machine) -> None:
        self.lines = self.operations = 0
        self._machine, self._different = machine, set[tuple[str, str]]()

    def count_line(self, line: SourceLine, site: Site, depth: int) -> None:
        if depth > DEEPEST:
            raise failure(TOO_DEEP, site.span)
        self.lines += 1 + len(line.text) // _LONGEST_LINE
        if self.lines > _MOST_LINES or self.operations > _MOST_OPERATIONS:
            while site.call:
                site = site.call.site
            message = _TOO_MANY_LINES if self.lines > _MOST_LINES else _TOO_MANY_OPERATIONS
            raise failure(message, site.span, "look for macros or includes that multiply one another")

    def count_instruction(self, line: SourceLine, words: Sequence[Word]) -> None:
        self._different.add((line.text, words[-1].text))
        if len(self._different) > _MOST_DIFFERENT:
            title, memory = self._machine.title, self._machine.memory
            holds = f"the {title} holds {plural(memory.capacity, memory.unit)}"
            raise failure(f"the program is far too long: it has over {_MOST_DIFFERENT:,} lines, and {holds}", line.span)
