"""Depreciation. Each method gives what is left to write off after some years, of a cost PV, salvage FV and life n."""

from collections.abc import Callable, Mapping

from rpnkit.machines.hp12c.finance.money import NOTHING, Money, Rounding, compounded
from rpnkit.machines.hp12c.finance.wide import Wide, ten
from rpnkit.numeric.thirteen import require

Method = Callable[[Money, Wide], Wide]


def straight_line(money: Money, years: Wide) -> Wide:
    return (1 - years / money.n) * (money.pv - money.fv)


def sum_of_digits(money: Money, years: Wide) -> Wide:
    total = (money.n.whole + 1) * padded_life(money)
    return (total - (money.n * 2 - years + 1) * years) / total * (money.pv - money.fv)


def padded_life(money: Money) -> Wide:
    """A term of the sum of the years' digits, which the firmware leaves in PMT."""
    return ten(money.n + money.n.fraction)


def declining_balance(money: Money, years: Wide) -> Wide:
    rate = ten(-money.i / (money.n * 100)) if years else NOTHING
    return NOTHING if abs(rate) >= 1 else max(compounded(rate, years) * money.pv - money.fv, NOTHING)


METHODS: Mapping[str, Method] = {"SL": straight_line, "SOYD": sum_of_digits, "DB": declining_balance}


def depreciate(money: Money, year: Wide, method: Method, shown: Rounding) -> tuple[Wide, Wide]:
    """What is left to write off after that year, and the year's depreciation."""
    require(0 < money.n < 10**10)
    left, before = (shown(method(money, years)) if years < money.n else NOTHING for years in (year, year - 1))
    return left, ten(before - left)
