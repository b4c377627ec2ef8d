"""The register allocator: gives each register of the graph one of the target's.

A register keeps its number where it can. Not every register takes every instruction (R5 of the HP-12C has no STO+).
An instruction that finds no register goes into `Limits.denied`, and the next attempt replaces it by others.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from rpnkit.codegen.context import Context, NoRoom, behaviour_of, has
from rpnkit.codegen.graph import OPPOSITE, Graph, Node
from rpnkit.codegen.lift import financial_registers
from rpnkit.codegen.liveness import Interference
from rpnkit.codegen.storage import Storage
from rpnkit.codegen.virtual import (
    KEY_FOR,
    MOVE_SUMS,
    OUTSIDE,
    SEED,
    VERBATIM,
    is_virtual,
    meaning_on,
    register_of,
    sum_registers,
)
from rpnkit.diagnostics import Diagnostic, plural
from rpnkit.ops import OPS, STACK, Kind, Op, Use
from rpnkit.program import Address, Operand
from rpnkit.target.machine import Machine

Access = tuple[Op, Operand]


@dataclass
class Limits:
    """What earlier attempts have found out about the target's registers."""

    count: int  # the numbered registers that are left beside the program
    denied: set[tuple[str, Address]] = field(default_factory=set)  # ops that a register of the graph must do without


class Allocator:
    def __init__(self, context: Context, storage: Storage, limits: Limits) -> None:
        self.context, self.storage, self.target, self.denied = context, storage, context.target, limits.denied
        self.pool = self._if_free(at for at in _addressable(self.target) if isinstance(at, str) or at < limits.count)
        self._spare = self._if_free(sorted(financial_registers(self.target)))  # the last resort of a virtual register
        self._suits = cache(self._takes)
        self.sums_at: int | None = None  # where SREG has to put them
        self.fixed = self._fixed_places()

    def offers(self, op: Op, operand: Operand | None) -> bool:
        """Whether the target has the instruction, given the right register."""
        target = self.target
        if op is VERBATIM:
            return True
        if (key := KEY_FOR.get(op, op)) in KEY_FOR.values():
            return has(target, key) and op == meaning_on(target, key)
        if self.context.same_machine and not is_virtual(register_of(operand)):
            return op in OUTSIDE or has(target, op, operand) or (operand is None and _takes_label(target, op))
        if op.uses.includes(Use.SUMS) and not self._has_sums():
            return False
        if operand is None:
            return has(target, op) or _takes_label(target, op)
        if (address := register_of(operand)) is None or address in STACK:
            return op.name != MOVE_SUMS.name and has(target, op, own_flag(operand, target))
        places = [self.fixed[address]] if address in self.fixed else self.pool
        return (op.name, address) not in self.denied and any(self._suits(at, (op, operand)) for at in places)

    def allocate(self, graph: Graph) -> dict[Address, Address] | None:
        """The target's register for each of the graph's; None if an instruction has been denied."""
        uses: dict[Address, dict[Access, Node]] = {address: {} for address in self.storage.registers}
        for node in graph.nodes():
            if (address := register_of(node.operand)) is not None and node.operand and address not in STACK:
                uses.setdefault(address, {}).setdefault((node.op, node.operand), node)
        if self.context.same_machine:
            return self._place(uses, {address: address for address in uses if not is_virtual(address)}, graph)
        return self._place(uses, dict(self.fixed), graph)

    def _place(
        self, uses: dict[Address, dict[Access, Node]], places: dict[Address, Address], graph: Graph
    ) -> dict[Address, Address] | None:
        interference = Interference(graph)
        choices = {at: self._suitable(self.pool, uses[at]) for at in uses.keys() - places.keys()}
        for address in sorted(choices, key=lambda at: _priority(at, choices[at], self.pool)):
            if is_virtual(address) or address in self.storage.constants:
                choices[address] += self._suitable(self._spare, uses[address])
            taken = interference.taken(address, places)
            free = [at for at in choices[address] if at not in taken]
            if not free:
                self._deny(address, uses[address], [at for at in self.pool if at not in taken], {*uses, *places})
                return None
            shared = {at for other, at in places.items() if is_virtual(other)}
            places[address] = min(free, key=lambda at: (at != address, at not in shared, at in self._spare, at in uses))
        return places

    def _if_free(self, registers: Iterable[Address]) -> list[Address]:
        free = self.context.options.free_registers
        return [at for at in registers if free is None or at in free]

    def _suitable(self, registers: list[Address], uses: Iterable[Access]) -> list[Address]:
        kinds = {(op, operand._replace(value=0)) for op, operand in uses}
        return [at for at in registers if all(self._suits(at, kind) for kind in kinds)]

    def _deny(self, address: Address, uses: dict[Access, Node], free: list[Address], wanted: set[Address]) -> None:
        if not free:
            line = next((node.line for node in uses.values()), None)
            if self.storage.numbered:
                raise self.context.refusal(f"the {self.target.title} has no register for it out of reach of (i)", line)
            needed = sum(not is_virtual(at) and at != SEED for at in wanted)
            raise too_few_registers(self.target, len(self.pool), needed)
        best = max(free, key=lambda at: sum(_worth(use) for use in uses if self._suits(at, use)))
        self.denied |= {(use[0].name, address) for use in uses if not self._suits(best, use)}

    def _takes(self, place: Address, use: Access) -> bool:
        op, operand = use
        return any(has(self.target, each, operand._replace(value=place)) for each in (op, OPPOSITE.get(op, op)))

    def _has_sums(self) -> bool:
        theirs, ours = sum_registers(self.context), behaviour_of(self.target).sums
        return self.sums_at is not None or [self.fixed.get(at) for at in theirs.values()] == list(ours)

    def _numbered_places(self) -> dict[Address, Address]:
        """The registers that an index may reach keep their numbers."""
        registers, reached = self.storage.registers, self.context.options.indexes
        numbers = (at for at in registers if isinstance(at, int) and at in (reached or [at]))
        fixed: dict[Address, Address] = {at: at - self.context.index_shift for at in numbers}
        if "I" in registers and not reached and not self._suits("I", (OPS["STO"], Operand(Kind.REGISTER, "I"))):
            fixed["I"] = behaviour_of(self.context.source).index_of_i or len(fixed)
        return fixed

    def _fixed_places(self) -> dict[Address, Address]:
        context, storage, target = self.context, self.storage, self.target
        if context.same_machine:
            return {}
        fixed: dict[Address, Address] = {}
        sums = list(sum_registers(context).values())
        if storage.numbered:
            fixed = self._numbered_places()
            first = sums[1]
            in_a_row = isinstance(first, int) and [*sums[1:], sums[0]] == [*range(first, first + len(sums))]
            stay = storage.statistics and all(at in fixed for at in sums)
            if stay and in_a_row and has(target, MOVE_SUMS, Operand(Kind.REGISTER, first)):
                self.sums_at = int(first)
        elif storage.statistics and None not in behaviour_of(target).sums and not any(map(is_virtual, sums)):
            fixed = {ours: at for ours, at in zip(sums, behaviour_of(target).sums, strict=True) if at is not None}
            if any(at not in self.pool for at in fixed.values()):
                fixed = {}
        if SEED in target.named_registers:
            fixed[SEED] = SEED
        return fixed


