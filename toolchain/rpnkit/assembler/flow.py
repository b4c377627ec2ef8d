"""Where each line of an assembled program leads, for the checks that follow its jumps and calls."""

from collections.abc import Sequence
from functools import cache

from rpnkit.assembler.statements import Piece, lines_of
from rpnkit.dataflow import reach
from rpnkit.ops import PLACES, Kind, Shape
from rpnkit.program import Operand
from rpnkit.target.machine import Machine
from rpnkit.target.program_memory import ProgramMemory


class Flow:
    """A line is known by its index in `lines`. `end` stands for every place outside the program."""

    def __init__(self, pieces: Sequence[Piece], machine: Machine) -> None:
        self.machine, self.lines = machine, lines_of(pieces)
        self.statements = [piece.statement for piece in pieces for _ in piece.instructions]
        self.end = len(self.lines)
        self.labels = [at for at, line in enumerate(self.lines) if line.op.shape is Shape.LABEL]
        self.places = {  # that each jump and call names
            at: line.operand
            for at, line in enumerate(self.lines)
            if line.operand and line.operand.kind in PLACES and line.op.shape is not Shape.LABEL
        }
        self.goals = self._goals()
        self.calls = [at for at in self.goals if self.lines[at].op.shape is not Shape.JUMP]
        self.body = cache(self._body)

    def onward(self, at: int) -> list[int]:
        """The lines that may come next at the same depth of calls. After a test, the first is for when it holds."""
        if at >= self.end or (op := self.lines[at].op).shape in (Shape.RETURN, Shape.END):
            return []
        if op.shape is Shape.JUMP:
            return [self.goals.get(at, self.end), *[at + 1] * op.may_skip]
        return [at + 1, *[min(at + 2, self.end)] * op.may_skip]

    def _body(self, call: int) -> set[int]:
        """The lines of the subroutine, without those of the subroutines that it calls."""
        return set(reach([self.goals[call]], self.onward)) - {self.end}

    def _goals(self) -> dict[int, int]:
        """Where each jump and call leads, unless a register chooses that."""
        if self.machine.behaviour:
            memory = ProgramMemory(self.machine, self.lines)
            goals = {at: (memory.target(at + 1) or 0) - 1 for at in self.places}
        else:
            found = {self.lines[at].operand: at for at in reversed(self.labels)}
            found |= {Operand(Kind.LINE, step): at for at, (step, _) in enumerate(self.machine.numbered(self.lines))}
            goals = {at: found.get(place, -1) for at, place in self.places.items()}
        return {at: goal for at, goal in goals.items() if 0 <= goal < self.end}
