"""Instructions whose meaning depends on the whole program: flags, banks of registers, and the display format."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import NamedTuple

from rpnkit.codegen.context import Context, behaviour_of, has
from rpnkit.codegen.graph import Graph, Node
from rpnkit.codegen.recipes import expand
from rpnkit.codegen.virtual import ENTRY_FLAG, NONZERO, PUT, SEED, is_virtual, neutral_flag, register_of, sum_registers
from rpnkit.ops import OPS, STACK, Kind, Shape, Use
from rpnkit.program import EMPTY, Address, Operand
from rpnkit.target.machine import Machine

DIGITS = "digits"  # a register that follows the count of digits on display
_BANK = 10
_FLOATING = Operand(Kind.DIGITS, 9)  # to the TI-59's FIX


class Storage(NamedTuple):
    """The registers and flags that a graph uses, apart from virtual registers."""

    registers: tuple[Address, ...] = ()
    numbered: bool = False  # it reaches registers through an index, so they must keep their numbers
    reachable: frozenset[Address] = frozenset()  # those that only an index reaches
    statistics: bool = False
    flags: Mapping[int | str, Operand] = EMPTY  # the target's flag, or a register
    constants: Mapping[Address, Decimal] = EMPTY  # registers that the user fills before the first run


def settle_storage(graph: Graph, context: Context) -> Storage:
    nodes = graph.nodes()
    storage = _registers_in_use(nodes, context)
    if context.same_machine:
        return storage
    registers = list(storage.registers)
    if any(node.op.name == "REG" for node in nodes):
        registers += [address for _, address in _shown_by_reg(context.source) if address not in registers]
    if any(node.op.name == "P<>S" for node in nodes):
        registers += [other for pair in bank_pairs(registers) for other in pair if other not in registers]
    flags = _place_flags(nodes, context)
    _settle_display(graph, context)
    _expand_register_banks(graph, context, registers)
    graph.tidy()
    return storage._replace(registers=tuple(registers), flags=flags)


def _registers_in_use(nodes: list[Node], context: Context) -> Storage:
    is_indexed = any(node.operand and node.operand.kind is Kind.REGISTER and node.operand.indirect for node in nodes)
    numbered = is_indexed and context.options.free_registers is None  # or the caller knows what no index reaches
    statistics = any(node.op.uses.includes(Use.SUMS) for node in nodes)
    used = [register_of(node.operand) for node in nodes if node.op.name != "SREG"]
    used += [*context.options.user_registers, *[*sum_registers(context).values()] * statistics]
    indexes = range(context.options.modes.size or context.source.memory.registers) if numbered else ()
    indexes = context.options.indexes or indexes if numbered else ()
    registers = (at for at in dict.fromkeys((*used, *indexes)) if not (at is None or at in STACK or is_virtual(at)))
    return Storage(tuple(registers), numbered, frozenset(indexes).difference(used), statistics)


def bank_pairs(registers: Iterable[Address]) -> list[tuple[int, int]]:
    """The pairs of registers that P<>S has to exchange."""
    used = {address % _BANK for address in registers if isinstance(address, int) and address < 2 * _BANK}
    return [(primary, primary + _BANK) for primary in sorted(used)]


def cleared(registers: Iterable[Address], machine: Machine) -> list[Address]:
    """Those of the registers that CLREG clears."""
    spared = machine.behaviour.spared_by_clear if machine.behaviour else ()
    return [address for address in registers if address not in {*spared, SEED}]


def _expand_register_banks(graph: Graph, context: Context, registers: list[Address]) -> None:
    nodes, names = graph.nodes(), {f"R{address}": address for address in registers}
    kept = {register_of(node.operand) for node in nodes} | {*registers}
    kept |= {SEED for node in nodes if node.op.name == SEED}
    zeroed = cleared(registers, context.source)
    spares_some = kept - {None, *STACK, *zeroed} or (
        context.target.behaviour and context.target.behaviour.spared_by_clear & {_BANK}
    )
    for node in nodes:
        if node.op.name == "P<>S":
            expand(node, ", ".join(f"X<> R{a}, X<> R{b}, X<> R{a}" for a, b in bank_pairs(registers)), names)
        elif node.op.name == "CLREG" and (
            spares_some or not (context.target.behaviour and has(context.target, node.op))
        ):
            stores = "".join(f"STO R{address}, " for address in zeroed)
            expand(node, stores and f"STO s, CLX, {stores}RDN, RCL s", names)
        elif node.op.name == "REG":
            shown = "".join(f"RDN, {index}, PSE, RDN, RCL R{at}, PSE, " for index, at in _shown_by_reg(context.source))
            expand(node, f"STO s, {shown}RDN, RCL s", names)


def _shown_by_reg(machine: Machine) -> list[tuple[int, Address]]:
    """The registers that REG shows, with their numbers."""
    numbered = cleared(range(machine.memory.registers), machine)
    return [*((int(address), address) for address in numbered), (machine.memory.registers, "I")]


def _flag_places(flagged: list[Node], context: Context) -> dict[int | str, Operand]:
    """The target's flag for each flag: the same number if possible, and a register when flags run out."""
    places: dict[int | str, Operand] = {}
    wanted = [node.operand.value for node in flagged if node.operand and not node.operand.indirect]
    wanted += [neutral_flag(context.source, flag) for flag, on in context.options.modes.flags.items() if on]
    reserved = 0 if context.target.behaviour else 2  # by a port to the TI-59, for itself
    own = range(context.target.flags - reserved)
    if (entry := _entry_flag(flagged, context)) is not None:
        places[ENTRY_FLAG], own = Operand(Kind.FLAG, entry), own[:entry]
    users = sorted({flag for flag in wanted if isinstance(flag, int)})
    free = [flag for flag in own if flag not in users]
    for flag in users:
        place = flag if flag in own else free.pop(0) if free else None
        places[flag] = Operand(Kind.REGISTER, f"flag {flag}") if place is None else Operand(Kind.FLAG, place)
    return places


