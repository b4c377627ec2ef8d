"""Which levels of the stack, registers and numbers are known to hold the same value."""

from collections.abc import Callable

from rpnkit.codegen.graph import Node
from rpnkit.codegen.liveness import SLOTS, effect, waits
from rpnkit.dataflow import solve, to_all
from rpnkit.ops import FUNCTION_SHAPES, STACK, Kind, Shape
from rpnkit.program import Address, Operand

Place = Address | Operand  # a level of the stack, a register or a number
Origins = dict[Place, Place]  # where each place that changes gets its value from
Copies = frozenset[frozenset[Place]]  # the places of each group are equal

NEW = "-"  # the origin of a value that no place held
_LEFT_IN_THE_REGISTER = {Shape.STORE: "x", Shape.STORE_ARITHMETIC: NEW, Shape.LOOP: NEW, Shape.COUNT: NEW}
_TESTS = (Shape.COMPARE, Shape.FLAG_TEST)
_PLAIN = (*_TESTS, Shape.SHUFFLE, Shape.PUSH, Shape.FLAG, Shape.NOTATION, Shape.ANGLE, Shape.CALL)  # `effect` says all


def origins_after(node: Node) -> Origins | None:
    """How the node moves values about; None if it might change anything."""
    shape, operand = node.op.shape, node.operand
    origins: Origins = dict(zip(SLOTS, effect(node)[0], strict=True))
    if node.joins or (operand and (operand.indirect or operand.kind is Kind.MATRIX)):
        return None
    if operand and operand.kind is Kind.REGISTER:
        return _with_register(shape, operand, origins)
    if shape in (Shape.PAUSE, Shape.RETURN):  # the user may key a number, or put in a routine of their own
        return dict.fromkeys(SLOTS, NEW)
    if shape in (*FUNCTION_SHAPES, Shape.SIGN):
        is_for_last_x = node.op.name in ("INT", "ABS") and node.made_for  # a rule put it there, and it may go
        return origins | {"x": NEW, "l": "x" if is_for_last_x else NEW}
    if operand and shape is Shape.NUMBER:
        return origins | {"x": operand}
    return origins if shape in _PLAIN else None


def _with_register(shape: Shape, register: Operand, origins: Origins) -> Origins | None:
    if register.value in STACK:
        return origins if shape is Shape.RECALL else None
    if shape is Shape.RECALL:
        return origins | {"x": register}
    return origins | {register: _LEFT_IN_THE_REGISTER[shape]} if shape in _LEFT_IN_THE_REGISTER else None


def copies_before(
    roots: list[Node], successors: dict[Node, list[Node]], origins: Callable[[Node], Origins | None]
) -> dict[Node, Copies]:
    """Nothing is known where a run starts, since the user may have changed anything."""
    starts = to_all([*roots, *(node.next for node in successors if node.next and waits(node))], Copies())
    return solve(starts, lambda node, copies: to_all(successors[node], copies_after(origins(node), copies)), _common)


def copies_of(place: Place, copies: Copies) -> frozenset[Place]:
    return next((group for group in copies if place in group), frozenset([place]))


def copies_after(origins: Origins | None, copies: Copies) -> Copies:
    if not origins:
        return Copies() if origins is None else copies
    groups = copies | {copies_of(origin, copies) for origin in origins.values() if origin != NEW}
    moved = (group.difference(origins) | {at for at, origin in origins.items() if origin in group} for group in groups)
    return Copies(group for group in moved if len(group) > 1)


def _common(one: Copies, other: Copies) -> Copies:
    return Copies(ours & theirs for ours in one for theirs in other if len(ours & theirs) > 1)
