"""The HP-67's mathematics, where it differs: fewer guard digits, and a division whose last three are off."""

from decimal import Decimal
from functools import partial

from rpnkit.numeric import exponentials, factorials, logarithms, sexagesimal, thirteen, trigonometry
from rpnkit.numeric.arithmetic import HUNDRED
from rpnkit.numeric.family import Family, rounded
from rpnkit.numeric.logarithms import LAST_LEVEL, LN10, LN10_MANTISSA, Table, is_tiny
from rpnkit.numeric.statistics import STATISTICS, Sums, mean
from rpnkit.numeric.thirteen import CARRY, EXACT, UNIT, join, mul, neg_if, require, shift, split
from rpnkit.numeric.trigonometry import HALF_PI, QUARTER_PI, Octant, Trigonometry
from rpnkit.numeric.woodstock import WOODSTOCK, add, sqrt, sub
from rpnkit.numeric.words import MAX_EXPONENT, ONE, TOO_BIG, ZERO, Angle, Pair, round10

# ln(1 + 10^-level) * 10^(12 + level)
LOGS = (
    693147180560, 953101798043, 995033085317, 999500333084, 999950003333, 999995000033,
    999999500000, 999999950000, 999999995000, 999999999500, 999999999950, 999999999995,
)  # fmt: skip
ATANS = (*trigonometry.ATANS[:2], 9999666686667, *trigonometry.ATANS[3:])

_MOST_DECADES = 200
_EXPONENT_FIELD = 1000  # the last three digits of a processor register hold a mantissa's end or an exponent
_HALF_PI_MANTISSA, _ = split(HALF_PI)
_MANTISSA_OF_45 = 45 * UNIT // 10
_TEN_QUARTER_PI = EXACT.scaleb(QUARTER_PI, 1)  # the scale matters, as a quotient's exponent gets into its digits
_SECANT_IS_TANGENT = 10**6


