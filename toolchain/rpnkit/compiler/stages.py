"""The compiler's stages in their order. It runs them for each plan that is worth trying, and keeps the shortest."""

from collections import Counter
from collections.abc import Hashable, Iterator
from decimal import ROUND_HALF_UP, localcontext
from itertools import chain

from rpnkit.compiler import ir
from rpnkit.compiler.backend import SUBROUTINES_HOPE, Backend, Plan
from rpnkit.compiler.checks import check, check_conventions
from rpnkit.compiler.graph import FarTooLong
from rpnkit.compiler.inlining import callees_first, inline, worth_calling
from rpnkit.compiler.ir import Routine
from rpnkit.compiler.loops import improve_loops, may_count
from rpnkit.compiler.lowering import lower
from rpnkit.compiler.stack.backend import StackBackend
from rpnkit.compiler.unit import Compiled, Unit
from rpnkit.diagnostics import Error, Postponed, Span, failure
from rpnkit.numeric.words import private_context
from rpnkit.syntax.tree import Compound, expressions_in, lines_in

_KEPT = 16
_DIGITS = 28  # enough for the product of two constants
_SMALL, _HUGE = 60, 400  # steps: up to the first, every plan is tried, and beyond the second only one
_HOPE = 1.25  # times the room that there is. Without new subroutines, another plan saves less than that
_MOST_PARTS = 10_000  # of formulas and statements: several times what any machine holds
_recent: dict[Hashable, tuple[Compiled, list[Span]]] = {}  # the oldest first


def compile_functions(unit: Unit, hurried: bool) -> Compiled:
    """The shortest lines that were found, even if they do not fit. Raises `Error` for any other fault.

    The last few results are kept, so that an editor need not wait for functions that have only moved.
    """
    lines = [line.source for line in lines_in(unit.functions)]
    spans = [line.span for line in lines]
    settled = unit._asdict() | {"machine": None, "functions": None, "asm": list(unit.asm.values())}
    key = (unit.machine.name, *(line.text for line in lines), repr(settled))
    with localcontext(private_context(_DIGITS, ROUND_HALF_UP)):  # the caller's may be any
        compiled, earlier = _recent[key] = _recent.pop(key) if key in _recent else (_compile(unit, hurried), spans)
    if len(_recent) > _KEPT:
        del _recent[next(iter(_recent))]
    moved = dict(zip(earlier, spans, strict=True))
    places = {line.place: line.place._replace(span=moved[line.place.span]) for line in compiled.lines}
    return compiled._replace(lines=[line._replace(place=places[line.place]) for line in compiled.lines])


def _compile(unit: Unit, hurried: bool) -> Compiled:
    def rank(compiled: Compiled) -> tuple[bool, int]:
        return bool(compiled.excess(unit)), compiled.size + len(compiled.lines)

    own = unit.machine.part("compiler")
    backend: Backend = own.BACKEND(unit) if own else StackBackend(unit)
    _check_length(unit)
    routines, prompts = lower(unit, backend)
    depth = check(routines, backend)
    if hurried and sum(1 for routine in routines for _ in routine.steps()) > _SMALL:
        raise Postponed
    found: list[Compiled] = []
    errors: list[Error] = []
    for number, (plan, hope) in enumerate(list(_plans(routines, backend, depth))):
        best = min(found, key=rank, default=None)
        if hope is not None and best and not (best.excess(unit) and best.size < hope * unit.room):
            continue
        try:
            found.append(_run(lower(unit, backend)[0] if number else routines, backend, plan))
        except Error as error:
            errors.append(error)
            if isinstance(error, FarTooLong):
                break
    if not found:
        raise errors[0]
    return min(found, key=rank)._replace(prompts=prompts)


def _check_length(unit: Unit) -> None:
    def parts(function: Compound) -> int:
        return sum(1 for _ in chain(lines_in(function.body), expressions_in(function.body)))

    if sum(map(parts, unit.functions)) > _MOST_PARTS:
        cause = f"the functions are far too long: they have over {_MOST_PARTS:,} statements, names and operators"
        raise failure(cause, max(unit.functions, key=parts).line.source.span, "this one is the largest")


def _run(routines: list[Routine], backend: Backend, plan: Plan) -> Compiled:
    for routine in callees_first(routines):
        improve_loops(routine, backend, plan.counted_loops)
    routines = inline(routines, backend, plan)
    check_conventions(routines, backend)
    return backend.generate(routines, plan)


def _plans(routines: list[Routine], backend: Backend, depth: int) -> Iterator[tuple[Plan, float | None]]:
    """The likeliest first. One with a number is tried only if the program needs more room, but not so many times."""
    steps = [step for routine in routines for step in routine.steps()]
    is_large, has_plain_lines = len(steps) > _SMALL, any(step.verbatim for step in steps)
    # Beside plain lines, the depth of calls is not known yet.
    may_call = bool(backend.return_depth) and not (backend.unit.is_called or has_plain_lines)
    others = _other_plans(routines, backend, may_call and depth < backend.return_depth, may_copy=not has_plain_lines)
    if may_call and is_large:
        yield Plan(makes_subroutines=None), None
        yield Plan(), 0  # in case the labels ran out
    else:
        yield from ((plan, None) for plan in (Plan(), *others * (not is_large)))
    if len(steps) <= _HUGE:
        yield from [(Plan(makes_subroutines=True), SUBROUTINES_HOPE if is_large else 2)] * may_call
        for plan in (*others * is_large, Plan(reuses_results=False)):
            yield plan, 2 if plan.calls_built_ins else _HOPE


def _other_plans(routines: list[Routine], backend: Backend, may_call: bool, may_copy: bool) -> list[Plan]:
    """Those that may give other lines for these routines."""
    plans = [Plan(counted_loops=False)] * any(may_count(routine, backend) for routine in routines)
    if may_call and worth_calling(routines):
        plans += [plan._replace(calls_built_ins=True) for plan in (Plan(), *plans)]
    calls = [step.callee for routine in routines for step in routine.steps() if step.op == ir.CALL]
    is_shared = any(each and not each.is_built_in and count > 1 for each, count in Counter(calls).items())
    return plans + [Plan(copies_calls=True)] * bool(is_shared and may_copy and backend.return_depth)
