"""For `keep="results"`: which levels of the stack hold a result at each stop.

X always does. Another level does if the program put a value there and never used it, or if the examples or the
description look at it. What a later run reads is kept too.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from rpnkit.codegen import Graph, Node, Output
from rpnkit.codegen.calls import body, inline_calls
from rpnkit.codegen.from_program import from_program
from rpnkit.codegen.liveness import SLOTS, Live, depth_of, effect, live_after, live_before, successors_in, waits
from rpnkit.codegen.virtual import INPUT, register_of
from rpnkit.dataflow import reach, solve, to_all
from rpnkit.diagnostics import Error
from rpnkit.ops import Kind, Shape, Use
from rpnkit.porting.entries import example_keys
from rpnkit.porting.job import Job, starts_a_run
from rpnkit.porting.library import has_routines
from rpnkit.program import EMPTY, Address, Operand

Levels = frozenset[str]

LEVEL_NAMES = {"x": "X", "y": "Y", "z": "Z", "t": "T", "l": "LASTx"}
_ENABLING_LIFT = (Shape.UNARY, Shape.BINARY, Shape.STORE, Shape.STORE_ARITHMETIC)
_LEVELS_IN_PROSE = {
    r"x ?(<>|<->|><|[≷↔⇄⇔⇆]) ?y|\by[ -]reg|\b(in|register) y\b|\by ?:": "y",
    r"\b(RDN|RUP|roll)|R ?[↓↑⬇⬆^]|\bRv\b|\b[zt][ -]reg|\b(in|register) [zt]\b|\b[zt] ?:": "yzt",
    r"\bLA?ST ?x": "l",
}


class Kept(NamedTuple):
    """What a port promises to leave as the original does, beside X and the pauses."""

    registers: Sequence[Address]
    levels: Mapping[int, str] = EMPTY  # of the stack, at the stop on each line; of no account if the port keeps all
    sampled: Collection[Address] = ()  # not kept: a function sets them, and the port calls it at other points

    @classmethod
    def by(cls, job: Job, output: Output, levels: Mapping[int, str]) -> "Kept":
        sampled = _set_by_functions(from_program(job, list(output.entries))) if has_routines(output) else set()
        registers = [at for at in output.storage.registers if at in output.registers]
        return cls([at for at in registers if at not in sampled], levels, [at for at in registers if at in sampled])


def _set_by_functions(graph: Graph) -> set[Address | None]:
    """The registers that the functions of SOLVE and INTEG change."""
    functions = [node.callee for node in graph.nodes() if node.callee and node.op.shape is not Shape.CALL]
    inside = reach(functions, lambda node: [*body([node]), *node.called])
    return {register_of(node.operand) for node in inside if Use.OPERAND in node.op.uses.writes}


def shown_levels(graph: Graph, job: Job) -> dict[int, str]:
    """The levels to keep at the stop on each line."""
    graph = _inlined(graph, job)
    asked = _in_description(job) | _in_examples(job)
    unused = _flow(graph, _unused_after, Levels.union)
    made = _flow(graph, _made_after, Levels.intersection)
    shown: dict[int, Levels] = {}
    for node in filter(waits, made):
        wanted = unused[node] | asked
        # The TI-59 asks for each level that a run reads, so it cannot keep one that the run only passes on.
        kept = wanted if job.target.behaviour else wanted & made[node]
        shown[node.line] = shown.get(node.line, kept) & kept
    return {line: "".join(slot for slot in SLOTS if slot in levels | {"x"}) for line, levels in shown.items()}


def keep_only(graph: Graph, job: Job, shown: Mapping[int, str]) -> set[int]:
    """Let each stop show just its results, and what later runs read. Returns the lines that are taken for prompts."""
    show_only(graph, shown)
    if not job.target.behaviour:
        _ask_for_inputs(graph, job)
    exact = _inlined(graph, job)
    asks = job.options.assume and (job.options.constants or not job.target.behaviour)
    prompts = _prompts(exact.copy()) if asks else set()
    read, needed = read_from(exact, exact.roots, prompts), dict[int, str]()
    for node in filter(waits, read):
        needed[node.line] = needed.get(node.line, "") + node.shown
    show_only(graph, needed)
    for node in filter(waits, graph.nodes()):
        node.gives_y = "y" in shown.get(node.line, "")
    for node, copy in zip(graph.roots, exact.roots, strict=True):
        if node.op is INPUT and copy.next:
            node.operand = Operand(Kind.DIGITS, depth_of(read[copy.next]))
    return prompts


def _prompts(graph: Graph) -> set[int]:
    """The stops after which the program would read a level that it never filled, unless a number is keyed."""
    stops = [node for node in graph.nodes() if waits(node)]
    read, made = (
        read_from(graph, [], {node.line for node in stops}),
        _flow(graph, _made_after, Levels.intersection, True),
    )
    depths = {node: depth_of(read[node.next]) for node in stops if node.next and node.lift and node in made}
    return {node.line for node, depth in depths.items() if depth > 1 and SLOTS[depth - 1] not in made[node]}


def read_from(graph: Graph, starts: list[Node], prompts: Collection[int] = ()) -> dict[Node, Live]:
    """What is read from each node on, in this run or later ones. Adds it to what the stops show.

    After a stop the user may go on or begin at one of `starts`, and may key numbers that push the stack up.
    At the stops on the lines in `prompts`, at least one is keyed.
    """
    while True:
        read = {node: live_before(node, after) for node, after in live_after(graph).items()}
        grown = False
        for node, resumed in ((node, node.next) for node in read if waits(node) and node.next):
            overwrites = not node.lift and resumed.op.shape not in _ENABLING_LIFT and resumed.op is not INPUT
            restarted = Live().union(*(read[each] for each in starts))
            depth = depth_of(read[resumed]) + (-node.lift if node.line in prompts else overwrites)
            levels = {*"xyzt"[: max(depth, depth_of(restarted))], *(restarted | read[resumed]) & {"l"}}
            if missing := levels - {*node.shown}:
                node.shown, grown = node.shown + "".join(sorted(missing)), True
        if not grown:
            return read


def _ask_for_inputs(graph: Graph, job: Job) -> None:
    """Make each start ask for its inputs one by one, since an algebraic machine has no ENTER."""
    starts = {root: Node(INPUT, None, root.line, root.order, root) for root in graph.roots}
    for node in filter(waits, graph.nodes()):
        is_over = node.op.shape is Shape.RETURN or (node.next is graph.top and not job.source.labels)
        node.next = starts[node.next] if is_over and node.next in starts else node.next
    graph.top, graph.entries = starts[graph.top], {place: starts[node] for place, node in graph.entries.items()}


def show_only(graph: Graph, shown: Mapping[int, str]) -> None:
    for node in graph.nodes():
        node.shown = "" if node.op.shape is Shape.CALL else shown.get(node.line, "x") if waits(node) else "x"


def _inlined(graph: Graph, job: Job) -> Graph:
    """A copy with its calls written out if possible, so that the callers of a subroutine are not mixed up."""
    with suppress(Error):
        inline_calls(inlined := graph.copy(), job)
        return inlined
    return graph


def _in_description(job: Job) -> Levels:
    return Levels().union(*(levels for words, levels in _LEVELS_IN_PROSE.items() if re.search(words, job.prose, re.I)))


def _in_examples(job: Job) -> Levels:
    """The levels that a run left, and that the keys after it read or bring into X."""
    seen, origins = set[str](), dict.fromkeys(SLOTS, "-")
    for key in example_keys(job):
        sources, read = ("-xyzl", "") if key.op.shape is Shape.DIGIT else effect(Node(key.op, key.operand))
        if starts_a_run(key):
            origins = {slot: slot for slot in SLOTS}
        elif read != SLOTS:
            seen |= {origins[slot] for slot in read}
            origins = {slot: origins.get(source, "-") for slot, source in zip(SLOTS, sources, strict=True)}
            seen.add(origins["x"])
    return Levels(seen - {"-"})


def _flow(
    graph: Graph,
    step: Callable[[Node, Levels], Levels],
    meet: Callable[[Levels, Levels], Levels],
    through_stops: bool = False,
) -> dict[Node, Levels]:
    """A set of levels before each node. It is empty where a run starts, and `meet` joins two paths."""
    successors = successors_in(graph)

    def passed_on(node: Node, levels: Levels) -> list[tuple[Node, Levels]]:
        left = step(node, levels)
        resumed = [(node.next, left if through_stops else Levels())] if node.next and waits(node) else []
        return to_all(successors[node], left) + resumed

    return solve(to_all(graph.roots, Levels()), passed_on, meet)


def _made_after(node: Node, made: Levels) -> Levels:
    """The levels whose value was made during this run."""
    if node.op is INPUT:
        return Levels("x")
    return Levels(slot for slot, source in zip(SLOTS, effect(node)[0], strict=True) if source in made | {"-"})


def _unused_after(node: Node, unused: Levels) -> Levels:
    """The levels whose value was made during this run, and has not been read. A copy does not count."""
    sources, read = effect(node)
    read = "" if node.op.shape in (Shape.CALL, Shape.RETURN) else "x" if node.op.shape is Shape.PAUSE else read
    new = "-" if node.op.shape is not Shape.SHUFFLE else ""
    return Levels(
        slot
        for at, (slot, source) in enumerate(zip("xyzt", sources, strict=False))
        if source in (new, "l") or (source in unused and source not in read + sources[:at])
    )
