"""The 56 flags: what each means, the modes that some of them hold, and the flags as the bits of a word."""

from collections.abc import Set

from rpnkit.numeric.words import Angle

RUN_AT_SWITCH_ON = 11
DOUBLE_WIDE = 12
LOWER_CASE = 13
RECORD_UNFINISHED = 17
PRINTER_ENABLED = 21
NUMBER_ENTERED = 22
TEXT_ENTERED = 23
IGNORE_OVERFLOW = 24
IGNORE_ERROR = 25
AUDIO = 26
USER_MODE = 27
DECIMAL_POINT = 28
GROUPING = 29
DAY_FIRST = 31
FIX, ENG, GRAD, RAD = range(40, 44)
ALPHA_MODE = 48
MESSAGE_UP = 50
PRINTER_PRESENT = 55

ALL_FLAGS = range(56)
CHANGEABLE = range(30)  # by SF and CF
MODES = range(36, 44)  # digits, notation and angle
SET_AT_FIRST = (AUDIO, DECIMAL_POINT, GROUPING)

FIX_THEN_ENG = "FIX/ENG"  # the notation when a synthetic program sets both flags

_DIGITS = range(36, 40)
_NOTATIONS = {"SCI": set(), "FIX": {FIX}, "ENG": {ENG}, FIX_THEN_ENG: {FIX, ENG}}
_ANGLES = {"DEG": set(), "GRAD": {GRAD}, "RAD": {RAD}}


def from_bits(bits: int, numbers: range) -> set[int]:
    """The flags that are set in a word, whose highest bit is the first of `numbers`."""
    return {number for place, number in enumerate(reversed(numbers)) if bits >> place & 1}


def to_bits(flags: Set[int], numbers: range) -> int:
    return sum(1 << place for place, number in enumerate(reversed(numbers)) if number in flags)


def flags_for(notation: str, digits: int, angle: Angle) -> set[int]:
    return from_bits(digits, _DIGITS) | _NOTATIONS[notation] | _ANGLES[angle]


def modes_in(flags: Set[int]) -> tuple[str, int, Angle]:
    """The notation, the digits and the angle mode."""
    notation = next(name for name, wanted in _NOTATIONS.items() if wanted == flags & {FIX, ENG})
    return notation, to_bits(flags, _DIGITS), "RAD" if RAD in flags else "GRAD" if GRAD in flags else "DEG"
