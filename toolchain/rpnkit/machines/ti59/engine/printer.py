"""The PC-100 printer: twenty columns of numbers, text, plots and listings."""

from rpnkit.machines.ti59.engine.core import Core
from rpnkit.machines.ti59.engine.decoding import labels_from
from rpnkit.machines.ti59.engine.state import Ti59State
from rpnkit.machines.ti59.steps import KEYS, printed_names
from rpnkit.numeric.ti59.display import LitDigits, reading_of
from rpnkit.numeric.ti59.number import as_index, unpack

COLUMNS = 20
BUFFER = slice(4, 8)  # the HIR registers that hold a line's four quarters

_CHARACTERS = " 0123456789ABCDE-FGHIJKLMNOPQRST.UVWXYZ+×*√πe(),↑%⇄/='ˣẋ²?÷!Ⅱ△∏Σ"


def number_field(state: Ti59State, shown: LitDigits | None = None) -> str:
    """The first sixteen columns: the display, and a question mark while it flashes."""
    shown = shown or state.reading()
    return f"{shown.mantissa:>12}{shown.exponent:3}{'?' if state.error else ' '}"


def name_field(name: str) -> str:
    """The last three columns."""
    return name.rjust(3) if name in ("EQ", "GE") or (len(name) == 2 and name.isdecimal()) else f"{name:^3}"


def quarter_of(state: Ti59State) -> int:
    """The display as it goes into the buffer: its digits, exponent and count of decimals, but no signs."""
    shown = state.reading()
    whole, _, decimals = shown.digits.partition(".")
    return int(whole + decimals or 0) * 1000 + int(shown.exponent[1:] or 0) * 10 + len(decimals)


def _text(word: int) -> str:
    """The characters in a word. Two digits are a row and a column, whose bits overlap [text-digits-8-and-9]."""
    return "".join(_CHARACTERS[code >> 4 << 3 & 63 | code & 15] for code in bytes.fromhex(f"{word:016}"[3:13]))


def print_buffer(core: Core) -> None:
    core.put_on_tape("".join(map(_text, core.state.hir[BUFFER])))


def print_tagged(core: Core) -> None:
    core.put_on_tape(number_field(core.state) + _text(core.state.hir[-1])[1:])


def plot(core: Core) -> None:
    """OP 07: print a star in the column that the display's digits give, so FIX shifts it."""
    column, exponent = divmod(quarter_of(core.state) // 10, 100)
    if core.state.x[0] >= 0 and not exponent and column < COLUMNS:
        core.put_on_tape(" " * column + "*")
    else:
        core.state.error = True


def list_steps(core: Core) -> None:
    codes, start = core.steps.codes, core.state.counter
    for at, name in enumerate(printed_names(codes[start:]), start):
        _print_step(core, at, name)
    core.state.counter = len(codes) - 1


def list_labels(core: Core) -> None:
    codes = core.steps.codes
    for at in labels_from(codes, core.state.counter):
        _print_step(core, at, KEYS[codes[at]].printed)
    core.state.counter = len(codes) - 1


def _print_step(core: Core, at: int, name: str) -> None:
    core.put_on_tape(f"      {at:03}  {core.steps.codes[at]:02X} {name_field(name)}")


def list_registers(core: Core) -> None:
    state = core.state
    for number in range(as_index(state.x), state.registers):
        shown = reading_of(unpack(state.memory[-1 - number]), state.fix, state.scientific, state.engineering)
        core.put_on_tape(f"{number_field(state, shown)}  {number:02}")
