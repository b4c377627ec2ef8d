"""The input of the code generator: a graph of RPN instructions, without labels, skips, digit entry or stack lift.

Every push lifts the stack, so one that overwrote X is RDN and then the push. A number is one node. A test has two
edges, and a jump is only an edge. A register is an address, or virtual (see `virtual`). The RTN of an entry has a
`next`, usually the top, where R/S goes on; the RTN of a subroutine has none.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from operator import attrgetter

from rpnkit.dataflow import reach
from rpnkit.ops import OPS, UNTOUCHED, Op, Shape
from rpnkit.program import Instruction, Operand

PASS = Op("pass", Shape.NOTHING, stack=UNTOUCHED)  # stands where something was taken out, until `Graph.tidy`


@dataclass(eq=False, repr=False)
class Node:
    op: Op = PASS
    operand: Operand | None = None
    line: int = 0  # what it was made from: see `Options.instructions` and `Options.spans`
    order: tuple[int, ...] = ()  # nodes are laid out in this order
    next: "Node | None" = None  # of a test, if it holds; of a return, where R/S goes on when nobody called
    otherwise: "Node | None" = None
    callee: "Node | None" = None
    cases: "dict[int, Node]" = field(default_factory=dict)  # of a computed jump or call, by index
    lift: bool = True  # as the original had it, where a stop or an opaque op can tell
    shown: str = "xyztl"  # the levels of the stack that a stop, pause, call or return has to leave right
    gives_y: bool = False  # the user looks at Y at this stop, so a machine without a stack has to offer it
    is_prompt: bool = False  # the user has to key a number at this stop
    keyed: bool = False  # it may meet the stack lift that the user's last key left
    armed: bool = False  # a financial key solves instead of storing
    joins: bool = False  # a number that carries on from digits keyed before R/S
    keys: tuple[Instruction, ...] = ()  # a number as the original spelt it
    made_for: tuple[str, ...] = ()  # the ops whose rules produced it, outermost first

    @property
    def onward(self) -> list["Node"]:
        """The successors at the same depth of calls."""
        cases = () if self.op.shape is Shape.CALL else self.cases.values()
        return [node for node in (self.next, self.otherwise, *cases) if node]

    @property
    def called(self) -> list["Node"]:
        return [self.callee] if self.callee else [*self.cases.values()] if self.op.shape is Shape.CALL else []

    def redirect(self, new: Callable[["Node"], "Node"]) -> None:
        self.next, self.otherwise = self.next and new(self.next), self.otherwise and new(self.otherwise)
        self.callee = self.callee and new(self.callee)
        self.cases = {index: new(case) for index, case in self.cases.items()}

    def replace_with(self, other: "Node | None") -> None:
        """Remove this node: every edge that led to it leads to the other."""
        self.op, self.operand, self.next, self.otherwise, self.callee, self.cases = PASS, None, other, None, None, {}


@dataclass
class Graph:
    top: Node  # where R/S starts a program that has just been loaded
    entries: dict[Operand, Node]  # where the user may start, by label or line
    lines: frozenset[int] = frozenset()  # of the original, that can run

    @property
    def roots(self) -> list[Node]:
        return [self.top, *self.entries.values()]

    def nodes(self) -> list[Node]:
        found = reach(self.roots, lambda n: filter(None, (n.next, n.otherwise, n.callee, *n.cases.values())))
        return sorted(found, key=attrgetter("order"))

    @property
    def stops_unlifted(self) -> bool:
        return any(node.op.shape is Shape.STOP and not node.lift for node in self.nodes())

    def uncalled(self) -> list[Node]:
        """The nodes that can run with no return pending."""
        return list(reach(self.roots, lambda node: node.onward))

    def callees(self) -> list[Node]:
        return [callee for node in self.nodes() for callee in node.called]

    def arrivals(self) -> Counter[Node]:
        """How many ways lead to each node."""
        return Counter([*self.roots, *(after for node in self.nodes() for after in node.onward + node.called)])

    def redirect(self, new: Callable[[Node], Node]) -> None:
        for node in self.nodes():
            node.redirect(new)
        self.top = new(self.top)
        self.entries = {place: new(node) for place, node in self.entries.items()}

    def tidy(self) -> None:
        self.redirect(_past_passes)

    def merge_copies(self) -> None:
        """Merge the copies of a line that do the same from there on."""
        self.tidy()
        nodes = self.nodes()
        classes = _numbered({n: (n.line, n.op, n.operand, n.lift, n.armed, n.shown, *n.cases) for n in nodes})
        while True:
            finer = _numbered({n: (classes[n], *(classes[after] for after in n.onward + n.called)) for n in nodes})
            if finer == classes:
                break
            classes = finer
        first = {classes[node]: node for node in reversed(nodes)}
        for node in nodes:
            first[classes[node]].keyed |= node.keyed
            first[classes[node]].joins |= node.joins
        self.redirect(lambda node: first[classes[node]])

    def copy(self) -> "Graph":
        copies = {node: replace(node) for node in self.nodes()}
        for node in copies.values():
            node.redirect(copies.__getitem__)
        return Graph(copies[self.top], {place: copies[node] for place, node in self.entries.items()}, self.lines)

    def dump(self) -> str:
        """The graph as text: the ways in, then a numbered line for each node with its edges."""
        numbers = {node: number for number, node in enumerate(self.nodes())}
        rows = [f"top -> {numbers[self.top]}"]
        rows += [f"entry {place.value!s} -> {numbers[node]}" for place, node in self.entries.items()]
        for node, number in numbers.items():
            words = [f"{number}: {node.op.name}"]
            if node.operand:
                words.append(f"{'IND ' * node.operand.indirect}{node.operand.value!s}")
            edges = {"calls": node.callee, "->": node.next, "else": node.otherwise}
            edges |= {f"case {index}": case for index, case in node.cases.items()}
            rows.append(" ".join(words + [f"{name} {numbers[goal]}" for name, goal in edges.items() if goal]))
        return "\n".join(rows)


def copied(nodes: Iterable[Node]) -> dict[Node, Node]:
    """A copy of each node. The copies lead to each other, but call the same subroutines."""
    copies = {node: replace(node) for node in nodes}
    for node, new in copies.items():
        new.redirect(lambda after: copies.get(after, after))
        new.callee, new.cases = node.callee, node.cases if node.called else new.cases
    return copies


def _past_passes(node: Node) -> Node:
    """The first real node from here on. In an empty loop it is a PASS."""
    seen = set()
    while node.op is PASS and node.next and node not in seen:
        seen.add(node)
        node = node.next
    return node


def _numbered(keys: "dict[Node, tuple[Hashable, ...]]") -> dict[Node, int]:
    numbers: dict[Hashable, int] = {}
    return {node: numbers.setdefault(key, len(numbers)) for node, key in keys.items()}


_OPPOSITES = [("F?", "FC?"), ("FS?C", "FC?C")] + [
    (f"X{one}{other}?", f"X{opposite}{other}?")
    for one, opposite in (("=", "!="), ("<", ">="), (">", "<="))
    for other in "0Y"
]
OPPOSITE = {OPS[one]: OPS[other] for pair in _OPPOSITES for one, other in (pair, pair[::-1])}
