"""Checks the HP-16C's own fields in a state that comes from a file."""

import re
from decimal import Decimal
from typing import Any

from rpnkit.engine import soundness
from rpnkit.engine.soundness import Checks
from rpnkit.engine.state import STACK
from rpnkit.machines.hp16c.engine.processor import OFFSETS, Hp16cState
from rpnkit.numeric.integers import BASES, FLOAT_BITS, INDEX_BITS, LARGEST_WORD
from rpnkit.numeric.words import Value


def checks(state: Hp16cState, fresh: Any) -> Checks:
    has_words, common = state.notation in BASES, soundness.checks(state, fresh)
    if not (0 < state.word_size <= LARGEST_WORD if has_words else state.word_size == FLOAT_BITS):
        return {"word_size": False}
    for level in STACK.values():
        value = getattr(state, level)
        common[level] = _is_pattern(value, state.word_size) if has_words else common[level] and type(value) is Decimal
    if has_words and state.entry:
        common["entry"] = re.fullmatch("[0-9A-F]*", state.entry.mantissa)
    return common | {
        "notation": has_words or state.notation in ("FIX", "SCI"),
        "registers": state.registers.keys() == {"I"} and _is_pattern(state.registers["I"], INDEX_BITS),
        "window": state.window in range(OFFSETS),
        "pool": re.fullmatch(f"[0-9A-F]{{{len(fresh.state.pool)}}}", state.pool),
    }


def _is_pattern(value: Value, size: int) -> bool:
    return isinstance(value, Decimal) and 0 <= value < 1 << size and value == int(value)
