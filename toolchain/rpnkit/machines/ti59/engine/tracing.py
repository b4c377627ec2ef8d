"""What the printer writes about each key while flag 9 is set."""

from rpnkit.machines.ti59.engine.core import Core
from rpnkit.machines.ti59.engine.decoding import Stroke
from rpnkit.machines.ti59.engine.keys import carry_out
from rpnkit.machines.ti59.engine.printer import COLUMNS, name_field, number_field
from rpnkit.machines.ti59.engine.state import LibraryReturn
from rpnkit.machines.ti59.steps import KEYS, USER_KEYS
from rpnkit.numeric.ti59.display import FLOATING, reading_of

TRACE_FLAG = 9

_ENTRY = (*"0123456789.", "+/-", "EE", "CE")
_SILENT = {*_ENTRY, *USER_KEYS, "ENG", "NOP", "PAU", "ADV", "INV", "INV'", "LBL", "LST", "IND"}
_NAME_ONLY = {"DEG", "RAD", "GRD", "CLR", "CLR'", "RST", "CP", "CMS", "R/S"}
_NO_RESULT = {*"+-*/(", "Y^X", "GTO", "SBR", "RTN", "EQ", "GE", "IFF", "DSZ", "STF", "PGM"}
_IN_DISPLAY_FORMAT = {"(", "DMS"}  # before other keys, the number is printed without FIX


def traced(core: Core, stroke: Stroke) -> None:
    state, name = core.state, stroke.name
    if name in _SILENT or (name == "R/S" and (state.prefix or not core.in_program)):
        carry_out(core, stroke)
        if name == "EE" and stroke.inverse and not state.entry:
            core.put_on_tape(number_field(state))
    elif name in _NAME_ONLY:
        core.put_on_tape(_tag(core, stroke).rjust(COLUMNS))
        carry_out(core, stroke)
    elif name in ("PI", "PRT"):  # one line, in the display's own format
        if name == "PI":
            carry_out(core, stroke)
        state.settle()
        state.inverse = False
        core.put_on_tape(number_field(state) + _tag(core, stroke))
    else:
        _print_key(core, stroke)
        has_result = _has_result(core, stroke)
        carry_out(core, stroke)
        if has_result:
            core.put_on_tape(number_field(state))


def _has_result(core: Core, stroke: Stroke) -> bool:
    """Whether to print a result. OP 06 has done so already, and OP 18 and 19 have none if they set their flag."""
    if stroke.name == "OP":
        return core.number(stroke.arguments[0]) not in (6, 18 + core.state.error)
    return stroke.name not in _NO_RESULT


def _print_key(core: Core, stroke: Stroke) -> None:
    state = core.state
    if state.entry:
        state.x, state.entry = state.entry.value(state), None
    fix = state.fix if stroke.name in _IN_DISPLAY_FORMAT or stroke.is_return else FLOATING
    core.put_on_tape(
        number_field(state, reading_of(state.x, fix, state.scientific, state.engineering)) + _tag(core, stroke)
    )
    for argument in stroke.arguments:
        if argument.indirect:
            core.put_on_tape(f"*{argument.value}".rjust(COLUMNS))
        if argument.is_label:
            core.put_on_tape(name_field(KEYS[argument.value].printed).rjust(COLUMNS))
        elif (number := core.number(argument)) is not None:
            core.put_on_tape(str(number)[-COLUMNS:].rjust(COLUMNS))


def _tag(core: Core, stroke: Stroke) -> str:
    """The name that is printed beside a result. For merged keys pressed by hand, it is the first key's."""
    pending = core.state.returns[-1] if core.state.returns else 0
    if stroke.is_return and isinstance(pending, LibraryReturn) and pending.program:
        return ""  # the library has taken over before the name is printed
    if not core.in_program and stroke.name == "RTN":
        return "ISBR"
    merged = stroke.name != stroke.key.mnemonic and not core.in_program
    return ("I" if stroke.inverse else " ") + name_field(stroke.name if merged else stroke.key.printed)
