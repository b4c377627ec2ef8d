"""The third stage: a `for` loop uses DSE, ISG or DSZ where that makes the same passes for every input.

Its counter also moves into the index register, if the body reaches elements by that counter alone.
"""

from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from rpnkit.compiler import ir
from rpnkit.compiler.backend import Backend
from rpnkit.compiler.ir import ZERO, Apply, Constant, Element, Loop, Routine, Step, Value, Variable
from rpnkit.ops import OPS, Op

# A control number is iiiii.fffcc: the counter, the limit and the step.
_LARGEST_COUNTER, _LARGEST_LIMIT, _LARGEST_STEP = 99_999, 999, 99


class _Counting(NamedTuple):
    op: Op
    start: Value  # of the register that the op counts
    function: str = ""  # that turns the register into the loop's variable; an index needs none
    may_be_empty: bool = False  # then ISG comes before each pass, and the others need a test before the first


def improve_loops(routine: Routine, backend: Backend, counted: bool) -> None:
    """The routines that it calls must have been through this."""
    live = ir.live_in(routine.blocks) if routine.loops else {}
    for loop in routine.loops:
        body = list(ir.steps_in(block for block in loop.blocks[2:-1] if block in live))
        is_private = ir.is_local(loop.variable) and loop.variable not in live.get(loop.exit, ())
        if loop.blocks[-1] in live and is_private and not any(loop.variable in step.results for step in body):
            _improve(loop, body, backend, counted)
    routine.drop_unreachable()


def may_count(routine: Routine, backend: Backend) -> bool:
    """Whether the machine may be able to count one of its loops."""
    return any(backend.can_count(way.op, True) for loop in routine.loops for way in _countings(loop, is_read=False))


def _improve(loop: Loop, body: list[Step], backend: Backend, counted: bool) -> None:
    addresses = {element.address for step in body for element in _elements(step)}
    index = backend.index if backend.index and ir.is_local(backend.index) else None
    if addresses - {loop.variable} or any(_may_change(index, step) for step in body):
        index = None
    ways = _countings(loop, any(loop.variable in step.values() for step in body)) if counted else []
    if way := next((way for way in ways if backend.can_count(way.op, with_index=bool(index))), None):
        needs_index = addresses or not backend.can_count(way.op, with_index=False)
        _count(loop, way, index if index and needs_index else replace(loop.variable))
    elif index and addresses:
        ir.rewrite(loop.blocks, lambda value: index if value is loop.variable else None)


def _elements(step: Step) -> list[Element]:
    return [value for value in (*step.values(), *step.results) if isinstance(value, Element)]


def _may_change(index: Variable | None, step: Step) -> bool:
    if step.callee:
        return any(_elements(each) or _may_change(index, each) for each in step.callee.steps())
    return step.runs_other_code or index in step.results


def _countings(loop: Loop, is_read: bool) -> list[_Counting]:
    """The ways to count the loop, the shortest first."""
    first, last, step = (ir.whole_number(value) for value in (loop.first, loop.last, Constant(loop.step)))
    if first is not None and last is not None and step and max(abs(first), abs(last)) <= _LARGEST_COUNTER:
        return _between_constants(first, last, step, is_read)
    # From 1 up to n, and from n down to 1, there are int(n) passes.
    n = loop.last if (first, step) == (1, 1) else loop.first if (last, step) == (1, -1) else None
    is_whole = isinstance(n, Apply) and n.op.name == "INT"
    if n is None or isinstance(n, Constant) or (is_read and not (is_whole and step == -1)):
        return []
    passes = n if is_whole else ir.apply("INT", n)
    upwards = _Counting(OPS["ISG"], ir.apply("CHS", passes), may_be_empty=True)
    return [upwards] * (not is_read) + _down_to_zero(passes, may_be_empty=True)


def _between_constants(first: int, last: int, step: int, is_read: bool) -> list[_Counting]:
    if not (passes := len(range(first, last + (1 if step > 0 else -1), step))):
        return []
    if not is_read or (last, step) == (1, -1):
        return _down_to_zero(Constant(Decimal(passes)))
    if (last, step) == (0, -1):
        return [_Counting(OPS["ISG"], Constant(Decimal(-first)), "ABS")]
    limit = last if step > 0 else last - 1  # DSE stops at its limit, and ISG beyond it
    if first < 0 or not 0 <= limit <= _LARGEST_LIMIT or abs(step) > _LARGEST_STEP:
        return []
    control = Decimal(f"{first}.{limit:03}{abs(step) if abs(step) > 1 else 0:02}")
    return [_Counting(OPS["ISG" if step > 0 else "DSE"], Constant(control), "INT")]


def _down_to_zero(start: Value, may_be_empty: bool = False) -> list[_Counting]:
    return [_Counting(OPS[name], start, may_be_empty=may_be_empty) for name in ("DSE", "DSZ")]


def _count(loop: Loop, way: _Counting, counter: Variable) -> None:
    def in_terms_of_counter(value: Value) -> Value | None:
        if isinstance(value, Element) and value.address is loop.variable:
            return value._replace(address=counter)  # a machine ignores the sign and the fraction of an index
        if value is loop.variable:
            return ir.apply(way.function, counter) if way.function else counter
        return None

    setup, top, *body, bottom = loop.blocks
    ir.rewrite(body, in_terms_of_counter)
    if way.function and counter.owner:
        counter.name, counter.owner = f"{counter.name}_count", ""
    setup.steps = [ir.copy(counter, way.start, loop.place)]
    count = Step(way.op, loop.place, (counter,), (counter,))
    if way.may_be_empty and way.op.name == "ISG":
        top.steps, bottom.steps = [count], []
    else:
        top.steps = [Step(OPS["X>Y?"], loop.place, (counter, ZERO))] * way.may_be_empty
        bottom.steps, bottom.next = [count], body[0]
    top.otherwise, bottom.otherwise = (loop.exit if block.steps else None for block in (top, bottom))
