"""The fourth stage: copies routines into their callers, and simplifies what results."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from graphlib import TopologicalSorter

from rpnkit.compiler import ir
from rpnkit.compiler.backend import Backend, Plan
from rpnkit.compiler.ir import Block, Constant, Routine, Step, Value, Variable
from rpnkit.compiler.simplify import coalesce, simplify
from rpnkit.diagnostics import failure

_LONG = ("_mod", "_rest", "_rest_by_halves", "fact")
_MOST_BLOCKS = 3000  # far more than any machine holds


def callees_first(routines: list[Routine]) -> list[Routine]:
    """These routines and the built-in ones that they need, each after all that it calls."""
    calls: dict[Routine, list[Routine]] = {}
    for routine in (waiting := list(routines)):
        if routine not in calls:
            calls[routine] = [step.callee for step in routine.steps() if step.callee]
            waiting += calls[routine]
    return list(TopologicalSorter(calls).static_order())


def worth_calling(routines: list[Routine]) -> list[Routine]:
    """The long built-in routines that are used several times."""
    uses = Counter(step.callee for routine in routines for step in routine.steps() if step.callee)
    return [each for each, count in uses.items() if each.is_built_in and each.name in _LONG and count > 1]


def inline(routines: list[Routine], backend: Backend, plan: Plan) -> list[Routine]:
    """The routines that remain, the entries first. One is copied if it is built in or has only one caller."""
    ordered, entries = callees_first(routines), backend.unit.entries
    called = worth_calling(routines) if plan.calls_built_ins else []
    always = plan.copies_calls or not backend.return_depth
    uses = Counter(step.callee for routine in ordered for step in routine.steps())
    for routine in ordered:
        stays = [] if routine.is_built_in else called
        for block in routine.blocks:  # the list grows as calls are copied in
            for at, step in enumerate(block.steps):
                callee = step.callee if step.op == ir.CALL and step.callee not in stays else None
                if callee and (callee.is_built_in or always or _is_worth_copying(callee, uses[callee], entries)):
                    _copy_in(routine, block, at, backend.index)
                    break
        coalesce(routine, backend.index)
        simplify(routine)
    for routine in called:
        _place_at_first_call(routine, routines)
    return _still_needed([*routines, *called], entries)


def _still_needed(routines: list[Routine], entries: Collection[str]) -> list[Routine]:
    own = {routine.name: routine for routine in routines if not routine.is_built_in}
    kept = callees_first(first := [own[name] for name in entries])
    return first + [routine for routine in routines if routine in kept and routine not in first]


def _place_at_first_call(built_in: Routine, callers: list[Routine]) -> None:
    """The source has no other line for it."""
    built_in.place = next(step.place for each in callers for step in each.steps() if step.callee is built_in)
    for block in built_in.blocks:
        block.steps = [step._replace(place=built_in.place) for step in block.steps]


def _is_worth_copying(routine: Routine, uses: int, entries: Collection[str]) -> bool:
    """An `asm` block may hold a return, which has to stay the routine's own."""
    return uses == 1 and routine.name not in entries and not any(step.verbatim for step in routine.steps())


def _copy_in(caller: Routine, block: Block, at: int, index: Variable | None) -> None:
    call = block.steps[at]
    assert call.callee
    if len(caller.blocks) > _MOST_BLOCKS:
        raise failure(f"with its calls written out, '{caller.name}' is far too long", call.place.span)
    renamed = _fresh_locals(call.callee, index)
    after = Block(block.steps[at + 1 :], block.next, block.otherwise)
    block.steps[at:] = _pass_arguments(call, call.callee, renamed)
    copies = {original: Block() for original in call.callee.blocks}
    for original, new in copies.items():
        new.steps = [step.rewritten(renamed.get) for step in original.steps]
        if call.callee.is_built_in:
            new.steps = [step._replace(place=call.place) for step in new.steps]
        new.lead_to([copies[successor] for successor in original.successors] or [after])
        if not original.successors:
            end = new.steps.pop()
            new.steps += [ir.copy(*pair, end.place) for pair in zip(call.results, end.operands, strict=False)]
    block.lead_to([copies[call.callee.blocks[0]]])
    position = caller.blocks.index(block) + 1
    caller.blocks[position:position] = [*copies.values(), after]


def _fresh_locals(routine: Routine, index: Variable | None) -> dict[Value, Value]:
    """A new variable for each local, so that this copy of the routine shares none with another."""
    values = {value for step in routine.steps() for value in (*step.values(), *step.results)} - {index}
    return {each: replace(each) for each in values if isinstance(each, Variable) and ir.is_local(each)}


def _pass_arguments(call: Step, callee: Routine, renamed: dict[Value, Value]) -> list[Step]:
    """The steps that set the parameters. An argument that nothing can change stands for its parameter instead."""
    assigned, steps = {result for step in callee.steps() for result in step.results}, []
    for parameter, argument in zip(callee.parameters, call.operands, strict=True):
        steady = (Constant, Variable) if callee.is_built_in else Constant
        if (ir.is_local(argument) or isinstance(argument, steady)) and parameter not in assigned:
            renamed[parameter] = argument
        else:
            variable = renamed[parameter] = replace(parameter)
            steps.append(ir.copy(variable, argument, call.place))
    return steps
