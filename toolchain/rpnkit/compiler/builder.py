"""Adds blocks, steps and operations to a routine. It knows nothing of the syntax tree."""

from collections.abc import Callable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal, DecimalException, Inexact
from typing import NamedTuple

from rpnkit.compiler import ir
from rpnkit.compiler.backend import Backend
from rpnkit.compiler.formulas import describe, formula
from rpnkit.compiler.ir import ONE, ZERO, Apply, Block, Constant, Element, Routine, Step, Value, Variable
from rpnkit.compiler.unit import Unit
from rpnkit.numeric.arithmetic import whole_part
from rpnkit.numeric.family import family
from rpnkit.numeric.thirteen import DomainError
from rpnkit.numeric.words import DIGITS, MAX_EXPONENT, private_context
from rpnkit.ops import OPS, Op
from rpnkit.program import Address

# Every machine gets an exact result right. An inexact one has ten digits, so it is longer than its formula anyway.
_EXACT = private_context(DIGITS, ROUND_HALF_UP)
_EXACT.traps[Inexact] = True
_ON_ANY_MACHINE: dict[str, Callable[..., Decimal]] = {
    "+": _EXACT.add,
    "-": _EXACT.subtract,
    "*": _EXACT.multiply,
    "/": _EXACT.divide,
    "CHS": _EXACT.minus,
    "ABS": _EXACT.abs,
    "INT": whole_part,
    "FRAC": lambda x: _EXACT.subtract(x, whole_part(x)),
    "X^2": lambda x: _EXACT.multiply(x, x),
}
_SHORT = 5  # digits. A longer result of another key is no gain, and a long quotient may not come out even
_TWO = Constant(Decimal(2))
_NEVER_NEGATIVE, _KEEPING_SIGN = ("ABS", "X^2", "SQRT", "E^X", "PI"), ("+", "*", "/", "1/X", "INT", "FRAC")


class Scope(NamedTuple):
    """What all the functions of a source share."""

    unit: Unit
    backend: Backend
    routines: Mapping[str, Routine]
    built_in: Callable[[str], Routine | None]
    registers: dict[Address, Variable]  # one variable for each, whatever its names
    prompts: list[tuple[str, str]]  # each text that the machine cannot show, after its function's name


class Builder:
    def __init__(self, routine: Routine, scope: Scope) -> None:
        self.routine, self.scope, self.backend, self.place = routine, scope, scope.backend, routine.place
        self.guards: dict[Block, Step] = {}  # for a block that only one comparison leads to, if it holds
        self.start(Block())

    # Blocks.

    def emit(self, step: Step) -> None:
        self.block.steps.append(step)

    def go_to(self, goal: Block, then: Block | None = None) -> None:
        """End the block with a jump, and go on in `then`, or else in the goal."""
        self.block.next = goal
        self.start(then or goal)

    def start(self, block: Block) -> None:
        self.block = block
        self.routine.blocks.append(block)

    def test(self, step: Step, yes: Block, no: Block) -> None:
        self.emit(step)
        self.block.next, self.block.otherwise = yes, no
        self.start(Block())

    def compare(self, left: Value, relation: str, right: Value, yes: Block, no: Block) -> None:
        if isinstance(left, Constant) and isinstance(right, Constant):
            order = "<" if left.value < right.value else ">" if left.value > right.value else "="
            self.go_to(yes if (order != "=" if relation == "!=" else order in relation) else no, Block())
            return
        self.test(Step(OPS[f"X{relation}Y?"], self.place, (left, right)), yes, no)

    # Values.

    def held(self, value: Value) -> Variable:
        self.emit(ir.copy(variable := Variable(describe(value)), value, self.place))
        return variable

    def named(self, value: Value) -> Value:
        """The value, in a form that is cheap to use twice."""
        return self.held(value) if isinstance(value, Apply | Element) else value

    def operation(self, op: Op, *operands: Value) -> Value:
        """Its tree, simplified where that can change no digit on any machine."""
        if (op.name == "Y^X" and operands[1] == _TWO) or (op.name == "*" and operands[0] == operands[1]):
            op, operands = OPS["X^2"], operands[:1]
        numbers = [operand.value for operand in operands if isinstance(operand, Constant)]
        if len(numbers) == len(operands) and (result := _result(op, numbers, self.backend)) is not None:
            return Constant(result)
        if op.name == "X^2" and not self.backend.function("square"):
            return ir.apply("*", *operands * 2)
        if op.name in ("+", "-") and (negated := _without_sign(operands[1])):
            return ir.apply("-" if op.name == "+" else "+", operands[0], negated)
        if op.name == "+" and (negated := _without_sign(operands[0])):
            return ir.apply("-", operands[1], negated)
        if op.name == "/" and operands[0] == ONE:
            return ir.apply("1/X", operands[1])
        return Apply(op, operands)

    def call_routine(self, routine: Routine, name: str, values: Sequence[Value], wanted: int) -> Sequence[Value]:
        results = tuple(Variable(formula(Op(name), list(map(describe, values)))) for _ in range(wanted))
        self.emit(Step(ir.CALL, self.place, tuple(values), results, callee=routine))
        return results

    def built(self, name: str, *values: Value) -> Value:
        """The result of the machine's key of that name, or else of the function in `builtins.rpn`."""
        if op := self.backend.function(name):
            return self.operation(op, *values)
        routine = self.scope.built_in(name)
        assert routine
        return self.call_routine(routine, name.lstrip("_"), values, 1)[0]

    def is_not_negative(self, value: Value) -> bool:
        """Whether its formula says so, or the test that leads to this block, and nothing has set the value since."""
        if isinstance(value, Constant):
            return value >= ZERO
        if isinstance(value, Apply):
            keeps_sign = value.op.name in _KEEPING_SIGN and all(map(self.is_not_negative, value.operands))
            return keeps_sign or value.op.name in _NEVER_NEGATIVE
        test = self.guards.get(self.block)
        if not test or not ir.is_local(value) or any(value in step.results for step in self.block.steps):
            return False
        subject, limit = test.operands
        return test.op.relation in (">", ">=") and subject is value and isinstance(limit, Constant) and limit >= ZERO


def _result(op: Op, numbers: list[Decimal], backend: Backend) -> Decimal | None:
    """None if the machine has to work it out itself."""
    behaviour, function = backend.machine.behaviour, _ON_ANY_MACHINE.get(op.name)
    must_be_short = not function or op.name == "/"
    if not function and behaviour and not op.uses.reads:
        function = family(behaviour.arithmetic).functions.get(op.name)
    try:
        result = _EXACT.normalize(function(*numbers)) if function else None
    except (DecimalException, DomainError):
        return None
    if result is None or not result.is_finite() or abs(result.adjusted()) >= MAX_EXPONENT:
        return None
    return None if must_be_short and len(result.as_tuple().digits) > _SHORT else result or Decimal(0)


def _without_sign(value: Value) -> Value | None:
    if isinstance(value, Constant) and value.value < 0:
        return Constant(value.value.copy_abs())
    return value.operands[0] if isinstance(value, Apply) and value.op.name == "CHS" else None
