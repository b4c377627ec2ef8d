"""The editor's text, with all that the user has said about how to read it."""

import re
from contextlib import suppress
from typing import NamedTuple

from rpnkit import api
from rpnkit.analysis import Analysis, Edit, edited
from rpnkit.diagnostics import Error, Report
from rpnkit.files import extension_of
from rpnkit.listing.plain import LONE_BYTE, undecided
from rpnkit.machines import declared_machine, machine_named
from rpnkit.program import Image, Module, Program, source_lines
from rpnkit.target.machine import Machine


class Draft(NamedTuple):
    text: str
    machine: str
    name: str = "program"  # of the file that it came from
    pick: int | None = None  # one of several listings
    as_is: bool = False
    modules: tuple[Module, ...] = ()  # that are plugged in

    @classmethod
    def of(cls, held: Program | Image) -> "Draft":
        """The program as source."""
        program = held.program if isinstance(held, Image) else held
        text = api.write(held, "source").decode() if program.instructions else ""
        return cls(text, program.machine, modules=program.modules)

    @property
    def fields(self) -> dict[str, object]:
        """What a link carries and the browser keeps. The modules are kept with the calculator."""
        return {name: value for name, value in self._asdict().items() if name != "modules"}

    def replaced(self, text: str, name: str = "program") -> "Draft":
        """Another text altogether, for the same calculator."""
        return Draft(text, self.machine, name, modules=self.modules)

    def analysed(self) -> Analysis:
        """A lone 12 that came from no file is source: it is the first line of a program that is being typed."""
        is_typed = not extension_of(self.name) and re.match(LONE_BYTE, self.text)
        name = f"{self.name}.rpn" if is_typed else self.name
        return Analysis(self.text, name, machine_named(self.machine), None, self.pick, self.as_is, self.modules)

    @property
    def declared(self) -> Machine | None:
        """The machine of its `.machine` line."""
        with suppress(Error):
            return declared_machine(source_lines(self.text, self.name))
        return None

    def on(self, machine: Machine | None) -> "Draft":
        """For a machine that a text names. A standard model's name leaves a version with more memory in place."""
        is_present = not machine or machine.name == machine_named(self.machine).base
        return self._replace(machine=machine.name, modules=()) if machine and not is_present else self

    def identified(self, report: Report) -> "Draft":
        """On the machine that the text is for. Where it leaves a choice, the machine stays, and the user is asked."""
        free = Analysis(self.text, self.name, pick=self.pick, as_is=self.as_is)
        if free.machine or not self.text.strip():
            return self.on(free.machine)
        with suppress(Error):  # a listing with a misprint, or several listings
            offers = api.listings_in(self.text)
            names = {name for offer in offers if self.pick in (None, offer.number) for name in offer.machines}
            if len(names) == 1:
                return self.on(machine_named(names.pop()))
            if names and machine_named(self.machine).base not in names and (self.pick or len(offers) == 1):
                report.diagnostics += undecided(sorted(names), "").diagnostics
        return self

    def moved_to(self, machine: Machine) -> "Draft":
        """On a machine that the user chose. If it assembles there, its `.machine` line follows."""
        moved = self._replace(machine=machine.name, modules=())
        lines = (line for line in source_lines(self.text, self.name) if line.text.lower().startswith(".machine"))
        if not (self.declared and moved.analysed().outcome.program):
            return moved
        line = next(lines)
        code = line.text.partition(";")[0].rstrip()
        edit = Edit(line.span._replace(length=len(code)), f".machine {machine.name}")
        return moved._replace(text=edited(self.text, [edit]))
