"""The HP-25's engine. An error destroys the operands, a register can overflow, and there is a minus zero."""

from decimal import Decimal

from rpnkit.engine.operations import OPERATIONS
from rpnkit.engine.shapes import Cpu, nothing
from rpnkit.engine.state import STACK, Failure, State
from rpnkit.engine.statistics import sums_with_point
from rpnkit.engine.stepper import Stepper
from rpnkit.numeric.thirteen import neg_if
from rpnkit.numeric.words import ZERO, Value, clamp, overflows
from rpnkit.ops import OPS, Shape
from rpnkit.program import Address, Instruction, raw_line
from rpnkit.target.behaviour import Fault

_ORDER_OF_SUMS = ("xx", "x", "xy", "y", "n")
_SEE_MINUS_ZERO = OPS.names("X<0?", "X>=0?", "SQRT")
_KEEP_MINUS_ZERO = OPS.names(".", "CHS", "SST", "BST", "program mode", "run mode")
_UNNAMED = raw_line(b"\xec")  # g Σ+, which has no legend and does nothing


def accumulate(cpu: Cpu, instruction: Instruction) -> None:
    """A sum that overflows leaves the later ones undone."""
    state, sums = cpu.state, sums_with_point(cpu, instruction)
    cpu.replace_x(neg_if(instruction.op.name == "SIGMA-", state.x))
    addresses = cpu.sum_addresses()
    for at in map(sums._fields.index, _ORDER_OF_SUMS):
        cpu.write_result(addresses[at] or 0, sums[at])
    state.x = sums.n


def back_step(cpu: Cpu, instruction: Instruction) -> None:
    cpu.state.pc = max(cpu.state.pc - 1, 0)


def _raw(cpu: "Hp25", instruction: Instruction) -> None:
    if instruction != _UNNAMED:
        cpu.refuse(instruction)


def _is_minus_zero(value: Value) -> bool:
    return isinstance(value, Decimal) and not value and value.is_signed()


class Hp25(Stepper[State]):
    operations = OPERATIONS | OPS.keyed(
        {"SIGMA+": accumulate, "SIGMA-": accumulate, "BST": back_step, "CLPREFIX": nothing, "raw": _raw}
    )

    def execute(self, instruction: Instruction) -> None:
        state, name = self.state, instruction.op.name
        x, entry = state.x, state.entry
        if name == "CHS" and entry and not x:  # a 0 keyed after -0 leaves the sign in the display only
            state.entry = entry._replace(negative=_is_minus_zero(x))
        if name in _SEE_MINUS_ZERO and _is_minus_zero(state.x):
            self._take_as_negative(name)
        else:
            super().execute(instruction)
        if not state.x and name not in _KEEP_MINUS_ZERO:
            state.x = ZERO
        elif name == "." and entry and not x:
            state.x = x

    def _take_as_negative(self, name: str) -> None:
        self.state.entry = None
        if name == "SQRT":
            raise Failure(Fault.DOMAIN)
        self.decide(name == "X<0?")

    @property
    def is_ordinary(self) -> bool:
        return not any(map(_is_minus_zero, (*map(self.read, STACK), *self.state.registers.values())))

    @property
    def display(self) -> str:
        text = super().display
        return text.replace("    ?", "15 25") if self.lines[self.state.pc] == _UNNAMED else text

    def fail(self, reason: Fault | str, instruction: Instruction) -> None:
        shape = instruction.op.shape
        if reason is Fault.STATISTICS:
            self.push(ZERO)
        elif shape is Shape.BINARY:
            self.drop(ZERO)
        elif shape is Shape.UNARY:
            self.replace_x(ZERO)
        if reason is not Fault.REGISTER_OVERFLOW:
            self.state.lift = False
        super().fail(reason, instruction)

    def write_result(self, address: Address, result: Decimal) -> None:
        self.write(address, clamp(result))
        if overflows(result):
            raise Failure(Fault.REGISTER_OVERFLOW)


ENGINE = Hp25
