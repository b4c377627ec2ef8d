"""The short sequences of stack moves, and which of them bring given values to the top of the stack.

A source is a level, 0 to 4 for X, Y, Z, T and LASTx, or `PUSHED` + n for a push of the value that is wanted in level n.
"""

from collections import defaultdict
from functools import cache
from itertools import product

from rpnkit.ops import OPS, moved

PUSHED = 5
MOVES = {name: OPS[name].stack.after for name in ("X<>Y", "RDN", "RUP", "ENTER", "LSTX")}
MOVES |= {"RCL Y": "yxyzl", "RCL Z": "zxyzl", "X<> Z": "zyxtl"}
_LONGEST = 3
_THROUGH_X = ("RDN", "RDN", "RDN", "LSTX")  # brings every level to X, from where it can be stored

Sequence = tuple[str | int, ...]  # of moves by name, and of pushes by the level that wants the value
Sources = tuple[int, ...]


@cache
def sequences(offered: tuple[str, ...], wanted: tuple[Sources, ...]) -> list[Sequence]:
    """The sequences that fill each level, from X up, from one of its sources. The shortest come first.

    The last of them can always be used, as it lets every level be stored, and then pushes all that is wanted.
    """
    found = _from_table(offered, wanted)
    if len(wanted) > 2 and wanted[0]:  # arrange all but X, and push that
        lower = tuple(tuple(source - (source >= PUSHED) for source in sources) for sources in wanted[1:])
        found += [(*map(_one_up, sequence), 0) for sequence in sequences(offered, lower)]
    pushes = tuple(level if wanted[level] else "ENTER" for level in reversed(range(len(wanted))))
    found += [(*_THROUGH_X[:count], *pushes) for count in range(len(_THROUGH_X) + 1)]
    return sorted(dict.fromkeys(found), key=len)


def _from_table(offered: tuple[str, ...], wanted: tuple[Sources, ...]) -> list[Sequence]:
    x, y, z, t = (sources or range(PUSHED + 2) for sources in (*wanted, (), (), (), ())[:4])
    allowed = {*offered, *(level for level, sources in enumerate(wanted) if sources)}
    entries = (entry for pair in product(x, y) for entry in _table(offered).get(pair, ()))
    return [sequence for sequence, stack in entries if stack[2] in z and stack[3] in t and allowed.issuperset(sequence)]


def _one_up(move: str | int) -> str | int:
    return move + 1 if isinstance(move, int) else move


@cache
def _table(offered: tuple[str, ...]) -> dict[Sources, list[tuple[Sequence, Sources]]]:
    """By the sources of X and Y: each sequence that does something new, and the sources of all its levels."""
    moves: list[tuple[str | int, str, int]] = [(name, MOVES[name], 0) for name in offered]
    moves += [(level, "-xyzl", PUSHED + level) for level in (0, 1)]
    start = tuple(range(PUSHED))
    found: dict[tuple[Sources, int], Sequence] = {(start, 1): ()}  # by the stack, and the levels that have been in X
    latest = dict(found)
    for _ in range(_LONGEST):
        earlier, latest = latest, {}
        for (stack, seen), sequence in earlier.items():
            for name, effect, pushed in moves:
                after = moved(effect, stack, pushed, 0)
                if (key := (after, seen | 1 << after[0] & 0b11111)) not in found:
                    found[key] = latest[key] = (*sequence, name)
    table = defaultdict(list)
    for (stack, _), sequence in found.items():
        table[stack[:2]].append((sequence, stack))
    return table
