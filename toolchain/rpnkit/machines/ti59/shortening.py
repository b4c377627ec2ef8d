"""Arranges a port's keys so that they take fewer steps: fewer jumps, shared endings, and calls in one step."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from rpnkit.codegen.graph import Graph, Node
from rpnkit.codegen.liveness import successors_in, waits
from rpnkit.codegen.virtual import register_of
from rpnkit.dataflow import reach
from rpnkit.machines.ti59 import CODE
from rpnkit.machines.ti59.layout import ROUNDING_KEY, Line, keys_in, plain_way
from rpnkit.machines.ti59.stack import FALLIBLE, STOP_AT_ERRORS
from rpnkit.machines.ti59.writer import REPEAT
from rpnkit.ops import OPS, Kind, Op, Shape
from rpnkit.program import Instruction, Operand

_RESTART = Op("RST")
_HIDING_ERRORS = (REPEAT.name, "E^X", "10^X", "Y^X")  # CE clears an error, and an underflow goes on as 1e-99
_LABEL_STEPS = 2
_STAYING = (Shape.LABEL, Shape.CALL, Shape.RETURN, Shape.STOP, Shape.PAUSE)


def drop_needless_openings(graph: Graph) -> None:
    """A run need not set flag 8 if an error would do no more than make its result flash."""
    successors = successors_in(graph)
    openings = [node for node in successors if node.operand == STOP_AT_ERRORS]

    def has_to_stop(node: Node) -> bool:
        """Whether the run, if it went on, could hide an error, never end, or pause and store false values."""
        if node.op.name in _HIDING_ERRORS:
            return True
        later = reach(successors[node], successors.__getitem__)
        if node.op.may_skip:
            return node in later
        return node.op.name in FALLIBLE and any(_lasts(each) for each in (node, *later) if each not in openings)

    def rest_of_run(node: Node) -> list[Node]:
        return [each for each in node.onward + node.called if each not in openings]

    for node in [node for node in openings if not any(map(has_to_stop, reach([node], rest_of_run)))]:
        node.replace_with(node.next)
    graph.tidy()


def _lasts(node: Node) -> bool:
    """Whether it changes a register or flag of the user's, or pauses, which shows no error."""
    stores = node.op.shape is not Shape.RECALL and isinstance(register_of(node.operand), int)
    return stores or node.op.shape in (Shape.FLAG, Shape.PAUSE)


def go_through_labels(graph: Graph) -> None:
    """Lead other ways to the keys after a label through that label. Setting flag 8 again does no harm."""
    for label in graph.nodes():
        if label.op.shape is Shape.LABEL and label.next:
            last = label.next if label.next.operand == STOP_AT_ERRORS else label
            body = last.next
            if body and body.op.shape is not Shape.LABEL:
                for node in graph.nodes():
                    node.redirect(lambda goal: label if goal is body else goal)  # noqa: B023
                last.next = body


def restart_by_key(graph: Graph) -> None:
    """RST goes to the top in one step. It clears the flags and the returns, so it serves only where there are none."""
    nodes, restart = graph.nodes(), Node(_RESTART, order=graph.top.order)
    if all(node.operand.kind is not Kind.FLAG or node.operand == STOP_AT_ERRORS for node in nodes if node.operand):
        has_calls = any(node.callee for node in nodes)
        for node in nodes:
            if node.next is graph.top and not node.otherwise and (waits(node) or not has_calls):
                node.next = restart


def share_endings(graph: Graph) -> None:
    """Merge the nodes that do the same from there on. Stops and pauses stay apart: the notes name their lines."""

    def meaning(node: Node) -> Hashable:
        line = node.line if node.op.shape in (Shape.STOP, Shape.PAUSE) else 0
        return node.op, node.operand, node.keys, node.gives_y, line, node.next, node.otherwise, node.callee

    merged = True
    while merged:
        nodes = graph.nodes()
        first = {meaning(node): node for node in reversed(nodes)}
        if merged := len(first) < len(nodes):
            graph.redirect({node: first[meaning(node)] for node in nodes}.__getitem__)


