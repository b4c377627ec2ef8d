"""For `keep="results"`: registers reached through an index, where the two machines do that differently.

The port assumes that the index stays in a range. Registers outside it are free to move, and to serve the port.
"""

from collections.abc import Iterator

from rpnkit.codegen import Graph, Node
from rpnkit.codegen.context import Context, can_index, has, index_register
from rpnkit.codegen.recipes import expand
from rpnkit.codegen.rules import RESTORE, SAVE, Rule
from rpnkit.codegen.virtual import register_of, rolled, virtual_register
from rpnkit.ops import OPS, Kind
from rpnkit.porting.job import Job
from rpnkit.program import Operand

_ENDS = (24, 20, 16, 10)  # of the ranges that are tried
_INDEX = virtual_register("index")


def within(indexes: range) -> str:
    return f"for indexes from {indexes[0]} to {indexes[-1]}"


def goes_through_index(operand: Operand | None) -> bool:
    return operand is not None and operand.indirect and operand.kind is Kind.REGISTER


def narrower_reaches(job: Job) -> Iterator[range]:
    """The ranges that are worth trying for a port that has been refused, the widest first."""
    operands = [line.operand for line in job.instructions]
    if job.keeps_all or job.options.indexes or job.same_machine or not any(map(goes_through_index, operands)):
        return
    first = int(0 in map(index_register, (job.source, job.target)))  # R0 is then the index itself
    top = max((at for at in map(register_of, operands) if isinstance(at, int)), default=-1)
    if can_index(job.target):
        ends = [end for end in _ENDS if has(job.target, OPS["STO"], Operand(Kind.REGISTER, end))]
        yield from (range(first, end) for end in ends if end in (ends[0], _ENDS[-1]))
        if top >= _ENDS[-1] and Operand(Kind.NUMBER, str(top)) in operands:
            yield range(top, top + _ENDS[-1])  # the program seems to keep a table from its last named register on
    elif first <= top < _ENDS[-1]:
        yield range(first, top + 1)


def adapt_indexes(graph: Graph, context: Context) -> list[Rule]:
    nodes = [node for node in graph.nodes() if goes_through_index(node.operand)]
    if not (nodes and (indexes := context.options.indexes)):
        return []
    for node in nodes:
        if not can_index(context.target):
            _choose_by_tests(node, indexes)
        elif context.copies_index:
            _copy_index(node, context.index_shift)
    graph.tidy()
    return [Rule("", "", assumes=within(indexes))]


def _copy_index(node: Node, shift: int) -> None:
    """On a machine with one index register, the number goes there first."""
    assert node.operand
    pointer = node.operand._replace(indirect=False)
    access = Node(node.op, _INDEX._replace(indirect=True), node.line, (*node.order, 9), node.next, node.otherwise)
    node.next, node.otherwise, node.operand = access, None, rolled(pointer, 1)
    recipe = f"STO s, RDN, RCL r, STO index, {f'RDN, {shift}, STO- index, ' * bool(shift)}RDN, RCL s"
    expand(node, recipe, {"index": str(_INDEX.value)})


def _choose_by_tests(node: Node, indexes: range) -> None:
    """On a machine with none, count the index down to the line for its register."""
    assert node.operand
    name, node.operand = node.op.name, rolled(node.operand._replace(indirect=False), 1)
    save, restore = f"STO s, RDN, RCL r, STO i, RDN, RCL s, {SAVE}, RCL i", RESTORE
    tests = "".join(f"{'1, -, ' * bool(at)}X=0? -> r{at}, " for at in indexes[:-1])
    onward = " -> yes, -> no" if node.op.may_skip else ", -> yes"
    cases = ", ".join(f"r{at}: {restore}, {name} {at}{onward}" for at in reversed(indexes))
    expand(node, f"{save}, INT, {tests}{cases}")
