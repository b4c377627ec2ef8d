"""For `keep="results"`: finds the registers that a program only works in, so that a tight port can share them."""

import re

from rpnkit.codegen import Graph, Node
from rpnkit.codegen.liveness import live_after, live_before
from rpnkit.codegen.virtual import make_virtual, register_of, sum_registers, virtual_register
from rpnkit.ops import STACK, Shape, Use
from rpnkit.porting.indexes import goes_through_index
from rpnkit.porting.job import Job
from rpnkit.program import Address

_UNNAMED = (Use.ANY_REGISTER, Use.BANKS, Use.CASH_FLOWS)


def scratch_registers(graph: Graph, job: Job) -> list[Address]:
    """Those that hold no input, no result and nothing for another run; first those that are needed most briefly."""
    nodes = graph.nodes()
    if any(goes_through_index(node.operand) or any(map(node.op.uses.includes, _UNNAMED)) for node in nodes):
        return []
    used = {at for node in nodes if (at := register_of(node.operand)) is not None and at not in STACK}
    summing = [node for node in nodes if node.op.uses.includes(Use.SUMS)]
    sums = sum_registers(job) if summing else {}
    lives = _lifetimes(graph.copy(), used - {*sums.values()}) | dict.fromkeys(_idle_sums(summing, sums, used), 0)
    return sorted((at for at in lives if not _is_mentioned(at, job)), key=lambda at: (lives[at], str(at)))


def _lifetimes(graph: Graph, registers: set[Address]) -> dict[Address, int]:
    """For how many nodes each is live. Left out are inputs, and results: those with a value that is never read."""
    make_virtual(graph, registers)
    live = live_after(graph)
    kept: set[object] = {name for root in graph.roots for name in live_before(root, live[root])}
    stores = (node for node in live if Use.OPERAND in node.op.uses.writes and node.op.shape is not Shape.LOOP)
    kept |= {name for node in stores if (name := register_of(node.operand)) not in live[node]}
    names = {at: virtual_register(str(at)).value for at in registers}
    return {at: sum(name in each for each in live.values()) for at, name in names.items() if name not in kept}


def _idle_sums(summing: list[Node], sums: dict[str, Address], used: set[Address]) -> set[Address]:
    """The other sums, if the program picks some by their registers and has no key that reads them."""
    if used.isdisjoint(sums.values()) or not all(node.op.uses.writes for node in summing):
        return set()
    return {at for name, at in sums.items() if name != "n"} - used


def _is_mentioned(address: Address, job: Job) -> bool:
    spelt = re.escape(job.source.spell_register(address).lstrip("0") or "0")
    return bool(re.search(rf"\b(R|RCL|STO|reg\w*) ?0*{spelt}\b", job.prose, re.IGNORECASE))
