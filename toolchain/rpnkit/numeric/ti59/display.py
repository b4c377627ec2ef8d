"""What the display shows: a result, rounded half up, or a number as it is being keyed."""

from dataclasses import dataclass
from typing import NamedTuple

from rpnkit.numeric.ti59.number import LOW, MAX_EXPONENT, Number, Status, in_range, scaled, units

FLOATING = 9  # FIX 9 drops trailing zeros

_DIGITS = 10
_DIGITS_BESIDE_EXPONENT = 8
_NO_EXPONENT = " 00"


class LitDigits(NamedTuple):
    """The lit digits. Those below 1 begin with the point, as the 0 before it is only shown where there is room."""

    negative: bool
    digits: str
    exponent: str = ""  # a minus or a space, and two digits
    overflows: bool = False  # it would have rounded up to 10^100

    @property
    def mantissa(self) -> str:
        room = _DIGITS_BESIDE_EXPONENT if self.exponent else _DIGITS
        zero = not self.digits or (self.digits[0] == "." and len(self.digits) <= room)
        return "-" * self.negative + "0" * zero + self.digits

    def __str__(self) -> str:
        return self.mantissa + self.exponent


def reading_of(x: Number, fix: int, scientific: bool, engineering: bool) -> LitDigits:
    plain = None if scientific or engineering else _plain(x, fix)
    return plain or _with_exponent(x, fix, engineering)


def _plain(x: Number, fix: int) -> LitDigits | None:
    room = _DIGITS - max(x[1] + 1, 0)
    if room < 0:
        return None
    decimals = room if fix == FLOATING else min(fix, room)
    rounded = _rounded(x, decimals)
    if rounded >= 10**_DIGITS:
        return _plain((LOW if x[0] > 0 else -LOW, x[1] + 1), fix)
    if x[0] and not rounded and fix == FLOATING:
        return None
    return LitDigits(x[0] < 0 and rounded > 0, _with_point(rounded, decimals, fix))


def _with_exponent(x: Number, fix: int, engineering: bool) -> LitDigits:
    shift = x[1] % 3 if engineering else 0
    decimals = min(fix, _DIGITS_BESIDE_EXPONENT - 1 - shift)
    rounded = _rounded((x[0], shift), decimals)
    carries = rounded >= 10 ** (shift + 1 + decimals)
    if carries and x[1] < MAX_EXPONENT:
        return _with_exponent((LOW if x[0] > 0 else -LOW, x[1] + 1), fix, engineering)
    exponent = f"{'-' if x[1] - shift < 0 else ' '}{abs(x[1] - shift):02}"
    return LitDigits(x[0] < 0, _with_point(rounded - carries, decimals, fix), exponent, carries)


def _rounded(x: Number, decimals: int) -> int:
    return (units(x, decimals + 1) + 5) // 10


def _with_point(rounded: int, decimals: int, fix: int) -> str:
    digits = str(rounded or "").rjust(decimals, "0")
    text = f"{digits[: len(digits) - decimals]}.{digits[len(digits) - decimals :]}"
    return text.rstrip("0") if fix == FLOATING else text


@dataclass(slots=True)
class AlgebraicEntry:
    """A number being keyed. Its fields are those of a `LitDigits`, which EE turns back into an entry."""

    negative: bool = False
    digits: str = ""
    exponent: str = ""
    in_exponent: bool = False

    @property
    def _count(self) -> int:
        return len(self.digits) - ("." in self.digits)

    def reading(self, with_exponent: bool) -> LitDigits:
        padded = with_exponent and self._count <= _DIGITS_BESIDE_EXPONENT
        return LitDigits(self.negative, self.digits, self.exponent or _NO_EXPONENT * padded)

    def value(self, status: Status) -> Number:
        whole, _, fraction = self.digits.partition(".")
        size = int(whole + fraction or 0)
        x = scaled(-size if self.negative else size, int(self.exponent or 0) - len(fraction))
        return in_range(status, x) if self.exponent else x

    def add(self, digit: str) -> None:
        """A digit or the point."""
        if digit == ".":
            self.leave_exponent()
            self.digits += "" if "." in self.digits else "."
        elif self.in_exponent:
            self.exponent = self.exponent[0] + self.exponent[2] + digit
        elif self._count < (_DIGITS_BESIDE_EXPONENT if self.exponent else _DIGITS):
            self.digits = (self.digits + digit).lstrip("0")

    def change_sign(self) -> None:
        if self.in_exponent:
            self.exponent = (" " if self.exponent[0] == "-" else "-") + self.exponent[1:]
        else:
            self.negative = not self.negative

    def enter_exponent(self) -> None:
        if self._count <= _DIGITS_BESIDE_EXPONENT:
            self.exponent, self.in_exponent = self.exponent or _NO_EXPONENT, True

    def leave_exponent(self) -> None:
        self.in_exponent = False
        if self.exponent == _NO_EXPONENT:
            self.exponent = ""
