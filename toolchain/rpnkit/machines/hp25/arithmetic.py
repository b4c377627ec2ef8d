"""The HP-25's mathematics: an older method that works in fixed point and rounds to ten digits after every step."""

from decimal import Decimal

from rpnkit.numeric import exponentials, logarithms, trigonometry
from rpnkit.numeric.family import rounded
from rpnkit.numeric.statistics import STATISTICS, Sums
from rpnkit.numeric.thirteen import CARRY, UNIT, div, join, mul, neg_if, require, shift, split
from rpnkit.numeric.trigonometry import RIGHT_ANGLE
from rpnkit.numeric.woodstock import WOODSTOCK, add, sqrt, sub
from rpnkit.numeric.words import MAX_EXPONENT, ONE, TOO_BIG, ZERO, Angle, Pair, clamp, overflows, round10

LN10 = Decimal("2.302585093")
HALF_PI = Decimal("1.570796327")
PI = Decimal("3.141592654")

# The firmware's own tables, errors included: ln(1 + 10^-level) * 10^(12 + level), and
# atan(10^-level) * 10^(11 + level), with one more digit at level 0.
LOGS = (693147180553, 953101798055, 995033085093, 999500330850, 999950000000, 999995000000)
ATANS = (785398163500, 99668652496, 99996666866, 99999966666, 99999999666)

_LN10_MANTISSA, _ = split(LN10)
_FULL_TURN = 4 * split(HALF_PI)[0]
_RUN = 10**10  # the length of the vector that rotations start from
_INFINITY = Decimal("9.99999999E99")  # what dividing by zero gives inside a function
_SMALLEST_EXPONENT = -5  # a smaller angle in radians is its own sine and tangent
_HOUR = 10**7  # sixtieths are worked with seven decimals
_MINUTE = 10**5
_MOST_HOURS = 10**5


def _over(a: Decimal, b: Decimal) -> Decimal:
    return round10(div(a, b)) if b else _INFINITY.copy_sign(a)


def _times(a: Decimal, b: Decimal) -> Decimal:
    return round10(mul(a, b))


