"""The HP-41's functions: those of one byte, those with a postfix, and those of the modules that we know by name."""

from functools import cache
from typing import NamedTuple

from rpnkit.machines.hp41.ops import DECLARED
from rpnkit.machines.hp41.text import glyphs
from rpnkit.ops import OPS, Kind, Op, OpTable, each
from rpnkit.target.keycodes import read_table

MAINFRAME, PRINTER, CARD_READER = "mainframe", "82143A printer", "82104A card reader"
EXTENDED, TIME = "CX extended functions", "CX time"
BUILT_IN = (MAINFRAME, EXTENDED, TIME)
XROM = range(0xA0, 0xA8)

# A row's `op` names a shared op. Where it is empty, the function is the HP-41's own and goes by its mnemonic.
_ROWS = read_table(__package__)
_PLAIN = OpTable({mnemonic: Op(mnemonic) for mnemonic, shared, *_ in _ROWS if not shared})
_OWN = _PLAIN | _PLAIN.keyed({op.name: op for op in DECLARED})
HP41_OPS = OPS.plus(*_OWN.values(), *each(("ALPHA", "SIZE", "PACK", "DEL", "CAT", "CLP", "COPY", "ASN", "GTO ..")))
UNPROGRAMMABLE = ("ASN", "BST", "CAT", "CLP", "COPY", "DEL", "ON", "PACK", "SIZE", "SST")
W = Op("W", operand=Kind.TEXT)  # the unused neighbour of GTO "name" and XEQ "name"


class Function(NamedTuple):
    mnemonic: str
    op: Op
    shown: str
    code: bytes  # empty if its forms are many
    module: str = MAINFRAME


FUNCTIONS = (
    *(
        Function(mnemonic, OPS[op] if op else _OWN[mnemonic], shown, bytes.fromhex(code), module)
        for mnemonic, op, shown, code, module in _ROWS
    ),
    *(Function(name, op, name, b"") for name, op in (("GTO", OPS["GTO"]), ("XEQ", OPS["GSB"]), ("END", OPS["END"]))),
    Function("W", W, "W", b""),
)
BY_CODE = {function.code: function for function in FUNCTIONS if function.code}
_BY_SHOWN = {function.shown: function for function in FUNCTIONS}
_BY_OP = {function.op.name: function for function in FUNCTIONS}


def function_of(op: Op) -> Function | None:
    if op.name.startswith("XROM "):
        return xrom(*map(int, op.name.removeprefix("XROM ").split(",")))
    return _BY_OP.get(op.name)


def function_called(name: str) -> Function | None:
    """The function with exactly this name, as XEQ looks it up."""
    return _BY_SHOWN.get(glyphs(name))


@cache
def xrom(module: int, number: int) -> Function:
    """A module's function by its numbers. One that we have no name for may be a test, so it may skip."""
    code, name = (XROM.start << 8 | module << 6 | number).to_bytes(2), f"XROM {module:02},{number:02}"
    return BY_CODE.get(code) or Function(name, Op(name, may_skip=True), name, code, f"XROM {module:02}")


def xrom_numbers(code: bytes) -> tuple[int, int]:
    return divmod(int.from_bytes(code) - (XROM.start << 8), 64)


def label_on_key(key_byte: int) -> Op:
    """The op of a global label that is assigned to a key, or to none if the byte is 0."""
    return OPS["LBL"]._replace(assigned_key=key_byte)


def key_byte(keycode: int) -> int | None:
    """The byte that stands for a key, given as row and column and negative if shifted."""
    row, column = divmod(abs(keycode), 10)
    return 16 * (column - 1) + row + 8 * (keycode < 0) if 1 <= row <= 8 and 1 <= column <= 5 else None


def keycode(key_byte: int) -> int | None:
    column, rest = divmod(key_byte - 1, 16)
    shifted, row = divmod(rest, 8)
    return (10 * (row + 1) + column + 1) * (-1 if shifted else 1) if 0 <= column < 5 else None
