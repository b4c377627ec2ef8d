"""Lines added to a port's graph where the target would otherwise give another result without a word."""

from collections.abc import Collection
from dataclasses import replace

from rpnkit.codegen import Graph, Node, Output
from rpnkit.codegen.context import behaviour_of
from rpnkit.codegen.recipes import expand
from rpnkit.codegen.rules import FAIL
from rpnkit.codegen.virtual import TEN_DIGITS_OF_X, is_computed_jump, register_of, virtual_register
from rpnkit.ops import STACK, Shape
from rpnkit.porting.job import Job
from rpnkit.porting.results import read_from, show_only

_HELD = {level: str(virtual_register(f"{level} at the stop").value) for level in "xyzt"}
_HOLD = "STO x, RDN, STO y, RDN, STO z, RDN, STO t, RDN"
# One number was keyed if Y, Z and T are the old X, Y and Z. Otherwise the stack is turned back to how it was.
_DROP_OLD_X = (
    "STO n, RDN, RCL x, X!=Y? -> first, X<>Y, RDN, RDN, RCL y, X!=Y? -> second, X<>Y, RDN, RDN, RCL z, X!=Y? -> third, "
    "RCL t, RCL z, RCL y, RCL n, -> yes, second: X<>Y, RDN, third: X<>Y, RDN, first: RDN, RCL n"
)
_NEVER_ROUNDED = ("INT", "FRAC", "ABS", "SIGN", "RND", "LSTX")
_ROUNDED = {
    **dict.fromkeys(
        (Shape.UNARY, Shape.BINARY, Shape.BINARY_KEEPING_Y, Shape.RECALL_ARITHMETIC, Shape.PUSH), "ten digits"
    ),
    Shape.CONVERSION: "ten digits, X<>Y, ten digits, X<>Y",
}
_ROUNDED_IN_MEMORY = "STO s, RDN, RCL r, STO u, RDN, RCL s, {op} u, RDN, RCL u, ten digits, STO r, RDN, RCL s"


def guard_stops(graph: Graph, job: Job, lines: Collection[int]) -> bool:
    """Make a number keyed at these stops replace X, although the target lifts the stack for it.

    That takes some forty lines for each stop, so it is done only if the program goes on to use what lies below X.
    Returns whether it was done.
    """
    probe = graph.copy()
    show_only(probe, {})
    read = read_from(probe, [])
    stops, copies = (_stops_on(lines, each, job) for each in (graph, probe))
    if all(read[node.next].isdisjoint("yzt") for node in copies if node.next):
        return False
    has_flag = behaviour_of(job.target).entry_flag is not None
    stop = "CF entry, R/S, FS?C entry -> keyed, -> yes, keyed: " if has_flag else "R/S, "
    for node in stops:
        expand(node, f"{_HOLD}, {stop}{_DROP_OLD_X}", _HELD)
        while node.op.shape is not Shape.STOP and node.next:
            node = node.next
        node.lift = False
    graph.tidy()
    return True


def _stops_on(lines: Collection[int], graph: Graph, job: Job) -> list[Node]:
    """A stop that starts the program afresh needs no guard for its results, since the user keys all the inputs."""
    stops = (node for node in graph.nodes() if node.op.shape is Shape.STOP and not node.lift and node.line in lines)
    return [node for node in stops if job.keeps_all or node.next is not graph.top]


def has_guarded_stops(output: Output) -> bool:
    return _HELD["x"] in output.registers


def guard_computed_jumps(graph: Graph, job: Job) -> None:
    """A negative index named a line of the original. The port gives an error for it, instead of going astray."""
    if job.same_machine or not behaviour_of(job.source).negative_index:
        return
    for node in graph.nodes():
        if is_computed_jump(node.operand) and (index := register_of(node.operand)) is not None:
            node.replace_with(replace(node, order=(*node.order, len(job.instructions) + 10)))
            expand(node, f"STO s, RDN, RCL index, X>=0? -> good, {FAIL}, good: RDN, RCL s", {"index": index})
    graph.tidy()


def round_to_ten_digits(graph: Graph) -> None:
    """Round each result as the original did, on a machine that keeps more digits."""
    for node in graph.nodes():
        if node.op.name in _NEVER_ROUNDED or register_of(node.operand) in STACK:
            continue
        if node.op.shape is Shape.STORE_ARITHMETIC:
            expand(node, _ROUNDED_IN_MEMORY.format(op=node.op.name))
        elif recipe := _ROUNDED.get(node.op.shape):
            node.next = Node(TEN_DIGITS_OF_X, node.operand, node.line, (*node.order, 0), node.next)
            expand(node.next, recipe)
    graph.tidy()


def depends_on_quotients(job: Job) -> bool:
    """Whether it takes quotients apart. Then 2 and 1.999999999999 are far apart, for inputs that are easily missed."""
    names = {line.op.name for line in job.instructions}
    return not (names.isdisjoint(("/", "1/X")) or names.isdisjoint(("INT", "FRAC")))
