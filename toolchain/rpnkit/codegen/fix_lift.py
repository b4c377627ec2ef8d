"""Adds the lines that make the target's stack lift and digit entry give what the graph means.

A push whose stack lift is in doubt gets an ENTER before it. It then overwrites the copy, whatever came before.
"""

from itertools import product

from rpnkit.codegen import lift
from rpnkit.codegen.context import Context, behaviour_of
from rpnkit.codegen.graph import Node
from rpnkit.codegen.lift import LiftState
from rpnkit.codegen.linearise import Code, CodeLine, is_guarded, jump, label, opposite, positions, tidy
from rpnkit.codegen.virtual import register_of, rolled
from rpnkit.dataflow import reach
from rpnkit.ops import OPS, STACK, Shape
from rpnkit.target.machine import Machine

_SWAP_TWICE = [CodeLine(OPS["X<>Y"])] * 2  # ends a number and enables stack lift, and does nothing else
_SEES_MINUS_ZERO = ("X<0?", "X>=0?", "SQRT")


def fix_lift(code: Code, context: Context) -> tuple[Code, list[int]]:
    """The corrected code, and the lines of the stops that ought to leave stack lift disabled but cannot."""
    machine = context.target
    code = tidy(_use_disabled_lift(code, machine), machine)
    while True:
        states = states_at(code, machine)
        fixes = {at: fixed for at in range(len(code)) if (fixed := _fixed_lines(code, at, states[at], context))}
        if not fixes:
            break
        for at in sorted(fixes, reverse=True):
            if at + 1 not in fixes:  # that may have changed this line too
                _replace_line(code, at, fixes[at], machine)
    stops = [(line, arriving) for line, arriving in zip(code, states, strict=True) if line.op.shape is Shape.STOP]
    return code, sorted(
        {
            line.node.line
            for line, arriving in stops
            if not line.node.lift and _lifts_after(line, arriving, machine) - {False}
        }
    )


def states_at(code: Code, machine: Machine) -> list[set[LiftState]]:
    """The states in which each line can be reached."""
    where, resumed = positions(code), lift.on_resuming(machine)

    def successors(point: tuple[int, LiftState]) -> list[tuple[int, LiftState]]:
        at, state = point
        line = code[at]
        goals = [where[line.goal]] if line.goal and not line.is_label else []
        goals += [] if line.final else range(at + 1, min(at + 2 + line.op.may_skip, len(code)))
        return list(product(goals, _left_by(line, state, machine)))

    entries = [(at, resumed._replace(open=False)) for at, line in enumerate(code) if line.is_label and line.operand]
    states: list[set[LiftState]] = [set() for _ in code]
    for at, state in reach([(0, resumed), *entries] if code else [], successors):
        states[at].add(state)
    return states


def _left_by(line: CodeLine, state: LiftState, machine: Machine) -> list[LiftState]:
    if line.is_label and not machine.labels:
        return [state]
    if line.keys:
        return [LiftState(open=line.keys[0].op.shape is Shape.DIGIT)]
    if line.op.shape in (Shape.STOP, Shape.RETURN):
        return [lift.on_resuming(machine)]
    if line.op.name == "NOP" and machine.labels:
        return [LiftState()]
    left = lift.after(state, line.op, line.operand, machine)
    if line.op.shape is Shape.SIGN and behaviour_of(machine).sign_of_zero_leaves_lift and state.lift is False:
        return [left, left._replace(lift=False)]
    return [left]


def _lifts_after(line: CodeLine, arriving: set[LiftState], machine: Machine) -> set[bool | None]:
    return {lift.after(state, line.op, line.operand, machine).lift for state in arriving}


def _use_disabled_lift(code: Code, machine: Machine) -> Code:
    """Remove each RDN before a push that would overwrite X anyway."""
    code, states = list(code), states_at(code, machine)
    for at in reversed(range(len(code) - 1)):
        disabled = {state.lift for state in states[at]} == {False}
        if code[at].op.name == "RDN" and lift.pushes(code[at + 1].op) and disabled and not is_guarded(code, at):
            code[at : at + 2] = [code[at + 1]._replace(lifts=False, operand=rolled(code[at + 1].operand, -1))]
    return code


def _fixed_lines(code: Code, at: int, arriving: set[LiftState], context: Context) -> Code:
    """The lines that must replace this one; empty if it is right as it is."""
    line, machine = code[at], context.target
    node, lifts = line.node, {state.lift for state in arriving}
    # On another machine the keys are translated too, and they see to the lift that the user leaves.
    doubtful = False in lifts or (None in lifts and context.same_machine and not node.keyed)
    runs_on = any(state.open for state in arriving) and not (node.joins and context.same_machine)
    if lift.pushes(line.op):
        return _fixed_push(line, lifts, doubtful, runs_on)
    if (line.keys or [line])[0].op.shape in (Shape.SIGN, Shape.DIGIT) and runs_on:
        return [*_SWAP_TWICE, line]
    if line.op.shape is Shape.STOP and node.lift and False in _lifts_after(line, arriving, machine):
        return [*_SWAP_TWICE, line]
    if _follows_minus_zero(code, at, machine):
        return [CodeLine(OPS["NOP"]), line]
    if context.same_machine and lift.may_heed_lift(line.op):
        _require_same_state(line, arriving, context)
        return [*_SWAP_TWICE, line] if node.lift and doubtful else []
    return []


def _fixed_push(line: CodeLine, lifts: set[bool | None], doubtful: bool, runs_on: bool) -> Code:
    if not line.lifts:
        lifting = line._replace(lifts=True, operand=rolled(line.operand, 1))
        return [CodeLine(OPS["RDN"]), lifting] if lifts - {False} else []
    if register_of(line.operand) in STACK:
        return [*_SWAP_TWICE, line] if doubtful else []
    return [CodeLine(OPS["ENTER"]), line._replace(lifts=False)] if doubtful or (line.keys and runs_on) else []


def _follows_minus_zero(code: Code, at: int, machine: Machine) -> bool:
    after_sign = at > 0 and code[at - 1].op.shape is Shape.SIGN
    return after_sign and code[at].op.name in _SEES_MINUS_ZERO and behaviour_of(machine).entry.signed_zero


def _require_same_state(line: CodeLine, arriving: set[LiftState], context: Context) -> None:
    """Refuse an op that needs disabled lift or an armed financial key and no longer gets it."""
    financial = line.op.name in lift.financial_registers(context.target)
    for state in arriving:
        if (state.armed and financial) != line.node.armed or (not line.node.lift and state.lift is not False):
            raise context.refusal("it depends on the line before it", line.node.line)


def _replace_line(code: Code, at: int, lines: Code, machine: Machine) -> None:
    """Replace a line by several. Under a test, which skips only one line, that takes jumps."""
    if not is_guarded(code, at):
        code[at : at + 1] = lines
        return
    inside, beyond = Node(), Node()
    if not is_guarded(code, at - 1) and (negated := opposite(code[at - 1], machine)):
        code[at - 1 : at + 1] = [negated, jump(beyond), *lines, label(beyond)]
    else:
        code[at : at + 1] = [jump(inside), jump(beyond), label(inside), *lines, label(beyond)]
