"""The HP-67's own keys: the secondary registers, the printing of its sister the HP-97, and the card reader."""

from rpnkit.engine import shapes
from rpnkit.engine.operations import OPERATIONS
from rpnkit.engine.program_mode import switch_mode
from rpnkit.engine.shapes import Cpu
from rpnkit.engine.state import State
from rpnkit.engine.stepper import OpPlan, Stepper
from rpnkit.machines.hp67 import HP67_OPS, SECONDARY
from rpnkit.ops import OPS, Kind, Op, Shape
from rpnkit.program import Instruction, Operand

# What the top row of keys does until there is a program.
_DEFAULT_KEYS = dict(zip("ABCDE", ("1/X", "SQRT", "Y^X", "RDN", "X<>Y"), strict=True))
_CARD_PLEASE = "Crd"


def exchange_banks(cpu: Cpu, instruction: Instruction) -> None:
    registers = cpu.state.registers
    for primary, secondary in enumerate(SECONDARY):
        registers[primary], registers[secondary] = registers[secondary], registers[primary]


def print_x(cpu: Cpu, instruction: Instruction) -> None:
    cpu.show(cpu.display)
    cpu.state.entry = None


def print_stack(cpu: Cpu, instruction: Instruction) -> None:
    for name in "TZYX":
        cpu.show(cpu.format(cpu.read(name)))


def print_registers(cpu: Cpu, instruction: Instruction) -> None:
    for index in (*range(10), *range(20, 26)):
        cpu.show(str(index))
        cpu.show(cpu.format(cpu.read("I" if index == cpu.behaviour.index_of_i else index)))


def ask_for_card(cpu: Cpu, instruction: Instruction) -> None:
    state = cpu.state
    state.message, state.failed, state.running = _CARD_PLEASE, True, False
    state.pc = cpu.current or state.pc


def single_step(cpu: Cpu, instruction: Instruction) -> None:
    """A subroutine is run whole."""
    state = cpu.state
    state.pc = line = state.pc or 1
    calls = cpu.lines[line].op.shape is Shape.CALL
    cpu.single_step()
    if calls and not state.failed:
        state.returns[-1] = -cpu.following[line]  # the sign stops the program when it comes back
        state.running = True


class Hp67(Stepper[State]):
    operations = OPERATIONS | HP67_OPS.keyed(
        {
            "P<>S": exchange_banks,
            "-X-": print_x,
            "STK": print_stack,
            "REG": print_registers,
            **dict.fromkeys(("SPACE", "MERGE", "CLPRGM"), shapes.nothing),
            "W/DATA": ask_for_card,
            "SST": single_step,
        }
    )
    shows_entry = "-X-"  # the op that shows a number as it was keyed, and only then ends it

    def plan(self, op: Op) -> OpPlan:
        plan = super().plan(op)
        return plan._replace(ends_entry=False) if op.name == self.shows_entry else plan

    def press(self, key: Instruction) -> None:
        if self.state.message == _CARD_PLEASE and key.op.name in ("program mode", "run mode"):
            switch_mode(self, key)  # it still waits for the card
            return
        if self.state.message == _CARD_PLEASE and self.lines[self.state.pc].op.name == "W/DATA":
            self.skip()
        if key.op.name == "label key" and key.operand and not self.swallows_next_key:
            default = None if self.program.instructions else _DEFAULT_KEYS.get(str(key.operand.value))
            key = Instruction(OPS[default]) if default else Instruction(OPS["GSB"], key.operand)
        super().press(key)

    def find(self, place: Operand) -> int:
        if place.kind is Kind.LABEL:
            self.state.pc = self.state.pc or 1  # even a search that fails leaves line 0
        return super().find(place)

    def pop_return(self) -> None:
        super().pop_return()
        if self.state.pc < 0:
            self.state.pc, self.state.running = -self.state.pc, False


ENGINE = Hp67
