"""Turns each formula into steps of one operation, whose operands are constants, variables and elements.

The side that needs more of the stack comes first, and a result that is still known is used again.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from rpnkit.compiler import ir
from rpnkit.compiler.backend import Backend
from rpnkit.compiler.formulas import describe
from rpnkit.compiler.ir import ZERO, Apply, Block, Constant, Element, Routine, Step, Target, Value, Variable
from rpnkit.ops import OPS, UNTOUCHED, Op

EARLY = Op("early", stack=UNTOUCHED)  # its operand may be pushed now, to lie under the result that comes next
COMMUTATIVE = ("+", "*")
_SAFE_EXPONENT = 50  # of a constant that can be subtracted without overflow or underflow

Known = dict[Value, Value]  # a formula of simple operands -> the variable that holds it


def flatten(routine: Routine, backend: Backend, reuses_results: bool, is_long: Callable[[Constant], bool]) -> None:
    """A constant that `is_long` is keyed once and recalled, like any other result."""
    arrivals = ir.predecessors(routine.blocks)
    constants = Counter(value for step in routine.steps() for value in step.values() if isinstance(value, Constant))
    kept = {each for each, uses in constants.items() if uses > 1 and is_long(each)}
    known: dict[Block, Known] = {}
    for block in routine.blocks:
        first, *others = [known.get(each, {}) for each in arrivals[block]] or [{}]
        inherited = {key: holder for key, holder in first.items() if all(each.get(key) == holder for each in others)}
        flattener = _Flattener(backend, inherited, kept, reuses_results)
        for step in _with_constants_late(block):
            flattener.statement(step)
        block.steps, known[block] = flattener.steps, flattener.known


def _with_constants_late(block: Block) -> list[Step]:
    """The steps, with each local set to its constant just before it is needed, so as not to crowd the stack."""
    steps: list[Step] = []
    put_off: list[Step] = []
    for step in block.steps:
        needed = {*step.values(), *step.results}
        due = [each for each in put_off if each.results[0] in needed or step.op.may_skip or step.op == ir.RETURN]
        put_off = [each for each in put_off if each not in due]
        steps += due
        (put_off if ir.sets_constant(step) else steps).append(step)
    return steps + put_off


class _Flattener:
    def __init__(self, backend: Backend, known: Known, kept: set[Constant], reuses_results: bool) -> None:
        self.backend, self.known, self.kept, self.reuses_results = backend, known, kept, reuses_results
        self.steps: list[Step] = []

    def statement(self, step: Step) -> None:
        self.place = step.place
        if step.op == ir.COPY:
            self.assign(step.results[0], step.operands[0])
        else:
            self.emit(step._replace(operands=self.simple_operands(self.testable(step), step.op.may_skip)))

    def testable(self, step: Step) -> tuple[Value, ...]:
        """The operands. On a machine without X=Y?, the difference from a constant is compared with zero."""
        if step.op.relation in ("=", "!=") and not self.backend.has(OPS["X=Y?"]):
            for value, other in (step.operands, step.operands[::-1]):
                if isinstance(other, Constant) and other.value and abs(other.value.adjusted()) < _SAFE_EXPONENT:
                    return ir.apply("-", value, other), ZERO
        return step.operands

    def emit(self, step: Step) -> None:
        self.steps.append(step)
        if step.runs_other_code:
            self.known.clear()
        for key, holder in list(self.known.items()):
            if any(ir.disturbs(target, key) or ir.disturbs(target, holder) for target in step.results):
                del self.known[key]

    def assign(self, target: Target, value: Value) -> None:
        if not isinstance(target, Element):
            self.compute(value, target)
        elif self.is_index_taken:
            value, address = self.simple_operands((value, target.address))
            if value is self.backend.index:
                self.emit(ir.copy(held := Variable(describe(value)), value, self.place))
                value = held
            self.borrowing_index(address, lambda element: ir.copy(element, value, self.place))
        elif isinstance(value, Apply) and value.op.name in ("+", "-", "*", "/") and value.operands[0] == target:
            change = self.away_from_index(self.simple(value.operands[1]))
            element = self.pointed_at(target)
            self.emit(Step(value.op, self.place, (element, change), (element,)))
        elif _has_element(value):
            value = self.away_from_index(self.simple(value))
            self.emit(ir.copy(self.pointed_at(target), value, self.place))
        else:
            self.compute(value, self.pointed_at(target))

    def compute(self, value: Value, target: Target | None = None) -> Value:
        """A variable that holds the value: the target, if there is one."""
        if isinstance(value, Apply):
            value = Apply(value.op, self.simple_operands(value.operands, value.op.name in COMMUTATIVE))
        elif target:
            value = self.simple(value)
        if (holder := self.holder_of(value)) and not target:
            return holder
        result = target or Variable(describe(value))
        if isinstance(value, Apply) and not holder:
            self.emit(Step(value.op, self.place, value.operands, (result,)))
        else:
            self.emit(ir.copy(result, holder or value, self.place))
        if (isinstance(value, Apply) and value.operands) or (isinstance(value, Constant) and not target):
            self.remember(value, result)
        return result

    def holder_of(self, value: Value) -> Value | None:
        if isinstance(value, Apply) and value.op.name in COMMUTATIVE and value not in self.known:
            value = Apply(value.op, value.operands[::-1])
        return self.known.get(value) if isinstance(value, Apply | Constant) else None

    def remember(self, value: Value, holder: Target) -> None:
        is_steady = isinstance(holder, Variable) and holder is not self.backend.index
        if self.reuses_results and is_steady and not ir.disturbs(holder, value):
            self.known[value] = holder

    def simple(self, value: Value) -> Value:
        if isinstance(value, Element) and self.is_index_taken:
            result = Variable(value.name)
            self.borrowing_index(self.simple(value.address), lambda element: ir.copy(result, element, self.place))
            return result
        if isinstance(value, Element):
            return self.pointed_at(value)
        return self.compute(value) if isinstance(value, Apply) or value in self.kept else value

    def simple_operands(self, values: Sequence[Value], in_any_order: bool = False) -> tuple[Value, ...]:
        order = list(range(len(values)))
        if len(values) == 2 and _levels(values[1]) > _levels(values[0]) > 0:
            order.reverse()
        simple = list(values)
        for done, at in enumerate(order, 1):
            later = [values[other] for other in order[done:]]
            simple[at] = self.simple(values[at])
            if any(map(_has_element, later)):
                simple[at] = self.away_from_index(simple[at])
            elif not in_any_order and not isinstance(values[at], Apply) and any(map(_levels, later)):
                self.steps.append(Step(EARLY, self.place, (simple[at],)))
        return tuple(simple)

    # Elements.

    @property
    def is_index_taken(self) -> bool:
        return self.backend.index is not None and not ir.is_local(self.backend.index)

    def pointed_at(self, element: Element) -> Element:
        """The same element, by way of a register that can choose it."""
        index, address = self.backend.index, self.simple(element.address)
        if not index and isinstance(address, Variable):
            return element._replace(address=address)
        pointer = index or Variable(describe(address))
        if address is not pointer and self.known.get(pointer) != address:
            self.emit(ir.copy(pointer, address, self.place))
            if not isinstance(address, Element):
                self.known[pointer] = address
        return element._replace(address=pointer)

    def away_from_index(self, value: Value) -> Value:
        """The value, safe from a change of the index register."""
        return self.compute(value) if isinstance(value, Element) and self.backend.index else value

    def borrowing_index(self, address: Value, access: Callable[[Element], Step]) -> None:
        """Reach an element although the source keeps a value of its own in the index register."""
        index, saved = self.backend.index, Variable("saved")
        assert index
        for step in (ir.copy(saved, index, self.place), ir.copy(index, address, self.place)):
            self.emit(step)
        self.emit(access(Element(index, "(i)")))
        self.emit(ir.copy(index, saved, self.place))


def _has_element(value: Value) -> bool:
    return any(isinstance(part, Element) for part in ir.parts(value))


def _levels(value: Value) -> int:
    """How many levels of the stack it takes to work out (Sethi and Ullman's number); none if it is only pushed."""
    if isinstance(value, Element):
        return 1
    if not isinstance(value, Apply):
        return 0
    needs = sorted((max(1, _levels(operand)) for operand in value.operands), reverse=True)
    return max((need + below for below, need in enumerate(needs)), default=1)
