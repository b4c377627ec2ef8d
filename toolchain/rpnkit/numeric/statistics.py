"""Two-variable statistics from six running sums.

Results are rounded to ten digits and not range-checked. They come in the order of the stack, with X last.
"""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from rpnkit.numeric.thirteen import DomainError, add, div, mul, neg_if, sqrt, sub
from rpnkit.numeric.words import ONE, ZERO, Pair, round10

Results = tuple[Decimal, ...]
Statistic = Callable[..., Results]  # of the sums, and for an estimate also of X
Root = Callable[[Decimal], Decimal]


class NegativeVariance(DomainError):
    """The sums are those of no real data. The HP-41 reports this as OUT OF RANGE rather than DATA ERROR."""


class Sums(NamedTuple):
    n: Decimal
    x: Decimal
    xx: Decimal
    y: Decimal
    yy: Decimal
    xy: Decimal


def terms(y: Decimal, x: Decimal, removing: bool) -> Sums:
    """What entering a point, or removing it, adds to each sum."""
    return Sums(*(neg_if(removing, term) for term in (ONE, x, mul(x, x), y, mul(y, y), mul(x, y))))


def accumulate(sums: Sums, point: Sums) -> Sums:
    return Sums(*(round10(add(total, term)) for total, term in zip(sums, point, strict=True)))


def mean(sums: Sums, div: Callable[..., Decimal] = div) -> Pair:
    return round10(div(sums.y, sums.n)), round10(div(sums.x, sums.n))


def _spread_x(sums: Sums) -> Decimal:
    return sub(mul(sums.n, sums.xx), mul(sums.x, sums.x))


def _spread_y(sums: Sums) -> Decimal:
    return sub(mul(sums.n, sums.yy), mul(sums.y, sums.y))


def _spread_xy(sums: Sums) -> Decimal:
    return sub(mul(sums.n, sums.xy), mul(sums.x, sums.y))


def deviation(sums: Sums, root: Root = sqrt) -> Pair:
    def from_spread(spread: Decimal) -> Decimal:
        variance = div(div(spread, sums.n), sub(sums.n, ONE))
        if variance < 0:
            raise NegativeVariance
        return round10(root(variance))

    return from_spread(_spread_y(sums)), from_spread(_spread_x(sums))


def correlation(sums: Sums, root: Root = sqrt) -> Results:
    return (round10(div(_spread_xy(sums), root(mul(_spread_x(sums), _spread_y(sums))))),)


def _along_line(given: Decimal, n: Decimal, sum_given: Decimal, sum_sought: Decimal, slope: Pair) -> Results:
    rise, run = slope
    return (round10(div(div(add(mul(run, sum_sought), mul(rise, sub(mul(n, given), sum_given))), run), n)),)


def estimate_y(sums: Sums, x: Decimal) -> Results:
    return _along_line(x, sums.n, sums.x, sums.y, (_spread_xy(sums), _spread_x(sums)))


def estimate_x(sums: Sums, y: Decimal) -> Results:
    return _along_line(y, sums.n, sums.y, sums.x, (_spread_x(sums), _spread_xy(sums)))


def line(sums: Sums) -> Results:
    """The slope and the intercept."""
    return round10(div(_spread_xy(sums), _spread_x(sums))), *estimate_y(sums, ZERO)


# Each raises DomainError where the machine reports an error.
STATISTICS: dict[str, Statistic] = {
    "sums": lambda sums: (sums.y, sums.x),
    "mean": mean,
    "weighted mean": lambda sums: (round10(div(sums.xy, sums.x)),),
    "deviation": deviation,
    "correlation": correlation,
    "estimate y": estimate_y,
    "estimate x": estimate_x,
    "line": line,
}