def in_best_order(graph: Graph) -> list[Node]:
    """The nodes in an order in which as many as possible run into the next without a jump."""
    nodes = graph.nodes()
    position = {node: at for at, node in enumerate(nodes)}
    tested = Counter(goal for node in nodes if node.otherwise for goal in node.onward)

    def rank(edge: tuple[Node, Node]) -> tuple[int, ...]:
        node, goal = edge
        if node.otherwise:
            return 2, tested[goal] > 1, goal is plain_way(node)
        return node.op.shape is not Shape.LABEL, position[goal] < position[node], abs(position[goal] - position[node])

    chains = {node: [node] for node in nodes}
    edges = [(node, goal) for node in nodes for goal in node.onward]
    for node, goal in sorted(edges, key=rank):
        before, after = chains[node], chains[goal]
        if before is not after and before[-1] is node and after[0] is goal and goal is not graph.top:
            before += after
            chains |= dict.fromkeys(after, before)
    heads = dict.fromkeys((graph.top, *(node for node in nodes if chains[node][0] is node)))
    return [node for head in heads for node in chains[head]]


def with_subroutines(lines: list[Line], keys: list[str]) -> list[Line]:
    """Give free label keys to repeated lines."""
    routines: list[Line] = []
    while keys and (best := max(_repeats(lines), default=None)):
        _, length, starts = best
        key, body = keys.pop(), lines[starts[0] : starts[0] + length]
        routines += [Line(Node(), keys_in(f"LBL {key}")), *(line._replace(node=Node()) for line in body)]
        routines.append(Line(Node(), keys_in("RTN")))
        for start in reversed(starts):
            lines = [*lines[:start], Line(lines[start].node, keys_in(key)), *lines[start + length :]]
    return lines + routines


def _repeats(lines: list[Line]) -> Iterator[tuple[int, int, list[int]]]:
    """The saving, and the length and starts of a run of lines that do not jump, and call only to round."""
    goals, sizes = {line.goal for line in lines}, [line.size for line in lines]
    texts = [CODE.encode(line.keys) if _can_move(line) else b"" for line in lines]
    runs = [(0, [*range(len(lines))])]  # a length, and where that many lines are the same
    for length, places in runs:
        longer = defaultdict[bytes, list[int]](list)
        for start in places:
            if (end := start + length) < len(lines) and texts[end] and not (length and lines[end].node in goals):
                longer[texts[end]].append(start)
        runs += [(length + 1, starts) for starts in longer.values() if len(starts) > 1]
        apart = places[:1]
        for start in places[1:]:
            apart += [start] * (start >= apart[-1] + length)
        steps = sum(sizes[places[0] : places[0] + length])
        if (saving := (steps - 1) * len(apart) - steps - _LABEL_STEPS - 1) > 0:
            yield saving, length, apart


def _can_move(line: Line) -> bool:
    is_staying = any(key.op.shape in _STAYING or key.op.name == _RESTART.name for key in line.keys)
    return not (line.goal or is_staying) or line.keys == keys_in(ROUNDING_KEY)


def with_labels(lines: list[Line], names: list[str]) -> list[Line]:
    """A jump to a label is a step shorter than one to an address, which pays for the label from the third jump on."""
    jumps = Counter(line.goal for line in lines if line.goal and line.goal.op.shape is not Shape.LABEL)
    goals = [goal for goal, count in jumps.items() if count > _LABEL_STEPS]
    labels: dict[Node | None, Node] = {
        goal: Node(OPS["LBL"], Operand(Kind.LABEL, name)) for goal, name in zip(goals, names, strict=False)
    }
    labelled = []
    for line in lines:
        if label := labels.get(line.node):
            labelled.append(Line(label, (Instruction(label.op, label.operand),)))
        labelled.append(line._replace(goal=labels.get(line.goal, line.goal)))
    return labelled
