"""Checks a TI-59's state that comes from a file."""

import re
from typing import Any

from rpnkit.engine.soundness import Checks, all_in
from rpnkit.machines.ti59 import library
from rpnkit.machines.ti59.engine.pending import OPEN, OPERATORS
from rpnkit.machines.ti59.engine.state import Ti59State
from rpnkit.numeric.ti59.number import MAX_EXPONENT

_WORDS = range(10**16)
_STEPS = range(2000)  # a jump may leave the counter beyond memory
_ADDRESSES = range(library.SIZE + 1)


def checks(state: Ti59State, fresh: Any) -> Checks:
    blank, pending, pointer = fresh.state, state.pending, state.module_pointer
    programs = range(sum(len(library.programs_in(module.code)) for module in state.modules) + 1)
    returns = ((0, at) if isinstance(at, int) else at for at in state.returns)
    return {
        "memory": len(state.memory) == len(blank.memory) and all_in(state.memory, _WORDS),
        "hir": len(state.hir) == len(blank.hir) and all_in(state.hir, _WORDS),
        "registers": state.registers in range(0, 101, 10),
        "x": _is_number(*state.x),
        "t": _is_number(*state.t),
        "entry": not state.entry or _is_entry(state.entry),
        "pending": all_in(pending, {OPEN, *OPERATORS}) and len(pending) - pending.count(OPEN) <= len(blank.hir),
        "fix": state.fix in range(10),
        "flags": len(state.flags) == len(blank.flags),
        "counter": state.counter in _STEPS,
        "returns": all(program in programs and at in (_ADDRESSES if program else _STEPS) for program, at in returns),
        "modules": len(state.modules) <= 1,
        **{name: (getattr(state, name) or 0) in programs for name in ("selected", "prefix", "module_program")},
        "module_pointer": not state.module_program if pointer is None else pointer in _ADDRESSES,
        "stepped": all_in(state.stepped, range(256)),
    }


def _is_number(mantissa: int, exponent: int) -> bool:
    return abs(mantissa) < 10**13 and abs(exponent) <= MAX_EXPONENT


def _is_entry(entry: Any) -> object:
    exponent = "([ -][0-9]{2})" + "?" * (not entry.in_exponent)
    return re.fullmatch(r"[0-9]{0,11}(\.[0-9]{0,11})?", entry.digits) and re.fullmatch(exponent, entry.exponent)
