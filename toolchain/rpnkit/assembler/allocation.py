"""Gives each name a register, flag or label of its own, and finds those that instructions use without naming them."""

from collections.abc import Callable, Iterable, Sequence

from rpnkit.assembler.declarations import Symbol
from rpnkit.ops import OPS, Kind
from rpnkit.program import Instruction, Operand
from rpnkit.target.machine import Machine

MOVES_SUMS = OPS["SREG"].name


def assign(
    names: Sequence[Symbol], free: Sequence[Operand], fits: Callable[[Symbol, Operand], bool]
) -> dict[Symbol, Operand]:
    """Give each name in turn the first free place that fits. An earlier name moves only to make room for a later.

    This is bipartite matching by augmenting paths, so one is left out only if no assignment serves them all.
    """
    holders: dict[Operand, Symbol] = {}

    def settle(newcomer: Symbol, disturbed: set[Operand]) -> bool:
        for place in free:
            if place not in holders and fits(newcomer, place):
                holders[place] = newcomer
                return True
        for place in reversed(free):  # the latest holders have the least to lose
            if place not in disturbed and place in holders and fits(newcomer, place):
                disturbed.add(place)
                if settle(holders[place], disturbed):
                    holders[place] = newcomer
                    return True
        return False

    for newcomer in names:
        if not settle(newcomer, set()):
            break
    return {holder: place for place, holder in holders.items()}


def unspoken_registers(instructions: Iterable[Instruction], machine: Machine) -> dict[Operand, Instruction]:
    """The registers and flags that no name may be given, each with the first instruction that uses it."""
    users: dict[Operand, Instruction] = {}
    for instruction in dict.fromkeys(instructions):
        used, operand = machine.reads(instruction) | machine.writes(instruction), instruction.operand
        if instruction.op.name == MOVES_SUMS and machine.behaviour and operand and not operand.indirect:
            first, count = operand.value, len(machine.behaviour.sums)
            used |= {Operand(Kind.REGISTER, first + step) for step in range(count) if isinstance(first, int)}
        own = machine.operands_of(instruction)
        users = {each: instruction for each in used if isinstance(each, Operand) and each not in own} | users
    return users
