"""Removes from a port the keys that fetch what is there already or store what nothing reads, and gives out registers.

A place is the display, t, a register, or a number. A register with a number is the user's, so it is always needed.
The others are variables: the homes of the stack's levels, and whatever `stack` has had to put aside.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import combinations, count
from typing import NamedTuple

from rpnkit.codegen.copies import NEW, Copies, Origins, copies_after, copies_before, copies_of
from rpnkit.codegen.graph import PASS, Graph, Node
from rpnkit.codegen.liveness import successors_in, waits
from rpnkit.codegen.virtual import is_virtual, register_of
from rpnkit.dataflow import solve, to_all
from rpnkit.machines.ti59.writer import CLEAR_T, EXCHANGE_T
from rpnkit.ops import OPS, STACK, Kind, Op, Shape
from rpnkit.program import EMPTY, Address, Operand

Places = frozenset[Address]

_DISPLAY, _T = "display", "t"
_BESIDE_THE_DISPLAY = (Shape.LABEL, Shape.FLAG, Shape.FLAG_TEST, Shape.NOTATION, Shape.ANGLE, Shape.NOTHING, Shape.CALL)


class _Effect(NamedTuple):
    moves: Mapping[Address, Address] = EMPTY  # each place that gets a copy, and from where. Such a key does no more
    reads: Places = Places()
    changes: Places = Places()


def remove_redundant(graph: Graph) -> None:
    flow = _Flow(graph)
    _merge_variables(flow)
    while _use_copies(flow) | _remove_unread(flow):
        _merge_variables(flow)
    _keep_in_t(flow)
    while _take_from_t(flow):
        _remove_unread(flow)
    graph.tidy()


def allocate_variables(graph: Graph, taken: Collection[Address]) -> dict[Address, Address]:
    """Give each variable the lowest register that it can have, and put that into the graph."""
    flow = _Flow(graph)
    rivals, places = flow.rivals(), dict[Address, Address]()
    for variable in dict.fromkeys((*STACK, *filter(_is_variable, map(_register, flow.effects)))):
        used = {*taken, *(places[each] for each in rivals[variable] if each in places)}
        places[variable] = next(at for at in count() if at not in used)
    flow.rename(places)
    return places


def _register(node: Node) -> Address:
    return "" if (address := register_of(node.operand)) is None else address


def _is_variable(place: Address) -> bool:
    return place in STACK or is_virtual(place)


def _effect(node: Node) -> _Effect:
    op, register = node.op, _register(node)
    if op.shape is Shape.NUMBER and node.operand:
        return _Effect({_DISPLAY: f"#{node.operand.value!s}"})
    if op.shape in (Shape.STOP, Shape.RETURN):
        shown = [_DISPLAY] * bool(waits(node) or node.shown) + [_T] * node.gives_y
        return _Effect(reads=Places([*shown, *node.shown.upper()]))
    if op.shape in _BESIDE_THE_DISPLAY:
        return _Effect()
    if op.shape in (Shape.COMPARE, Shape.PAUSE):
        return _Effect(reads=Places([_DISPLAY, *[_T] * op.may_skip]))
    moves: dict[str, dict[Address, Address]] = {
        "RCL": {_DISPLAY: register},
        "STO": {register: _DISPLAY},
        "X<>": {_DISPLAY: register, register: _DISPLAY},
        EXCHANGE_T.name: {_DISPLAY: _T, _T: _DISPLAY},
        CLEAR_T.name: {_T: "#0"},
        "PI": {_DISPLAY: "#PI"},
    }
    if op.name in moves:
        return _Effect(moves[op.name])
    changed = Places([register if node.operand else _DISPLAY])
    return _Effect(reads=changed | ({_DISPLAY} if op.shape is Shape.STORE_ARITHMETIC else set()), changes=changed)


def _is_redundant(moves: Mapping[Address, Address], copies: Copies) -> bool:
    return bool(moves) and all(source in copies_of(to, copies) for to, source in moves.items())


class _Flow:
    """What is known at each node. After a stop, the user may go on or begin at any label."""

    def __init__(self, graph: Graph) -> None:
        self.roots, self.successors = graph.roots, successors_in(graph)
        self.effects = {node: _effect(node) for node in self.successors}

    def change(self, node: Node, op: Op, register: Address | None = None) -> bool:
        node.op, node.operand = op, None if register is None else Operand(Kind.REGISTER, register)
        self.effects[node] = _effect(node)
        for analysis in ("copies_before", "live_after"):
            vars(self).pop(analysis, None)
        return True

    def rename(self, names: Mapping[Address, Address]) -> None:
        for node in self.effects:
            if (variable := _register(node)) in names:
                self.change(node, node.op, names[variable])

    @cached_property
    def copies_before(self) -> dict[Node, Copies]:
        return copies_before(self.roots, self.successors, self.origins)

    def origins(self, node: Node) -> Origins:
        moves, _, changes = self.effects[node]
        return dict([*moves.items(), *to_all(changes, NEW)])

    @cached_property
    def live_after(self) -> dict[Node, Places]:
        earlier = defaultdict[Node, list[Node]](list)
        for node, successors in self.successors.items():
            for each in [*successors, *node.onward, *self.roots] if waits(node) else successors:
                earlier[each].append(node)

        def passed_back(node: Node, live: Places) -> list[tuple[Node, Places]]:
            moves, reads, changes = self.effects[node]
            reads |= {source for to, source in moves.items() if to in live or isinstance(to, int)}
            return to_all(earlier[node], live.difference(changes, moves) | reads)

        return solve(to_all(self.successors, Places()), passed_back, Places.union)

    def rivals(self) -> defaultdict[Address, set[Address]]:
        """For each variable, those that hold another value while it is needed."""
        pairs: list[tuple[Address, Address]] = [*combinations(STACK, 2)]
        for node, copies in self.copies_before.items():
            moves, _, changes = self.effects[node]
            if _is_variable(variable := _register(node)) and variable in (*moves, *changes):
                same = copies_of(variable, copies_after(self.origins(node), copies))
                pairs += [(variable, other) for other in self.live_after[node] if other not in same]
        rivals = defaultdict[Address, set[Address]](set)
        for one, other in pairs:
            rivals[one].add(other)
            rivals[other].add(one)
        return rivals


def _use_copies(flow: _Flow) -> bool:
    """Remove what changes nothing. Recall a user's register rather than a variable, which may then not be needed."""
    changed = False
    for node, copies in flow.copies_before.items():
        if _is_redundant(flow.effects[node].moves, copies):
            changed = flow.change(node, PASS)
        elif node.op.shape is Shape.RECALL and _is_variable(variable := _register(node)):
            registers = [at for at in copies_of(variable, copies) if isinstance(at, int)]
            changed |= bool(registers) and flow.change(node, node.op, min(registers))
    return changed


