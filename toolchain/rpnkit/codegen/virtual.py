"""The ops and registers of a graph that no machine has.

A virtual register gets a real one from the allocator, and shares it with others whose values are never needed at the
same time. It has to be stored before it is read, and a store that is never read is removed.
"""

from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal
from functools import cache

from rpnkit.codegen.context import Context, behaviour_of, has
from rpnkit.codegen.graph import PASS, Graph
from rpnkit.codegen.lift import financial_registers
from rpnkit.numeric.family import family
from rpnkit.numeric.thirteen import DomainError
from rpnkit.numeric.words import TEN_DIGITS
from rpnkit.ops import OF_PAIR, OF_Y_AND_X, OPS, STACK, Kind, Lift, Op, Shape, Stack, Use, reading, writing
from rpnkit.program import Address, Operand
from rpnkit.target.machine import Machine

SUMS = ("n", "Σx", "Σxx", "Σy", "Σyy", "Σxy")  # in the order of `Behaviour.sums`
SEED = "RAN#"
ENTRY_FLAG = "entry"
COMPLEX_FLAG = "complex"  # among `Machine.system_flags`

_OFF_STACK = Stack(reads="", lift=Lift.MAY_HEED)
POSITIVE_POWER = Op("positive power", Shape.BINARY, stack=OF_Y_AND_X)  # Y^X that fails unless Y is above zero
UNSIGNED_POWER = Op("unsigned power", Shape.BINARY, stack=OF_Y_AND_X)  # Y^X that is never given a negative Y
UNSIGNED_POLAR = Op("unsigned polar", Shape.CONVERSION, stack=OF_PAIR)  # ->P that leaves |x| in LASTx
PUT = Op("put", operand=Kind.REGISTER, stack=_OFF_STACK, uses=writing(Use.OPERAND))  # stores its `constant`
NONZERO = Op("nonzero?", operand=Kind.REGISTER, stack=_OFF_STACK, uses=reading(Use.OPERAND), may_skip=True)
VERBATIM = Op("verbatim", stack=Stack())  # stands for the lines in `Node.keys`, which are written as they are
COUNT_DOWN = OPS["DSZ"]._replace(name="count down")  # DSZ that is only given whole counts of 1 or more
INPUT = Op("input", operand=Kind.DIGITS, stack=Stack("----l", ""))  # takes so many levels from the keyboard
TEN_DIGITS_OF_X = Op("ten digits", Shape.UNARY, stack=Stack("-yztl", "x"))  # rounds X, and leaves LASTx
MOVE_SUMS = OPS["SREG"]
# A jump or call to a label of another program -> the op that it was.
OUTSIDE = {Op(f"{name} outside"): OPS[name] for name in ("GTO", "GSB", "SOLVE", "INTEG")}
NEUTRAL_OPS = OPS.plus(POSITIVE_POWER, UNSIGNED_POWER, UNSIGNED_POLAR, PUT, NONZERO, COUNT_DOWN, TEN_DIGITS_OF_X)
KEY_FOR = {POSITIVE_POWER: OPS["Y^X"], UNSIGNED_POLAR: OPS["->P"]}  # on the machines where it means that

_VIRTUAL = "%"


def number(value: Decimal) -> Operand:
    return Operand(Kind.NUMBER, str(value.normalize(TEN_DIGITS) if value else 0))


def value_of(operand: Operand | None) -> Decimal:
    assert operand is not None
    return Decimal(str(operand.value))


def virtual_register(name: str) -> Operand:
    return Operand(Kind.REGISTER, _VIRTUAL + name)


def make_virtual(graph: Graph, registers: Collection[Address]) -> None:
    for node in graph.nodes():
        if node.operand and (address := register_of(node.operand)) in registers:
            node.operand = node.operand._replace(value=f"{_VIRTUAL}{address}")


def is_virtual(address: object) -> bool:
    return isinstance(address, str) and address.startswith(_VIRTUAL)


def register_of(operand: Operand | None) -> Address | None:
    """The register that an operand names, or reads its number from."""
    if operand is None or isinstance(operand.value, bytes):
        return None
    return operand.value if operand.indirect or operand.kind is Kind.REGISTER else None


def is_computed_jump(operand: Operand | None) -> bool:
    return operand is not None and operand.indirect and operand.kind is Kind.LABEL


def rolled(operand: Operand | None, levels: int) -> Operand | None:
    """What an operand that names a level of the stack has to say after so many RDN."""
    if operand is None or register_of(operand) not in STACK[:4]:
        return operand
    return operand._replace(value=STACK[(STACK.index(str(operand.value)) - levels) % 4])


def sum_registers(context: Context) -> dict[str, Address]:
    """The graph's register for each statistics sum. A sum that its machine does not keep goes by its own name."""
    behaviour, first = context.source.behaviour, _moved_sums(context)
    sums = behaviour.sums if behaviour else SUMS
    if first is not None:
        sums = (first + len(sums) - 1, *range(first, first + len(sums) - 1))
    places = {name: name if at is None else at for name, at in zip(SUMS, sums, strict=True)}
    return {name: f"{_VIRTUAL}{at}" if at in context.options.scratch else at for name, at in places.items()}


def _moved_sums(context: Context) -> int | None:
    """The register at which SREG puts the sums, if it always names the same register."""
    match list({line.operand for line in context.instructions if line.op.name == MOVE_SUMS.name}):
        case [Operand(_, int(first), False)]:
            return first
    return None


def neutral_flag(machine: Machine, flag: int) -> int | str:
    """A flag's name in the graph: a user's flag keeps its number, and a system flag goes by its meaning."""
    if machine.behaviour and flag == machine.behaviour.entry_flag:
        return ENTRY_FLAG
    # The HP-67's flag 2 is the user's too, though testing clears it and so it is never handed out.
    is_users = flag < machine.flags or not has(machine, OPS["F?"], Operand(Kind.FLAG, flag))
    return flag if is_users else machine.system_flags.get(flag, f"system {flag}")


def meaning_on(machine: Machine, key: Op) -> Op:
    behaviour = behaviour_of(machine)
    if key.name == "Y^X" and not _raises_negatives(behaviour.arithmetic):
        return POSITIVE_POWER
    return UNSIGNED_POLAR if key.name == "->P" and behaviour.polar_saves_size else key


def as_neutral(op: Op, operand: Operand | None, armed: bool, context: Context, line: int) -> tuple[Op, Operand | None]:
    source = context.source
    address = register_of(operand)
    if op.name == "raw" or (isinstance(address, str) and address not in (*STACK, *source.named_registers)):
        raise context.refusal("synthetic code depends on where it stands, so it cannot be moved", line)
    if op in KEY_FOR.values():
        return meaning_on(source, op), None
    if context.same_machine:
        return op, operand
    if op.name == MOVE_SUMS.name and _moved_sums(context) is not None:
        return PASS, None
    if op.name in financial_registers(source) and not armed:
        return OPS["STO"], Operand(Kind.REGISTER, op.name)
    if operand and operand.kind is Kind.FLAG and not operand.indirect:
        return op, Operand(Kind.FLAG, neutral_flag(source, int(operand.value)))
    return op, operand


@cache
def _raises_negatives(arithmetic: str) -> bool:
    with suppress(DomainError):
        return bool(family(arithmetic).functions["Y^X"](Decimal(-2), Decimal(2)))
    return False
