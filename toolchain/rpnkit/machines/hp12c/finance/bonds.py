"""Bonds with a coupon every six months, as problems in the time value of money."""

from datetime import date
from typing import NamedTuple

from rpnkit.machines.hp12c.finance.dates import KeyedDate, checked_date
from rpnkit.machines.hp12c.finance.money import NOTHING, Money, present_value
from rpnkit.machines.hp12c.finance.wide import Wide, ten
from rpnkit.numeric.thirteen import HALF, require

_MOST_COUPONS = 1000


class Bond(NamedTuple):
    half_years: Money
    elapsed: Wide  # the share of the present period that has passed; 1 on a coupon date


def bond(money: Money, settlement: date, maturity: KeyedDate) -> Bond:
    """`money` has the annual yield in i, and the annual coupon in PMT. The maturity need be no real date."""
    coupons = _coupons(settlement, maturity)
    following, previous = _coupon_date(maturity, coupons - 1), _coupon_date(maturity, coupons)
    elapsed = ten(Wide((settlement - previous).days) / (following - previous).days)
    n, coupon = ten(coupons - elapsed), ten(money.pmt / 2)
    return Bond(Money(n, ten(money.i / 2), NOTHING, coupon, ten(coupon + 100), True, n >= 1, money.tail), elapsed)


def price(bond: Bond) -> tuple[Wide, Wide]:
    """The accrued interest, and the price without it."""
    money = bond.half_years
    accrued = (1 - money.n.fraction) * money.pmt
    return ten(accrued) if money.n.fraction else NOTHING, ten(-ten(present_value(money)) - accrued)


def priced(bond: Bond, money: Money) -> Money:
    """The problem whose rate is half the yield, for the price in PV."""
    require(money.pv > 0)
    return bond.half_years._replace(pv=-ten(money.pmt * HALF * bond.elapsed + money.pv))


def days_since_coupon(settlement: date, maturity: KeyedDate) -> int:
    return (settlement - _coupon_date(maturity, _coupons(settlement, maturity))).days


def _coupons(settlement: date, maturity: KeyedDate) -> int:
    months = 12 * (maturity.year - settlement.year) + maturity.month - settlement.month
    coupons = months // 6 + (months % 6 > 0 or settlement.day <= maturity.day)
    earlier = (settlement.year, settlement.month, settlement.day) < (maturity.year, maturity.month, maturity.day)
    require(earlier and maturity.month > 0 and coupons <= _MOST_COUPONS)
    return coupons


def _coupon_date(maturity: KeyedDate, periods_before: int) -> date:
    year, month = divmod(12 * maturity.year + maturity.month - 1 - 6 * periods_before, 12)
    return checked_date(year, month + 1, maturity.day)
