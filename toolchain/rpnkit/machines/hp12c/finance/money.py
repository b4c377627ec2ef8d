"""The time value of money: the keys that have a closed formula."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from rpnkit.machines.hp12c.finance.wide import Wide, ten
from rpnkit.numeric.exponentials import exp_of_product
from rpnkit.numeric.logarithms import ln1p
from rpnkit.numeric.thirteen import join, require, split

NOTHING = Wide(0)
Rounding = Callable[[Decimal], Wide]  # to the display's setting


class Money(NamedTuple):
    n: Wide
    i: Wide  # per cent
    pv: Wide
    pmt: Wide
    fv: Wide
    begin: bool = False
    compound: bool = False  # the odd period earns compound interest
    tail: int = 0  # digits 11 to 13 of the rate last solved for

    @property
    def rate(self) -> Wide:
        require(self.i > -100)
        return self.i / 100

    def timed(self, payment: Wide) -> Wide:
        """Its worth at the end of its period."""
        return payment * (self.rate + 1) if self.begin else payment


class Growth(NamedTuple):
    factor: Wide  # (1 + rate)^periods
    annuity: Wide  # (factor - 1) / rate


def grow(rate: Wide, periods: Wide) -> Growth:
    factor, excess = exp_of_product(ln1p(rate), periods, precise=True)
    return Growth(Wide(factor), Wide(excess) / rate if rate else periods)


def compounded(rate: Decimal, periods: Decimal) -> Wide:
    """(1 + rate)^periods by the plain exponential."""
    return Wide(exp_of_product(ln1p(rate), periods).value)


def cut(x: Decimal, digits: int) -> Wide:
    mantissa, exponent = split(x)
    return Wide(join(mantissa - mantissa % 10 ** (13 - digits), exponent).copy_sign(x))


def present_value(money: Money) -> Wide:
    discount, annuity = grow(money.rate, -money.n.whole)
    return (money.timed(annuity) * money.pmt - discount * money.fv) / _odd_period(money)


def payment(money: Money) -> Wide:
    discount, annuity = grow(money.rate, -money.n.whole)
    return (discount * money.fv + _odd_period(money) * money.pv) / money.timed(annuity)


def future_value(money: Money) -> Wide:
    factor, annuity = grow(money.rate, money.n.whole)
    return -(_odd_period(money) * money.pv * factor + money.timed(annuity * money.pmt))


def periods(money: Money) -> Wide:
    """Rounded up to a whole number, unless it is within 0.005 of the one below."""
    rate, total, paid = money.rate, money.fv + money.pv, money.timed(-money.pmt)
    n = total / (rate * money.fv + paid)
    if not rate:
        n = cut(n, 10)
    elif rate * n < 0:
        n = -(Wide(ln1p(-(rate * n))) / ln1p(rate))
    elif n:
        n = Wide(ln1p(-(rate * (total / (rate * money.pv - paid))))) / ln1p(rate)
    require(n >= 0)
    return ten(ten(n) + Decimal("0.995")).whole


def simple_interest(money: Money, days_a_year: int) -> Wide:
    return -money.n * money.i * money.pv / (100 * days_a_year)


def amortize(money: Money, shown: Rounding) -> tuple[Decimal, Wide]:
    """The parts of the next payment that are interest and principal."""
    due = NOTHING if money.begin and not money.n else shown(money.rate * money.pv)
    return due.copy_sign(money.pmt), ten(due + money.pmt)


def _odd_period(money: Money) -> Wide:
    if not money.compound:
        return money.n.fraction * money.rate + 1
    # The firmware appends the tail to whatever rate is stored, even one that was keyed in later.
    mantissa, exponent = split(money.i)
    return compounded(join(mantissa + money.tail, exponent - 2).copy_sign(money.i), money.n.fraction)