def _remove_unread(flow: _Flow) -> bool:
    changed = False
    for node, live in flow.live_after.items():
        moves = flow.effects[node].moves
        needed = [place for place in moves if place in live or isinstance(place, int)]
        if moves and not needed:
            changed = flow.change(node, PASS)
        elif node.op.shape is Shape.EXCHANGE and len(needed) == 1:
            changed = flow.change(node, OPS["RCL" if needed == [_DISPLAY] else "STO"], _register(node))
    return changed


def _merge_variables(flow: _Flow) -> None:
    """Give one name to two variables if one is copied to the other, and they never hold different values."""
    rivals, names = flow.rivals(), dict[Address, Address]()
    for node, copies in flow.copies_before.items():
        if node.op.shape is Shape.STORE and _is_variable(stored := _register(node)):
            for source in sorted(filter(_is_variable, map(str, copies_of(_DISPLAY, copies)))):
                one, other = sorted((names.get(stored, stored), names.get(source, source)), key=is_virtual)
                if one != other and one not in (names.get(each, each) for each in rivals[other]):
                    names = {old: one if new == other else new for old, new in names.items()} | {other: one}
                    rivals[one] |= rivals[other]
    flow.rename(names)


def _keep_in_t(flow: _Flow) -> None:
    """X<>T takes one step, where STO and RCL take two. It serves if the display is free at each store, and t too."""
    live, read_by_user = {**flow.live_after}, {level for node in flow.effects for level in node.shown.upper()}
    for variable, _ in Counter(filter(_is_variable, map(_register, flow.effects))).most_common():
        users = [node for node in flow.effects if _register(node) == variable]
        span = [node for node, places in live.items() if variable in places]
        given_up = {Shape.STORE: _DISPLAY, Shape.RECALL: variable}
        fits = all(node.op.shape in given_up and given_up[node.op.shape] not in live[node] for node in users)
        if fits and variable not in read_by_user and not any(_T in live[at] or waits(at) for at in (*users, *span)):
            live |= {node: live[node] | {_T} for node in span}
            for node in users:
                flow.change(node, EXCHANGE_T)


def _take_from_t(flow: _Flow) -> bool:
    """Recall by X<>T what t holds and no longer needs."""
    for node, copies in flow.copies_before.items():
        if node.op.shape is Shape.RECALL and _T in copies_of(_register(node), copies) - flow.live_after[node]:
            return flow.change(node, EXCHANGE_T)
    return False
