"""Makes the code generator's graph from a TI-59 program, for a port to an RPN machine.

The operations that are pending at each step are followed here, so the graph has only their arithmetic. X is the
display. The first two waiting operands lie under it on the stack, and any others in virtual registers.
"""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from rpnkit.codegen import Graph, Node
from rpnkit.codegen.calls import body
from rpnkit.codegen.recipes import expand
from rpnkit.codegen.rules import FAIL
from rpnkit.codegen.virtual import virtual_register
from rpnkit.diagnostics import Error, failure
from rpnkit.machines.ti59 import MACHINE
from rpnkit.machines.ti59.engine.decoding import Stroke, instruction_at, labels_from, strokes_from
from rpnkit.machines.ti59.engine.flow import RETURN_DEPTH
from rpnkit.machines.ti59.engine.pending import MOST_PARENTHESES, OPEN, OPERATORS
from rpnkit.machines.ti59.engine.state import HIR_REGISTERS
from rpnkit.machines.ti59.layout import FUNCTION_KEYS, OWN_FUNCTION_KEYS
from rpnkit.machines.ti59.steps import KEYS, USER_KEYS
from rpnkit.numeric.words import DIGITS
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Operand, Program

_ON_THE_STACK = 2  # operands
_MOST_POINTS = 3000
_STOPS_AT_ERRORS = 8  # a flag
_NAMES = {"t": "t"} | {f"p{level}": str(virtual_register(f"operand {level}").value) for level in range(HIR_REGISTERS)}
_ENTERING = (*"0123456789.", "+/-", "EE")
_LEAVING_ENTRY = ("LBL", "NOP", "PAU", "ADV", "DEG", "RAD", "GRD", "RST", *USER_KEYS)

# Recipes, which may lift the stack by one level meanwhile.
_NEW_VALUES = {"RCL": "RCL r", "PI": "PI"}
_CHANGING_X = {
    **{keys: name for name, keys in (FUNCTION_KEYS | OWN_FUNCTION_KEYS).items()},
    "+/-": "CHS",
    "EXC": "X<> r",
    "X<>T": "X<> t",
    "OP 10": "X=0? -> yes, SIGN",
    "P/R": "RCL t, ->R, STO t, RDN",
    "SIGMA+": "STO+ 1, STO s, X^2, STO+ 2, RDN, RCL t, STO+ 4, STO* s, X^2, STO+ 5, RDN, RCL s, STO+ 6, RDN, "
    "1, STO+ t, STO+ 3, RDN, RCL 3",
}
_LEAVING_X = {
    **dict.fromkeys(("LBL", "NOP", "ADV", "CE", "INV EE", "INV ENG", f"STF {_STOPS_AT_ERRORS}"), ""),
    "STO": "STO r",
    "SUM": "STO+ r",
    "INV SUM": "STO- r",
    "PRD": "STO* r",
    "INV PRD": "STO/ r",
    "DEG": "DEG",
    "RAD": "RAD",
    "GRD": "GRAD",
    "PAU": "PSE",
    "PRT": "PSE",
    "CP": "0, STO t, RDN",
    "PGM 0": "",
    **{f"FIX {digits}": f"FIX {digits}" for digits in range(10)},
    "INV FIX": "FIX 9",
    **{f"STF {flag}": f"SF {flag}" for flag in range(_STOPS_AT_ERRORS)},
    **{f"INV STF {flag}": f"CF {flag}" for flag in range(_STOPS_AT_ERRORS)},
    **{f"OP {tens}{unit}": f"1, STO{sign} {unit}, RDN" for tens, sign in ("2+", "3-") for unit in range(10)},
}
_COMPARISONS = {"EQ": ("X=Y?", "X=Y?"), "GE": ("X>=Y?", "X<=Y?")}  # with t in Y, and with t in X
_ANY_COUNT = (
    "STO s, RDN, RCL r, X<0? -> negative, 1, -, X>0? -> more, -> zero, negative: 1, +, X<0? -> more, "
    "zero: CLX, STO r, RDN, RCL s, -> no, more: STO r, RDN, RCL s"
)


class _Point(NamedTuple):
    step: int
    pending: tuple[str, ...] = ()
    returns: tuple[int, ...] = ()  # of the calls that are written out
    shares: bool = False  # X is both the display and the last waiting operand
    awaits: bool = False  # an operand, as `State.awaits_operand`
    entering: bool = False  # a digit would go on with the program's last number

    @property
    def level(self) -> int:
        return len(self.pending) - self.pending.count(OPEN)


