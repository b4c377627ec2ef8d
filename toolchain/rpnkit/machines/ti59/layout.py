"""Turns a graph of the writer's ops into instructions: it spells them, and adds jumps and the keys that end numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, zip_longest
from typing import NamedTuple

from rpnkit.codegen.graph import PASS, Node
from rpnkit.codegen.liveness import waits
from rpnkit.codegen.virtual import TEN_DIGITS_OF_X, VERBATIM
from rpnkit.machines.ti59 import CODE
from rpnkit.machines.ti59.steps import USER_KEYS
from rpnkit.machines.ti59.writer import COUNTING
from rpnkit.ops import OPS, Kind, Op, Shape
from rpnkit.program import Instruction, Operand

ROUNDING_KEY = "D'"
JUMP_STEPS = 3
# The keys for each function of the HP machines that the TI-59 has too.
FUNCTION_KEYS = {
    **{name: name for name in ("SQRT", "X^2", "1/X", "LOG", "ABS", "INT", "SIN", "COS", "TAN")},
    **{f"A{name}": f"INV {name}" for name in ("SIN", "COS", "TAN")},
    "LN": "LNX",
    "E^X": "INV LNX",
    "10^X": "INV LOG",
    "FRAC": "INV INT",
}
# These round their operand to the display, or take zero for neither sign, so a port to the TI-59 cannot use them.
OWN_FUNCTION_KEYS = {"SIGN": "OP 10", "->H": "DMS", "->HMS": "INV DMS"}

_KEYS = {**FUNCTION_KEYS, **OWN_FUNCTION_KEYS, "RND": "EE; INV EE", TEN_DIGITS_OF_X.name: ROUNDING_KEY, PASS.name: ""}
# For each test: the key that jumps, and whether it does so if the test holds.
_JUMPS = {
    "X=Y?": ("EQ", True),
    "X!=Y?": ("EQ", False),
    "X>=Y?": ("GE", True),
    "X<Y?": ("GE", False),
    "F?": ("IFF", True),
    "FC?": ("IFF", False),
    "DSZ": ("DSZ", True),
}
_RUNNING_ON = (Shape.NUMBER, Shape.SIGN, Shape.PAUSE, Shape.STOP)  # into a number that is being keyed


class Line(NamedTuple):
    node: Node
    keys: tuple[Instruction, ...]
    goal: Node | None = None  # of a jump or call, whose keys still lack it

    @property
    def size(self) -> int:
        return sum(map(CODE.size, self.keys if self.goal is None else [_leading_to(self, 0)]))


@cache
def keys_in(text: str) -> tuple[Instruction, ...]:
    """Keys with semicolons between them."""
    keys = [CODE.parse(each) for each in text.split("; ") if each]
    assert all(keys), text
    return tuple(filter(None, keys))


def plain_way(test: Node) -> Node | None:
    """The way out of a test to which its key jumps without INV."""
    return test.next if _JUMPS[test.op.name][1] else test.otherwise


def laid_out(nodes: Sequence[Node], closing: str = "=") -> list[Line]:
    """The lines for nodes in this order. `closing` are the keys that end a number where it would run on."""
    lines, is_open = list[Line](), True
    for node, following in zip_longest(nodes, nodes[1:]):
        for line in _lines_for(node, following):
            op = line.node.op
            if is_open and (op.shape in _RUNNING_ON or op.name == "RND" or op is VERBATIM):
                lines.append(Line(Node(), keys_in(closing)))
            lines.append(line)
            is_open = _opens_a_number(line) or (is_open and op.shape in (Shape.ANGLE, Shape.NOTHING))
    return lines


def assembled(lines: Sequence[Line]) -> tuple[list[Instruction], list[Node], dict[Node, int]]:
    """The instructions, the node that each was made for, and the address of each node."""
    addresses = dict(zip((line.node for line in lines), accumulate((line.size for line in lines), initial=0)))  # noqa: B905
    keys = [[_leading_to(line, addresses[line.goal])] if line.goal else line.keys for line in lines]
    nodes = [line.node for line, own in zip(lines, keys, strict=True) for _ in own]
    return [key for own in keys for key in own], nodes, addresses


def _lines_for(node: Node, following: Node | None) -> Iterator[Line]:
    onward = node.next
    if node.otherwise:
        goal = plain_way(node)
        other = node.otherwise if goal is node.next else node.next
        inverse = "INV " * (goal is following)
        goal, onward = (other, goal) if inverse else (goal, other)
        operand = node.operand.value if node.operand else ""
        yield Line(node, keys_in(f"{inverse}{_JUMPS[node.op.name][0]} {operand!s} 000"), goal)
    elif node.callee:
        yield Line(node, keys_in("SBR 000"), node.callee)
    else:
        yield _line(node)
    if onward and onward is not following:
        yield from _short_ending(onward) or [Line(Node(OPS["GTO"]), keys_in("GTO 000"), onward)]


def _short_ending(node: Node) -> list[Line]:
    """A copy of the lines from here to a return or RST, if that is shorter than a jump."""
    ending = [node, node.next] if node.next else [node]
    if ending[-1].next or any(each.otherwise or each.callee or each.op is VERBATIM for each in ending):
        return []
    lines = [_line(replace(each)) for each in ending]
    return lines if sum(line.size for line in lines) < JUMP_STEPS else []


def _line(node: Node) -> Line:
    return Line(node, node.keys or _spelt(node.op, node.operand))


@cache
def _spelt(op: Op, operand: Operand | None) -> tuple[Instruction, ...]:
    if operand and op.shape is Shape.NUMBER:
        return CODE.number(re.sub(r"^(-?)0\.", r"\1.", str(operand.value))) or ()
    if operand and op in COUNTING.values():
        return keys_in(f"{op.name}{operand.value!s}")
    if op is VERBATIM:
        return (Instruction(op, operand),)
    if op.name in _KEYS:
        return keys_in(_KEYS[op.name])
    return keys_in(CODE.spell(Instruction(op, operand if op.shape not in (Shape.STOP, Shape.RETURN) else None)))


def _opens_a_number(line: Line) -> bool:
    """Whether digits may have been keyed last, by the program or the user. A jump or call ends them."""
    node = line.node
    is_keyed = node.op.shape in (Shape.NUMBER, Shape.LABEL) or node.op.name == "RND" or waits(node)
    return is_keyed or any(key.op.shape is Shape.DIGIT for key in line.keys[-1:])


def _leading_to(line: Line, address: int) -> Instruction:
    """The jump or call. A label is a step shorter than an address, and a label key is a call in one step."""
    assert line.goal
    op, label = line.keys[0].op, line.goal.operand if line.goal.op.shape is Shape.LABEL else None
    if label and op.shape is Shape.CALL and label.value in USER_KEYS:
        return keys_in(str(label.value))[0]
    return Instruction(op, label or Operand(Kind.LINE, address))
