"""A program as an RPN machine holds it, and where each of its lines leads.

The stepper, the compiled loops, the checks and the code generator all ask here, so they cannot disagree.
"""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Instruction, Operand
from rpnkit.target.behaviour import Top
from rpnkit.target.machine import Machine

_FURTHEST_BACK = 999  # lines, by a negative index


class ProgramMemory:
    """Lines are numbered through the whole memory, from the top at line 0. An edit gives a new memory."""

    def __init__(self, machine: Machine, instructions: Iterable[Instruction]) -> None:
        assert machine.behaviour, f"the {machine.title} is no RPN machine"
        self.machine, self.behaviour, self.instructions = machine, machine.behaviour, tuple(instructions)
        self._identity = machine.name, self.instructions
        self.lines = [Instruction(OPS["top"]), *self.instructions, *self._empty_lines()]
        if self.behaviour.closing_line:
            self.lines.append(Instruction(self.behaviour.closing_line))

        self.labels: dict[Operand | None, list[int]] = {}  # the lines that carry each
        for line, instruction in enumerate(self.lines):
            if instruction.op.shape is Shape.LABEL:
                self.labels.setdefault(instruction.operand, []).append(line)

        self._ends = [line for line, instruction in enumerate(self.lines) if instruction.op.shape is Shape.END]
        closed = zip([0, *self._ends], self._ends, strict=False)
        self.programs = [range(before + 1, end + 1) for before, end in closed] or [range(1, len(self.lines))]

        last = len(self.lines) - 1 if self.behaviour.closing_line else int(self.behaviour.top is Top.FIRST_LINE)
        self.following = [*range(1, len(self.lines)), last]  # `next` as a list, for the stepper's inner loop
        for end, program in zip(self._ends, self.programs, strict=False):
            self.following[end] = program.start

    def __eq__(self, other: object) -> bool:
        """Equal memories share their costs and their compiled code."""
        return type(other) is type(self) and self._identity == other._identity

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self._identity)

    def _empty_lines(self) -> list[Instruction]:
        if not (filler := self.behaviour.filler and self.machine.code.parse(self.behaviour.filler)):
            return []
        spare = self.machine.memory.free - len(self.instructions)
        return [filler] * max(spare, spare % self.machine.memory.block_bytes)

    def program_at(self, line: int) -> range:
        """The lines up to and with the next END. Where there is no END, all of memory is one program."""
        return self.programs[bisect_left(self._ends, line)]

    # Where a line leads

    def next(self, line: int) -> int:
        return self.following[line]

    def skip(self, line: int) -> int:
        """Where the test on that line goes when it skips."""
        return self.past(self.following[line])

    def past(self, line: int) -> int:
        """The line after one that is skipped. An END cannot be skipped."""
        return line if self.lines[line].op.shape is Shape.END else self.following[line]

    def target(self, line: int) -> int | None:
        """Where the jump or call on that line goes. None if there is no such place, or a register chooses it."""
        place = self.lines[line].operand
        return self.find(place, self.following[line], running=True) if place and not place.indirect else None

    def find(self, place: Operand, start: int = 0, running: bool = False) -> int | None:
        """The line of a label or line number, with the program counter at `start`.

        A global label is sought from the last in memory, and a local one downwards, round its own program.
        """
        if place.kind is Kind.LINE:
            return self._numbered(int(place.value), start, running)
        lines = self.labels.get(place, [])
        if place.kind is Kind.GLOBAL:
            return lines[-1] if lines else None
        if len(self.programs) > 1:
            program = self.program_at(start)
            lines = lines[bisect_left(lines, program.start) : bisect_left(lines, program.stop)]
        return lines[bisect_left(lines, start) % len(lines)] if lines else None

    def back(self, count: int, line: int) -> int | None:
        """The line that lies so many before another, going round memory."""
        return (line - count - 1) % (len(self.lines) - 1) + 1 if 0 < count <= _FURTHEST_BACK else None

    def _numbered(self, number: int, start: int, running: bool) -> int | None:
        if self._ends:  # each program counts its own lines
            program = self.program_at(start)
            return program[min(max(number, 1), len(program)) - 1]
        if self.behaviour.top is Top.FIRST_LINE:
            return number and (number - 1) % (len(self.lines) - 1) + 1
        if running and number == len(self.lines) and self.behaviour.jump_past_end_stops:
            return 0
        return number if number < len(self.lines) else None

    # Editing

    def insert(self, line: int, instruction: Instruction) -> "ProgramMemory | None":
        """With an instruction keyed in after that line, as in program mode. None if there is no room for it."""
        capacity = self.machine.memory.capacity
        kept = self.instructions[line + self.behaviour.program_mode.overwrites :]
        edited = (*self.lines[1 : line + 1], instruction, *kept)
        if self.behaviour.filler and line < capacity:
            edited = edited[:capacity]  # memory is always full, so its last line drops out
        return ProgramMemory(self.machine, edited) if self.machine.bytes_in(edited) <= capacity else None

    def delete(self, *lines: int) -> "ProgramMemory":
        """Without those lines. Only what was keyed in can be deleted."""
        return ProgramMemory(self.machine, (each for at, each in enumerate(self.instructions, 1) if at not in lines))
