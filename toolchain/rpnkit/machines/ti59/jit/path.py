"""A path on the TI-59, and the numbers and registers that its code works on."""

from collections.abc import Set
from dataclasses import replace
from typing import NoReturn

from rpnkit.engine.jit.compiled import SMALL, Point, Unusual
from rpnkit.engine.jit.path import Path, Register, SharedNames, Sort, Term
from rpnkit.machines.ti59.engine.core import Core
from rpnkit.machines.ti59.engine.decoding import Argument
from rpnkit.machines.ti59.engine.state import HIR_REGISTERS, Ti59State
from rpnkit.numeric.ti59 import arithmetic
from rpnkit.numeric.ti59.display import AlgebraicEntry
from rpnkit.numeric.ti59.number import (
    DIGITS,
    MAX_EXPONENT,
    ZERO,
    Number,
    Operation,
    as_index,
    pack,
    scaled,
    to_float,
    unpack,
)
from rpnkit.program import Address

# By exponent: what 1 is in the mantissa of a small whole number.
_UNITS: dict[int, int] = {exponent: 10 ** (DIGITS - 1 - exponent) for exponent in range(len(str(SMALL)))}
_ON_INTS: dict[object, str] = {
    arithmetic.add: "{} + {}",
    arithmetic.subtract: "{} - {}",
    arithmetic.multiply: "{} * {}",
    arithmetic.square: "{0} * {0}",
}


def is_small_whole(x: Number) -> bool:
    return x[1] in _UNITS and not x[0] % _UNITS[x[1]]


def as_int(x: Number) -> int:
    if not is_small_whole(x):
        raise Unusual
    return x[0] // _UNITS[x[1]]


def as_number(value: int | Number) -> Number:
    return scaled(value, 0) if isinstance(value, int) else value


class GivingWay:
    """A `Status` for compiled code, which leaves every error to the stepper."""

    @property
    def error(self) -> bool:
        return False

    @error.setter
    def error(self, on: bool) -> None:
        if on:
            raise Unusual


class Registers(dict[Address, int | Number]):
    """The words that compiled code has read or written, unpacked. HIR registers count down from -1."""

    def __init__(self, state: Ti59State) -> None:
        self._state = state

    def __missing__(self, address: int) -> Number:
        words, at = self._place(address)
        x = self[address] = unpack(words[at])
        if x[1] == MAX_EXPONENT or pack(x) != words[at]:
            del self[address]
            raise Unusual
        return x

    def write_back(self, stored: Set[Address]) -> None:
        for address in stored & self.keys():
            words, at = self._place(int(address))
            words[at] = pack(as_number(self[address]))

    def fractional(self) -> set[Address]:
        places = {address: self._place(address) for address in range(-HIR_REGISTERS, self._state.registers)}
        return {address for address, (words, at) in places.items() if not is_small_whole(unpack(words[at]))}

    def _place(self, address: int) -> tuple[list[int], int]:
        return (self._state.hir if address < 0 else self._state.memory), -1 - address


GLOBALS = {"Number": tuple, "as_int": as_int, "as_number": as_number, "status": GivingWay()}
GLOBALS |= {"as_index": as_index, "to_float": to_float}


def _hir(level: int) -> Register:
    return Register(str(-1 - level), -1 - level)


class _Mode:
    """A field of the state that keys set, and that is not known beforehand."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, path: Path, value: object) -> None:
        path.emit(f"state.{self._name} = {path.unit.name(value)}")


class AlgebraicPath(Path, GivingWay):
    """It stands in for `Core` and `Ti59State`, so that the stepper's handlers can run on it as it is compiled."""

    levels = ("x", "t")
    in_program = True
    angle, fix, scientific = _Mode(), _Mode(), _Mode()

    def __init__(
        self, unit: SharedNames, core: Core, line: int, facts: tuple[tuple[str, ...], *tuple[bool, ...]]
    ) -> None:
        super().__init__(unit, line)
        self.costs, self._size = core.clock.costs, core.state.registers
        self.pending = list(facts[0])
        self.awaits_operand, self.sign_turned, self.keying, self.inverse, self.just_passed = facts[1:]
        self.entry: AlgebraicEntry | None = None

    @property
    def place(self) -> Point:
        known = self.awaits_operand, self.sign_turned, self.keying, self.inverse, self.just_passed
        return Point(self.line, (tuple(self.pending), *known), self.entry)

    def begin_line(self) -> None:
        """Handlers change these two in place, and checkpoints and branches hold them."""
        super().begin_line()
        self.pending, self.entry = list(self.pending), self.entry and replace(self.entry)

    # As `Core` and `Ti59State`

    @property
    def state(self) -> "AlgebraicPath":
        return self

    def number(self, argument: Argument) -> int:
        if argument.indirect:
            raise Unusual
        return argument.value

    def reading(self) -> NoReturn:
        raise Unusual

    def check_display(self) -> None:
        """No number here is large enough to fail it."""

    def settle(self) -> None:
        if self.entry:
            self.stack["x"], self.entry = self.term(self.entry.value(self)), None
        self.awaits_operand = self.sign_turned = False

    def hold_operand(self, level: int) -> None:
        self.write(_hir(level), self.x)

    def operate(self, operation: Operation, level: int) -> None:
        self.stack["x"] = self.apply(operation, self.read(_hir(level)), self.x)

    # Numbers and registers

    def term(self, x: Number = ZERO) -> Term:
        if x[1] == MAX_EXPONENT:
            raise Unusual
        if is_small_whole(x):
            return Term(self.unit.name(as_int(x)), Sort.INT, x)
        return Term(self.unit.name(x), Sort.NUMBER, x)

    def full(self, term: Term) -> str:
        """A term that is an int or a `Number`, as a `Number`."""
        if term.sort is Sort.NUMBER:
            return term.name
        return self.unit.name(term.constant) if term.constant else self.derive(f"as_number({term})", Sort.NUMBER).name

    def apply(self, function: object, *operands: Term, angular: bool = False) -> Term:
        terms = self.numbers(*operands, whole=function in _ON_INTS)
        if function in _ON_INTS and self.expects_whole and all(term.sort is Sort.INT for term in terms):
            return self.small(_ON_INTS[function].format(*terms))
        arguments = ["status", *map(self.full, terms), *["state.angle"] * angular]
        result = self.assign(f"{self.unit.name(function)}({', '.join(arguments)})", Sort.NUMBER)
        self.give_way_if(f"{result}[1] == {MAX_EXPONENT}")
        return result

    def register(self, argument: Argument) -> Register:
        if argument.value >= self._size:
            raise Unusual
        named = Register(str(argument.value), argument.value)
        if not argument.indirect:
            return named
        pointer = self.read(named)
        if pointer.sort is Sort.NUMBER:
            pointer = self.assign(f"as_index({pointer})")
        self.give_way_if(f"not 0 <= {pointer} < {self._size}")
        return Register(pointer.name, None)
