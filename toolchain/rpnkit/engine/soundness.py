"""Checks a state that comes from a file, for what its types cannot say: ranges, lengths and spellings.

`checks` covers the fields that all RPN machines have. A machine with other fields has its own `soundness.py`, whose
`checks` is used in its place.
"""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from rpnkit.engine.state import STACK, State
from rpnkit.numeric.words import DIGITS, MAX_EXPONENT, WORD_BYTES, Value, round10

Checks = dict[str, object]  # for each field, whether it is sound

_ENTRY = re.compile(r"(?![0-9]{12})[0-9]*\.?[0-9]{0,11}E[0-9]{0,2}")
_LONGEST_EXPONENT = MAX_EXPONENT + 2 * DIGITS  # a number is brought into range only when its entry ends


def checks(state: State, fresh: Any) -> Checks:
    """`fresh` is an engine that has just loaded the same program."""
    entry, memory, named = state.entry, fresh.machine.memory, set(fresh.machine.named_registers)
    size = len(state.registers) - len(named)
    has_no_gap = size <= (memory.most_registers or memory.registers) and state.registers.keys() == {
        *named,
        *range(size),
    }
    return {
        **{level: are_words(getattr(state, level)) for level in STACK.values()},
        "entry": not entry or _ENTRY.fullmatch(f"{entry.mantissa}E{entry.exponent or ''}"),
        "registers": has_no_gap and are_words(*state.registers.values()),
        "flags": all_in(state.flags, range(56)),
        "notation": state.notation in ("FIX", "SCI", "ENG", "FIX/ENG"),
        "digits": -MAX_EXPONENT <= state.digits < 16,
        "pc": is_line(state.pc, fresh),
        "returns": all(_is_return(pending, fresh) for pending in state.returns),
    }


def all_in(values: Iterable[Any], allowed: Any) -> bool:
    return all(value in allowed for value in values)


def are_words(*values: Value) -> bool:
    return all(_is_number(value) if isinstance(value, Decimal) else len(value) == WORD_BYTES for value in values)


def is_line(line: int | None, fresh: Any) -> bool:
    return line is None or 0 <= line < len(fresh.lines)


def _is_number(x: Decimal) -> bool:
    return not x or (abs(x.adjusted()) <= _LONGEST_EXPONENT and round10(x) == x)


def _is_return(pending: Any, fresh: Any) -> bool:
    if isinstance(pending, int):
        return is_line(abs(pending), fresh)  # a negative one marks a call that SST made
    work = getattr(pending, "quadrature", None)
    if work and not (0 < work.j < 2 * work.n and (not work.table or work.table.row)):
        return False
    return pending.name in fresh.operations and is_line(pending.function, fresh) and is_line(pending.caller, fresh)
