"""Adds blocks, steps and operations to a routine. It knows nothing of the syntax tree."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rpnkit.compiler import ir
from rpnkit.compiler.backend import Backend
from rpnkit.compiler.folding import folded
from rpnkit.compiler.formulas import describe, formula
from rpnkit.compiler.ir import ZERO, Apply, Block, Constant, Element, Routine, Step, Value, Variable
from rpnkit.compiler.unit import Unit
from rpnkit.ops import OPS, Op
from rpnkit.program import Address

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
        return folded(op, operands, self.backend)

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