class Reader:
    """`Node.line` is the step plus one. With `whole_counts`, DSZ is taken to count only whole numbers from 1 up."""

    def __init__(self, program: Program, whole_counts: bool, indexes: range | None) -> None:
        self.steps, self.whole_counts = MACHINE.code.encode(program.instructions), whole_counts
        self.spans = {step + 1: line.span for step, line in MACHINE.numbered(program.instructions) if line.span}
        self.labels = {self.steps[at]: at + 1 for at in reversed(labels_from(self.steps, 0)) if at < len(self.steps)}
        lines = [line.operand for line in program.instructions if line.operand]
        self.registers = sorted({int(at.value) for at in lines if at.kind is Kind.REGISTER} | {*(indexes or ())})
        self.strokes = dict(strokes_from(self.steps, 0))
        self.written_out: set[int] = set()  # the steps of the calls that leave something pending
        self.graph = self._read()
        while found := self._unbalanced_calls():
            self.written_out |= found
            self.graph = self._read()
        uncalled = set(self.graph.uncalled())
        for node in self.graph.nodes():
            node.next = None if node.op.shape is Shape.RETURN and node not in uncalled else node.next
        self.graph.merge_copies()

    def _read(self) -> Graph:
        self.nodes: dict[_Point, Node] = {}
        self.waiting: list[_Point] = []
        self.unbalanced: set[int] = set()  # the lines of returns that no ordinary return can stand for
        jumps = (stroke for stroke in self.strokes.values() if stroke.name != "LBL")
        goals = {each.value for stroke in jumps for each in stroke.arguments if each.is_label}
        entries = {
            Operand(Kind.LABEL, KEYS[code].mnemonic): self._at(_Point(step))
            for code, step in sorted(self.labels.items(), key=lambda label: label[1])
            if KEYS[code].mnemonic in USER_KEYS or code not in goals
        }
        graph = Graph(self._at(_Point(0)), entries)
        while self.waiting:
            self._fill(point := self.waiting.pop())
            if len(self.nodes) > _MOST_POINTS:
                raise self._refusal(point, "too many different operations may be pending here")
        return graph

    def _unbalanced_calls(self) -> set[int]:
        calls = [node for node in self.graph.nodes() if node.callee]
        return {call.line - 1 for call in calls if any(node.line in self.unbalanced for node in body(call.called))}

    def _at(self, point: _Point) -> Node:
        if point not in self.nodes:
            order = (*point.returns, point.step)
            self.nodes[point] = Node(line=point.step + 1, order=order, shown="x")
            self.waiting.append(point)
        return self.nodes[point]

    def _refusal(self, point: _Point, cause: str) -> Error:
        return failure(f"step {point.step:03}: {cause}", self.spans.get(point.step + 1))

    def _fill(self, point: _Point) -> None:
        node, stroke = self.nodes[point], instruction_at(self.steps, point.step, False)
        recipe, after = self._action(point, stroke) if stroke else (None, point)
        node.next = node.next or (self._at(after) if recipe is not None else node)
        if stroke and stroke.arguments and not stroke.arguments[0].is_label:
            node.operand = Operand(Kind.REGISTER, stroke.arguments[0].value, stroke.arguments[0].indirect)
        if not node.callee:
            expand(node, FAIL if recipe is None else recipe, _NAMES)

    def _action(self, point: _Point, stroke: Stroke) -> tuple[str | None, _Point]:
        """The recipe, which is None where the original gives an error, and the point after it."""
        title, first = stroke.title, stroke.arguments[:1]
        after = point._replace(step=point.step + stroke.size, entering=point.entering and title in _LEAVING_ENTRY)
        if title in (*OPERATORS, OPEN, ")", "="):
            return _algebra(title, after)
        after = after._replace(awaits=point.awaits and title in ("NOP", "PAU"))
        if title in _ENTERING[:-2]:
            return self._number(point, after)
        if title in _NEW_VALUES or (title == "CE" and point.entering):
            return _replacing(point, _NEW_VALUES.get(title, "0")), after._replace(shares=False)
        if title in ("CLR", "CLR'"):
            return "CLX", after._replace(pending=(), shares=False)
        if title == "CMS":
            return "".join(("0, ", *(f"STO {at}, " for at in self.registers), "RDN")), after
        for name in (title, *(f"{title} {each.value}" for each in first if not each.indirect)):
            if name in _CHANGING_X:
                return "ENTER, " * point.shares + _CHANGING_X[name], after._replace(shares=False)
            if name in _LEAVING_X:
                return _LEAVING_X[name], after
        return self._flow(point, stroke, after)

    def _number(self, point: _Point, after: _Point) -> tuple[str, _Point]:
        keys, step = list[str](), point.step
        while step < len(self.steps) and (key := KEYS[self.steps[step]].mnemonic) in _ENTERING:
            keys.append(key)
            step += 1
        mantissa, _, exponent = " ".join(keys).partition("EE")
        digits = "".join(filter(str.isdigit, exponent))
        plain = mantissa.replace("+/-", "").replace(" ", "")
        if point.entering or plain.count(".") > 1 or "EE" in exponent or "." in exponent:
            raise self._refusal(point, "this number is not keyed in one plain piece")
        signs = ["-" * (part.count("+/-") % 2) for part in (mantissa, exponent)]
        plain = plain.lstrip("0")[: DIGITS + ("." in plain)]
        value = Decimal(f"{signs[0]}0{plain}e{signs[1]}0{digits[-2:]}")
        return _replacing(point, f"{value:f}"), after._replace(step=step, shares=False, entering=True)

    def _flow(self, point: _Point, stroke: Stroke, after: _Point) -> tuple[str | None, _Point]:
        name, node = "RTN" if stroke.title == "INV SBR" else stroke.name, self.nodes[point]
        if name == "RTN" and point.returns:
            return "", after._replace(step=point.returns[-1], returns=point.returns[:-1])
        if name in ("RTN", "R/S", "RST"):
            self.unbalanced |= {node.line} if name == "RST" or (name == "RTN" and point.pending) else set()
            return self._ending(name, after)
        if name not in ("GTO", "SBR", "IFF", "DSZ", *_COMPARISONS, *USER_KEYS) or any(
            each.indirect for each in stroke.arguments[name == "DSZ" :]
        ):
            spelt = MACHINE.code.spell(MACHINE.code.decode(self.steps[point.step : after.step])[0])
            raise self._refusal(point, f"no RPN machine has anything like {spelt}")
        target = stroke.target
        step = self.labels.get(target.value) if target.is_label else target.value
        if step is None and name in USER_KEYS:
            raise self._refusal(point, f"it calls {name}, which is not in the program: add that routine first")
        goal = after._replace(step=len(self.steps) if step is None else step)
        if name == "GTO":
            return "", goal
        if name in ("SBR", *USER_KEYS):
            return self._call(point, goal, after)
        node.next, node.otherwise = map(self._at, (after, goal) if stroke.inverse else (goal, after))
        return self._test(point, stroke), after

    def _ending(self, name: str, after: _Point) -> tuple[str, _Point]:
        if name == "RST":
            flags = sorted({each.arguments[0].value for each in self.strokes.values() if each.name == "IFF"})
            return ", ".join(f"CF {flag}" for flag in flags), after._replace(step=0, returns=())
        if levels := range(min(after.level, _ON_THE_STACK)):  # a keyed number would push the operands up
            saved = "ENTER, " * after.shares + "STO s, " + "".join(f"RDN, STO p{at}, " for at in reversed(levels))
            name = f"{saved}RCL s, {name}, STO s, {''.join(f'RCL p{at}, ' for at in levels)}RCL s"
        return name, after._replace(step=after.step if after.step < len(self.steps) else 0, shares=False)

    def _call(self, point: _Point, goal: _Point, after: _Point) -> tuple[str, _Point]:
        if point.pending or point.step in self.written_out:
            if len(point.returns) == RETURN_DEPTH:
                raise self._refusal(point, "its calls may nest too deep")
            return "", goal._replace(returns=(*point.returns, after.step))
        node = self.nodes[point]
        node.op, node.callee, node.shown = OPS["GSB"], self._at(goal._replace(returns=())), ""
        return "", after._replace(entering=False)

    def _test(self, point: _Point, stroke: Stroke) -> str:
        if stroke.name == "DSZ":
            return "DSE r -> yes, -> no" if self.whole_counts else _ANY_COUNT
        if stroke.name == "IFF":
            return f"F? {stroke.arguments[0].value} -> yes, -> no"
        under, over = _COMPARISONS[stroke.name]
        if point.level:
            return f"RCL t, {over} -> held, RDN, -> no, held: RDN"
        return f"RCL t, X<>Y, {under} -> yes, -> no"


