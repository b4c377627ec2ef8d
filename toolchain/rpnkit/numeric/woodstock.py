"""What the HP-25, HP-29C and HP-67, all built on the Woodstock processor, share in their mathematics."""

from decimal import Decimal
from math import isqrt

from rpnkit.numeric.family import BASIC, rounded
from rpnkit.numeric.statistics import Sums
from rpnkit.numeric.thirteen import EXACT, join, neg, radicand
from rpnkit.numeric.words import ONE, round10


def add(a: Decimal, b: Decimal) -> Decimal:
    """The smaller term is cut at the larger one's thirteenth digit."""
    if a and b:
        last_place = EXACT.scaleb(ONE, max(a.adjusted(), b.adjusted()) - 12)
        a, b = EXACT.quantize(a, last_place), EXACT.quantize(b, last_place)
    return EXACT.add(a, b)


def sub(a: Decimal, b: Decimal) -> Decimal:
    return add(a, neg(b))


def sqrt(x: Decimal) -> Decimal:
    """Twelve digits."""
    square, exponent = radicand(x)
    return join(isqrt(square // 100) * 10, exponent)


def accumulate(sums: Sums, point: Sums) -> Sums:
    """Products are rounded before they are added."""
    return Sums(*(round10(add(total, round10(term))) for total, term in zip(sums, point, strict=True)))


WOODSTOCK = BASIC.plus(rounded({"+": add, "-": sub}))._replace(accumulate=accumulate)
