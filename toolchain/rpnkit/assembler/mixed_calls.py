"""Checks the calls between functions and plain lines, which the compiler cannot follow, once all are linked."""

from collections.abc import Iterator, Mapping
from itertools import chain

from rpnkit.assembler.expansion import DeclaredFunction
from rpnkit.assembler.flow import Flow
from rpnkit.assembler.statements import Complaints, Site
from rpnkit.compiler.backend import returns_of
from rpnkit.compiler.checks import SOLVER_LEVELS
from rpnkit.dataflow import reach
from rpnkit.ops import Shape, Use, writing
from rpnkit.syntax.tree import lines_in

_CLEARS = writing(Use.ANY_REGISTER)

Fault = tuple[Site, str, str]  # the place, the cause and the fix
Calls = Mapping[int, set[int]]  # for each call, all the calls that may follow before it returns


def check_mixed_calls(flow: Flow, functions: Mapping[str, DeclaredFunction], complaints: Complaints) -> None:
    """Refuse plain lines that would lose a function's returns or locals. One fault brings others, so tell only one."""
    inner = {call: flow.body(call).intersection(flow.calls) for call in flow.calls}
    below = {call: set(reach(inner[call], inner.__getitem__)) for call in flow.calls}
    if fault := next(chain(_lost_locals(flow, below), _lost_returns(flow, below, functions)), None):
        complaints.error(*fault)


def _lost_locals(flow: Flow, below: Calls) -> Iterator[Fault]:
    for at, statement in enumerate(flow.statements):
        calls = {at, *below[at]} if at in below else ()
        for each in sorted({at}.union(*map(flow.body, calls))) if statement.keeps else ():
            if (line := flow.lines[each]).op.uses == _CLEARS:
                names = ", ".join(statement.keeps)
                cause = f"{flow.machine.code.spell(line)} would clear {names}, which the function still needs"
                yield statement.site, cause, "clear the registers before the function sets its locals"


def _lost_returns(flow: Flow, below: Calls, functions: Mapping[str, DeclaredFunction]) -> Iterator[Fault]:
    """Recursion among plain lines alone is their writer's business, so it is left out."""
    by_line = {line.source.span: name for name, each in functions.items() for line in lines_in([each.block])}
    owners = [by_line.get(statement.site.span) for statement in flow.statements]
    entered = {call: next(filter(None, (owners[at] for at in sorted(flow.body(call)))), None) for call in below}
    levels, most = dict[int, int](), returns_of(flow.machine)
    for call in sorted(below, key=lambda call: len(below[call] | {call})):
        site = flow.statements[call].site
        if call in below[call] and entered[call]:
            yield site, f"'{entered[call]}' calls itself by way of plain lines", "use a loop"
        own = 1 if flow.lines[call].op.shape is Shape.CALL else SOLVER_LEVELS
        levels[call] = own + max((levels[at] for at in below[call] if call not in below[at]), default=0)
        if levels[call] > most and (owners[call] or any(map(entered.get, (call, *below[call])))):
            cause = f"calls nest {levels[call]} deep here, and the {flow.machine.title} can follow {most}"
            yield site, cause, "write one of the subroutines or functions out in its caller"
