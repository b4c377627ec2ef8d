"""The HP-29C's engine: the HP-67's way of stepping and searching, with its own pause and jumps through R0."""

from rpnkit.engine.shapes import Cpu
from rpnkit.engine.state import Failure
from rpnkit.machines.hp67.engine import Hp67
from rpnkit.ops import OPS, Kind
from rpnkit.program import Instruction, Operand
from rpnkit.target.behaviour import Fault

_FURTHEST_BACK = 99  # lines, by a negative index


def pause(cpu: Cpu, instruction: Instruction) -> None:
    if cpu.current is not None:  # from the keyboard it does not pause
        cpu.show(cpu.display)
    cpu.state.entry = None


class Hp29c(Hp67):
    operations = Hp67.operations | OPS.keyed({"PSE": pause})
    shows_entry = "PSE"

    def press_in_program_mode(self, key: Instruction) -> None:
        self.state.lift |= key.op.name != "run mode"
        super().press_in_program_mode(key)

    def target(self, operand: Operand) -> int:
        if operand.indirect and not self.index(operand):  # -0.5 is label 0
            return self.find(Operand(Kind.LABEL, 0))
        if operand.indirect and self.index(operand) > _FURTHEST_BACK:
            raise Failure(Fault.NO_LABEL)
        return super().target(operand)


ENGINE = Hp29c
