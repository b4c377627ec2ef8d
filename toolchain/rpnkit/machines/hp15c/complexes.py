"""The HP-15C's complex functions in thirteen digits. One formula hands the next all of them; the caller rounds."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from rpnkit.numeric import exponentials, hyperbolics, logarithms, thirteen
from rpnkit.numeric.logarithms import LN10, ln1p
from rpnkit.numeric.thirteen import EXACT, HALF, add, div, mul, neg, neg_if, sub
from rpnkit.numeric.trigonometry import TRIGONOMETRY, secant
from rpnkit.numeric.words import ONE, TOO_BIG, ZERO, Angle

_TWO, _FOUR = Decimal(2), Decimal(4)
_PI = Decimal("3.141592653590")
_HALF_TURN = Decimal(180)
_TEN_DECIMALS = Decimal("1E-10")

# Where a formula gives way to one that keeps more digits near 1.
_LN_NEAR_ONE = Decimal("0.6999999999")
_SINE_FAR_FROM_ONE = Decimal("0.2999999999")


class Complex(NamedTuple):
    re: Decimal
    im: Decimal


def _square_sum(a: Decimal, b: Decimal) -> Decimal:
    return add(mul(a, a), mul(b, b))


def _hypotenuse(a: Decimal, b: Decimal) -> Decimal:
    return thirteen.sqrt(_square_sum(a, b))


def _argument(z: Complex, mode: Angle) -> Decimal:
    return TRIGONOMETRY.to_polar(z.im, z.re, mode)[0]


def _times_i(z: Complex) -> Complex:
    return Complex(neg(z.im), z.re)


def _over_i(z: Complex) -> Complex:
    return Complex(z.im, neg(z.re))


def plus(w: Complex, z: Complex) -> Complex:
    return Complex(add(w.re, z.re), add(w.im, z.im))


def minus(w: Complex, z: Complex) -> Complex:
    return Complex(sub(w.re, z.re), sub(w.im, z.im))


def times(w: Complex, z: Complex) -> Complex:
    return Complex(sub(mul(w.re, z.re), mul(w.im, z.im)), add(mul(w.re, z.im), mul(w.im, z.re)))


def quotient(w: Complex, z: Complex) -> Complex:
    product, norm = times(w, Complex(z.re, neg(z.im))), _square_sum(*z)
    return Complex(div(product.re, norm), div(product.im, norm))


def reciprocal(z: Complex) -> Complex:
    return quotient(Complex(ONE, ZERO), z)


def square(z: Complex) -> Complex:
    return times(z, z)


def modulus(z: Complex) -> Complex:
    return Complex(_hypotenuse(*z), ZERO)


def sqrt(z: Complex) -> Complex:
    large = thirteen.sqrt(mul(add(_hypotenuse(*z), z.re.copy_abs()), HALF))
    small = div(z.im, add(large, large)) if large else ZERO
    return Complex(small.copy_abs(), neg_if(z.im < 0, large)) if z.re < 0 else Complex(large, small)


def to_polar(z: Complex, mode: Angle) -> Complex:
    return Complex(_hypotenuse(*z), _argument(z, mode))


def to_rectangular(z: Complex, mode: Angle) -> Complex:
    y, x = TRIGONOMETRY.to_rectangular(z.im, z.re, mode)
    return Complex(x, y)


def ln(z: Complex, mode: Angle = "RAD") -> Complex:
    x, y = z
    if x.copy_abs() < _LN_NEAR_ONE:
        doubled = logarithms.ln(_square_sum(x, y))
    else:
        doubled = ln1p(add(mul(sub(x, ONE), add(x, ONE)), mul(y, y)))
    return Complex(mul(doubled, HALF), _argument(z, mode))


def log(z: Complex) -> Complex:
    natural = ln(z)
    return Complex(div(natural.re, LN10), div(natural.im, LN10))


def _turned(size: Decimal, angle: Decimal, mode: Angle) -> Complex:
    if mode == "DEG" and angle.adjusted() == 1:  # reducing it drops its thirteenth digit
        angle = EXACT.quantize(angle, _TEN_DECIMALS)
    sine, cosine = TRIGONOMETRY.to_rectangular(angle, ONE, mode)
    return Complex(mul(cosine, size), mul(sine, size))


def exp(z: Complex, mode: Angle = "RAD") -> Complex:
    return _turned(exponentials.exp(z.re), z.im, mode)


def ten_to(z: Complex) -> Complex:
    return exp(times(z, Complex(LN10, ZERO))) if z.im else Complex(exponentials.ten_to(z.re), ZERO)


def power(w: Complex, z: Complex) -> Complex:
    """w^z. A real power turns in degrees, which makes i^2 exactly -1."""
    if not w.im and not (w.re and z.im):
        angle = mul(_HALF_TURN, z.re) if w.re < 0 else ZERO
        return _turned(exponentials.power(w.re.copy_abs(), z.re), angle, "DEG")
    mode: Angle = "RAD" if z.im else "DEG"
    return exp(times(z, ln(w, mode)), mode)


def _circular(z: Complex) -> tuple[Decimal, Decimal, Decimal, Decimal]:
    """sin x, cos x, sinh y, cosh y"""
    sinh_y = hyperbolics.sinh(z.im)
    cosh_y = sinh_y.copy_abs() if sinh_y.copy_abs() >= TOO_BIG else secant(sinh_y)
    return *TRIGONOMETRY.to_rectangular(z.re, ONE, "RAD"), sinh_y, cosh_y


def sin(z: Complex) -> Complex:
    sin_x, cos_x, sinh_y, cosh_y = _circular(z)
    return Complex(mul(sin_x, cosh_y), mul(cos_x, sinh_y))


def cos(z: Complex) -> Complex:
    sin_x, cos_x, sinh_y, cosh_y = _circular(z)
    return Complex(mul(cos_x, cosh_y), neg(mul(sin_x, sinh_y)))


def tan(z: Complex) -> Complex:
    sin_x, cos_x, sinh_y, cosh_y = _circular(z)
    divisor = _square_sum(cos_x, sinh_y)
    return Complex(div(mul(sin_x, cos_x), divisor), div(mul(sinh_y, cosh_y), divisor))


class _Ellipse(NamedTuple):
    """The ellipse through z with foci at 1 and -1. With a its half axis, the real part of asin z has the sine x/a."""

    sine: Decimal
    sine_shortfall: Decimal  # 1 - |sine|, found without cancellation
    height: Decimal  # acosh a, with the sign of the imaginary part of asin z

    @property
    def cosine(self) -> Decimal:
        return thirteen.sqrt(mul(sub(_TWO, self.sine_shortfall), self.sine_shortfall))


def _ellipse(z: Complex) -> _Ellipse:
    x, y = z
    size = x.copy_abs()
    far, near, y_squared = add(size, ONE), sub(size, ONE).copy_abs(), mul(y, y)
    far_excess = div(y_squared, add(_hypotenuse(far, y), far))
    near_sum = add(_hypotenuse(near, y), near)
    near_excess = div(y_squared, near_sum) if near_sum else ZERO
    small, large = add(far_excess, near_excess), add(far_excess, near_sum)
    past_foci, past_x = (small, large) if size < 1 else (large, small)  # 2a - 2 and 2a - 2|x|
    axis, excess = add(past_foci, _TWO), mul(past_foci, HALF)
    height = ln1p(add(thirteen.sqrt(mul(add(excess, _TWO), excess)), excess))
    return _Ellipse(div(add(x, x), axis), div(past_x, axis), neg_if(y < 0 if y else x >= 0, height))


def asin(z: Complex) -> Complex:
    ellipse = _ellipse(z)
    if ellipse.sine_shortfall >= _SINE_FAR_FROM_ONE:
        return Complex(TRIGONOMETRY.asin(ellipse.sine, "RAD"), ellipse.height)
    return Complex(neg_if(z.re < 0, TRIGONOMETRY.acos(ellipse.cosine, "RAD")), ellipse.height)


def acos(z: Complex) -> Complex:
    ellipse = _ellipse(z)
    if ellipse.sine_shortfall >= _SINE_FAR_FROM_ONE:
        return Complex(TRIGONOMETRY.acos(ellipse.sine, "RAD"), neg(ellipse.height))
    angle = TRIGONOMETRY.asin(ellipse.cosine, "RAD")
    return Complex(sub(_PI, angle) if z.re < 0 else angle, neg(ellipse.height))


def atan(z: Complex) -> Complex:
    """At i and -i it overflows."""
    x, y = z
    near = sub(y.copy_abs(), ONE)
    apart = _square_sum(x, near)
    height = div(ln1p(mul(div(y.copy_abs(), apart), _FOUR)), _FOUR) if apart else TOO_BIG
    doubled = _argument(Complex(neg(add(mul(add(near, _TWO), near), mul(x, x))), add(x, x)), "RAD")
    return Complex(neg_if(not x and y < 0, mul(doubled, HALF)), neg_if(y < 0, height))


def _hyperbolic(odd: Callable[[Complex], Complex]) -> Callable[[Complex], Complex]:
    return lambda z: _over_i(odd(_times_i(z)))


def cosh(z: Complex) -> Complex:
    return cos(_times_i(z))


def acosh(z: Complex) -> Complex:
    angle = acos(z)
    return _over_i(angle) if angle.im > 0 else _times_i(angle)


# By the names of their keys: f(z), f(w, z) or f(z, angle mode).
FUNCTIONS: dict[str, Callable[..., Complex]] = {
    "+": plus,
    "-": minus,
    "*": times,
    "/": quotient,
    "Y^X": power,
    "1/X": reciprocal,
    "X^2": square,
    "SQRT": sqrt,
    "ABS": modulus,
    "LN": ln,
    "LOG": log,
    "E^X": exp,
    "10^X": ten_to,
    "SIN": sin,
    "COS": cos,
    "TAN": tan,
    "ASIN": asin,
    "ACOS": acos,
    "ATAN": atan,
    "SINH": _hyperbolic(sin),
    "COSH": cosh,
    "TANH": _hyperbolic(tan),
    "ASINH": _hyperbolic(asin),
    "ACOSH": acosh,
    "ATANH": _hyperbolic(atan),
    "->P": to_polar,
    "->R": to_rectangular,
}
