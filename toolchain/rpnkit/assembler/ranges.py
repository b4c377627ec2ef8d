"""Works out the range of an index from the lines that store and count it, in whatever order they may run."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal, localcontext
from itertools import groupby, takewhile
from operator import add, mul, sub, truediv
from typing import Any, NamedTuple

from rpnkit.numeric.words import ONE, ZERO, private_context
from rpnkit.ops import STACK, Kind, Shape
from rpnkit.program import Instruction, Operand
from rpnkit.target.machine import Machine
from rpnkit.target.spelling import read_number

_ENDLESS = Decimal("Infinity")
_OPERATORS = {"+": add, "-": sub, "*": mul, "/": truediv}
_JOINS = (Shape.LABEL, Shape.CALL, Shape.JUMP, Shape.RETURN, Shape.STOP)  # after which X may come from elsewhere


class Range(NamedTuple):
    low: Decimal
    high: Decimal
    is_keyed: bool = False  # it starts at a number of the program's own


_ANYTHING = Range(-_ENDLESS, _ENDLESS)
_GIVEN = Range(ZERO, _ENDLESS)  # what the user or a caller gives is taken to be a count


class Ranges:
    def __init__(self, lines: Sequence[Instruction], starting: Mapping[Any, Decimal], machine: Machine) -> None:
        self._lines, self._starting, self._machine = lines, starting, machine
        self._writes = [machine.writes(line) for line in lines]
        self._recalled: dict[object, Range] = {}

    def of_index(self, index: int | str | bytes, uses: Sequence[int]) -> list[Range]:
        """One range for each start of the index, as these lines meet it."""
        with localcontext(private_context(self._machine.digits, ROUND_HALF_UP)) as context:
            context.clear_traps()
            if index in STACK:
                return [_ANYTHING if index == "L" else self._stack_before(at)[STACK.index(index)] for at in uses]
            return list(self._counted(index, uses))

    def _counted(self, register: int | str | bytes, uses: Sequence[int]) -> Iterator[Range]:
        writers = [at for at, written in enumerate(self._writes) if Operand(Kind.REGISTER, register) in written]
        counters = {at: self._direction(at) for at in writers if self._lines[at].op.shape is not Shape.STORE}
        starts = [self._stack_before(at)[0] for at in writers if at not in counters]
        starts += [Range(number, number, True)] if (number := self._starting.get(register)) is not None else []
        is_raised_first = all("+" in map(counters.get, self._run_before(at)) for at in uses)
        for start in (starts or [_GIVEN]) if all(counters.values()) else [_ANYTHING]:
            ends = [self._end(start, at, sign, uses[-1] > at) for at, sign in counters.items()]
            # Whoever gives a loop its count of passes asks for one at least.
            first = ONE if start.low == 0 and not start.is_keyed and "-" in counters.values() else start.low
            yield Range(min([first + is_raised_first, *ends]), max([start.high, *ends]), start.is_keyed)

    def _end(self, start: Range, at: int, sign: str, is_used_below: bool) -> Decimal:
        """How far a line counts. A use below it also meets the value that ends the loop."""
        shape = self._lines[at].op.shape
        has_limit = shape is Shape.LOOP and start.is_keyed
        limit, step = divmod(_whole((start.low - _whole(start.low)) * 100_000), 100) if has_limit else (ZERO, ONE)
        if sign == "+":
            return limit + is_used_below * max(step, ONE) if has_limit and limit + 1 > start.low else _ENDLESS
        return (
            min(ZERO, _whole(start.low) - max(step, ONE))
            if is_used_below or shape is Shape.STORE_ARITHMETIC
            else limit + 1
        )

    def _direction(self, at: int) -> str:
        """The sign by which the line counts its register; empty if it may do anything to it."""
        op = self._lines[at].op
        if op.shape is Shape.STORE_ARITHMETIC:
            return op.arithmetic if op.arithmetic in "+-" and self._stack_before(at)[0].low >= 0 else ""
        return "-" if "DSZ" in op.name else op.arithmetic

    def _run_before(self, at: int) -> list[int]:
        """The lines that are sure to have run just before a line."""
        above = takewhile(lambda each: self._lines[each].op.shape not in _JOINS, range(at - 1, -1, -1))
        return list(above)[::-1]

    def _stack_before(self, at: int) -> list[Range]:
        """X, Y, Z and so on. An algebraic machine keeps the number before a pending operator in Y."""
        stack, pending, lifts, is_rpn = _filled(_GIVEN), "", True, bool(self._machine.behaviour)
        for _, group in groupby(
            self._run_before(at), lambda each: self._lines[each].op.shape is Shape.DIGIT or (each,)
        ):
            run = list(group)
            op, (x, y, *rest) = self._lines[run[0]].op, stack
            if op.shape in (Shape.DIGIT, Shape.NUMBER, Shape.RECALL):
                stack = [self._brought(run), *(stack if lifts and is_rpn else stack[1:])]
            elif op.name in _OPERATORS and is_rpn:
                stack = [_result(op.name, y, x), *rest, _ANYTHING]
            elif op.name in (*_OPERATORS, "="):
                is_waiting = op.name in "*/" and pending in ("+", "-")
                x = _ANYTHING if is_waiting else _result(pending, y, x)
                stack, pending = [x, x, *rest], op.name.strip("=")
            elif op.shape is not Shape.STORE:
                stack, pending = _after(op.name, stack), "+" if op.name in ("(", "Y^X", "INV Y^X") else pending
            if run[0] and self._lines[run[0] - 1].op.skips_a_line:
                stack = _filled(_ANYTHING)
            lifts = op.name not in ("ENTER", "CLX")
        return stack

    def _brought(self, run: Sequence[int]) -> Range:
        """By a recall, or by the lines of a number."""
        lines = [self._lines[at] for at in run]
        if lines[0].op.shape is not Shape.RECALL:
            text = "".join(str(line.operand.value) if line.operand else line.op.name for line in lines)
            number = None if self._machine.has_integers else read_number(text.replace("EEX", "e"))
            return Range(number[1], number[1], True) if number else _ANYTHING
        operand = lines[0].operand
        if not operand or operand.indirect or operand.value in STACK:
            return _ANYTHING
        if operand.value not in self._recalled:
            self._recalled[operand.value] = _GIVEN  # for a register that is set from itself
            lows, highs, _ = zip(*self._counted(operand.value, [len(self._lines)]), strict=True)
            self._recalled[operand.value] = Range(min(lows), max(highs), min(lows) == max(highs))
        return self._recalled[operand.value]


def _after(name: str, stack: list[Range]) -> list[Range]:
    """The stack after an op that takes no operand."""
    x, y, *rest = stack
    known = {
        "ENTER": [x, *stack],
        "X<>Y": [y, x, *rest],
        "CLX": [Range(ZERO, ZERO, True), y, *rest],
        "CLR": [Range(ZERO, ZERO, True), y, *rest],
        "INT": [Range(_whole(x.low), _whole(x.high), x.is_keyed), y, *rest],
        "PROMPT": _filled(_GIVEN),
    }
    return known.get(name, _filled(_ANYTHING))


def _filled(value: Range) -> list[Range]:
    return [value] * len(STACK)


def _whole(number: Decimal) -> Decimal:
    return number.to_integral_value(ROUND_DOWN)


def _result(sign: str, y: Range, x: Range) -> Range:
    if not sign:
        return x
    corners = [_OPERATORS[sign](a, b) for a in y[:2] for b in x[:2]]
    if any(each.is_nan() for each in corners) or (sign == "/" and x.low <= 0 <= x.high):
        return _GIVEN if sign != "-" and min(x.low, y.low) >= 0 else _ANYTHING
    return Range(min(corners), max(corners), y.is_keyed and x.is_keyed)
