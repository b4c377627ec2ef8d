"""What every pass may read: the target machine and the caller's options."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from rpnkit.diagnostics import Error, Span, failure
from rpnkit.ops import OPS, Kind, Op
from rpnkit.program import EMPTY, Address, Instruction, Modes, Operand
from rpnkit.target.behaviour import Behaviour
from rpnkit.target.machine import Machine

_LIKELY_INDEXES: tuple[Address, ...] = ("I", 0, 1)
_LAST_DIRECT = 9  # the last register that needs no index on any machine that has one


class NoRoom(Error):
    """The machine has too few lines or registers."""


class Saving(Enum):
    """The optional passes. Needless jumps and lines that never run go in any case."""

    STEPS = "stack moves that change nothing, and shorter sequences"
    SPELLING = "shorter numbers and labels"
    ENDINGS = "shared endings"
    SUBROUTINES = "repeated lines made subroutines"


class Options(NamedTuple):
    savings: Set[Saving] = frozenset({Saving.STEPS})
    assume: bool = False  # use the shorter rules that hold only for usual input
    untrue: Set[str] = frozenset()  # assumptions that the program may break
    constants: int = 0  # how many numbers may move into registers, in a program that does not fit otherwise
    scratch: Set[Address] = frozenset()  # registers that are to be virtual, for the same reason
    spare_lines: int = 0  # to leave free beside the program
    title: str = ""  # names the program on a machine that holds several
    modes: Modes = Modes()  # those that the program starts in
    user_registers: tuple[Address, ...] = ()  # they need a place even if the graph never names them
    free_registers: Collection[Address] | None = None  # those that may be given out; None for all that are unused
    indexes: range | None = None  # the only registers that an index is taken to reach; the others may move
    written_for: Machine | None = None  # the machine whose lines the graph was made from, if any
    instructions: tuple[Instruction, ...] = ()  # those lines; `Node.line` counts them from 1
    spans: Mapping[int, Span] = EMPTY  # the place in the source of any other `Node.line`
    is_last: bool = True  # no other lines follow in memory


@dataclass(frozen=True)
class Context:
    target: Machine
    options: Options

    @property
    def source(self) -> Machine:
        """The machine that gives the graph's numbered registers, flags and labels their meaning."""
        return self.options.written_for or self.target

    @property
    def same_machine(self) -> bool:
        """Whether the lines were written for the target. Then their registers, flags and labels stay as they are."""
        return self.options.written_for is not None and self.source.base == self.target.base

    @property
    def instructions(self) -> tuple[Instruction, ...]:
        return self.options.instructions

    @property
    def starting_modes(self) -> Modes:
        behaviour = self.source.behaviour
        return self.options.modes.over(Modes("FIX", behaviour.digits) if behaviour else Modes())

    @property
    def copies_index(self) -> bool:
        """Whether any register could be the original's index, but only one can be the port's."""
        return index_register(self.target) is not None and index_register(self.source) is None

    @property
    def index_shift(self) -> int:
        """How far the registers of `Options.indexes` move down, on a machine that cannot be given more."""
        indexes = self.options.indexes
        moves = self.copies_index and not self.target.memory.most_registers
        return max(indexes.start - _LAST_DIRECT, 0) if indexes and moves else 0

    def place(self, line: int) -> str:
        if not 0 < line <= len(self.instructions):
            return "the end of the program"
        return f"line {self.source.spell_line(line)} ({self.source.code.spell(self.instructions[line - 1])})"

    def refusal(self, cause: str, line: int | None = None, fix: str = "") -> Error:
        if line is None or line in self.options.spans or not self.instructions:
            return failure(cause, self.options.spans.get(line or 0), fix)
        span = self.instructions[line - 1].span if 0 < line <= len(self.instructions) else None
        return failure(f"{self.place(line)}: {cause}", span, fix)


def behaviour_of(machine: Machine) -> Behaviour:
    assert machine.behaviour, f"the {machine.title} is no RPN machine"
    return machine.behaviour


def has(machine: Machine, op: Op, operand: Operand | None = None) -> bool:
    return machine.code.has(Instruction(op, operand))


def _indexes(machine: Machine) -> list[Address]:
    return [at for at in _LIKELY_INDEXES if has(machine, OPS["RCL"], Operand(Kind.REGISTER, at, indirect=True))]


def can_index(machine: Machine) -> bool:
    return bool(_indexes(machine))


def index_register(machine: Machine) -> Address | None:
    """The register behind (i); None if any register can choose another, or none can."""
    found = _indexes(machine)
    return found[0] if len(found) == 1 else None