def _replacing(point: _Point, push: str) -> str:
    return f"RDN, {push}" if point.level and not point.shares else push


def _algebra(key: str, point: _Point) -> tuple[str | None, _Point]:
    if key == OPEN:
        is_possible = point.pending.count(OPEN) < MOST_PARENTHESES
        return "" if is_possible else None, point._replace(pending=(*point.pending, OPEN), awaits=True)
    if point.awaits and (point.level or key in OPERATORS):
        return None, point
    pending = [each for each in point.pending if each != OPEN or key != "="]
    steps = ["ENTER"] * point.shares + [*_completing(pending, OPERATORS[key][0] if key in OPERATORS else 0)]
    point = point._replace(pending=tuple(pending), shares=False, awaits=False)
    if key not in OPERATORS:
        return ", ".join(steps), point._replace(pending=point.pending[:-1])
    if point.level == HIR_REGISTERS:
        return None, point
    stays = point.level < _ON_THE_STACK
    steps += [] if stays else [f"STO p{point.level}"]
    return ", ".join(steps), point._replace(pending=(*pending, key), shares=stays, awaits=True)


def _completing(pending: list[str], rank: int) -> Iterator[str]:
    """Take off what waits inside the innermost parenthesis, down to that rank."""
    while pending and pending[-1] != OPEN and OPERATORS[pending[-1]][0] >= rank:
        operator, level = pending.pop(), len(pending) - pending.count(OPEN)
        yield f"RCL p{level}, X<>Y, " * (level >= _ON_THE_STACK) + operator.replace("INV Y^X", "1/X, Y^X")
