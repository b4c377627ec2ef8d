"""Chooses the keys for formulas, stores and comparisons, for ports and for compiled functions alike.

It gives the ops in the order in which their keys are pressed. `layout` spells them and adds the jumps.
"""

from abc import ABC, abstractmethod

from rpnkit.codegen.virtual import TEN_DIGITS_OF_X
from rpnkit.compiler import ir
from rpnkit.compiler.formulas import describe, numeral
from rpnkit.compiler.ir import ONE, ZERO, Apply, Constant, Element, Target, Value, Variable
from rpnkit.ops import OPS, Kind, Op, Shape
from rpnkit.program import Operand

OPEN, CLOSE, EQUALS, REPEAT, EXCHANGE_T, CLEAR_T = map(Op, ("(", ")", "=", "CE", "X<>T", "CP"))
COUNTING = {"+": Op("OP 2"), "-": Op("OP 3")}  # a register by one, which leaves the display alone
KEYED_COUNTERS = range(10)  # the registers that those, and DSZ, have keys for
RANKS = {"+": 1, "-": 1, "*": 2, "/": 2, "Y^X": 3}

_TIGHTEST = 4
_MOST_PENDING = 6  # operators or parentheses. The machine holds eight, but a function may need two for itself
_MIRRORED = {"X<=Y?": "X>=Y?", "X>Y?": "X<Y?"}


class Writer(ABC):
    """It knows which values the display equals, and recalls none of them."""

    commutative: tuple[str, ...] = ("+",)  # a * b and b * a can differ in the last digit
    may_clear_errors = False  # as CE does, which makes the display an operand in one step

    def __init__(self, is_nested: bool = False) -> None:
        self.is_nested = is_nested  # a caller may have operations pending, which = would complete
        self.shown: list[Value] = []

    @abstractmethod
    def emit(self, op: Op, subject: Target | Operand | None = None) -> None:
        """Add one key, or one number."""

    def press(self, op: Op, *shown: Value) -> None:
        self.shown = [*shown]
        self.emit(op)

    def load(self, value: Value) -> None:
        """Bring a value into the display."""
        self._show(self._shallow(value), self.is_nested)

    def hand_over(self, *values: Value) -> None:
        """Bring the last value into the display, and the one before it into t."""
        is_swapped = len(values) == 2 and self.can_start(values[1]) and not self.can_start(values[0])
        shown = self.shown
        for at, value in enumerate(reversed(values) if is_swapped else values):
            if at:
                shown = self.shown
                self.press(EXCHANGE_T)
            self.load(value)
        if is_swapped:
            self.press(EXCHANGE_T, *shown)

    def compare(self, name: str, left: Value, right: Value) -> None:
        """The left side goes into the display, and the right into t."""
        is_even = name in ("X=Y?", "X!=Y?")
        if name in _MIRRORED or (is_even and right != ZERO and (left == ZERO or self.can_start(left))):
            name, left, right = _MIRRORED.get(name, name), right, left
        if right == ZERO:
            self.load(left)
            self.emit(CLEAR_T)
        else:
            self.hand_over(right, left)
        self.emit(OPS[name])

    def assign(self, target: Target, value: Value) -> None:
        sign, value = self._change(target, value)
        if sign in COUNTING and value == ONE and isinstance(target, Variable) and target.address in KEYED_COUNTERS:
            self.forget(target)
            self.emit(COUNTING[sign], target)
            return
        pointed = self._pointed_at(self._shallow(target), self.is_nested) if isinstance(target, Element) else target
        self.load(value)
        self.forget(target)
        if not (sign or (isinstance(target, Element) and ir.disturbs(target, target.address))):
            self.shown.append(target)
        self.emit(OPS[f"STO{sign}"], pointed)

    def store(self, target: Target) -> None:
        """Store what the user, or other code, has left in the display."""
        self.forget(target)
        self.shown.append(target)
        self.emit(OPS["STO"], target)

    def forget(self, target: Target) -> None:
        self.shown = [value for value in self.shown if not ir.disturbs(target, value)]

    def can_start(self, value: Value) -> bool:
        """Whether its keys can begin with what the display holds."""
        if value in self.shown or not isinstance(value, Apply):
            return value in self.shown
        return any(map(self.can_start, value.operands if self._can_turn(value) else value.operands[:1]))

    def _change(self, target: Target, value: Value) -> tuple[str, Value]:
        """The operator and operand that turn the target into the value in memory; or else no operator."""
        if isinstance(value, Apply) and f"STO{value.op.name}" in OPS:
            left, right = value.operands
            if left == target or (right == target and value.op.name in self.commutative):
                return value.op.name, right if left == target else left
        return "", value

    def _shallow(self, value: Value) -> Value:
        """The value, once the parts that would nest too deeply have been worked out and stored."""
        if _depth(value) <= _MOST_PENDING:
            return value
        if isinstance(value, Apply):
            return Apply(value.op, tuple(map(self._set_aside, value.operands)))
        assert isinstance(value, Element)
        return value._replace(address=self._set_aside(value.address))

    def _set_aside(self, value: Value) -> Value:
        value = self._shallow(value)
        if _depth(value) < _MOST_PENDING:
            return value
        self.assign(part := Variable(describe(value)), value)
        return part

    # A formula is nested if operators wait round it, so that = cannot end it. The last one needs no ) before the =.

    def _show(self, value: Value, is_nested: bool, is_last: bool = False) -> None:
        if value in self.shown:
            return
        if isinstance(value, Constant):
            self.shown = [value]
            self.emit(OPS["number"], Operand(Kind.NUMBER, numeral(value.value)))
        elif not isinstance(value, Apply):
            pointed = self._pointed_at(value, is_nested)
            self.shown = [value]
            self.emit(OPS["RCL"], pointed)
        elif _rank(value) or value.op is TEN_DIGITS_OF_X:
            self._enclose(value, is_nested, is_last)
        else:
            for operand in value.operands:
                self._show(operand, is_nested)
            self.press(value.op, value)

    def _enclose(self, value: Apply, is_nested: bool, is_last: bool) -> None:
        if is_nested:
            self.emit(OPEN)
        if value.op is TEN_DIGITS_OF_X:  # the routine that rounds begins by closing a parenthesis
            self._operand(value.operands[0], 1, is_nested)
            self.press(value.op, value)
            return
        self._chain(value, is_nested, is_last or not is_nested)
        if not is_last:
            self.press(CLOSE if is_nested else EQUALS, value)

    def _chain(self, value: Apply, is_nested: bool, is_last: bool) -> None:
        """The operands with the operator between them. The key after that completes the operation."""
        op, (left, right) = self._turned(value) if self._is_better_turned(value, is_nested) else value
        self._operand(left, _rank(value), is_nested)
        self.emit(op)
        self._operand(right, _rank(value) + 1, True, is_last)
        self.shown = []

    def _operand(self, value: Value, rank: int, is_nested: bool, is_last: bool = False) -> None:
        """If it is nested, an operator or parenthesis has just been pressed, so some key has to follow."""
        if value in self.shown and is_nested:
            if self.may_clear_errors:
                self.emit(REPEAT)
                return
            self.shown = []
        if isinstance(value, Apply) and _rank(value) >= rank and value not in self.shown:
            self._chain(value, is_nested, is_last)
        else:
            self._show(value, is_nested, is_last)

    def _can_turn(self, value: Apply) -> bool:
        """Whether the right operand may come first. a - b is -b + a, but -b would cost a product another key."""
        if value.op.name == "-":
            return not isinstance(value.operands[1], Constant) and _rank(value.operands[1]) != RANKS["*"]
        return value.op.name in self.commutative

    def _is_better_turned(self, value: Apply, is_nested: bool) -> bool:
        left, right = value.operands
        if not self._can_turn(value) or _depth(left) > (_depth(right) if is_nested else _MOST_PENDING - 1):
            return False
        if self.can_start(left) or self.can_start(right):
            return not self.can_start(left)
        return value.op.name != "-" and _openings(right, _rank(value) + 1) > _openings(left, _rank(value) + 1)

    def _turned(self, value: Apply) -> Apply:
        left, right = value.operands
        return ir.apply("+", negated(right), left) if value.op.name == "-" else Apply(value.op, (right, left))

    def _pointed_at(self, value: Value, is_nested: bool) -> Target:
        """The register, with its address in a register of its own if that has to be worked out."""
        assert isinstance(value, Target)
        if isinstance(value, Variable) or isinstance(value.address, Variable):
            return value
        self._show(value.address, is_nested)
        self.emit(OPS["STO"], pointer := Variable("index"))
        return value._replace(address=pointer)


