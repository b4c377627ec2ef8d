"""Integration, as the HP-15C and HP-34C do it: Romberg's method on samples that crowd towards the limits.

The integrand is a program that may stop at any time, so a quadrature is a value. `start` gives the first; `advance`
takes f at its `argument` and gives the next quadrature, or the integral. Each level has twice the samples of the
last, in pairs at v = -j/n and j/n for odd j, where x runs from limit to limit as (3v - v^3)/2 runs from -1 to 1.
`early` asks for the HP-34C's version.
"""

from decimal import Decimal
from typing import NamedTuple

from rpnkit.numeric.thirteen import EXACT, HALF, add, div, mul, neg, sub
from rpnkit.numeric.words import DIGITS, MAX_EXPONENT, ONE, ZERO, clamp, cut10, kept, round10

_QUARTER, _THREE_HALVES, _THREE = Decimal("0.25"), Decimal("1.5"), Decimal(3)
_COLUMNS = 7  # of Romberg's table that are kept


class Sample(NamedTuple):
    value: Decimal
    doubt: Decimal


class RombergTable(NamedTuple):
    """What the finished levels say. Each estimate of the mean of f is `head` plus a small entry of `row`."""

    head: Decimal
    doubt: Decimal  # the mean of the samples' doubts
    row: tuple[Decimal, ...] = (ZERO,)


class Quadrature(NamedTuple):
    argument: Decimal
    lower: Decimal
    upper: Decimal
    table: RombergTable | None = None  # None until the midpoint has been sampled
    estimate: Decimal = ZERO  # of the integral; the integrand finds it in LASTx
    n: int = 1
    j: int = 1
    first: Sample | None = None  # of the pair in hand
    sums: Sample = Sample(ZERO, ZERO)  # weighted, over this level so far


class Integral(NamedTuple):
    """Rounded to ten digits, and not range-checked."""

    value: Decimal
    uncertainty: Decimal


def doubt(value: Decimal, fixed: bool, places: int, early: bool) -> Decimal:
    """Half a unit in the last place that the display format gives to a value of f."""
    exponent = value.adjusted() if value else -MAX_EXPONENT
    if not fixed:
        return _half_unit(exponent - places)
    too_long = exponent + (0 if early else places) >= DIGITS  # the early version trusts decimals past the tenth digit
    return _half_unit(exponent + 1 - DIGITS if too_long else -places)


def start(lower: Decimal, upper: Decimal) -> Quadrature:
    return Quadrature(kept(add(mul(sub(upper, lower), HALF), lower)), lower, upper)


def advance(at: Quadrature, sample: Sample, early: bool) -> Quadrature | Integral:
    if at.table is None:
        return _next_level(at, RombergTable(sample.value, sample.doubt), early)
    if at.first is None:
        return at._replace(argument=kept(sub(at.upper, _inset(at, early))), first=sample)
    sums = _with_pair(at.sums, at.first, sample, _weight(at.j, at.n, early), early)
    if at.j + 2 < at.n:
        return _next_pair(at._replace(j=at.j + 2, sums=sums), early)
    table, settled = _refine(at.table, sums, at.n)
    return _finish(table, sub(at.upper, at.lower), early) if settled else _next_level(at, table, early)


def _half_unit(exponent: int) -> Decimal:
    return EXACT.scaleb(HALF, exponent)


def _next_level(at: Quadrature, table: RombergTable, early: bool) -> Quadrature:
    estimate = kept(mul(sub(at.upper, at.lower), round10(add(table.row[-1], table.head))))
    return _next_pair(Quadrature(ZERO, at.lower, at.upper, table, estimate, 2 * at.n), early)


def _next_pair(at: Quadrature, early: bool) -> Quadrature:
    return at._replace(argument=kept(add(_inset(at, early), at.lower)), first=None)


def _inset(at: Quadrature, early: bool) -> Decimal:
    """How far the pair lies from the limits: (1 - v)^2 (2 + v) / 4 of the width."""
    n, rest, lever = Decimal(at.n), Decimal(at.n - at.j), Decimal(2 * at.n + at.j)
    if early:  # from whole numbers, rather than from v
        share = div(mul(lever, round10(div(mul(rest, rest), n))), round10(at.n**2))
    else:
        share = div(mul(lever, round10(mul(div(rest, n), div(rest, n)))), n)
    return round10(mul(sub(at.upper, at.lower), round10(mul(share, _QUARTER))))


def _weight(j: int, n: int, early: bool) -> Decimal:
    """1.5 (1 - v^2)"""
    if early:
        square = round10(n * n)
        return mul(div(sub(square, mul(j, j)), square), _THREE_HALVES)
    v = div(Decimal(j), Decimal(n))
    return mul(sub(ONE, mul(v, v)), _THREE_HALVES)


def _with_pair(sums: Sample, first: Sample, second: Sample, weight: Decimal, early: bool) -> Sample:
    doubts = mul(weight, round10(add(first.doubt, second.doubt)))
    if early:
        doubts = round10(doubts)
    return Sample(add(mul(weight, add(first.value, second.value)), sums.value), round10(add(doubts, sums.doubt)))


def _refine(table: RombergTable, sums: Sample, level: int) -> tuple[RombergTable, bool]:
    """The table with one more level, and whether it has settled."""
    head, doubt, row = table
    n, square, finer = Decimal(level), round10(level**2), round10(4 * level**2 - 1)

    change = add(sub(div(doubt, neg(square)), doubt), round10(div(sums.doubt, n)))
    doubt = round10(add(mul(change, HALF), doubt))
    doubt = round10(add(div(doubt, finer), doubt))

    change = add(add(sub(div(sums.value, n), head), row[0]), div(add(head, row[0]), neg(square)))
    mean = add(mul(change, HALF), head)
    mean = add(div(mean, finer), mean)

    new_head = round10(mean)
    shift, tolerance = round10(sub(new_head, head)), cut10(mul(_THREE, doubt))
    row, settled = _extrapolate(row[:_COLUMNS], sub(mean, new_head), shift, tolerance)
    return RombergTable(new_head, doubt, row), settled


def _extrapolate(
    old: tuple[Decimal, ...], first: Decimal, shift: Decimal, tolerance: Decimal
) -> tuple[tuple[Decimal, ...], bool]:
    """The next row, and whether it has settled. The head has moved by `shift` since the old one."""
    new, credible = [first], False
    for i, before in enumerate(old):
        divisor = Decimal(4 ** (i + 1) - 1)
        gap = round10(add(sub(new[i], before), shift))
        new.append(round10(add(div(gap, divisor), new[i])))
        close = gap.copy_abs() <= tolerance
        if close and credible:
            return tuple(new), True
        credible = close or (i + 1 < len(old) and div(mul(sub(old[i + 1], before), divisor), gap) >= 2)
    return tuple(new), False


def _finish(table: RombergTable, width: Decimal, early: bool) -> Integral:
    """The uncertainty is the display's doubt, integrated. It says nothing of the method's own error."""
    value = round10(mul(add(table.head, table.row[-1]), width))
    rounding = _half_unit((value or ONE).adjusted() + 1 - DIGITS) if value or early else ZERO
    uncertainty = round10(add(mul(width.copy_abs(), table.doubt), rounding))
    return Integral(value, clamp(uncertainty) if early else uncertainty)
