"""Everything that a TI-59 and its printer remember."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rpnkit.machines.ti59.memory import DEFAULT_REGISTERS, WORDS, steps_in
from rpnkit.numeric.ti59.arithmetic import negate
from rpnkit.numeric.ti59.display import FLOATING, AlgebraicEntry, LitDigits, reading_of
from rpnkit.numeric.ti59.logarithms import POLE
from rpnkit.numeric.ti59.number import BIGGEST, MAX_EXPONENT, ZERO, Number, Operation, pack, unpack
from rpnkit.numeric.words import Angle
from rpnkit.program import Module

FLAGS = 10
HIR_REGISTERS = 8


class LibraryReturn(NamedTuple):
    """A return to a program of the library. A plain number among the returns is a step of main memory."""

    program: int  # 0 for the keyboard
    address: int  # in the library; for the keyboard, where main memory's counter is to be


@dataclass(slots=True)
class Ti59State:
    memory: list[int] = field(default_factory=lambda: [0] * WORDS)
    registers: int = DEFAULT_REGISTERS  # the partition
    x: Number = ZERO  # stale while there is an entry
    t: Number = ZERO
    entry: AlgebraicEntry | None = field(default_factory=AlgebraicEntry)
    keying: bool = True  # the last key was one of the entry's own
    sign_turned: bool = False  # +/- was pressed on a result: even a zero then shows a minus
    pending: list[str] = field(default_factory=list)  # operators and open parentheses
    hir: list[int] = field(default_factory=lambda: [0] * HIR_REGISTERS)  # left operands, scratch and print codes
    awaits_operand: bool = False  # none has followed the last operator or open parenthesis
    inverse: bool = False
    error: bool = False
    fix: int = FLOATING
    scientific: bool = False
    engineering: bool = False
    angle: Angle = "DEG"
    flags: list[bool] = field(default_factory=lambda: [False] * FLAGS)
    counter: int = 0
    just_passed: bool = False  # the counter came here by passing the step before, not by a jump
    returns: list[int | LibraryReturn] = field(default_factory=list)
    running: bool = False
    learning: bool = False
    stepped: list[int] = field(default_factory=list)  # a key that SST has passed, while its operands are to come
    tape: list[str] = field(default_factory=list)
    modules: list[Module] = field(default_factory=list)  # there is one slot
    selected: int = 0  # the library's program that PGM has chosen at the keyboard
    prefix: int | None = None  # the program that a PGM step has chosen for the next instruction
    module_program: int = 0  # the one that is running; 0 is main memory
    module_pointer: int | None = None  # the address after the last step that ran there; None if there is no going on

    @property
    def program_steps(self) -> bytes:
        return steps_in(self.memory[: WORDS - self.registers])

    def reading(self) -> LitDigits:
        if self.entry:
            return self.entry.reading(not self.keying and (self.scientific or self.engineering))
        shown = reading_of(self.x, self.fix, self.scientific, self.engineering)
        return shown._replace(negative=True) if self.sign_turned and not shown.digits.strip("0.") else shown

    def settle(self) -> None:
        """End any entry, so that `x` is the number in the display, and take it as an operand."""
        if self.entry:
            self.x, self.entry = self.entry.value(self), None
        self.awaits_operand = self.sign_turned = False

    def hold_operand(self, level: int) -> None:
        self.hir[level] = pack(self.x)

    def operate(self, operation: Operation, level: int) -> None:
        """Carry out an operation that has waited, on the operand held for it and X."""
        x = negate(BIGGEST) if self.x is POLE else self.x  # or adding it to zero would give the pole back
        self.x = operation(self, unpack(self.hir[level]), x)

    def check_display(self) -> None:
        """A result that rounds up to 10^100 is an error each time that it is displayed afresh."""
        if self.x is POLE:
            self.x = BIGGEST
        if self.x[1] == MAX_EXPONENT and self.reading().overflows:
            self.error = True
