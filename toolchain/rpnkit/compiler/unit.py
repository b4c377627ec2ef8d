"""What the assembler hands to the compiler, and what it gets back."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from rpnkit.compiler.ir import Place, Verbatim
from rpnkit.diagnostics import Span, plural
from rpnkit.program import Address, Instruction, Name, Operand, registers_spanned
from rpnkit.syntax.tree import Compound
from rpnkit.target.machine import Machine


class Unit(NamedTuple):
    """The functions of one source, and what the rest of that source has settled."""

    machine: Machine
    functions: Sequence[Compound]  # with every `.if` decided
    constants: Mapping[str, Decimal]
    declared: Mapping[str, Sequence[Operand]]  # registers, blocks and flags; "f.x" is a local that `asm` names
    flags: frozenset[str]  # the names that were declared as flags, although a register may stand in for one
    plain_labels: Mapping[str, Verbatim | None]  # the call of each; None if the machine has no calls
    asm: Mapping[Span, Verbatim]  # by the first line of the block
    entries: Mapping[str, Operand | None]  # the functions that a person or a plain line starts, with their labels
    free_registers: Sequence[Address]
    free_labels: Sequence[int | str]
    is_called: bool  # plain lines call a function
    is_first: bool  # no line comes before the functions
    is_last: bool
    room: int  # bytes of program memory that the other lines leave


class CompiledLine(NamedTuple):
    """A compiled line. If it belongs to a `Verbatim`, the assembler puts its own lines there."""

    instruction: Instruction  # a jump counts lines as if the functions stood at the top
    place: Place
    verbatim: Verbatim | None = None
    keeps: tuple[str, ...] = ()  # the locals whose registers have to outlast the verbatim lines


class Compiled(NamedTuple):
    lines: Sequence[CompiledLine]
    starts: Mapping[str, Operand]  # the label or line of each entry
    locals: Sequence[Name]  # those that have a register, as "function.local"
    size: int  # in bytes
    prompts: Sequence[tuple[str, str]] = ()  # each text that the machine cannot show, after its function's name

    def excess(self, unit: Unit) -> str:
        """By how much it does not fit beside the plain lines; empty if it does."""
        memory, title = unit.machine.memory, unit.machine.title
        size = memory.capacity - unit.room + self.size
        if size > memory.capacity:
            over = plural(size - memory.capacity, memory.unit)
            return f"the program is {over} too long: it has {size:,}, and the {title} holds {memory.capacity:,}"
        needed = registers_spanned(local.operand.value for local in self.locals)
        if needed > (left := memory.most_registers_beside(size)):
            leaves = f"it needs {needed}, and its {plural(size, memory.unit)} leave {left}"
            return f"the program is {plural(needed - left, 'register')} short on the {title}: {leaves}"
        return ""
