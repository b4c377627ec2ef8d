"""What is known before each node of a port's graph, such as the angle mode or the text in ALPHA."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from decimal import Decimal
from typing import TypeVar

from rpnkit.codegen import Graph, Node
from rpnkit.codegen.liveness import successors_in, waits
from rpnkit.codegen.virtual import value_of
from rpnkit.dataflow import reach, to_all
from rpnkit.ops import Shape

State = TypeVar("State", bound=Hashable)


def states_before(graph: Graph, first: State, step: Callable[[Node, State], State]) -> dict[Node, set[State]]:
    """Every state in which each node can be reached. After a stop, the user may go on or start at any entry."""
    successors, before = successors_in(graph), defaultdict[Node, set[State]](set)

    def following(point: tuple[Node, State]) -> list[tuple[Node, State]]:
        node, state = point
        resumed = [node.next, *graph.roots] if node.next and waits(node) else []
        return to_all([*successors[node], *resumed], step(node, state))

    for node, state in reach(to_all(graph.roots, first), following):
        before[node].add(state)
    return before


def constant_arguments(graph: Graph) -> dict[Node, Decimal]:
    """X at each node that can only be reached from a number."""
    arrivals, numbers = graph.arrivals(), (node for node in graph.nodes() if node.op.shape is Shape.NUMBER)
    return {node.next: value_of(node.operand) for node in numbers if node.next and arrivals[node.next] == 1}
