"""What an HP register holds: a ten-digit number or any other seven bytes, and the BCD word that stores it."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal, DivisionByZero, InvalidOperation, Overflow
from typing import Literal

Value = Decimal | bytes
Pair = tuple[Decimal, Decimal]  # in the order of the stack: y, then x
Angle = Literal["DEG", "RAD", "GRAD"]

DIGITS = 10
MAX_EXPONENT = 99
WORD_BYTES = 7

ZERO = Decimal(0)
ONE = Decimal(1)
BIGGEST = Decimal("9.999999999E99")
TOO_BIG = Decimal("1E100")  # stands for a result that overflows without having a value, such as a pole

_PLUS, _MINUS = "0", "9"
_EXPONENT_MODULUS = 1000  # three digits, in ten's complement


def private_context(digits: int, rounding: str) -> Context:
    """A context that inherits nothing from `decimal.DefaultContext`, which the caller may have changed."""
    traps = [InvalidOperation, DivisionByZero, Overflow]
    return Context(digits, rounding, Emin=-999999, Emax=999999, capitals=1, clamp=0, flags=[], traps=traps)


TEN_DIGITS = private_context(DIGITS, ROUND_HALF_UP)

# Ten digits, halves away from zero. It never gives -0, and does not check the range.
round10 = TEN_DIGITS.plus
cut10 = private_context(DIGITS, ROUND_DOWN).plus


def overflows(x: Decimal) -> bool:
    return x.adjusted() > MAX_EXPONENT and bool(x)


def clamp(x: Decimal) -> Decimal:
    """Bring a rounded result into the range of a register."""
    exponent = x.adjusted()
    if not x or exponent < -MAX_EXPONENT:
        return ZERO
    return x if exponent <= MAX_EXPONENT else BIGGEST.copy_sign(x)


def kept(x: Decimal) -> Decimal:
    """What a register keeps of any number."""
    return clamp(round10(x))


def pack(value: Value) -> bytes:
    """The word for a value: a sign digit, ten digits and a three-digit exponent. A number is first made to fit."""
    if isinstance(value, bytes):
        return _checked(value)
    x = kept(value)
    exponent = x.adjusted()
    mantissa = abs(int(TEN_DIGITS.scaleb(x, DIGITS - 1 - exponent)))
    return bytes.fromhex(f"{_MINUS if x < 0 else _PLUS}{mantissa:010}{exponent % _EXPONENT_MODULUS:03}")


def unpack(word: bytes) -> Value:
    """The number that packs to this word, or the word itself if there is none."""
    word = _checked(word)
    digits = word.hex()
    if not digits.isdecimal():
        return word
    sign, mantissa, exponent = digits[0], digits[1 : 1 + DIGITS].rstrip("0") or "0", int(digits[1 + DIGITS :])
    if exponent > MAX_EXPONENT:
        exponent -= _EXPONENT_MODULUS
    if 0 <= exponent < DIGITS:
        mantissa = mantissa.ljust(exponent + 1, "0")  # 100 reads better than 1E+2
    x = Decimal(f"{'-' if sign == _MINUS else ''}{mantissa}E{exponent + 1 - len(mantissa)}")
    return x if pack(x) == word else word


def _checked(word: bytes) -> bytes:
    if len(word) != WORD_BYTES:
        raise ValueError(f"a register has {WORD_BYTES} bytes, not {len(word)}")
    return bytes(word)
