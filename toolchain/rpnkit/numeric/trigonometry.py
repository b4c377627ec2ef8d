"""Circular functions in thirteen digits, by rotations through the angles atan(10^-level).

Everything comes from the tangent of at most an eighth of a turn, or from its inverse.
"""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from rpnkit.numeric.exponentials import count_terms
from rpnkit.numeric.logarithms import LAST_LEVEL, SMALLEST_EXPONENT, Table, first_used, sum_levels
from rpnkit.numeric.thirteen import EXACT, UNIT, add, div, join, mul, neg_if, require, split, sqrt, sub
from rpnkit.numeric.words import ONE, TOO_BIG, ZERO, Angle, Pair

HALF_PI = Decimal("1.570796326795")
QUARTER_PI = Decimal("0.7853981633975")
RIGHT_ANGLE = {"DEG": Decimal(90), "RAD": HALF_PI, "GRAD": Decimal(100)}

# atan(10^-level) * 10^(13 + level); level 0 is never used
ATANS = (0, 9966865249116, 9999666686665, 9999996666669, 9999999966667, 9999999999667, 9999999999997)

_DEGREES_IN_A_GRAD = Decimal("0.9")
_COTANGENT_OF_ZERO = Decimal("9.999999999099E99")


class Octant(NamedTuple):
    """Where an angle points, as a distance from the nearest axis."""

    radians: Decimal
    steep: bool  # that axis is the vertical one
    left: bool  # the cosine is negative
    below: bool  # the sine is negative


class Slope(NamedTuple):
    """A tangent before its division: rise / run * 10^-level."""

    rise: int
    run: int
    level: int


def rotate(radians: Decimal, atans: Table) -> Slope:
    """Turn a horizontal vector through an angle from 1e-7 to an eighth of a turn."""
    mantissa, exponent = split(radians)
    if exponent == -1:
        mantissa, exponent = mantissa * 10, -2
    counts, rest = count_terms(mantissa, atans, -exponent - 1)
    first = first_used(counts)
    rise, run = rest, UNIT
    for level in range(LAST_LEVEL, first - 1, -1):
        rise //= 10
        scale = 100**level
        for _ in range(counts[level]):
            rise, run = rise + run, run - rise // scale
    return Slope(rise, run - 1, first)


def unrotate(rise: int, run: int, levels: range) -> tuple[list[int], int, int]:
    """Turn a vector down to the axis: how often by each level's angle, and the rise (times ten) and run left."""
    counts = [0] * levels.stop
    for level in levels:
        scale = 100**level
        while rise >= run:
            rise, run = rise - run, run + rise // scale
            counts[level] += 1
        rise *= 10
    return counts, rise, run


def secant(tangent: Decimal) -> Decimal:
    return sqrt(add(mul(tangent, tangent), ONE))


