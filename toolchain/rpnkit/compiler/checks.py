"""The second stage: refuses routines that could give a wrong result, or that the machine could not follow."""

from collections.abc import Iterator

from rpnkit.compiler import ir
from rpnkit.compiler.backend import Backend
from rpnkit.compiler.ir import Block, Routine, Step, Variable
from rpnkit.diagnostics import Diagnostic, Error, failure, plural
from rpnkit.ops import Shape

SOLVER_LEVELS = 2  # of return, that SOLVE or INTEG takes
_DEEPEST = 64  # even on a machine where every call is copied in


def check(routines: list[Routine], backend: Backend) -> int:
    """Returns how deep their calls nest, without those of built-in routines."""
    machine, return_depth = backend.machine, backend.return_depth
    if errors := [error for routine in routines for error in (*_unset_locals(routine), *_wrong_counts(routine))]:
        raise Error(errors)
    deepest: dict[Routine, list[Step]] = {}
    for routine in routines:
        calls = _deepest_calls(routine, [], deepest)
        if return_depth and _levels(calls) > return_depth:
            chain = " calls ".join([routine.name, *(call.callee.name if call.callee else "a label" for call in calls)])
            cause = f"calls nest {_levels(calls)} deep here, and the {machine.title} can follow {return_depth}: {chain}"
            raise failure(cause, calls[-1].place.span, "write one of these functions out in its caller")
    return max(map(_levels, deepest.values()))


def check_conventions(routines: list[Routine], backend: Backend) -> None:
    """The values of a call that has not been copied in have to fit where the machine hands them over."""
    title, fix = backend.machine.title, "hand the others over in names that .register declares"
    for routine in routines:
        labels = [step for step in routine.steps() if step.verbatim]
        taken = [(len(routine.parameters), routine.place), *((len(step.operands), step.place) for step in labels)]
        given = [(len(step.operands), step.place) for step in routine.returns()]
        given += [(len(step.results), step.place) for step in labels]
        for count, place in taken:
            if count > backend.most_arguments:
                raise failure(f"a call on the {title} takes at most {backend.most_arguments} values", place.span, fix)
        for count, place in given:
            if count > backend.most_results:
                raise failure(f"a call on the {title} gives at most {backend.most_results} values", place.span, fix)


def _unset_locals(routine: Routine) -> Iterator[Diagnostic]:
    unset = ir.live_in(routine.blocks)[routine.blocks[0]].difference(routine.parameters)
    for variable in sorted((value for value in unset if isinstance(value, Variable)), key=lambda each: each.name):
        if ir.is_local(variable):
            fix = f"set it on every way to this line, or keep it between runs with .register {variable.name}"
            span = _first_read(variable, routine.blocks[0]).place.span
            yield Diagnostic("error", f"'{variable.name}' may be read here before it is set", span, fix)


def _first_read(variable: Variable, start: Block) -> Step:
    """A step that reads it, and that can be reached without setting it."""
    blocks = [start]
    for block in blocks:
        for step in block.steps:
            if variable in step.values():
                return step
            if variable in step.results:
                break
        else:
            blocks += [successor for successor in block.successors if successor not in blocks]
    raise AssertionError(f"{variable.name} is not live")


def _wrong_counts(routine: Routine) -> Iterator[Diagnostic]:
    returns = routine.returns()
    most = max(returns, key=lambda step: len(step.operands), default=None)
    for step in returns:
        if most and len(step.operands) != len(most.operands):
            gives = f"{plural(len(step.operands), 'value')} here, but {len(most.operands)} at {most.place.span}"
            yield Diagnostic(
                "error", f"'{routine.name}' ends with {gives}", step.place.span, "return as many on every way"
            )
    for call in routine.steps():
        if call.callee and call.results:
            count = max((len(step.operands) for step in call.callee.returns()), default=len(call.results))
            if count != len(call.results):
                cause = f"'{call.callee.name}' gives {plural(count, 'value')}, not {len(call.results)}"
                yield Diagnostic("error", cause, call.place.span, "take as many as its return gives")


def _deepest_calls(routine: Routine, callers: list[Routine], known: dict[Routine, list[Step]]) -> list[Step]:
    if routine not in known:
        chains: list[list[Step]] = [[]]
        for call in routine.steps():
            if call.callee in (path := [*callers, routine]):
                circle = " calls ".join(each.name for each in (*path[path.index(call.callee) :], call.callee))
                raise failure(f"a function cannot call itself: {circle}", call.place.span, "use a loop")
            if len(path) > _DEEPEST:
                raise failure(f"calls nest beyond the limit of {_DEEPEST} levels", call.place.span)
            if call.callee and not call.callee.is_built_in:
                chains.append([call, *_deepest_calls(call.callee, path, known)])
            elif call.verbatim and any(line.op.shape is Shape.CALL for line in call.verbatim.instructions):
                chains.append([call])
        known[routine] = max(chains, key=_levels)
    return known[routine]


def _levels(calls: list[Step]) -> int:
    return sum(SOLVER_LEVELS if call.callee and call.op != ir.CALL else 1 for call in calls)
