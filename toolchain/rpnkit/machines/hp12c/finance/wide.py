"""Thirteen-digit arithmetic behind Python's operators, for formulas too long to read as nested calls."""

from decimal import Decimal

from rpnkit.numeric.thirteen import add, div, mul, neg, sub
from rpnkit.numeric.words import kept

Number = Decimal | int


class Wide(Decimal):
    """Each operation is cut to thirteen digits, so the order of a formula's brackets is part of its meaning."""

    __slots__ = ()

    def __add__(self, other: Number) -> "Wide":
        return Wide(add(self, Decimal(other)))

    def __sub__(self, other: Number) -> "Wide":
        return Wide(sub(self, Decimal(other)))

    def __rsub__(self, other: Number) -> "Wide":
        return Wide(sub(Decimal(other), self))

    def __mul__(self, other: Number) -> "Wide":
        return Wide(mul(self, other))

    def __truediv__(self, other: Number) -> "Wide":
        return Wide(div(self, Decimal(other)))

    def __rtruediv__(self, other: Number) -> "Wide":
        return Wide(div(Decimal(other), self))

    def __neg__(self) -> "Wide":
        return Wide(neg(self))

    def __abs__(self) -> "Wide":
        return Wide(self.copy_abs())

    __radd__ = __add__
    __rmul__ = __mul__

    @property
    def whole(self) -> "Wide":
        return Wide(int(self))

    @property
    def fraction(self) -> "Wide":
        return self - self.whole


def ten(x: Decimal) -> Wide:
    """As a register would hold it."""
    return Wide(kept(x))
