"""Subroutines: as the target has them, copied into their callers, or returning through a selector register."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count
from math import inf

from rpnkit.codegen.context import Context, Saving, has
from rpnkit.codegen.graph import Graph, Node, copied
from rpnkit.codegen.virtual import COUNT_DOWN, NONZERO, PUT
from rpnkit.dataflow import reach
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Operand

Strategy = Callable[[Graph, Context], None]

_MOST_NODES = 3000
_WORTH_A_CALL = 16  # lines
_A_FORMULA = 10  # lines, as a rule
_ALGEBRAIC_DEPTH = 5  # the TI-59 has six returns, and the port needs one


def return_depth(context: Context) -> int:
    return context.target.behaviour.return_depth if context.target.behaviour else _ALGEBRAIC_DEPTH


def strategies(graph: Graph, context: Context) -> tuple[Strategy, ...]:
    """The ways of handling calls that are worth trying. There is none for a recursion that the target cannot hold."""
    needed = depth_needed(graph, hopeful=True)
    written_for = context.options.written_for
    ours = written_for.behaviour if written_for else None
    most = ours.return_depth if ours else 0  # deeper calls failed there too
    if min(needed, most or inf) <= return_depth(context):
        return (keep_calls,)
    return () if needed == inf else (inline_calls, select_returns)


def depth_needed(graph: Graph, hopeful: bool = False) -> float:
    """How deep calls may nest. With `hopeful`, a computed call is assumed never to reach its own caller."""
    known: dict[Node, float] = {}

    def below(nodes: Iterable[Node]) -> float:
        depths = ((1 + of(callee), node) for node in nodes for callee in node.called)
        return max((depth for depth, node in depths if depth < inf or not (hopeful and node.cases)), default=0)

    def of(callee: Node) -> float:
        if callee not in known:
            known[callee] = inf  # if it is met again on the way, it calls itself
            known[callee] = below(body([callee]))
        return known[callee]

    return below(graph.uncalled())


def body(roots: list[Node]) -> list[Node]:
    """The nodes of these subroutines, without those that they call."""
    return list(reach(roots, lambda node: [] if node.op.shape is Shape.RETURN else node.onward))


def keep_calls(graph: Graph, context: Context) -> None:
    """Use the target's calls. An outermost return becomes a stop where a return would lead to the wrong place."""
    target = context.target.behaviour
    if target and not target.return_depth:
        inline_calls(graph, context)
    elif _may_keep_stale_returns(graph, context):
        _copy_for_keyboard(graph, context, rewinds=False)
    elif target and target.last_return_rewinds:
        nodes = graph.nodes()
        if any(node.op.shape is Shape.RETURN and node.next not in (None, graph.top) for node in nodes):
            _copy_for_keyboard(graph, context, rewinds=True)


def _may_keep_stale_returns(graph: Graph, context: Context) -> bool:
    """Whether a GTO keyed at a stop inside a subroutine forgets the caller on the original, but not on the target."""
    ours, theirs = (
        each.behaviour and each.behaviour.keyed_jump_forgets_returns for each in (context.source, context.target)
    )
    return bool(ours and not theirs) and any(node.op.shape is Shape.STOP for node in body(graph.callees()))


def inline_calls(graph: Graph, context: Context) -> None:
    copies: dict[tuple[Node, tuple[Node, ...]], Node] = {}
    waiting = []

    def copy(node: Node, calls: tuple[Node, ...]) -> Node:
        if (node, calls) not in copies:
            order = tuple(part for each in (*calls, node) for part in each.order)
            copies[node, calls] = replace(node, order=order)
            waiting.append((node, calls))
        return copies[node, calls]

    graph.top, graph.entries = copy(graph.top, ()), {place: copy(node, ()) for place, node in graph.entries.items()}
    while waiting:
        node, calls = waiting.pop()
        new = copies[node, calls]
        if len(copies) > _MOST_NODES:
            raise context.refusal(
                f"with its subroutines written out, it is far too long for the {context.target.title}"
            )
        if node.op.shape is Shape.CALL and node.callee:
            new.replace_with(copy(node.callee, (*calls, node)))
        elif node.op.shape is Shape.RETURN and calls:
            new.replace_with(calls[-1].next and copy(calls[-1].next, calls[:-1]))
        else:
            new.redirect(lambda after, calls=calls: copy(after, calls))  # type: ignore[misc]
            new.op = OPS["R/S"] if node.op.shape is Shape.RETURN else node.op
    graph.merge_copies()


def select_returns(graph: Graph, context: Context) -> None:
    """Turn calls into jumps. Each subroutine returns by counting down a register that its caller set."""
    _copy_for_keyboard(graph, context, rewinds=False)
    numbers = count(1)
    while callee := _outermost(graph):
        calls = [node for node in graph.nodes() if node.callee is callee]
        copies = copied(body([callee]))
        selector = Operand(Kind.REGISTER, f"return {next(numbers)}")
        end = max(node.order for node in copies)
        way_back = calls[-1].next
        for index, call in reversed(list(enumerate(calls[:-1]))):
            way_back = Node(
                COUNT_DOWN if index else NONZERO, selector, callee.line, (*end, 1, index), way_back, call.next
            )
        for new in copies.values():
            if new.op.shape is Shape.RETURN:
                new.replace_with(way_back)
        for index, call in enumerate(calls):
            call.replace_with(copies[callee])
            if len(calls) > 1:
                call.op, call.operand = PUT._replace(constant=str(index)), selector
    graph.tidy()


def _outermost(graph: Graph) -> Node | None:
    """A subroutine that no other still calls."""
    callees = [node.callee for node in graph.nodes() if node.callee and node.op.shape is Shape.CALL]
    inner = {node.callee for node in body(callees)}
    return next((callee for callee in callees if callee not in inner), None)


def _copy_for_keyboard(graph: Graph, context: Context, rewinds: bool) -> None:
    """Copy the code that is both keyed and called. In the keyboard's copy, returns become stops."""
    copies = copied(graph.uncalled())
    callees = graph.callees()
    shared = set(body(callees)) & copies.keys()
    wrapped = {first: last for first in shared.intersection(callees) if (last := _end_if_long(first, context))}
    end = max(node.order for node in graph.nodes())[0]
    for node, new in copies.items():
        if node.op.shape is Shape.RETURN:
            node.next = None
            new.op = OPS["RTN" if rewinds and new.next is copies[graph.top] else "R/S"]
    for first, last in wrapped.items():  # the keyboard calls these instead
        copies[first].replace_with(Node(OPS["GSB"], None, first.line, first.order, copies[last], None, first, shown=""))
    for node in shared:
        node.order = (end + 1, *node.order)
    graph.top, graph.entries = copies[graph.top], {place: copies[node] for place, node in graph.entries.items()}
    graph.merge_copies()


def _end_if_long(first: Node, context: Context) -> Node | None:
    """The return of a subroutine that is too long to copy, if it has no other, and neither stops nor calls."""
    nodes = body([first])
    ends = [node for node in nodes if node.op.shape in (Shape.STOP, Shape.RETURN) or node.called]
    size = sum(1 if node.operand or has(context.target, node.op) else _A_FORMULA for node in nodes)
    is_long = size > _WORTH_A_CALL and Saving.SUBROUTINES in context.options.savings  # a call costs a label
    return ends[0] if is_long and [node.op.shape for node in ends] == [Shape.RETURN] else None
