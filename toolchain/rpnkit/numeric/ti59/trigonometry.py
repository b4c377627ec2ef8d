"""Circular functions: every one goes by way of the tangent, which a vector is rotated to find."""

from rpnkit.numeric.ti59.arithmetic import (
    absolute,
    add,
    at_least,
    divide,
    fraction_part,
    multiply,
    quotient,
    square,
    square_root,
    subtract,
    with_sign,
)
from rpnkit.numeric.ti59.logarithms import DECIMALS, UNIT, short_product
from rpnkit.numeric.ti59.number import BIGGEST, ONE, ZERO, Number, Status, Unheeded, scaled, units
from rpnkit.numeric.words import Angle

_RIGHT_ANGLE = 157079632679501
_FULL_TURN: Number = (6283185307180, 0)
_DEGREES_IN_RADIAN: Number = (5729577951308, 1)
_RADIANS_IN_GRAD: Number = (1570796326795, -2)
_QUIET = Unheeded()
_SMALL = -6  # below this exponent, an angle is its own tangent
# 10^k, and arctan 10^-k.
_STEPS = ((1, 78539816339745), (10, 9966865249120), (100, 999966668667), (1000, 99999966666), (10000, 9999999966))


def sin(status: Status, x: Number, mode: Angle) -> Number:
    angle = _within_turn(status, x, mode)
    slope, quadrant = _slope(angle)
    size = divide(_QUIET, slope, _hypotenuse(slope)) if slope else ONE
    return with_sign(size, (quadrant >= 2) != (angle[0] < 0))


def cos(status: Status, x: Number, mode: Angle) -> Number:
    angle = _within_turn(status, x, mode)
    slope, quadrant = _slope(angle if angle[1] >= _SMALL else ZERO, odd=True)
    return with_sign(divide(_QUIET, ONE, _hypotenuse(slope)) if slope else ZERO, quadrant in (1, 2))


def tan(status: Status, x: Number, mode: Angle) -> Number:
    angle = _within_turn(status, x, mode)
    slope, quadrant = _slope(angle)
    if not slope:
        status.error = True
    return with_sign(slope or BIGGEST, (quadrant % 2 == 1) != (angle[0] < 0))


def _within_turn(status: Status, x: Number, mode: Angle) -> Number:
    if mode == "DEG":
        x = divide(status, x, _DEGREES_IN_RADIAN)
    elif mode == "GRAD":
        x = multiply(status, x, _RADIANS_IN_GRAD)
    return multiply(status, fraction_part(divide(status, x, _FULL_TURN)), _FULL_TURN)


def _hypotenuse(slope: Number) -> Number:
    return square_root(_QUIET, add(_QUIET, ONE, square(_QUIET, slope)))


def _slope(angle: Number, odd: bool = False) -> tuple[Number | None, int]:
    """The size of the tangent, None at a pole; and the quadrant of |angle|."""
    if not angle[0] or angle[1] < _SMALL:
        return absolute(angle), 0
    quadrant, rest = divmod(units(angle, DECIMALS), _RIGHT_ANGLE)
    if quadrant % 2:
        rest = _RIGHT_ANGLE - rest
    x, y = UNIT, 0
    for divisor, arc in _STEPS:
        while rest >= arc:
            rest -= arc
            x, y = x - y // divisor, y + x // divisor
    x, y = _turn_slightly(x, y | odd, rest // 100)
    x -= x % (100 if x >= UNIT else 10)
    if x <= 0:
        return None, quadrant
    if not y:
        return ZERO, quadrant
    x_shift, y_shift = (DECIMALS + 1 - len(str(side)) for side in (x, y))
    mantissa, exponent = quotient(y * 10**y_shift, x * 10**x_shift)
    return (mantissa, exponent + x_shift - y_shift), quadrant


def _turn_slightly(x: int, y: int, angle: int) -> tuple[int, int]:
    rise, digits = 0, angle
    for _ in range(12):
        rise, digits = (rise + digits % 10 * x) // 10, digits // 10
    return x - short_product(y, 100 * angle + 99), y + rise


def atan(status: Status, x: Number, mode: Angle) -> Number:
    return _from_radians(status, _arc(x), mode)


def asin(status: Status, x: Number, mode: Angle) -> Number:
    if not at_least(ONE, absolute(x)):
        status.error = True
        return x
    return atan(status, divide(_QUIET, x, _other_side(x)), mode)


def acos(status: Status, x: Number, mode: Angle) -> Number:
    if not at_least(ONE, absolute(x)):
        status.error = True
        return x
    return _from_radians(status, _arc(divide(_QUIET, _other_side(x), x), obtuse=x[0] < 0), mode)


def _other_side(x: Number) -> Number:
    return square_root(_QUIET, subtract(_QUIET, ONE, square(_QUIET, x)))


def _from_radians(status: Status, angle: Number, mode: Angle) -> Number:
    if mode == "DEG":
        return multiply(status, angle, _DEGREES_IN_RADIAN)
    return divide(status, angle, _RADIANS_IN_GRAD) if mode == "GRAD" else angle


def _arc(slope: Number, obtuse: bool = False) -> Number:
    if slope[1] < _SMALL and not obtuse:
        return slope
    if slope[1] >= 0:  # a slope of 0 too, which comes out a trifle above 0
        angle, rest = _angle_of(abs(slope[0]) * 100, UNIT // 10 ** slope[1] if slope[1] < 13 else 0)
        angle = _RIGHT_ANGLE + rest - angle
    else:
        angle, rest = _angle_of(UNIT, units(slope, DECIMALS))
    if obtuse:
        return scaled((2 * _RIGHT_ANGLE + rest - angle) // 100, 2 - DECIMALS)
    return with_sign(scaled((angle + rest) // 100, 2 - DECIMALS), slope[0] < 0)


def _angle_of(x: int, y: int) -> tuple[int, int]:
    """The angle of a vector, and the remainder of the last division, which the machine adds in as well."""
    angle = 0
    for divisor, arc in _STEPS:
        while y >= x // divisor:
            angle += arc
            x, y = x + y // divisor, y - x // divisor
            if x >= 10 * UNIT:
                x, y = x // 10, y // 10
    x, place = x // 10**4, UNIT // 10**4
    while x:
        digit, y = divmod(y, x)
        angle += digit * place
        x, place = x // 10, place // 10
    return angle, y
