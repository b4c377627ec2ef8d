"""Which of X, Y, Z, T, LASTx and the virtual registers hold a value that is still needed."""

from collections import defaultdict
from collections.abc import Mapping

from rpnkit.codegen.calls import body
from rpnkit.codegen.graph import Graph, Node
from rpnkit.codegen.virtual import is_virtual, register_of
from rpnkit.dataflow import solve, to_all
from rpnkit.ops import STACK, Kind, Shape
from rpnkit.program import Address

Live = frozenset[str]

SLOTS = "xyztl"
EVERYTHING: Live = frozenset(SLOTS)
_NOT_ONWARD = (Shape.STOP, Shape.RETURN, Shape.CALL)
_SHOWING = (*_NOT_ONWARD, Shape.PAUSE)


def effect(node: Node) -> tuple[str, str]:
    """Where each level of the stack comes from after the node, and the levels that the node reads."""
    sources, read = node.op.stack.after.replace("0", "-"), node.op.stack.reads
    if node.op.shape in _SHOWING:
        read = node.shown
    if (address := register_of(node.operand)) not in STACK:
        return sources, read
    level = str(address).lower()
    if node.op.shape is Shape.RECALL and node.operand and not node.operand.indirect:
        return level + sources[1:], ""
    return sources, read + level


def successors_in(graph: Graph) -> dict[Node, list[Node]]:
    """The nodes that may run next within one run. A call leads into its subroutine, and the returns lead back."""
    nodes = graph.nodes()
    successors = {node: node.called + node.onward * (node.op.shape not in _NOT_ONWARD) for node in nodes}
    for call in (node for node in nodes if node.called):
        for node in body(call.called):
            successors[node] += call.onward * (node.op.shape is Shape.RETURN)
    return successors


def waits(node: Node) -> bool:
    """Whether the program may stop here, so that the user can key numbers."""
    return node.op.shape in (Shape.STOP, Shape.RETURN) and node.next is not None


def live_after(graph: Graph) -> dict[Node, Live]:
    """What is live after each node. Of the stack, a stop needs only `Node.shown`, whatever follows it."""
    successors = successors_in(graph)
    earlier = defaultdict[Node, list[tuple[Node, Live]]](list)  # each with the levels that it need not hand on
    for node, following in successors.items():
        for each in following:
            earlier[each].append((node, Live()))
        if node.next and waits(node):
            earlier[node.next].append((node, EVERYTHING))

    def passed_back(node: Node, after: Live) -> list[tuple[Node, Live]]:
        before = live_before(node, after)
        return [(each, before - spared) for each, spared in earlier[node]]

    live = solve(to_all(successors, Live()), passed_back, Live.union)
    return {node: live[node] for node in reversed(successors)}


def live_before(node: Node, after: Live) -> Live:
    sources, read = effect(node)
    live = {source for slot, source in zip(SLOTS, sources, strict=True) if slot in after} - {"-"}
    live |= {*read, *(after - EVERYTHING)}
    if node.operand and is_virtual(name := node.operand.value):
        if node.op.shape is Shape.STORE and node.operand == (Kind.REGISTER, name, False):
            live.discard(str(name))
        elif not only_changes_its_register(node):
            live.add(str(name))
    return Live(live)


def only_changes_its_register(node: Node) -> bool:
    """Whether it is a store that cannot fail, short of an overflow."""
    is_direct = node.operand is not None and not node.operand.indirect
    return is_direct and node.op.shape in (Shape.STORE, Shape.STORE_ARITHMETIC) and node.op.arithmetic != "/"


def depth_of(live: Live) -> int:
    """How many levels there are from X to the highest one that is live."""
    return max((depth for depth, slot in enumerate("xyzt", 1) if slot in live), default=0)


class Interference:
    """Which virtual registers are needed at the same time."""

    def __init__(self, graph: Graph) -> None:
        self._live_beside: dict[Address, set[str]] = defaultdict(set)
        for node, live in live_after(graph).items():
            if node.operand and is_virtual(node.operand.value):
                self._live_beside[str(node.operand.value)] |= live - EVERYTHING

    def taken(self, address: Address, places: Mapping[Address, Address]) -> set[Address]:
        """Those of the places given out so far that this register cannot have."""
        return {place for other, place in places.items() if not self._may_share(address, other)}

    def _may_share(self, one: Address, other: Address) -> bool:
        if not (is_virtual(one) and is_virtual(other)):
            return False
        return other not in self._live_beside[one] and one not in self._live_beside[other]
