"""Choose the target's labels: first those that the user presses or a computed jump counts on, then the rest."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any

from rpnkit.codegen.context import Context, has
from rpnkit.codegen.from_program import label_for_index
from rpnkit.codegen.graph import Graph, Node
from rpnkit.codegen.linearise import GTO, LBL, Code, CodeLine
from rpnkit.ops import Kind
from rpnkit.program import Instruction, Operand
from rpnkit.target.machine import Machine

Places = dict[Node | None, int]  # where the label of each goal stands
Names = dict[Node | None, Operand]
Users = dict[Node | None, list[int]]  # where the jumps and calls to each goal stand


def indexed_labels(graph: Graph, context: Context) -> dict[Operand, Node]:
    names: dict[Operand, Node] = {}
    for node in graph.nodes():
        for index, case in node.cases.items():
            name = label_for_index(context.target, index)
            if name is None and _is_letter(label_for_index(context.source, index)):
                continue  # programs seldom count up to their letters, and the check tells if this one does
            if name is None:
                raise context.refusal(
                    f"the {context.target.title} has no label that {index} could stand for", node.line
                )
            if names.setdefault(name, case) is not case:
                raise context.refusal("its labels repeat, so where it leads depends on where it stands", node.line)
    return names


def entry_labels(graph: Graph, context: Context, indexed: dict[Operand, Node]) -> dict[Operand, Operand]:
    """For each of the original's entries, the target's label: the same one if it can be, else a key."""
    target = context.target
    if not target.labels:
        return {place: place for place in graph.entries}
    chosen = {
        place: place
        for place, node in graph.entries.items()
        if context.same_machine or (place.kind is Kind.LABEL and place.value in target.labels)
        if indexed.get(place, node) is node
    }
    keys_first = [Operand(Kind.LABEL, name) for name in (*target.label_keys, *target.labels)]
    for place, node in graph.entries.items():
        free = (name for name in keys_first if name not in chosen.values() and indexed.get(name, node) is node)
        if place not in chosen and (name := next(free, None)):
            chosen[place] = name
        elif place not in chosen:
            raise context.refusal(f"it has more starting points than the {target.title} has labels")
    return chosen


def name_labels(code: Code, context: Context, shortest: bool) -> Code:
    """The code with an operand on every label, jump and call."""
    code = [CodeLine(LBL, goal=Node()) if line.op.name == "NOP" else line for line in _with_single_labels(code)]
    users = _users(code)
    fixed = _named_labels(code, context.target)
    names = {goal: name for goal, name in fixed if _suits(name, [code[at] for at in users[goal]], context.target)}
    places = {line.goal: at for at, line in enumerate(code) if line.is_label and not line.operand}
    unnamed = {goal: at for goal, at in places.items() if goal not in names}
    names |= _choose(code, unnamed, users, _free_labels(context, [name for _, name in fixed]), context, shortest)
    needless = {at for goal, at in places.items() if goal not in unnamed}
    return [
        line._replace(operand=names[line.goal]) if line.goal and not line.operand else line
        for at, line in enumerate(code)
        if at not in needless
    ]


def _with_single_labels(code: Code) -> Code:
    """Where labels stand together, let all jumps go to the first."""
    first: dict[Node | None, Node | None] = {}
    for before, line in pairwise(code):
        if before.is_label and before.goal and line.is_label:
            first.setdefault(line.goal, first.get(before.goal, before.goal))
    kept = (line for line in code if not line.is_label or line.operand or first.get(line.goal, line.goal) is line.goal)
    return [line._replace(goal=first.get(line.goal, line.goal)) for line in kept]


def _named_labels(code: Code, machine: Machine) -> list[tuple[Node | None, Operand]]:
    """The goal and name of each label that has a name already, the longest first."""
    named = [(line.goal, line.operand) for line in code if line.is_label and line.operand]
    return sorted(named, key=lambda pair: -_size(pair[1], machine))


def _users(code: Code) -> Users:
    users: Users = defaultdict(list)
    for at, line in enumerate(code):
        if line.goal and not line.is_label:
            users[line.goal].append(at)
    return users


def _choose(code: Code, places: Places, users: Users, free: list[Operand], context: Context, shortest: bool) -> Names:
    """A free label for each place. With `shortest`, the places with the most jumps get the short ones."""
    target = context.target
    own = {goal: name for goal in places if (name := _original_label(goal, context)) in free}
    sizes = {name: _size(name, target) for name in free}
    costs = {name: (_is_letter(name), size * shortest) for name, size in sizes.items()}
    varied = len(set(sizes.values())) > 1
    clash = cache(partial(_clash, places=places, users=users))
    spread = 1 if len(places) <= len(free) else -1  # if labels must repeat, repeat those that do already

    def allot(order: list[Node | None], preference: Callable[[Node | None, Operand, int], Any]) -> Names:
        names: Names = {}
        holders: dict[Operand, list[Node | None]] = {name: [] for name in free}
        for goal in order:
            jumps = [code[at] for at in users[goal]]
            best = sorted(free, key=lambda name: preference(goal, name, len(holders[name])))
            shareable = (name for name in best if not any(clash(goal, other) for other in holders[name]))
            if chosen := next((name for name in shareable if _suits(name, jumps, target)), None):
                names[goal] = chosen
                holders[chosen].append(goal)
        return names

    busiest = sorted(places, key=lambda goal: (-len(users[goal]) * (shortest and varied), goal not in own))
    names = allot(busiest, lambda goal, name, count: (costs[name], name != own.get(goal), spread * count))
    if len(places) > len(free):  # to serve the hardest place first often takes fewer labels, but not always short ones
        other = allot(sorted(places, key=lambda goal: -sum(clash(goal, each) for each in places)), lambda *_: 0)
        names = min(names, other, key=lambda each: (-len(each), sum(map(sizes.__getitem__, each.values()))))
    if lacking := len(places) - len(names):
        raise context.refusal(f"it needs more labels than the {target.title} has free: {lacking} too many")
    return names


def _free_labels(context: Context, taken: Iterable[Operand]) -> list[Operand]:
    """The labels that are not taken, the shortest first."""
    names = [name for value in context.target.labels if (name := Operand(Kind.LABEL, value)) not in taken]
    return sorted(names, key=lambda name: _size(name, context.target))


def _size(name: Operand, machine: Machine) -> int:
    return machine.code.size(Instruction(LBL, name)) + machine.code.size(Instruction(GTO, name))


def _original_label(goal: Node | None, context: Context) -> Operand | None:
    before = context.instructions[goal.line - 2] if goal and 1 < goal.line <= len(context.instructions) else None
    return before.operand if before and before.op.name == LBL.name else None


def _is_letter(name: Operand | None) -> bool:
    return name is not None and isinstance(name.value, str)


def _suits(name: Operand, users: Sequence[CodeLine], machine: Machine) -> bool:
    return all(has(machine, user.op, name) for user in users)


def _clash(one: Node | None, other: Node | None, places: Places, users: Users) -> bool:
    """Whether two places cannot share a label. The search goes down and wraps, and must meet the right place first."""
    return any(
        (places[met] < start, places[met]) < (places[sought] < start, places[sought])
        for met, sought in ((one, other), (other, one))
        for start in users[sought]
    )
