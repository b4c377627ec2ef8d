"""Checks the HP-12C's own fields in a state that comes from a file."""

from typing import Any

from rpnkit.engine import soundness
from rpnkit.engine.soundness import Checks, all_in, is_line
from rpnkit.machines.hp12c.engine.state import FLOWS, Hp12cState

_SEARCH_VALUES = {"I": 1, "YTM": 1, "IRR": 2, "AMORT": 5}


def checks(state: Hp12cState, fresh: Any) -> Checks:
    search = state.search
    return soundness.checks(state, fresh) | {
        "counts": len(state.counts) == FLOWS and all_in(state.counts, range(100)),
        "tail": state.tail in range(1000),
        "search": not search
        or (len(search.progress) == _SEARCH_VALUES.get(search.key) and is_line(search.line, fresh)),
    }
