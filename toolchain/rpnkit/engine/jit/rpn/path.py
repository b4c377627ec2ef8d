"""A path on an RPN machine: the moves of its stack, and its operands."""

from decimal import Decimal
from typing import Any

from rpnkit.engine.jit.compiled import Point
from rpnkit.engine.jit.path import Path, Register, SharedNames, Sort, Term
from rpnkit.engine.jit.rpn.runtime import is_small_whole
from rpnkit.engine.state import STACK
from rpnkit.engine.stepper import Stepper
from rpnkit.numeric.entry import Entry
from rpnkit.numeric.fast import decade_of
from rpnkit.numeric.words import ZERO
from rpnkit.ops import moved
from rpnkit.program import Operand


class StackPath(Path):
    levels = tuple(STACK.values())

    def __init__(self, unit: SharedNames, cpu: Stepper[Any], line: int, lift: bool) -> None:
        super().__init__(unit, line)
        self.behaviour, self.family, self.costs = cpu.behaviour, cpu.family, cpu.clock.costs
        self.lift = lift
        self.entry: Entry | None = None

    @property
    def place(self) -> Point:
        return Point(self.line, self.lift, self.entry)

    def term(self, value: Decimal) -> Term:
        if is_small_whole(value):
            return Term(self.unit.name(int(value)), Sort.INT, value)
        return Term(self.unit.name(value), Sort.NUMBER, value)

    def settle_term(self, term: Term, wanted: Sort, home: Register | None = None) -> Term:
        if term.sort is not Sort.FLOAT:
            return super().settle_term(term, wanted, home)
        scale, unit = self.look_up(decade_of, term, 2)
        return self.assign(f"{unit} * floor({term} * {scale} + 0.5)", Sort.NUMBER)

    # The stack

    @property
    def y(self) -> Term:
        return self.stack["y"]

    def move(self, after: str, new: Term | None = None) -> None:
        """As a `Stack.after` says."""
        zero = self.term(ZERO)
        self.stack = dict(zip(self.levels, moved(after, self.stack.values(), new or zero, zero), strict=True))

    def push(self, term: Term) -> None:
        self.move("-xyzl" if self.lift else "-yztl", term)
        self.lift = True

    # Registers

    def register(self, operand: Operand) -> Register:
        assert not isinstance(operand.value, bytes)
        named = Register(repr(operand.value), operand.value)  # a number, or one of the machine's own names
        if not operand.indirect:
            return named
        pointer = self.read(named)
        if pointer.sort is Sort.NUMBER or not self.expects_whole:
            pointer = self.assign(f"abs(int({pointer}))")
        return Register(pointer.name, None)

    def read(self, register: Register) -> Term:
        if isinstance(register.address, str) and register.address in STACK:
            return self.numbers(self.stack[STACK[register.address]])[0]
        return super().read(register)

    def write(self, register: Register, term: Term) -> None:
        if isinstance(register.address, str) and register.address in STACK:
            self.stack[STACK[register.address]] = term
            return
        if not self.holds(register):
            self.give_way_if(f"{register.key} not in registers")
        super().write(register, term)