def _quotient(dividend: int, divisor: int, stray: int) -> int:
    """About dividend * 10^12 / divisor. For the last three digits, `stray` displaces the end of the divisor."""
    head, rest = divmod(dividend * (UNIT // _EXPONENT_FIELD), divisor)
    divisor += stray % _EXPONENT_FIELD - divisor % _EXPONENT_FIELD
    rest += _EXPONENT_FIELD
    while rest >= divisor:
        rest -= _EXPONENT_FIELD
    return head * _EXPONENT_FIELD + rest * _EXPONENT_FIELD // divisor


def _divide_mantissas(dividend: int, divisor: int, exponent: int) -> Decimal:
    return join(_quotient(dividend, divisor, stray=exponent), exponent)


def div(a: Decimal, b: Decimal) -> Decimal:
    require(b)
    (dividend, a_exponent), (divisor, b_exponent) = split(a), split(b)
    return neg_if((a < 0) != (b < 0), _divide_mantissas(dividend, divisor, a_exponent - b_exponent))


def reciprocal(x: Decimal) -> Decimal:
    return div(ONE, x)


def percent_change(y: Decimal, x: Decimal) -> Decimal:
    return div(mul(HUNDRED, round10(sub(x, y))), y)


def ln(x: Decimal) -> Decimal:
    require(x > 0)
    if x == 1:
        return ZERO
    mantissa, exponent = split(x)
    near_one = exponent in (0, -1)
    shortfall, scale = split(EXACT.subtract(ONE, x)) if near_one else (CARRY - mantissa, -1)
    if exponent == 0:
        shortfall, scale = split(join(_quotient(shortfall, mantissa, stray=-scale), scale))
    first = -scale - 1
    levels = range(first, min(first + LAST_LEVEL + 1, len(LOGS)))
    counts, rest = logarithms.count_factors(shortfall // 10, levels, one=UNIT)
    total = logarithms.sum_levels(rest, counts, LOGS, first)
    return neg_if(exponent < 0, join(total, -first)) if near_one else logarithms.add_decades(total, exponent)


def log(x: Decimal) -> Decimal:
    return div(ln(x), LN10)


def _exponential(x: exponentials.Power) -> Decimal:
    decades, rest = divmod(shift(x.mantissa, x.exponent), LN10_MANTISSA)
    if decades > _MOST_DECADES:
        return ZERO if x.negative else TOO_BIG
    if x.negative:
        decades, rest = -decades - 1, LN10_MANTISSA - rest
    counts, rest = exponentials.count_terms(rest, LOGS[: LAST_LEVEL + 1])
    return join(exponentials.multiply_factors(rest, counts, one=UNIT) + UNIT, decades)


def exp(x: Decimal) -> Decimal:
    return _exponential(exponentials.argument(x))


def ten_to(x: Decimal) -> Decimal:
    return _exponential(exponentials.product(LN10, x))


def power(y: Decimal, x: Decimal) -> Decimal:
    return exponentials.signed_power(y, x, lambda base: _exponential(exponentials.product(ln(base), x)))


def _secant(tangent: Decimal) -> Decimal:
    square = mul(tangent, tangent)
    return sqrt(thirteen.add(square, ONE) if tangent < _SECANT_IS_TANGENT else square)


class Hp67Trigonometry(Trigonometry):
    def __init__(self, atans: Table, rounds_tangent: bool) -> None:
        self.atans, self.rounds_tangent = atans, rounds_tangent

    def in_radians(self, degrees: Decimal, given: Decimal) -> Decimal:
        exponent = (given if given.copy_abs() < 10 else degrees).adjusted()  # a small angle in grads keeps its exponent
        mantissa = int(EXACT.scaleb(degrees, 12 - exponent))
        return mul(_divide_mantissas(mantissa, _MANTISSA_OF_45, exponent - 1), QUARTER_PI)

    def tangent(self, radians: Decimal, inverted: bool) -> Decimal:
        if is_tiny(radians):
            return reciprocal(radians) if inverted else radians
        rise, run, level = trigonometry.rotate(radians, self.atans)
        return _divide_mantissas(run, rise, level) if inverted else _divide_mantissas(rise, run, -level)

    def _leg_and_hypotenuse(self, radians: Decimal, inverted: bool) -> Pair:
        """The tangent, perhaps rounded to eleven digits, and the secant that goes with it."""
        tangent = self.tangent(radians, inverted)
        if not self.rounds_tangent:
            return tangent, _secant(tangent)
        mantissa, exponent = split(tangent)
        if mantissa + 50 < CARRY:
            return join((mantissa + 50) // 100 * 100, exponent), _secant(tangent)
        traces = mantissa % 50 + mantissa % 50 // 10 * 10  # what the carry leaves behind in the tangent
        return join(UNIT, exponent + 1), _secant(join(UNIT + traces, exponent + 1))

    def sine(self, radians: Decimal, of_complement: bool) -> Decimal:
        if is_tiny(radians):
            return ONE if of_complement else radians
        return div(*self._leg_and_hypotenuse(radians, of_complement))

    def sides(self, where: Octant, radius: Decimal) -> Pair:
        if is_tiny(where.radians):
            short = mul(radius, where.radians)
            return (radius, short) if where.steep else (short, radius)
        cotangent, cosecant = self._leg_and_hypotenuse(where.radians, not where.steep)
        y = div(radius, cosecant)
        return y, mul(y, cotangent)

    def tangent_of_sine(self, sine: Decimal) -> Decimal:
        decimals = int(EXACT.scaleb(sine, 13))
        return div(sine, sqrt(mul(join(UNIT + decimals // 10, 0), join(CARRY - decimals, -1))))

    def angle(self, tangent: Decimal, mode: Angle, complement: bool = False, obtuse: bool = False) -> Decimal:
        """Here right angles are added and taken away in fixed point."""
        if tangent > 1:
            tangent, complement = reciprocal(tangent), not complement
        mantissa, exponent = split(tangent)
        if tangent == 1:
            mantissa, exponent = split(QUARTER_PI)
        elif tangent and exponent >= -LAST_LEVEL:
            counts, rise, run = trigonometry.unrotate(mantissa, UNIT, range(-exponent, LAST_LEVEL + 1))
            rest = _quotient(rise, run, stray=rise // 10 - run)
            mantissa = logarithms.sum_levels(rest, counts, self.atans, -exponent) // 10
        if complement:
            mantissa, exponent = split(join(_HALF_PI_MANTISSA - shift(mantissa, exponent), 0))
        if obtuse:
            mantissa, exponent = shift(mantissa, exponent) + _HALF_PI_MANTISSA, 0
        if mode != "RAD":
            mantissa, exponent = split(_divide_mantissas(mantissa, _HALF_PI_MANTISSA, exponent + 2))
        return join(mantissa - mantissa // 10 if mode == "DEG" else mantissa, exponent)

    def to_polar(self, y: Decimal, x: Decimal, mode: Angle) -> Pair:
        if not x:
            return neg_if(y < 0, self.angle(ZERO, mode, complement=bool(y))), y.copy_abs()
        tangent = div(y, x).copy_abs()
        if not tangent or tangent.adjusted() < -MAX_EXPONENT:
            tangent = ZERO
        radius = y.copy_abs() if tangent.adjusted() > MAX_EXPONENT else mul(_secant(tangent), x.copy_abs())
        return neg_if(y < 0 < tangent, self.angle(tangent, mode, complement=x < 0, obtuse=x < 0)), radius


def to_radians(x: Decimal) -> Decimal:
    return mul(div(x, Decimal(450)), _TEN_QUARTER_PI)


def to_degrees(x: Decimal) -> Decimal:
    return mul(div(mul(HUNDRED, x), _TEN_QUARTER_PI), Decimal("4.5"))


def deviation(sums: Sums) -> Pair:
    def from_sums(total: Decimal, squares: Decimal) -> Decimal:
        excess = round10(sub(squares, round10(div(round10(mul(total, total)), sums.n))))
        return round10(sqrt(round10(div(excess, round10(sub(sums.n, ONE)))).copy_abs()))

    require(sums.n > 1)
    return from_sums(sums.y, sums.yy), from_sums(sums.x, sums.xx)


_FUNCTIONS = rounded(
    {
        "/": div,
        "1/X": reciprocal,
        "D%": percent_change,
        "LN": ln,
        "LOG": log,
        "E^X": exp,
        "10^X": ten_to,
        "Y^X": power,
        "FACT": factorials.factorial,
        "->RAD": to_radians,
        "->DEG": to_degrees,
        "->H": sexagesimal.to_hours,
        "->HMS": sexagesimal.to_hms,
        "HMS+": partial(sexagesimal.add_hms, plus=add),
    }
)


def family_with(circular: Trigonometry) -> Family:
    family = WOODSTOCK.plus(_FUNCTIONS | rounded(circular.functions()))
    family = family.with_conversions(circular.to_polar, circular.to_rectangular)
    return family._replace(statistics=STATISTICS | {"mean": partial(mean, div=div), "deviation": deviation})


FAMILY = family_with(Hp67Trigonometry(ATANS, rounds_tangent=True))
