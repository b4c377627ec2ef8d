"""Connects positions in a program with their line numbers, their source lines and the names round them."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, groupby
from pathlib import PurePath

from rpnkit.diagnostics import Span, failure
from rpnkit.engine.base import MODULE_POSITIONS
from rpnkit.ops import PLACES, Kind, Shape
from rpnkit.program import Operand, Program
from rpnkit.target.machine import Machine


class Places:
    """A position is an index into the program's instructions. One past them stands for the end of the program.

    Positions from `MODULE_POSITIONS` on are in the programs of modules.
    """

    def __init__(self, program: Program, machine: Machine, in_modules: Sequence[Program] = ()) -> None:
        self.program, self.machine = program, machine
        self.parts = [self, *(Places(each, machine) for each in in_modules)]
        self._numbers = [number for number, _ in machine.numbered(program.instructions)]
        self._names = {at: name for at, name, _ in reversed(program.names) if name and at.kind in PLACES}

    def part_at(self, position: int) -> "tuple[Places, int]":
        """Main memory or a program in a module, and the position within it."""
        part, index = divmod(max(position, 0), MODULE_POSITIONS)
        return self.parts[part], index

    def in_words(self, position: int) -> str:
        """Such as "line 007 (GSB 1) in count"."""
        if position >= MODULE_POSITIONS:
            part, index = self.part_at(position)
            return f"{part.in_words(index)} of {part.program.title}"
        if position >= len(self._numbers):
            return "the end of the program"
        spelling, routine = self.machine.code.spell(self.program.instructions[position]), self.routine(position)
        return f"line {self.machine.spell_line(self._numbers[position])} ({spelling}){routine and ' in '}{routine}"

    def in_full(self, position: int) -> str:
        """In words, and with its source."""
        return ", at ".join(filter(None, (self.in_words(position), self.source(position))))

    def shape_at(self, position: int) -> Shape | None:
        part, index = self.part_at(position)
        return part.program.instructions[index].op.shape if position >= 0 and index < len(part._numbers) else None

    def span(self, position: int) -> Span | None:
        """None for a program that came from no text, such as an emulator's image."""
        span = self.program.instructions[position].span if position < len(self._numbers) else None
        return span if span and span.line else None

    def source(self, position: int) -> str:
        """Such as "collatz.rpn:11: GSB follow"; empty if there is no source."""
        if not (span := self.span(position)):
            return ""
        return f"{span.file}:{span.line}: {span.text[max(span.column - 1, 0) :][: span.length].strip()}"

    def routine(self, position: int) -> str:
        """The nearest name at or before the position. A label that starts a routine without a name hides it."""
        if position >= MODULE_POSITIONS:
            return ""
        earlier = reversed(range(min(position + 1, len(self._numbers))))
        for place in chain.from_iterable(map(self.at, earlier)):
            if place in self._names:
                return self._names[place]
            if place.kind is Kind.GLOBAL or place.value in self.machine.label_keys:
                break
        return ""

    def find(self, place: str) -> list[int]:
        """The positions of a line number, a label, a name, or FILE:LINE. The file may be left out.

        A global label may be in a module. PGM 03 before a place means that program of a library.
        """
        if (in_part := re.fullmatch(r"(?i)PGM ?([0-9]{1,2}) +(.+)", place)) and int(in_part[1]) < len(self.parts):
            return self._find_in(int(in_part[1]), in_part[2])
        if in_source := re.fullmatch(r'([^"]*):([0-9]{1,9})', place):
            return self._of_source_line(in_source[1], int(in_source[2]))
        target = self._operand(place)
        found = [position for position in range(len(self._numbers)) if target in self.at(position)]
        if found or not target or target.kind is not Kind.GLOBAL:
            return found
        return [position for part in range(1, len(self.parts)) for position in self._find_in(part, place)]

    def _find_in(self, part: int, place: str) -> list[int]:
        return [part * MODULE_POSITIONS + index for index in self.parts[part].find(place)]

    def at(self, position: int) -> list[Operand]:
        """Everything that a jump could name in order to reach the instruction."""
        instruction, first = self.program.instructions[position], self._numbers[position]
        lines = [Operand(Kind.LINE, first + row) for row in range(len(self.machine.code.rows(instruction)))]
        return [instruction.operand, *lines] if instruction.op.shape is Shape.LABEL and instruction.operand else lines

    def never_run(self, ran: Collection[int]) -> Iterator[tuple[str, list[tuple[int, int]]]]:
        """For each file, the ranges of source lines that gave instructions of which none ran."""
        files: dict[str, dict[int, bool]] = {}
        for position, instruction in enumerate(self.program.instructions):
            # A label does nothing, and some machines jump past it. An END is there even if RTN comes first.
            if (span := self.span(position)) and instruction.op.shape not in (Shape.LABEL, Shape.END):
                lines = files.setdefault(span.file, {})
                lines[span.line] = lines.get(span.line, False) or position in ran
        for file, lines in files.items():
            if idle := [list(run) for has_run, run in groupby(sorted(lines), lines.get) if not has_run]:
                yield file, [(run[0], run[-1]) for run in idle]

    def _operand(self, place: str) -> Operand | None:
        if re.fullmatch("[0-9]{1,9}", place):
            return Operand(Kind.LINE, int(place))
        parse = self.machine.code.parse
        label = parse(place if place.upper().startswith("LBL") else f"LBL {place}") or parse(f'LBL "{place}"')
        named = (at for at, name, _ in self.program.names if name == place and at.kind in PLACES)
        return next(named, label.operand if label else None)

    def _of_source_line(self, file: str, line: int) -> list[int]:
        """Where the code of that line begins, once for each use of a macro. A line without code means the next."""
        spans = [self.span(position) for position in range(len(self._numbers))]
        files = {span.file for span in spans if span}
        files = files & {file} or {known for known in files if not file or PurePath(known).name == PurePath(file).name}
        if len(files) > 1:
            choices = " or ".join(f"{known}:{line}" for known in sorted(files))
            raise failure(f"line {line} of which file?", fix=f"write {choices}")
        later = [span for span in spans if span and span.file in files and span.line >= line]
        nearest = min((span.line for span in later), default=0)
        chosen = {span for span in later if span.line == nearest}
        runs = groupby(range(len(spans)), lambda position: spans[position] in chosen)
        return [next(run) for is_chosen, run in runs if is_chosen]
