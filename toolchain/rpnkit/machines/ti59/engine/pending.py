"""Algebraic entry: operators and parentheses wait in `state.pending`, and their left operands in `state.hir`."""

from rpnkit.machines.ti59.engine.state import HIR_REGISTERS, Ti59State
from rpnkit.numeric.ti59 import arithmetic, logarithms
from rpnkit.numeric.ti59.number import Number, Operation, pack

OPEN = "("
MOST_PARENTHESES = 9

# An operator's rank and meaning.
OPERATORS: dict[str, tuple[int, Operation]] = {
    "+": (1, arithmetic.add),
    "-": (1, arithmetic.subtract),
    "*": (2, arithmetic.multiply),
    "/": (2, arithmetic.divide),
    "Y^X": (3, logarithms.power),
    "INV Y^X": (3, logarithms.root),
}
_DIRECT = {"-": "+", "/": "*", "INV Y^X": "Y^X"}


def take(state: Ti59State, key: str) -> None:
    """An operator, a parenthesis or =. These end the entry themselves, to see if an operand came first."""
    if key in OPERATORS:
        _push_operator(state, key)
    elif key == OPEN:
        _open_parenthesis(state)
    else:
        _close(state, everything=key == "=")
    state.check_display()


def _push_operator(state: Ti59State, operator: str) -> None:
    if state.awaits_operand:
        state.error, state.sign_turned = True, False
        return
    state.settle()
    level = _complete(state, OPERATORS[operator][0])
    if level < HIR_REGISTERS:
        state.hold_operand(level)
        state.pending.append(operator)
        state.awaits_operand = True
    else:
        state.error = True


def _open_parenthesis(state: Ti59State) -> None:
    state.settle()
    state.awaits_operand = True
    if state.pending.count(OPEN) < MOST_PARENTHESES:
        state.pending.append(OPEN)
    else:
        state.error = True


def _close(state: Ti59State, everything: bool) -> None:
    """Without an operand, that is an error, and the last operator and later parentheses are dropped."""
    if state.awaits_operand and (places := _operator_places(state)):
        state.error = True
        del state.pending[places[-1] :]
    state.settle()
    if everything and OPEN in state.pending:
        state.pending = [operator for operator in state.pending if operator != OPEN]
    _complete(state, 0)
    del state.pending[-1:]  # the parenthesis, if one was open


def _complete(state: Ti59State, rank: int) -> int:
    """Carry out what waits inside the innermost parenthesis, down to that rank. Returns how many still wait."""
    pending = state.pending
    level = len(pending) - pending.count(OPEN)
    while pending and pending[-1] != OPEN and OPERATORS[pending[-1]][0] >= rank:
        level -= 1
        state.operate(OPERATORS[pending.pop()][1], level)
    return level


def overwrite_operand(state: Ti59State, level: int, x: Number) -> None:
    """A bit in the operand's word marks the inverse operators, so one that waits there becomes the direct one."""
    state.hir[level] = pack(x)
    for at in _operator_places(state)[level : level + 1]:
        state.pending[at] = _DIRECT.get(state.pending[at], state.pending[at])


def _operator_places(state: Ti59State) -> list[int]:
    return [at for at, operator in enumerate(state.pending) if operator != OPEN]
