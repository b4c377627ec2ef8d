"""The time that the real calculator would have taken, counted in cycles of its processor.

The costs are in each machine's `timing.tsv`. docs/timing.md explains its rows, and how they are fitted.
"""

from bisect import bisect
from collections.abc import Iterable
from functools import cache
from math import inf
from typing import NamedTuple

from rpnkit.ops import Kind
from rpnkit.program import Instruction
from rpnkit.target.keycodes import read_table

SECOND, OTHER = "a second", "any other instruction"
_JUST_BELOW = 1 - 1e-14  # so that a number at an edge is past it, however its float was rounded
_SPELT_OUT = (Kind.GLOBAL, Kind.TEXT)  # operands that are keyed letter by letter


class Curve(NamedTuple):
    """Cycles by the size of a number: `cycles[i]` holds below `edges[i]`, and the last of them beyond."""

    edges: tuple[float, ...]
    cycles: tuple[int, ...]
    of_whole: "Curve | None" = None  # takes its place for a whole number

    def at(self, value: float) -> int:
        edges, cycles, _ = self.of_whole if self.of_whole and value.is_integer() else self
        return cycles[bisect(edges, abs(value))]

    def step_at(self, unit: float, value: float) -> tuple[float, float, float]:
        """The bounds of the numbers, perhaps none, that take as long as this one; and its cycles in that unit."""
        at = bisect(self.edges, abs(value))
        low, high = (0.0, 0.0) if self.of_whole else (0.0, *self.edges, inf)[at : at + 2]
        return (low, high, self.at(value) * unit) if value >= 0 else (-high, -low, self.at(value) * unit)


Curves = tuple[tuple[str, Curve], ...]


class Costs(dict[str, int]):
    """Cycles by item: an op's name, or a piece of work such as "search line". A machine omits what it never does."""

    def __init__(self, rows: Iterable[list[str]] = ()) -> None:
        self._rows: dict[str, str] = {}  # of curves, which most programs never need
        self._curves: dict[str, Curves] = {}
        for item, cycles in rows:
            if ":" in cycles:
                self._rows[item] = cycles
            else:
                self[item] = int(cycles)

    def __missing__(self, item: str) -> int:
        return 0

    def of(self, name: str, form: str = "") -> int:
        """The row for that form, such as `RCL indirect`, if there is one; otherwise the plain one."""
        return self.get(f"{name} {form}", self.get(name, self[OTHER]))

    def curve(self, item: str) -> Curve | None:
        """A row such as `LN by x   0:120 1:40 10:900` gives the cycles from each size on."""
        if item not in self._rows:
            return None
        edges, cycles = zip(*(point.split(":") for point in self._rows[item].split()), strict=True)
        lowered = (float(edge) * _JUST_BELOW for edge in edges[1:])
        return Curve(tuple(lowered), tuple(map(int, cycles)), self.curve(f"{item} if whole"))

    def curves(self, name: str) -> Curves:
        """The stack levels on which an op's further cycles depend, and how."""
        if name not in self._curves:
            self._curves[name] = tuple((level, curve) for level in "xy" if (curve := self.curve(f"{name} by {level}")))
        return self._curves[name]


@cache
def costs_in(package: str) -> Costs:
    return Costs(read_table(package, "timing.tsv"))


def form_of(instruction: Instruction) -> str:
    """What sets the cost of a line apart from that of its op with a plain operand."""
    operand = instruction.operand
    if operand is None:
        return ""
    if operand.indirect:
        return "indirect"
    if operand.kind in (Kind.MATRIX, Kind.GLOBAL):
        return str(operand.kind.value)
    return "named" if operand.kind is Kind.REGISTER and isinstance(operand.value, str) else ""


class ClockReading(NamedTuple):
    """All that a clock has counted, for a snapshot."""

    cycles: int
    keying: int
    remembered: frozenset[int]


class Clock:
    def __init__(self, costs: Costs) -> None:
        self.costs = costs
        self.cycles = 0  # of work: programs, and what keys calculate
        self.keying = 0  # of reading the keyboard and of showing what is keyed
        self.remembered: set[int] = set()  # the lines of jumps that need not search for their labels again

    def spend(self, item: str, times: int = 1) -> None:
        self.cycles += self.costs[item] * times

    def take_key(self, key: Instruction) -> None:
        """The keyboard's share of an instruction or command."""
        operand, costs = key.operand, self.costs
        self.keying += costs.of("key", key.op.name)
        if operand and operand.kind in _SPELT_OUT:
            self.keying += costs["keyed name"] + costs["keyed letter"] * len(str(operand.value))

    @property
    def seconds(self) -> float:
        return (self.cycles + self.keying) / self.costs[SECOND]

    @property
    def working_seconds(self) -> float:
        return self.cycles / self.costs[SECOND]

    def read(self) -> ClockReading:
        return ClockReading(self.cycles, self.keying, frozenset(self.remembered))

    def set(self, reading: ClockReading) -> None:
        self.cycles, self.keying, self.remembered = reading.cycles, reading.keying, set(reading.remembered)
