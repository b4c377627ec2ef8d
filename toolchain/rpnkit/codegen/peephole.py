"""Small savings in the neutral graph: needless moves and copies go, and `rules.SHORTCUTS` shorten other runs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache

from rpnkit.codegen.copies import Copies, Origins, Place, copies_before, copies_of, origins_after
from rpnkit.codegen.graph import Graph, Node
from rpnkit.codegen.legalise import Offers
from rpnkit.codegen.liveness import Live, live_after, only_changes_its_register, successors_in
from rpnkit.codegen.recipes import expand, steps_of
from rpnkit.codegen.rules import SHORTCUTS
from rpnkit.codegen.virtual import NONZERO, is_virtual, number, register_of, value_of
from rpnkit.ops import OPS, STACK, Kind, Shape
from rpnkit.program import EMPTY, Operand

_ASKING = ("F?", "FC?", NONZERO.name)
_MOVING = (Shape.SHUFFLE, Shape.NUMBER, Shape.PUSH, Shape.RECALL)
_LONGEST_RUN = 8
# What a run of moves may become. None ends with ENTER, after which a push would need a further line.
_SHUFFLES = ("", "X<>Y", "RDN", "RUP", "RDN, RDN", "X<>Y, RDN", "RDN, X<>Y", "RUP, X<>Y", "X<>Y, RUP", "ENTER, RUP")


def improve(graph: Graph, offers: Offers, spare_keyed: bool = False) -> None:
    """Shorten the graph. `spare_keyed` keeps the lines after R/S, since they change the user's stack lift."""
    spared = {node for node in graph.nodes() if node.keyed and spare_keyed}
    while list(_shorten(graph, offers, spared)) or _use_copies(graph, offers, spared):
        graph.tidy()


def remove_redundant(graph: Graph) -> None:
    """Remove each test that leads one way only, and each stop just before an endless stop."""
    for node in graph.nodes():
        after = node.next
        stops_again = after and after is not node and after.next is after and after.op.shape is Shape.STOP
        only_asks = node.op.shape is Shape.COMPARE or (
            node.op.name in _ASKING and not (node.operand and node.operand.indirect)
        )
        if (only_asks and after is node.otherwise) or (
            node.op.shape is Shape.STOP and stops_again and after and node.lift == after.lift
        ):
            node.replace_with(after)
    graph.tidy()


def _use_copies(graph: Graph, offers: Offers, spared: set[Node]) -> bool:
    """Recall an original instead of its copy, so that the copy is not needed; or else shorten one run of moves.

    Such a run may count on a value that was not live before, so the caller has to start again for the next.
    """
    copies, changed = copies_before(graph.roots, successors_in(graph), origins_after), False
    for node, known in copies.items():
        place = "l" if node.op.name == "LSTX" else node.operand
        is_copy = place == "l" or (node.op.name == "RCL" and is_virtual(register_of(node.operand)))
        if place and is_copy and node not in spared:
            usable = (at for at in copies_of(place, known) if isinstance(at, Operand) and at.kind is Kind.REGISTER)
            best = min((at for at in usable if offers(OPS["RCL"], at)), key=_virtual_last, default=node.operand)
            if best != node.operand:
                node.op, node.operand, changed = OPS["RCL"], best, True
    return changed or any(_shorten(graph, offers, spared, copies))


def _virtual_last(register: Operand) -> tuple[bool, str]:
    return is_virtual(register.value), str(register.value)


def _shorten(graph: Graph, offers: Offers, spared: set[Node], copies: Mapping[Node, Copies] = EMPTY) -> Iterator[Node]:
    """Replace runs of nodes by shorter ones, and yield the start of each."""
    live, arrivals = live_after(graph), graph.arrivals()
    for node in (node for node in graph.nodes() if node not in spared):
        run = _run_from(node, arrivals)
        for recipe, last in (*_shortcuts(run, live), *_fewer_moves(run, live, copies.get(node, Copies()))):
            if all(offers(step.op, step.operand(node, {})) for step in steps_of(recipe)):
                expand(node, recipe, last=last)
                for replaced in run[1 : run.index(last) + 1]:
                    replaced.replace_with(None)
                yield node
                break
        else:
            if _fold_sign(run):
                yield node


def _run_from(first: Node, arrivals: Counter[Node]) -> list[Node]:
    """The node, and those that can only be reached through it."""
    run = [first]
    while len(run) < _LONGEST_RUN and (after := run[-1].next) and arrivals[after] == 1:
        run.append(after)
    return run


def _fewer_moves(run: list[Node], live: Mapping[Node, Live], copies: Copies) -> Iterator[tuple[str, Node]]:
    """Each shuffle that leaves all that is live as the first nodes of the run do, with the last of those nodes."""
    origins: Origins = {}
    for count, node in enumerate(run, 1):
        if not (_only_moves(node) and (step := origins_after(node))):
            return
        origins = _followed_by(origins, step)
        needed = [at for at in origins if _is_needed(at, live[node])]
        for recipe in (*_SHUFFLES, *["ENTER"] * (run[0].op.name == "ENTER")):
            shuffled = _origins_of(recipe)
            if len(steps_of(recipe)) < count and all(
                shuffled.get(at, at) in copies_of(origins[at], copies) for at in needed
            ):
                yield recipe, node


def _is_needed(place: Place, live: Live) -> bool:
    return (place.value in live or not is_virtual(place.value)) if isinstance(place, Operand) else place in live


def _only_moves(node: Node) -> bool:
    """Whether it does nothing but give values to places, and cannot fail."""
    if node.op.name == "CLX" and node.next and node.next.op.name == "RDN":
        return False  # together they will be CLX alone, which reads better than RDN
    is_from_a_rule = node.op.name in ("INT", "ABS", "X^2") and bool(node.made_for)
    return node.op.shape in _MOVING or only_changes_its_register(node) or is_from_a_rule


def _followed_by(first: Origins, then: Origins) -> Origins:
    return first | {place: first.get(origin, origin) for place, origin in then.items()}


@cache
def _origins_of(recipe: str) -> Origins:
    origins: Origins = {}
    for step in steps_of(recipe):
        origins = _followed_by(origins, origins_after(Node(step.op)) or {})
    return origins


def _shortcuts(run: list[Node], live: Mapping[Node, Live]) -> Iterator[tuple[str, Node]]:
    first, operand = run[0], run[0].operand
    if operand and (operand.indirect or operand.kind is Kind.MATRIX or operand.value in STACK):
        return
    for rule in SHORTCUTS:
        steps = steps_of(rule.pattern)
        matches = len(steps) <= len(run) and all(
            node.op.name == step.op.name and node.operand == step.operand(first, {})
            for node, step in zip(run, steps, strict=False)
        )
        if matches and live[last := run[len(steps) - 1]].isdisjoint(rule.clobbers):
            yield rule.recipe, last


def _fold_sign(run: list[Node]) -> bool:
    """Make CHS part of the number before it. Zero stays, since some machines have a minus zero."""
    node = run[0]
    if [each.op.shape for each in run[:2]] != [Shape.NUMBER, Shape.SIGN] or node.joins or not value_of(node.operand):
        return False
    node.operand, node.keys = number(value_of(node.operand).copy_negate()), ()
    run[1].replace_with(run[1].next)
    return True