class Trigonometry:
    """The keys, as most machines work them out. Another firmware overrides the steps in the second part."""

    def functions(self) -> dict[str, Callable[[Decimal, Angle], Decimal]]:
        direct = {"SIN": self.sin, "COS": self.cos, "TAN": self.tan}
        return {**direct, "ASIN": self.asin, "ACOS": self.acos, "ATAN": self.atan}

    def sin(self, x: Decimal, mode: Angle) -> Decimal:
        where = self.octant(x, mode)
        return neg_if(where.below, self.sine(where.radians, where.steep))

    def cos(self, x: Decimal, mode: Angle) -> Decimal:
        where = self.octant(x, mode)
        return neg_if(where.left, self.sine(where.radians, not where.steep))

    def tan(self, x: Decimal, mode: Angle) -> Decimal:
        """Every pole gives the same positive overflow."""
        where = self.octant(x, mode)
        if where.steep and not where.radians:
            return TOO_BIG
        return neg_if(where.left != where.below, self.tangent(where.radians, where.steep))

    def to_rectangular(self, theta: Decimal, radius: Decimal, mode: Angle) -> Pair:
        where = self.octant(theta, mode)
        y, x = self.sides(where, radius)
        return neg_if(where.below, y), neg_if(where.left, x)

    def atan(self, x: Decimal, mode: Angle) -> Decimal:
        return neg_if(x < 0, self.angle(x.copy_abs(), mode))

    def asin(self, x: Decimal, mode: Angle) -> Decimal:
        return neg_if(x < 0, self._angle_of_sine(x.copy_abs(), mode, complement=False, obtuse=False))

    def acos(self, x: Decimal, mode: Angle) -> Decimal:
        return self._angle_of_sine(x.copy_abs(), mode, complement=x >= 0, obtuse=x < 0)

    def _angle_of_sine(self, sine: Decimal, mode: Angle, complement: bool, obtuse: bool) -> Decimal:
        require(sine <= 1)
        if sine == 1:
            return self.angle(ZERO, mode, not complement, obtuse)
        return self.angle(self.tangent_of_sine(sine), mode, complement, obtuse)

    def octant(self, x: Decimal, mode: Angle) -> Octant:
        right_angle = RIGHT_ANGLE["RAD" if mode == "RAD" else "DEG"]
        size = mul(x.copy_abs(), _DEGREES_IN_A_GRAD) if mode == "GRAD" else x.copy_abs()
        right_angles, offset = EXACT.divmod(size, right_angle)
        quadrant = int(right_angles) % 4
        past_middle = EXACT.add(offset, offset) >= right_angle
        if past_middle:
            offset = EXACT.subtract(right_angle, offset)
        radians = offset if mode == "RAD" or not offset else self.in_radians(offset, x)
        return Octant(radians, past_middle != quadrant % 2, quadrant in (1, 2), (quadrant > 1) != (x < 0))

    # The steps that differ between firmwares

    def in_radians(self, degrees: Decimal, given: Decimal) -> Decimal:
        """The degrees are what is left of the given angle, within its octant."""
        return mul(div(degrees, RIGHT_ANGLE["DEG"]), HALF_PI)

    def tangent(self, radians: Decimal, inverted: bool) -> Decimal:
        if not radians:
            return _COTANGENT_OF_ZERO if inverted else ZERO
        rise, run = radians, ONE
        if radians.adjusted() >= SMALLEST_EXPONENT:
            slope = rotate(radians, ATANS)
            rise, run = join(slope.rise, -slope.level), join(slope.run, 0)
        return div(run, rise) if inverted else div(rise, run)

    def sine(self, radians: Decimal, of_complement: bool) -> Decimal:
        return div(ONE, secant(self.tangent(radians, not of_complement)))

    def sides(self, where: Octant, radius: Decimal) -> Pair:
        """y and x, as they would be in the first quadrant."""
        tangent = self.tangent(where.radians, inverted=False)
        long = div(radius, secant(tangent))
        short = mul(long, tangent)
        return (long, short) if where.steep else (short, long)

    def tangent_of_sine(self, sine: Decimal) -> Decimal:
        return div(sine, sqrt(mul(sub(ONE, sine), add(sine, ONE))))

    def angle(self, tangent: Decimal, mode: Angle, complement: bool = False, obtuse: bool = False) -> Decimal:
        """The angle with a tangent of 0 or more, or its complement; a right angle more if `obtuse`."""
        if tangent > 1:
            tangent, complement = div(ONE, tangent), not complement
        mantissa, exponent = split(tangent)
        radians = tangent
        if tangent == 1:
            radians = QUARTER_PI
        elif tangent and exponent >= -LAST_LEVEL:
            counts, rise, run = unrotate(mantissa, UNIT, range(-exponent, LAST_LEVEL + 1))
            radians = join(sum_levels(rise * UNIT // run, counts, ATANS, -exponent) // 10, exponent)
        if complement:
            radians = sub(HALF_PI, radians)
        if obtuse:
            radians = add(radians, HALF_PI)
        return radians if mode == "RAD" else mul(div(radians, HALF_PI), RIGHT_ANGLE[mode])

    def to_polar(self, y: Decimal, x: Decimal, mode: Angle) -> Pair:
        """The angle and the radius."""
        if not x:
            return neg_if(y < 0, self.angle(ZERO, mode, obtuse=bool(y))), y.copy_abs()
        theta = self.angle(div(y, x).copy_abs(), mode, complement=x < 0, obtuse=x < 0)
        return neg_if(y < 0, theta), sqrt(add(mul(x, x), mul(y, y)))


TRIGONOMETRY = Trigonometry()


def to_radians(x: Decimal) -> Decimal:
    return div(mul(HALF_PI, x), RIGHT_ANGLE["DEG"])


def to_degrees(x: Decimal) -> Decimal:
    return div(mul(x, RIGHT_ANGLE["DEG"]), HALF_PI)