def too_few_registers(machine: Machine, left: int, needed: int = 0) -> NoRoom:
    count = plural(needed, "register") if needed > left else f"more than {plural(left, 'register')}"
    return NoRoom([Diagnostic("error", f"it needs {count}, and beside it the {machine.title} has {left}")])


def apply_places(graph: Graph, places: dict[Address, Address], allocator: Allocator) -> None:
    """Make each instruction the target's own."""
    for node in graph.nodes():
        if node.operand and (address := register_of(node.operand)) is not None:
            node.operand = node.operand._replace(value=places.get(address, address))
        elif node.operand:
            node.operand = own_flag(node.operand, allocator.target)
        if node.op in KEY_FOR:
            node.op = KEY_FOR[node.op]
        elif node.op in OUTSIDE:
            node.op = OUTSIDE[node.op]
        elif node.op.uses.includes(Use.SUMS) and allocator.sums_at is not None:
            node.next = Node(node.op, None, node.line, (*node.order, 0), node.next)
            node.op, node.operand = MOVE_SUMS, Operand(Kind.REGISTER, allocator.sums_at)


def own_flag(operand: Operand, machine: Machine) -> Operand:
    """The operand, with a system flag of this machine turned back into its number."""
    numbers = {meaning: number for number, meaning in machine.system_flags.items()}
    is_system = operand.kind is Kind.FLAG and operand.value in numbers
    return operand._replace(value=numbers[str(operand.value)]) if is_system else operand


def _addressable(machine: Machine) -> list[Address]:
    index = ["I"] if has(machine, OPS["X<>"], Operand(Kind.REGISTER, "I")) else []
    numbered = range(machine.memory.registers)
    return [at for at in (*numbered, *index) if has(machine, OPS["STO"], Operand(Kind.REGISTER, at))]


def _takes_label(machine: Machine, op: Op) -> bool:
    return op.operand is Kind.LABEL and has(machine, op, Operand(Kind.LABEL, 0))


def _worth(use: Access) -> int:
    """How hard it is to do without the instruction: a counter takes many lines, and nothing replaces an index."""
    op, operand = use
    return 100 if operand.indirect else 2 if op.may_skip else 1


def _priority(address: Address, choices: list[Address], pool: list[Address]) -> tuple[int, bool, bool, str]:
    """The order of allocation: fewest choices first, and among those the virtual registers that rules need."""
    restricted = len(choices) < len(pool)
    return len(choices), is_virtual(address) != restricted, address not in choices, f"{address!s:>12}"
