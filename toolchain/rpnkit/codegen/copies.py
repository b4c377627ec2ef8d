"""Which levels of the stack, registers and numbers are known to hold the same value."""

from collections.abc import Hashable

from rpnkit.codegen.graph import Graph, Node
from rpnkit.codegen.liveness import SLOTS, effect, successors_in, waits
from rpnkit.codegen.virtual import register_of
from rpnkit.dataflow import solve
from rpnkit.ops import FUNCTION_SHAPES, STACK, Kind, Shape

Place = Hashable  # one of `SLOTS`, a register's address, or a number's operand
Origins = dict[Place, Place]  # where each place that changes gets its value from
Copies = frozenset[frozenset[Place]]  # the places of each group are equal

NEW = "-"  # the origin of a value that no place held
_PUSHING = (Shape.NUMBER, Shape.RECALL, Shape.PUSH)
_CHANGING_A_REGISTER = (Shape.STORE_ARITHMETIC, Shape.LOOP, Shape.COUNT)
_CHANGING_NONE = (Shape.COMPARE, Shape.FLAG, Shape.FLAG_TEST, Shape.NOTATION, Shape.ANGLE, Shape.CALL)


def origins_after(node: Node) -> Origins | None:
    """How the node moves values about; None if it might change anything."""
    shape, operand, address = node.op.shape, node.operand, register_of(node.operand)
    origins: Origins = dict(zip(SLOTS, effect(node)[0], strict=True))
    if node.joins or (operand and (operand.indirect or operand.kind is Kind.MATRIX)):
        return None
    if shape is Shape.SHUFFLE or shape in _CHANGING_NONE or (shape in _PUSHING and (not operand or address in STACK)):
        return origins
    if address in (*STACK, *SLOTS):  # the TI-59's t register would be taken for the level
        return None
    if shape in _PUSHING:
        return origins | {"x": operand if address is None else address}
    if shape is Shape.STORE or shape in _CHANGING_A_REGISTER:
        return None if address is None else origins | {address: "x" if shape is Shape.STORE else NEW}
    if shape in (Shape.PAUSE, Shape.RETURN):  # the user may key a number, or put in a routine of their own
        return dict.fromkeys(SLOTS, NEW)
    if shape in (*FUNCTION_SHAPES, Shape.SIGN):
        is_for_last_x = node.op.name in ("INT", "ABS") and node.made_for  # a rule put it there, and it may go
        return origins | {"x": NEW, "l": "x" if is_for_last_x else NEW}
    return None


def copies_before(graph: Graph) -> dict[Node, Copies]:
    """Nothing is known where a run starts, since the user may have changed anything."""
    successors = successors_in(graph)
    starts = [*graph.roots, *(node.next for node in successors if node.next and waits(node))]

    def passed_on(node: Node, copies: Copies) -> list[tuple[Node, Copies]]:
        origins = origins_after(node)
        left = _moved(copies, origins) if origins else Copies()
        return [(after, left) for after in successors[node]]

    return solve(((node, Copies()) for node in starts), passed_on, _common)


def copies_of(place: Place, copies: Copies) -> frozenset[Place]:
    return next((group for group in copies if place in group), frozenset([place]))


def _moved(copies: Copies, origins: Origins) -> Copies:
    groups = copies | {copies_of(origin, copies) for origin in origins.values() if origin != NEW}
    moved = (group.difference(origins) | {at for at, origin in origins.items() if origin in group} for group in groups)
    return Copies(group for group in moved if len(group) > 1)


def _common(one: Copies, other: Copies) -> Copies:
    return Copies(ours & theirs for ours in one for theirs in other if len(ours & theirs) > 1)
