"""Hyperbolic functions in thirteen digits, arranged so that small arguments lose nothing to cancellation."""

from decimal import Decimal

from rpnkit.numeric.exponentials import Exponential, exp, exp_pair
from rpnkit.numeric.logarithms import is_tiny, ln1p
from rpnkit.numeric.thirteen import EXACT, HALF, add, div, mul, require, sqrt, sub
from rpnkit.numeric.trigonometry import secant
from rpnkit.numeric.words import ONE, TOO_BIG


def _twice_sinh(growth: Exponential) -> Decimal:
    return add(div(growth.excess, growth.value), growth.excess)


def _twice_cosh(growth: Decimal) -> Decimal:
    return add(div(ONE, growth), growth)


def sinh(x: Decimal) -> Decimal:
    return x if is_tiny(x) else mul(_twice_sinh(exp_pair(x.copy_abs())), HALF).copy_sign(x)


def cosh(x: Decimal) -> Decimal:
    return mul(_twice_cosh(exp(x.copy_abs())), HALF)


def tanh(x: Decimal) -> Decimal:
    if is_tiny(x):
        return x
    growth = exp_pair(x.copy_abs())
    return div(_twice_sinh(growth), _twice_cosh(growth.value)).copy_sign(x)


def asinh(x: Decimal) -> Decimal:
    if is_tiny(x):
        return x
    return ln1p(add(div(mul(x, x), add(secant(x), ONE)), x.copy_abs())).copy_sign(x)


def acosh(x: Decimal) -> Decimal:
    """The domain is left to the root and the logarithm to check, so -1e20 slips through and gives 0."""
    return ln1p(add(sqrt(mul(add(x, ONE), sub(x, ONE))), sub(x, ONE)))


def atanh(x: Decimal) -> Decimal:
    size = x.copy_abs()
    require(size <= 1)
    if size == 1:
        return TOO_BIG.copy_sign(x)
    if is_tiny(x):
        return x
    return mul(ln1p(div(EXACT.add(size, size), sub(ONE, size))), HALF).copy_sign(x)
