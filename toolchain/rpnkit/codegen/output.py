"""The result of `compile`: the target's instructions, and where each entry and register went."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from rpnkit.codegen.context import Context, NoRoom
from rpnkit.codegen.rules import Rule
from rpnkit.codegen.storage import Storage
from rpnkit.diagnostics import Diagnostic, plural
from rpnkit.program import EMPTY, Address, Instruction, Modes, Operand
from rpnkit.target.machine import Machine


class Texts(NamedTuple):
    """What a port shows in place of ALPHA texts, by the lines that showed them."""

    words: Mapping[int, list[str]] = EMPTY  # with … for each number
    in_x: Set[int] = frozenset()  # the last number is in X afterwards
    pushed: Set[int] = frozenset()  # it is, and the stack has been lifted for it


class Keyboard(NamedTuple):
    """The keys with which the user works a port on a machine that has no stack."""

    functions: Mapping[str, list[str]]  # by the name of the op
    enter: str  # pushes the display, but loses the place in the program
    push: list[str]  # does so too, and keeps the place
    no_number: str  # says that the next start or R/S is not to push the display
    lifted: str  # says that X is back on the stack, after a stop that left stack lift disabled
    pushing_stops: list[int]  # lines of the stops at which R/S pushes the display


@dataclass
class Output:
    instructions: tuple[Instruction, ...] = ()
    origins: tuple[int, ...] = ()  # for each instruction, its `Node.line`, or 0
    entries: dict[Operand, Operand] = field(default_factory=dict)  # the graph's label or line -> the target's
    registers: dict[Address, Address] = field(default_factory=dict)  # the graph's register -> the target's
    storage: Storage = field(default_factory=Storage)
    rules: list[Rule] = field(default_factory=list)  # that replaced what the target lacks
    lifting_stops: list[int] = field(default_factory=list)  # lines of stops that cannot leave stack lift disabled
    stops_unlifted: bool = False  # some stop of the graph leaves stack lift disabled
    inputs: dict[Operand | int, int] = field(default_factory=dict)  # numbers asked for at a label, or a position
    prompts: Set[int] = frozenset()  # lines of the stops at which a number has to be keyed
    texts: Texts = field(default_factory=Texts)
    has_computed_jump: bool = False
    y_in_t: set[int] = field(default_factory=set)  # positions at which the TI-59 stops with Y in its t register
    keyboard: Keyboard | None = None
    sums_at: int | None = None  # where SREG puts the statistics
    modes: Modes = field(default_factory=Modes)  # that the lines need

    def size(self, machine: Machine) -> int:
        return size_of(self.instructions, machine)


def size_of(instructions: tuple[Instruction, ...], machine: Machine) -> int:
    """The length in lines, steps or bytes, as the machine counts it."""
    return len(instructions) if machine.memory.unit == "line" else machine.bytes_in(instructions)


class TooLong(NoRoom):
    def __init__(self, context: Context, size: int, capacity: int | None = None) -> None:
        memory = context.target.memory
        capacity = memory.capacity if capacity is None else capacity
        message = (
            f"on the {context.target.title} it takes {plural(size, memory.unit)}, and there is room for {capacity:,}: "
            f"it is {plural(size - capacity, memory.unit)} too long"
        )
        super().__init__([Diagnostic("error", message)])
        self.size = size
