"""The compiler's intermediate form: a routine is a graph of blocks, a block a list of steps, and an operand a tree."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from rpnkit.codegen.virtual import VERBATIM
from rpnkit.dataflow import reach, solve
from rpnkit.diagnostics import Span
from rpnkit.numeric.words import DIGITS
from rpnkit.ops import OPS, UNTOUCHED, Op, Shape
from rpnkit.program import Address, Instruction, Operand

COPY = Op("copy", stack=UNTOUCHED)
CALL, RETURN, STOP = OPS["GSB"], OPS["RTN"], OPS["R/S"]


class Constant(NamedTuple):
    value: Decimal


@dataclass(eq=False)
class Variable:
    name: str  # as the source writes it; for a temporary, the formula that it holds
    address: Address | None = None  # of a register that other code may use, so it is stored whenever it is set
    owner: str = ""  # the function in which the source names it


class Element(NamedTuple):
    """The register whose number is `address`."""

    address: "Value"
    name: str = ""


class Apply(NamedTuple):
    """A function of the operands, which changes nothing else."""

    op: Op
    operands: "tuple[Value, ...]" = ()


Value = Constant | Variable | Element | Apply
Target = Variable | Element
ZERO, ONE = Constant(Decimal(0)), Constant(Decimal(1))


class Place(NamedTuple):
    """The statement that a step was made from."""

    function: str
    span: Span
    text: str


class Verbatim(NamedTuple):
    """Lines that are the assembler's business: an `asm` block, or the call of a plain label."""

    number: int
    instructions: tuple[Instruction, ...]


class Step(NamedTuple):
    """`results = op(operands)`. A comparison's op relates its first operand to its second."""

    op: Op
    place: Place
    operands: tuple[Value, ...] = ()
    results: tuple[Target, ...] = ()
    operand: Operand | None = None  # that the instruction names itself: a flag, or a text
    callee: "Routine | None" = None
    verbatim: Verbatim | None = None

    @property
    def runs_other_code(self) -> bool:
        """Whether code that we cannot see, or the user, may change the stack and the declared registers."""
        return bool(self.callee) or self.op in (VERBATIM, STOP) or self.op.name == "PROMPT"

    def values(self) -> Iterator[Value]:
        """Everything that it reads, with every part of it."""
        addresses = (result.address for result in self.results if isinstance(result, Element))
        return (part for value in (*self.operands, *addresses) for part in parts(value))

    def rewritten(self, change: "Callable[[Value], Value | None]") -> "Step":
        results = (rewritten(result, change) for result in self.results)
        return self._replace(
            operands=tuple(rewritten(value, change) for value in self.operands),
            results=tuple(result for result in results if isinstance(result, Target)),
        )


@dataclass(eq=False)
class Block:
    """If there is an `otherwise`, the last step is a test, and `next` follows if it holds. A return has no `next`."""

    steps: list[Step] = field(default_factory=list)
    next: "Block | None" = None
    otherwise: "Block | None" = None

    @property
    def successors(self) -> "list[Block]":
        return [block for block in (self.next, self.otherwise) if block]

    def lead_to(self, successors: "list[Block]") -> None:
        self.next, self.otherwise, *_ = *successors, None, None


class Loop(NamedTuple):
    """A `for` statement. Its blocks are the set-up, the test, those of the body, and the one that counts."""

    variable: Variable
    first: Value
    last: Value
    step: Decimal
    blocks: list[Block]
    exit: Block
    place: Place


@dataclass(eq=False)
class Routine:
    name: str
    place: Place
    parameters: tuple[Variable, ...] = ()
    blocks: list[Block] = field(default_factory=list)  # in the order of the source; nothing leads back to the first
    loops: list[Loop] = field(default_factory=list)  # the inner before the outer
    is_built_in: bool = False

    def steps(self) -> Iterator[Step]:
        return steps_in(self.blocks)

    def returns(self) -> list[Step]:
        return [step for step in self.steps() if step.op.shape is Shape.RETURN]

    def drop_unreachable(self) -> None:
        seen = set(reach(self.blocks[:1], lambda block: block.successors))
        self.blocks = [block for block in self.blocks if block in seen]


def steps_in(blocks: Iterable[Block]) -> Iterator[Step]:
    return (step for block in blocks for step in block.steps)


def copy(target: Target, value: Value, place: Place) -> Step:
    return Step(COPY, place, (value,), (target,))


def apply(name: str, *operands: Value) -> Apply:
    return Apply(OPS[name], operands)


def parts(value: Value) -> list[Value]:
    """The value and everything inside it."""
    found = [value]
    for part in found:
        if isinstance(part, Apply):
            found += part.operands
        elif isinstance(part, Element):
            found.append(part.address)
    return found


def rewritten(value: Value, change: Callable[[Value], Value | None]) -> Value:
    """The value with its parts replaced, from the outside in. `change` gives None for a part that stays."""
    if (changed := change(value)) is not None:
        return changed
    if isinstance(value, Apply):
        return Apply(value.op, tuple(rewritten(operand, change) for operand in value.operands))
    return value._replace(address=rewritten(value.address, change)) if isinstance(value, Element) else value


def rewrite(blocks: Iterable[Block], change: Callable[[Value], Value | None]) -> None:
    for block in blocks:
        block.steps = [step.rewritten(change) for step in block.steps]


def is_local(value: Value) -> bool:
    return isinstance(value, Variable) and value.address is None


def is_shared(value: Value) -> bool:
    return isinstance(value, Element) or (isinstance(value, Variable) and value.address is not None)


def whole_number(value: Value) -> int | None:
    """The value, if it is a whole constant that the machine can count up to."""
    if isinstance(value, Constant) and value.value == int(value.value) and value.value.adjusted() < DIGITS - 1:
        return int(value.value)
    return None


def sets_constant(step: Step) -> bool:
    return step.op == COPY and isinstance(step.operands[0], Constant) and is_local(step.results[0])


def disturbs(target: Target, value: Value) -> bool:
    """Whether setting the target may change the value. An element may be any declared register."""
    return any(
        part == target or (is_shared(part) and is_shared(target) and Element in (type(part), type(target)))
        for part in parts(value)
    )


def predecessors(blocks: Iterable[Block]) -> dict[Block, list[Block]]:
    found: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in found:
        for successor in block.successors:
            found[successor].append(block)
    return found


def live_in(blocks: list[Block]) -> dict[Block, set[Value]]:
    """For each block, the variables, elements and constants that may be read before they are set again."""
    live: dict[Block, set[Value]] = {block: set() for block in blocks}
    for block in blocks:
        for step in reversed(block.steps):
            live[block].difference_update(step.results)
            live[block].update(value for value in step.values() if not isinstance(value, Apply))
    written = {block: {result for step in block.steps for result in step.results} for block in blocks}
    earlier = predecessors(blocks)
    return solve(live.items(), lambda block, read: ((each, read - written[each]) for each in earlier[block]), set.union)
