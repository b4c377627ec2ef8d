"""Fast routes to the digits of the main family, the HP-12C and the HP-34C.

The firmware's result lies within a known distance of the true value, and binary floating point gives the true
value a thousand times more closely. If all of that interval rounds to the same ten digits, those are the
machine's. Otherwise, a few times in a hundred, the thirteen-digit function decides, as it does for every error.

Bounds are in u = 1e-12, the most that a cut to thirteen digits takes away, and are relative unless called
absolute. A function's last cut is free: it cannot change the rounding. Each bound is padded by 0.01u or more,
which covers the arithmetic here and a C library that is some tens of ulps off.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from math import atan, exp, floor, log10, sqrt, tan
from typing import Any, NamedTuple

from rpnkit.numeric.logarithms import LN10
from rpnkit.numeric.words import DIGITS, MAX_EXPONENT, TEN_DIGITS, ZERO, Angle

U = 1e-12
_CONVERSION = 1.2e-16  # the error of a Decimal as a float

# ln x for 0.1 <= x < 10 is too small by up to 1.1u from the cut in (x - 1)/x, 0.4u from those in the factors and
# 1.2u from cutting the sum; the table gives +-0.1u. Elsewhere |ln x| > 2.3, and the absolute errors (0.5u for the
# missing bend, 0.5u for rounding, 0.55u for table and cuts) make +-0.7u, less 1.02u for ln 10 and the last cut.
# So ln x is off by -2.7u to +0.7u.
_LN_BIAS, _LN_ERROR = -1 * U, 1.75 * U
_TRUE_LN10 = math.log(10)  # CPython's log10 is three times as quick as its log
_LN_PER_LOG10 = (1 + _LN_BIAS) * _TRUE_LN10
# From 10 to 1e10 nothing is cut before the last, which leaves those absolute errors and 0.046u for each decade.
_LN_ERROR_IN_DECADES = 2.05 * U

# The cut in a power's product x ln y: -1u to 0.
_CUT_BIAS, _CUT_ERROR = -0.5 * U, 0.51 * U
_FIRMWARE_LN10 = float(LN10)

# e^x: 0.21u from the table, 0.5u from taking e^r as 1 + r below 1e-6, 0.2u from cuts in the factors and 1u from
# the cut before a reciprocal. Each decade taken out adds the 0.046u by which ln 10 is short.
_EXP_ERROR, _EXP_ERROR_PER_UNIT = 2 * U, 0.021 * U
# For x > 0 there is no reciprocal; cutting e^x - 1 before the 1 is added takes 0.1u at most.
_EXP_ERROR_ABOVE_ONE = 1.05 * U
_EXP_LIMIT = 230.0

# The firmware reduces by its own right angle, exactly; scaling that to the true one does the same.
_RADIANS_IN = {"RAD": math.pi / 2 / 1.570796326795, "DEG": math.pi / 180, "GRAD": math.pi / 200}

# tan: every rotation leaves the run up to 1u too long, which turns the vector back by 1u times the sine of its angle
# so far. Summed over all rotations, with shifts and the table, that is at most 6.2u of a small tangent and 7.6u at
# an eighth of a turn; the run ending one short gives back 1u and 1.3u. Going from degrees to radians adds two
# cuts: 2u to the first case and 0.6u to the second.
_TAN_ERROR = {"RAD": 6.5 * U, "DEG": 7.5 * U, "GRAD": 7.5 * U}
# Nearly all of that makes the tangent smaller: only the short run, the table and the firmware's pi/2 add, 1.2u in all.
# So a tangent below 0.1 is off by -5.4u (-7.4u from degrees) to +1.2u, and one above 10 is the inverse of such a one.
_SMALL_TAN = {  # with the middle of that range, and half its width
    mode: (radians, 2.1 * U, 3.3 * U) if mode == "RAD" else (radians, 3.1 * U, 4.3 * U)
    for mode, radians in _RADIANS_IN.items()
}
# sin = 1/sqrt(cot^2 + 1): the cotangent's error, its cut and half of its square's count cos^2 times; the sum and
# the root add 2u.
_SINE_ERROR, _SINE_ERROR_BY_COS2 = 2.1 * U, 9 * U
# The angle itself is off by three roundings of a float, and in the firmware by an absolute 1e-18 at the last level.
_ANGLE_ERROR, _ANGLE_FLOOR = 3.5e-16, 1.1e-18

# atan: the rotations' cuts give up to +5u of the angle to the nearer axis and taking atan r as r +0.34u; shifts,
# the table and the cut in 1/x give up to -2.3u. Of the whole angle: the firmware's pi/2 and a term too small to
# subtract make 0.3u, and two cuts and a division by that pi/2 on the way to degrees or grads 2.1u.
_ATAN_ERROR = 5.5 * U
_ATAN_BY_MODE = {  # units in a radian, and the error of the whole angle
    "RAD": (1.0, 0.3 * U),
    "DEG": (180 / math.pi, 2.4 * U),
    "GRAD": (200 / math.pi, 2.4 * U),
}
_QUARTER_PI, _HALF_PI = math.pi / 4, math.pi / 2

_SQRT_ERROR = 1e-15  # the firmware's root is correctly rounded, and so is IEEE's

# For each exponent, what scales a number to a ten-digit integer and what scales that back. A list is quicker than a
# dict, so the negative ones count from its end.
_EXPONENTS = (*range(MAX_EXPONENT + 2), *range(-MAX_EXPONENT - 1, 0))
_SCALES = [10.0 ** (DIGITS - 1 - exponent) for exponent in _EXPONENTS]
_UNITS = [Decimal(f"1E{exponent + 1 - DIGITS}") for exponent in _EXPONENTS]
_SMALLEST = 2 * 10.0**-MAX_EXPONENT
ROUNDER = 1.5 * 2.0**52  # a float of this size has no room for a fraction

_multiply = TEN_DIGITS.multiply

Function = Callable[..., Decimal]
Route = Callable[..., float]


def settled(estimate: float, error: float) -> float:
    """The ten digits to which everything within `error` of the estimate rounds; zero if they are in doubt."""
    least = estimate - error  # it has the finer grid, if a power of ten lies between
    if least >= 1.0 and least < 1e4:  # the commonest sizes, without a logarithm
        scale = (1e9 if least < 10.0 else 1e8) if least < 100.0 else (1e7 if least < 1e3 else 1e6)
    elif least > _SMALLEST:
        scale = _SCALES[floor(log10(least))]
    else:
        return -settled(-estimate, error) if estimate < 0.0 else 0.0
    digits = least * scale + ROUNDER
    return (digits - ROUNDER) / scale if digits == (estimate + error) * scale + ROUNDER else 0.0


def decade_of(value: float) -> tuple[float, float, float, Decimal]:
    """The bounds of the floats that have the same grid; and its scale and its unit."""
    if not value:
        return 0.0, _SMALLEST / 4, 0.0, ZERO
    exponent = floor(log10(abs(value)))
    low, scale, unit = 10.0**exponent, _SCALES[exponent], _UNITS[exponent]
    return (low, 10 * low, scale, unit) if value > 0.0 else (-10 * low, -low, scale, unit)


def from_float(value: float) -> Decimal:
    """The ten-digit number that a float stands for."""
    _, _, scale, unit = decade_of(value)
    return _multiply(floor(value * scale + 0.5), unit)


def _sqrt(x: float) -> float:
    if x <= 0.0:
        return 0.0
    root = sqrt(x)
    return settled(root, root * _SQRT_ERROR)


def _ln(x: float) -> float:
    if x >= 10.0 and x < 1e10:
        return settled(log10(x) * _TRUE_LN10, _LN_ERROR_IN_DECADES)
    return _logarithm(x, _LN_PER_LOG10)


def _logarithm(x: float, factor: float = _LN_PER_LOG10 / _FIRMWARE_LN10) -> float:
    if x <= 0.0:
        return 0.0
    estimate = log10(x) * factor
    return settled(estimate, abs(estimate) * _LN_ERROR + _CONVERSION)


def _exponential(factor: float, error_per_unit: float) -> Route:
    def exponential(x: float) -> float:
        exponent = x * factor
        if exponent > 0.0 and exponent < _EXP_LIMIT:
            error = _EXP_ERROR_ABOVE_ONE + exponent * error_per_unit
        elif abs(exponent) < _EXP_LIMIT:
            error = _EXP_ERROR - exponent * error_per_unit
        else:
            return 0.0
        estimate = exp(exponent)
        return settled(estimate, estimate * error)

    return exponential


def _power(base: float, times: float) -> float:
    # Ten digits cannot come near enough to a whole number for their float to be one.
    if not base or (base < 0.0 and not (times.is_integer() and abs(times) < 1e10)):
        return 0.0
    exponent = math.log(abs(base)) * times * (1 + _LN_BIAS + _CUT_BIAS)
    if abs(exponent) > _EXP_LIMIT:
        return 0.0
    size, error_per_unit = exp(exponent), _LN_ERROR + _CUT_ERROR + _EXP_ERROR_PER_UNIT
    error = size * (_EXP_ERROR + abs(exponent) * error_per_unit + abs(times) * _CONVERSION)
    return settled(-size if base < 0.0 and times % 2.0 else size, error)


def _tan(x: float, mode: Angle) -> float:
    radians_in_a_unit, shortfall, error = _SMALL_TAN[mode]
    radians = x * radians_in_a_unit
    estimate = tan(radians)
    size = estimate if estimate > 0.0 else -estimate  # a third of the time of `abs`
    drift = ((radians if x > 0.0 else -radians) * _ANGLE_ERROR + _ANGLE_FLOOR) * (1.0 + size * size)
    if size >= 10.0:
        return settled(estimate + estimate * shortfall, size * error + drift)
    if size <= 0.1:
        return settled(estimate - estimate * shortfall, size * error + drift)
    return settled(estimate, size * _TAN_ERROR[mode] + drift)


def _wave(function: Callable[[float], float]) -> Route:
    def wave(x: float, mode: Angle) -> float:
        radians = x * _RADIANS_IN[mode]
        estimate = function(radians)
        error = abs(estimate) * (_SINE_ERROR + (1.0 - estimate * estimate) * _SINE_ERROR_BY_COS2)
        return settled(estimate, error + abs(radians) * _ANGLE_ERROR + _ANGLE_FLOOR)

    return wave


def _atan(x: float, mode: Angle) -> float:
    radians = atan(x)
    size = radians if x > 0.0 else -radians
    units, of_whole = _ATAN_BY_MODE[mode]
    error = (size if size < _QUARTER_PI else _HALF_PI - size) * _ATAN_ERROR + size * of_whole
    return settled(radians * units, error * units)


_ROUTES: Mapping[str, Route] = {
    "SQRT": _sqrt,
    "LN": _ln,
    "LOG": _logarithm,
    "E^X": _exponential(1.0, _EXP_ERROR_PER_UNIT),
    "10^X": _exponential((1 + _CUT_BIAS) * _FIRMWARE_LN10, _CUT_ERROR + _EXP_ERROR_PER_UNIT),
    "Y^X": _power,
    "SIN": _wave(math.sin),
    "COS": _wave(math.cos),
    "TAN": _tan,
    "ATAN": _atan,
}


class Shortcut(NamedTuple):
    """A route's estimate for everyday arguments, with one loose bound. Compiled code tries it without any call."""

    function: Callable[[float], float]
    factor: float | Mapping[str, float]  # of its result; by angle mode, if that matters
    least: float  # of the arguments
    most: float
    error: float