def ln(x: Decimal) -> Decimal:
    require(x > 0)
    mantissa, exponent = split(x)
    counts, rest = logarithms.count_factors((CARRY - mantissa) // 10, range(len(LOGS)), one=UNIT)
    minus_ln_fraction = logarithms.sum_levels(rest, counts, LOGS)
    total = abs((exponent + 1) * _LN10_MANTISSA) + (minus_ln_fraction if exponent < 0 else -minus_ln_fraction)
    # Ten decimals are kept. ln 1 comes out a hair below zero, and that borrow runs off the top of the register.
    return round10(neg_if(exponent < 0, join(total % 10**15 // 100, 2)))


def log(x: Decimal) -> Decimal:
    return div(ln(x), LN10)


def exp(x: Decimal) -> Decimal:
    decades, rest = divmod(shift(*split(x)), _LN10_MANTISSA)
    if decades > MAX_EXPONENT:
        return ZERO if x < 0 else TOO_BIG
    if x < 0:
        decades, rest = -decades - 1, _LN10_MANTISSA - rest
    counts, rest = exponentials.count_terms(rest // 10 * 10, LOGS)
    rest -= rest % 10**7  # only five digits of what is left take part
    return join(exponentials.multiply_factors(rest, counts, one=UNIT) + UNIT, decades)


def ten_to(x: Decimal) -> Decimal:
    return exp(_times(x, LN10))


def power(y: Decimal, x: Decimal) -> Decimal:
    return exp(_times(x, ln(y)))


def _to_radians(x: Decimal, mode: Angle) -> Decimal:
    return x if mode == "RAD" else _times(_over(x, RIGHT_ANGLE[mode]), HALF_PI)


def _from_radians(radians: Decimal, mode: Angle) -> Decimal:
    return radians if mode == "RAD" else mul(_over(radians, HALF_PI), RIGHT_ANGLE[mode])


def _is_tiny(x: Decimal) -> bool:
    return bool(x) and x.adjusted() < _SMALLEST_EXPONENT


def _direction(radians: Decimal) -> Pair:
    """(y, x) of some point at that angle."""
    rest = shift(*split(radians)) % _FULL_TURN
    if radians < 0:
        rest = _FULL_TURN - rest
    eighths, rest = divmod(rest // 10 * 10, ATANS[0])
    counts, rise = exponentials.count_terms(rest, ATANS, first=1)
    counts[0] = eighths
    run = _RUN - 1
    for level in reversed(range(len(ATANS))):
        rise //= 10
        for _ in range(counts[level]):
            rise, run = rise + run, run - rise // 100**level
    return round10(Decimal(rise)), round10(Decimal(run))


def _sine_of_tangent(tangent: Decimal) -> Decimal:
    return _over(tangent, round10(sqrt(round10(add(ONE, _times(tangent, tangent))))))


def _tangent_of_sine(sine: Decimal) -> Decimal:
    return _over(sine, round10(sqrt(round10(sub(ONE, _times(sine, sine))))))


def tan(x: Decimal, mode: Angle) -> Decimal:
    radians = _to_radians(x, mode)
    return radians if _is_tiny(radians) else _over(*_direction(radians))


def sin(x: Decimal, mode: Angle) -> Decimal:
    radians = _to_radians(x, mode)
    if _is_tiny(radians):
        return radians
    rise, run = _direction(radians)
    return _sine_of_tangent(_over(rise, run.copy_abs()))


def cos(x: Decimal, mode: Angle) -> Decimal:
    rise, run = _direction(_to_radians(x, mode))
    return _sine_of_tangent(_over(run, rise.copy_abs()))


def to_rectangular(theta: Decimal, radius: Decimal, mode: Angle) -> Pair:
    rise, run = _direction(_to_radians(theta, mode))
    cotangent = _over(run, rise.copy_abs())
    cosine = _sine_of_tangent(cotangent)
    sine = clamp(_times(_over(ONE, cotangent), cosine)) if cosine else ONE
    return mul(radius, neg_if(rise < 0, sine)), mul(radius, cosine)


def _angle(tangent: Decimal) -> Decimal:
    """In radians."""
    mantissa, exponent = split(tangent)
    rise, run = shift(mantissa, min(0, exponent) - 2), shift(_RUN, -max(0, exponent))
    counts, rise, run = trigonometry.unrotate(rise, run, range(len(ATANS)))
    rest = (rise // 10**4 * _RUN // (run // 1000) + 5) // 10 * 100  # a short division, rounded
    total = logarithms.sum_levels(rest, counts, ATANS, first=1) + counts[0] * ATANS[0]
    return round10(neg_if(tangent < 0, join(total, 0)))


def atan(x: Decimal, mode: Angle) -> Decimal:
    return _from_radians(x if _is_tiny(x) else _angle(x), mode)


def asin(x: Decimal, mode: Angle) -> Decimal:
    return _from_radians(x if _is_tiny(x) else _angle(_tangent_of_sine(x)), mode)


def acos(x: Decimal, mode: Angle) -> Decimal:
    return _from_radians(round10(sub(HALF_PI, _angle(_tangent_of_sine(x)))), mode)


def to_polar(y: Decimal, x: Decimal, mode: Angle) -> Pair:
    radians = atan(clamp(_over(y, x)), "RAD") if y else ZERO
    if x < 0:
        radians = round10(add(radians, neg_if(radians >= 0, PI)))
    return _from_radians(radians, mode), sqrt(round10(add(_times(x, x), _times(y, y))))


def _seven_decimals(x: Decimal) -> int:
    require(x.copy_abs() < _MOST_HOURS)
    mantissa, exponent = split(x)
    return shift(mantissa, exponent - 5)


def to_hms(x: Decimal) -> Decimal:
    digits = _seven_decimals(x)
    for unit in (_HOUR, _MINUTE):
        part = digits % unit
        digits += part // 10 * 6 - part
    return neg_if(x < 0, join(digits, 5))


def to_hours(x: Decimal) -> Decimal:
    hours, fraction = divmod(_seven_decimals(x), _HOUR)
    minutes, seconds = divmod(fraction + hours * 60 * _MINUTE, _MINUTE)
    thousands_of_seconds = round10(join(10 * seconds + minutes * 6 * _MINUTE, 5))
    return neg_if(x < 0, div(thousands_of_seconds, Decimal("3.6")))


def mean(sums: Sums) -> Pair:
    """Of x only; the result for y is zero."""
    return ZERO, round10(div(sums.x, sums.n))


def deviation(sums: Sums) -> Pair:
    """Of x only; the result for y is zero. Each step is range-checked as if it had been keyed."""

    def step(result: Decimal) -> Decimal:
        if overflows(result := round10(result)):
            raise OverflowError(result)
        return clamp(result)

    try:
        excess = step(sub(sums.xx, step(div(step(mul(sums.x, sums.x)), sums.n))))
        variance = step(mul(excess, step(div(ONE, step(sub(sums.n, ONE))))))
    except OverflowError as overflow:
        return ZERO, overflow.args[0]
    return ZERO, round10(sqrt(variance.copy_abs()))


_FUNCTIONS = rounded(
    {
        "LN": ln,
        "LOG": log,
        "E^X": exp,
        "10^X": ten_to,
        "Y^X": power,
        "->H": to_hours,
        "->HMS": to_hms,
        "SIN": sin,
        "COS": cos,
        "TAN": tan,
        "ASIN": asin,
        "ACOS": acos,
        "ATAN": atan,
    }
)

FAMILY = (
    WOODSTOCK.plus(_FUNCTIONS)
    .with_conversions(to_polar, to_rectangular)
    ._replace(statistics=STATISTICS | {"mean": mean, "deviation": deviation})
)
