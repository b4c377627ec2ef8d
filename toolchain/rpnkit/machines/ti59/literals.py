"""The keys that enter a number exactly, and leave the display mode as it is in a cleared machine."""

from rpnkit.numeric.words import DIGITS, MAX_EXPONENT
from rpnkit.target.spelling import read_number

_DIGITS_BESIDE_EXPONENT = 8
_HELD_DIGITS = 13


def keys_for(literal: str) -> list[str] | None:
    """The keys that enter the number. None if the machine cannot hold it."""
    if not (number := read_number(literal)):
        return None
    parts, value, mantissa = number
    sign = ["+/-"] * len(parts["sign"])
    if not parts["exponent"] and _fits(parts["mantissa"]):
        return [*parts["mantissa"], *sign]
    digits, exponent = mantissa.replace(".", ""), value.adjusted()
    if not value:
        return ["0"]
    if len(digits) > _HELD_DIGITS:
        return None
    ways = []
    if _fits(plain := _plain(digits, exponent)):
        ways.append([*plain, *sign])
    if len(digits) <= _DIGITS_BESIDE_EXPONENT:
        ways.append([*_scientific(digits, exponent, sign), "INV EE"])
    return min(ways, key=len) if ways else _as_sum(digits, exponent, sign)


def _fits(mantissa: str) -> bool:
    return len(mantissa.lstrip("0").replace(".", "")) <= DIGITS


def _plain(digits: str, exponent: int) -> str:
    if exponent < 0:
        return "." + "0" * (-exponent - 1) + digits
    return f"{digits[: exponent + 1].ljust(exponent + 1, '0')}.{digits[exponent + 1 :]}".rstrip(".")


def _scientific(digits: str, exponent: int, sign: list[str]) -> list[str]:
    return [*_plain(digits, 0), *sign, "EE", *str(abs(exponent)), *["+/-"] * (exponent < 0)]


def _as_sum(digits: str, exponent: int, sign: list[str]) -> list[str] | None:
    """More digits than can be keyed go in as two parts, added in parentheses."""
    head, tail = digits[:_DIGITS_BESIDE_EXPONENT], digits[_DIGITS_BESIDE_EXPONENT:].lstrip("0")
    tail_exponent = exponent - len(digits) + len(tail)
    if tail_exponent < -MAX_EXPONENT:
        return None
    first, second = _scientific(head.rstrip("0"), exponent, []), _scientific(tail, tail_exponent, [])
    return ["(", *first, "+", *second, ")", *sign, "INV EE"]
