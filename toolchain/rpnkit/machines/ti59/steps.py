"""The hundred codes that a step can hold, and how a key takes the steps after it as its operands.

A step is a byte of two BCD digits, so code 76 is 0x76.
"""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from rpnkit.target.keycodes import read_table


class Slot(Enum):
    """What a key expects next."""

    REGISTER = "register"
    NUMBER = "number"  # any two digits
    POINTER = "pointer"  # the register of a key that has merged with IND
    LABEL = "label"
    PLACE = "place"  # a label or an address
    TARGET = "target"  # the same, or IND and a register
    DIGIT = "digit"  # these three are one step, or IND and a register
    FLAG = "flag"
    COUNTER = "counter"

    def __init__(self, name: str) -> None:
        self.takes_one_digit = name in ("digit", "flag", "counter")
        self.takes_ind = self.takes_one_digit or name == "target"
        self.takes_address = name in ("place", "target")
        self.takes_label = self.takes_address or name == "label"


class Key(NamedTuple):
    code: int
    mnemonic: str  # empty for the editing keys, which no program should hold
    printed: str
    slots: tuple[Slot, ...]
    invertible: bool
    also_written: tuple[str, ...]

    @property
    def is_shifted(self) -> bool:
        """Whether 2nd is pressed first: the units of a code are its column, plus five with 2nd."""
        return self.code > 9 and not 1 <= self.code & 15 <= 5

    def slots_after(self, inverse: bool) -> tuple[Slot, ...]:
        """INV FIX takes no digit, and INV SBR is a return."""
        return () if inverse and self.code in (FIX, SBR) else self.slots


def _key(code: str, mnemonic: str, printed: str, slots: str = "", inverse: str = "", also: str = "") -> Key:
    return Key(int(code, 16), mnemonic, printed, tuple(map(Slot, slots.split())), bool(inverse), tuple(also.split()))


KEYS = {key.code: key for key in (_key(*row) for row in read_table(__package__))}
CODES = {key.mnemonic: key.code for key in KEYS.values() if key.mnemonic}

INV, IND, LBL, FIX, SBR = (CODES[name] for name in ("INV", "IND", "LBL", "FIX", "SBR"))
USER_KEYS = ("A", "B", "C", "D", "E", "A'", "B'", "C'", "D'", "E'")
# A key that IND merges with -> the one step that the two become.
MERGED = {"PGM": "PG*", "EXC": "EX*", "PRD": "PD*", "STO": "ST*", "RCL": "RC*", "SUM": "SM*", "GTO": "GO*", "OP": "OP*"}
UNMERGED = {merged: name for name, merged in MERGED.items()}


def number_of(code: int) -> int:
    return (code >> 4) * 10 + (code & 15)


def code_of(number: int) -> int:
    return number // 10 << 4 | number % 10


def operands(steps: bytes, at: int, slots: tuple[Slot, ...]) -> Iterator[tuple[Slot, bytes]]:
    """The steps of each operand from `at` on. They are empty, or too few, where the program ends first."""
    for slot in slots:
        first = steps[at] if at < len(steps) else None
        double = (first == IND and slot.takes_ind) or (first is not None and first <= 9 and slot.takes_address)
        yield slot, steps[at : at + 1 + double]
        at += 1 + double


def printed_names(steps: bytes) -> Iterator[str]:
    """What the printer lists beside each step: a key's name, or an operand's two digits."""
    at, inverse = 0, False
    while at < len(steps):
        key = KEYS.get(steps[at])
        yield key.printed if key else "?"
        at += 1
        for slot, operand in operands(steps, at, key.slots_after(inverse) if key else ()):
            named = operand and (operand[0] == IND if len(operand) > 1 else slot.takes_label and operand[0] > 9)
            for index, code in enumerate(operand):
                yield KEYS[code].printed if named and not index and code in KEYS else f"{code:02X}"
            at += len(operand)
        inverse = key is not None and key.code == INV and not inverse
