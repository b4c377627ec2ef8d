"""A TI-59 number, and the sixteen-digit word that holds it in a register."""

from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from typing import Protocol

from rpnkit.numeric.words import private_context

# A signed mantissa of thirteen digits (or 0), and the power of ten of its first digit.
Number = tuple[int, int]

DIGITS = 13
LOW = 10**12  # the least mantissa
HIGH = 10**13
MAX_EXPONENT = 99

ZERO: Number = (0, 0)
ONE: Number = (LOW, 0)
BIGGEST: Number = (HIGH - 1, MAX_EXPONENT)
PI: Number = (3141592653590, 0)

_NEGATIVE, _NEGATIVE_EXPONENT = 2, 4  # bits of a word's last digit
_THIRTEEN_DIGITS = private_context(DIGITS, ROUND_HALF_UP)


class Status(Protocol):
    """Where arithmetic reports an error. It always goes on, with a result."""

    error: bool


Operation = Callable[[Status, Number, Number], Number]


class Unheeded:
    """A `Status` for errors that the machine does not show."""

    error = False


def scaled(integer: int, power: int) -> Number:
    """integer × 10^power, cut to thirteen digits; its range is not checked."""
    if not integer:
        return ZERO
    size = abs(integer)
    spare = len(str(size)) - DIGITS
    mantissa = size // 10**spare if spare > 0 else size * 10**-spare
    return (mantissa if integer > 0 else -mantissa), power + spare + DIGITS - 1


def in_range(status: Status, x: Number) -> Number:
    """Neither overflow nor underflow loses the sign, and underflow never gives 0."""
    if -MAX_EXPONENT <= x[1] <= MAX_EXPONENT:
        return x
    status.error = True
    mantissa, exponent = BIGGEST if x[1] > 0 else (LOW, -MAX_EXPONENT)
    return (mantissa if x[0] > 0 else -mantissa), exponent


def units(x: Number, decimals: int) -> int:
    """|x| × 10^decimals, truncated."""
    shift = x[1] + decimals - (DIGITS - 1)
    whole: int = abs(x[0]) * 10**shift if shift >= 0 else abs(x[0]) // 10**-shift
    return whole


def as_index(x: Number) -> int:
    """The whole part, or 0 for a negative number."""
    return units(x, 0) if x[0] > 0 else 0


def pack(x: Number) -> int:
    """The word, read as a decimal integer: the mantissa, two digits of exponent and a digit of signs."""
    mantissa, exponent = x
    word = mantissa * 1000 if mantissa >= 0 else _NEGATIVE - mantissa * 1000
    return word + (exponent * 10 if exponent >= 0 else _NEGATIVE_EXPONENT - exponent * 10)


def unpack(word: int) -> Number:
    """Any word reads as a number: steps and print codes are normalised on the way."""
    mantissa, tail = divmod(word, 1000)
    signs, exponent = tail % 10, tail // 10
    if signs & _NEGATIVE_EXPONENT:
        exponent = -exponent
    if mantissa < LOW:
        mantissa, exponent = scaled(mantissa, exponent - (DIGITS - 1))
        if exponent < -MAX_EXPONENT:
            mantissa, exponent = LOW, -MAX_EXPONENT
    return (-mantissa if signs & _NEGATIVE else mantissa), exponent


def to_decimal(x: Number) -> Decimal:
    digits = str(abs(x[0])).rstrip("0") or "0"
    if 0 <= x[1] < DIGITS:
        digits = digits.ljust(x[1] + 1, "0")  # 100 reads better than 1E+2
    return Decimal(f"{'-' * (x[0] < 0)}{digits}E{x[1] + 1 - len(digits)}")


def to_float(x: Number) -> float:
    """Near enough to tell its size."""
    return x[0] / LOW * 10.0 ** x[1]


def from_decimal(value: Decimal) -> Number | None:
    """Rounded to thirteen digits; None if it is out of range."""
    if not value.is_finite() or (value and abs(value.adjusted()) > MAX_EXPONENT + 1):
        return None
    negative, digits, power = _THIRTEEN_DIGITS.plus(value).as_tuple()
    x = scaled(int("".join(map(str, digits))) * (-1 if negative else 1), int(power))
    return x if abs(x[1]) <= MAX_EXPONENT else None