def _entry_flag(flagged: list[Node], context: Context) -> int | None:
    """The flag that says that a number was keyed: the target's own, or else its last one, set by hand."""
    target = context.target
    if not target.behaviour or target.behaviour.entry_flag is not None:
        return target.behaviour.entry_flag if target.behaviour else None
    is_tested = any(node.op.may_skip and node.operand == (Kind.FLAG, ENTRY_FLAG, False) for node in flagged)
    return target.flags - 1 if is_tested and target.flags and context.options.assume else None


def _place_flags(nodes: list[Node], context: Context) -> dict[int | str, Operand]:
    flagged = [node for node in nodes if node.operand and node.operand.kind is Kind.FLAG]
    places = _flag_places(flagged, context)
    tested = {node.operand for node in flagged if node.op.may_skip}
    for node in flagged:
        if node.operand == (Kind.FLAG, ENTRY_FLAG, False) and ENTRY_FLAG not in places and node.operand not in tested:
            node.replace_with(node.next)
        else:
            _move_flag(node, places, context)
    return places


def _move_flag(node: Node, places: dict[int | str, Operand], context: Context) -> None:
    assert node.operand and not isinstance(node.operand.value, bytes)
    flag = node.operand.value
    if node.operand.indirect:
        raise context.refusal(f"the {context.target.title} numbers its flags differently", node.line)
    if flag == ENTRY_FLAG and flag not in places:
        raise context.refusal(
            f"the {context.target.title} has no flag that tells whether a number was keyed", node.line
        )
    node.operand = places.get(flag, node.operand)
    if node.operand.kind is not Kind.REGISTER:
        return
    if node.op.shape is Shape.FLAG:
        node.op = PUT._replace(constant=str(int(node.op.name == "SF")))
        return
    if not node.op.flag_state:
        node.next, node.otherwise = node.otherwise, node.next
    if node.op.clears_flag:
        node.next = Node(PUT._replace(constant="0"), node.operand, node.line, (*node.order, 0), node.next)
    node.op = NONZERO


def _settle_display(graph: Graph, context: Context) -> None:
    """Rewrite FIX, SCI, ENG and DSP. Some machines set notation and digits together, and some apart."""
    nodes = [node for node in graph.nodes() if node.op.shape is Shape.NOTATION]
    modes, apart = context.starting_modes, has(context.target, OPS["DSP"], Operand(Kind.DIGITS, 0))
    if {node.op.notation for node in nodes} <= {"", modes.notation}:
        for node in nodes:
            node.op = OPS["DSP" if apart else str(modes.notation)]
            if not node.operand:
                node.replace_with(node.next)
    elif not context.target.behaviour and not any(node.op.name == "RND" for node in graph.nodes()):
        for node in nodes:
            node.op, node.operand = OPS["FIX"], node.operand if node.op.name in ("FIX", "DSP") else _FLOATING
            if not node.operand:
                node.replace_with(node.next)
    elif not apart:
        for node in nodes:
            _join_with_neighbour(node, context)
        _track_digit_count(graph)


def _join_with_neighbour(node: Node, context: Context) -> None:
    after = node.next
    if after and after.op.shape is Shape.NOTATION and bool(after.operand) != bool(node.operand):
        node.op, node.operand = OPS[after.op.notation or node.op.notation or "DSP"], after.operand or node.operand
        node.next = after.next
    if not node.operand and not has(context.source, OPS["DSP"], Operand(Kind.DIGITS, 0)):
        node.operand = Operand(Kind.DIGITS, behaviour_of(context.source).display.mantissa_places - 1)


def _track_digit_count(graph: Graph) -> None:
    nodes = [node for node in graph.nodes() if node.op.shape is Shape.NOTATION]
    if all(node.operand for node in nodes):
        return
    for node in nodes:
        name, operand = node.op.name, node.operand
        if operand is None:
            node.operand = Operand(Kind.DIGITS, DIGITS, indirect=True)
        else:
            count = "RCL index" if operand.indirect else str(operand.value)
            names = {DIGITS: DIGITS, "index": register_of(operand) or 0}
            expand(node, f"{name} r, STO s, RDN, {count}, STO digits, RDN, RCL s", names)