SHORTCUTS: Mapping[str, Shortcut] = {
    "SQRT": Shortcut(sqrt, 1.0, _SMALLEST, math.inf, 2 * _SQRT_ERROR),
    "LN": Shortcut(log10, _LN_PER_LOG10, 2.0, math.inf, _LN_ERROR),
    "LOG": Shortcut(log10, _LN_PER_LOG10 / _FIRMWARE_LN10, 2.0, math.inf, _LN_ERROR),
    "E^X": Shortcut(exp, 1.0, -20.0, 20.0, _EXP_ERROR + 20 * _EXP_ERROR_PER_UNIT),
    "ATAN": Shortcut(atan, {mode: units for mode, (units, _) in _ATAN_BY_MODE.items()}, 1e-9, math.inf, 7.9 * U),
}


@dataclass(frozen=True, slots=True)
class Routed:
    """A function that tries its fast route first. Compiled code calls the two parts itself, to stay in floats."""

    route: Route  # from the floats of ten-digit numbers to another, or to zero if it cannot tell
    exact: Function
    shortcut: Shortcut | None

    def __call__(self, *arguments: Any) -> Decimal:
        found = self.route(*[each if isinstance(each, str) else float(each) for each in arguments])
        return from_float(found) if found else self.exact(*arguments)


def with_fast_routes(functions: Mapping[str, Function]) -> dict[str, Function]:
    """The same keys with the same results for ten-digit arguments, most of them found sooner."""
    return {
        name: Routed(_ROUTES[name], exact, SHORTCUTS.get(name)) if name in _ROUTES else exact
        for name, exact in functions.items()
    }
