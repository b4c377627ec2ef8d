"""A source with its includes, and what the assembler says about it. Each part is worked out when it is first needed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from rpnkit import api
from rpnkit.analysis.document import Document, DocumentLine, Edit, edited
from rpnkit.analysis.names import Names
from rpnkit.assembler.language import Assembly
from rpnkit.diagnostics import Diagnostic, Error, Postponed, Report, Span, failure
from rpnkit.files import File, Opener, unify_line_ends
from rpnkit.formats.modules import read_module
from rpnkit.machines import declared_machine, machine_in_file_name
from rpnkit.program import Instruction, Module, Program, source_lines
from rpnkit.syntax.tree import text_of
from rpnkit.target.machine import Machine

_MOST_FILES = 200


class Outcome(NamedTuple):
    program: Program | None  # None if there are errors
    assembly: Assembly | None  # None if the assembler could not get to the end
    diagnostics: tuple[Diagnostic, ...]


@dataclass(eq=False)
class Analysis:
    """No text makes it raise. Without `open_beside`, it can include no file. The rest are as the options."""

    text: str
    file: str
    asked: Machine | None = None
    open_beside: Opener | None = None
    pick: int | None = None
    as_is: bool = False
    modules: Sequence[Module] = ()

    @cached_property
    def documents(self) -> dict[str, Document]:
        """This file and those that it includes in any branch, by name."""
        documents = {self.file: Document(self.text, self.file)}
        waiting = [*documents.values()]
        while waiting and len(documents) < _MOST_FILES:
            for file in filter(None, map(self.included_by, waiting.pop().rows.values())):
                if file.name not in documents:
                    documents[file.name] = Document(file.text(), file.name)
                    waiting.append(documents[file.name])
        return documents

    @property
    def rows(self) -> list[DocumentLine]:
        return [row for file in self.documents for row in self.rows_in(file)]

    def rows_in(self, file: str) -> Iterable[DocumentLine]:
        return self.documents[file].rows.values()

    def row_at(self, place: Span) -> DocumentLine:
        return self.documents[place.file].row_at(place.line)

    def included_by(self, row: DocumentLine) -> File | None:
        return self._named_by(row) if row.directive == "include" else None

    def _named_by(self, row: DocumentLine) -> File | None:
        if self.open_beside:
            with suppress(Error):  # the assembler reports it
                return self.open_beside(text_of(row.line.words).strip('"'), row.span.file)
        return None

    @cached_property
    def named_machine(self) -> Machine | None:
        """The machine that is asked for, or that a `.machine` line or the file's name gives."""
        lines = source_lines(unify_line_ends(self.text.removeprefix("\ufeff")), self.file)
        with suppress(Error):
            return self.asked or declared_machine(lines) or machine_in_file_name(self.file)
        return None

    @cached_property
    def machine(self) -> Machine | None:
        """The machine that is named, or else the only one that the instructions fit; with its modules."""
        if not (machine := self.named_machine):
            return self.assembly.machine if self.assembly else None
        for row in self.rows:
            if row.directive == "module" and (file := self._named_by(row)):
                with suppress(Error):  # the assembler reports it
                    machine = machine.with_modules([read_module(file)])
        return machine

    @cached_property
    def names(self) -> Names:
        return Names(self.rows, self.machine)

    @cached_property
    def outcome(self) -> Outcome:
        return self._assembled(hurried=False)

    @property
    def assembly(self) -> Assembly | None:
        return self.outcome.assembly

    @property
    def instructions(self) -> list[Instruction]:
        """All that the assembler made, even if there are errors."""
        return [line for piece in self.assembly.pieces for line in piece.instructions] if self.assembly else []

    def hurry(self) -> bool:
        """Work out `outcome` if that is quick. If not, the only errors left are such as a lack of room."""
        with suppress(Postponed):
            self.outcome = vars(self).get("outcome") or self._assembled(hurried=True)
        return "outcome" in vars(self)

    def _assembled(self, hurried: bool) -> Outcome:
        report, tried = Report(as_is=self.as_is, hurried=hurried), list[Assembly]()
        program, raised = None, tuple[Diagnostic, ...]()
        try:
            program = api.read_text(
                self.text,
                self.file,
                report,
                machine=self.asked,
                open_beside=self.open_beside,
                observe=tried.append,
                pick=self.pick,
                modules=self.modules,
            )
        except Error as error:
            raised = error.diagnostics if self.text.strip() else ()
        # Where no machine is named, several are tried, and the last is the right one only if it succeeded.
        assembly = tried[-1] if tried and (program or self.named_machine) else None
        return Outcome(program, assembly, tuple(dict.fromkeys((*report.diagnostics, *raised))))

    def diagnostics_in(self, file: str) -> list[Diagnostic]:
        """Each has a line and a column. The main file also shows those of its includes, on its first `.include`."""
        found = []
        for diagnostic in self.outcome.diagnostics:
            span = diagnostic.span or Span(self.file)
            if span.file == file:
                found.append(diagnostic._replace(span=span if span.line and span.column else _start_of(span)))
            elif file == self.file:
                includes = (row.span for row in self.rows_in(file) if row.directive == "include")
                include = next(includes, _start_of(Span(file)))
                found.append(Diagnostic(diagnostic.severity, f"{span}: {diagnostic.message}", include))
        return found

    @cached_property
    def faulty_lines(self) -> set[tuple[str, int]]:
        """The file and line of each error. What the assembler made of such a line is only a stand-in."""
        return {found.span[:2] for found in self.outcome.diagnostics if found.span and found.severity == "error"}

    @cached_property
    def placed(self) -> dict[tuple[str, int], list[tuple[int, Instruction]]]:
        """The instructions that each line makes, with their line numbers. A macro's belong to its call."""
        if not (assembly := self.assembly):
            return {}
        numbered = assembly.machine.numbered(self.instructions)
        placed = defaultdict[tuple[str, int], list[tuple[int, Instruction]]](list)
        for statement, instructions, *_ in assembly.pieces:
            site, lines = statement.site, [next(numbered) for _ in instructions]
            if lines and site.span[:2] not in self.faulty_lines:
                while site.call:
                    site = site.call.site
                placed[site.span.file, site.span.line] += lines
        return dict(placed)

    def after(self, edits: Iterable[Edit]) -> "Analysis":
        """The same source with these edits made in its files."""
        by_file = defaultdict(list)
        for edit in edits:
            by_file[edit.span.file].append(edit)
        texts = {name: edited(document.text, by_file[name]) for name, document in self.documents.items()}

        def open_edited(name: str, neighbour: str) -> File:
            if not self.open_beside:
                raise failure("this text is not a file")
            file = self.open_beside(name, neighbour)
            return File(file.name, texts[file.name].encode(errors="replace")) if by_file[file.name] else file

        return replace(self, text=texts[self.file], open_beside=open_edited)


def _start_of(span: Span) -> Span:
    return Span(span.file, span.line or 1, 1, len(span.text))