def negated(value: Value) -> Value:
    """A constant takes the sign itself, since +/- after its keys could act on an exponent."""
    if isinstance(value, Constant):
        return Constant(value.value.copy_negate()) if value.value else value
    return value.operands[0] if is_negation(value) and isinstance(value, Apply) else ir.apply("CHS", value)


def is_negation(value: Value) -> bool:
    return isinstance(value, Apply) and value.op.shape is Shape.SIGN


def _rank(value: Value) -> int:
    return RANKS.get(value.op.name, 0) if isinstance(value, Apply) else 0


def _openings(value: Value, rank: int) -> int:
    """How many parentheses it begins with, as an operand that has to bind so tightly."""
    if not (isinstance(value, Apply) and value.operands):
        return 0
    if value.op is TEN_DIGITS_OF_X:
        return 1 + _openings(value.operands[0], 1)
    return (0 < _rank(value) < rank) + _openings(value.operands[0], _rank(value) or _TIGHTEST)


def _depth(value: Value) -> int:
    """How many operators or parentheses may wait at once while it is worked out."""
    if not isinstance(value, Apply):
        return _depth(value.address) if isinstance(value, Element) else 0
    if not _rank(value):
        return max(map(_depth, value.operands), default=0) + (value.op is TEN_DIGITS_OF_X)
    left, right = value.operands
    return max(_depth(left) + (_rank(left) < _rank(value)), _depth(right) + 1)
