"""Solving for the interest rate: Newton's method on ln(inflows / outflows), as a function of ln(1 + rate).

The firmware sets no limit on the iterations, so the caller takes them one at a time.
"""

from itertools import pairwise
from typing import NamedTuple

from rpnkit.machines.hp12c.finance.money import NOTHING, Money, compounded, cut, grow
from rpnkit.machines.hp12c.finance.wide import Wide, ten
from rpnkit.numeric.exponentials import exp_of_product
from rpnkit.numeric.logarithms import ln
from rpnkit.numeric.thirteen import HALF, require, split
from rpnkit.numeric.words import round10


class _Flows(NamedTuple):
    """What is paid other than the payments between: before the whole periods, at their start, and at their end."""

    early: Wide
    first: Wide
    last: Wide
    compound: bool


class Improved(NamedTuple):
    rate: Wide
    settled: bool

    @property
    def tail(self) -> int | None:
        return None if round10(self.rate) == -1 else split(self.rate)[0] % 1000


def first_guess(money: Money, bond: bool = False) -> Wide:
    """The stored rate, if it and the term look reasonable."""
    require(0 < money.n < 10**10)
    size = money.n
    if not money.n.whole and not bond:
        kept = NOTHING if _flows(money, bond).compound else (1 - money.n) * money.pv
        size = ten((kept + money.fv) * (money.n * money.pv))
        require(size < 0)
    return money.i / 100 if 0 <= size.adjusted() < 3 and -8 <= money.i.adjusted() < 2 else NOTHING


def changes_sign_twice(money: Money, rate: Wide) -> bool:
    signs = [flow < 0 for flow in _carried_to_end(money, _flows(money, bond=False), rate)[0] if flow]
    return sum(a != b for a, b in pairwise(signs)) >= 2


def improve(money: Money, rate: Wide, bond: bool = False) -> Improved:
    flows, periods = _flows(money, bond), money.n.whole
    carried, factor, annuity = _carried_to_end(money, flows, rate)
    inflows = sum((flow for flow in carried if flow >= 0), NOTHING)
    outflows = sum((-flow for flow in carried if flow < 0), NOTHING)
    require(inflows and outflows)
    moment = (periods - 1) * annuity
    moment = (periods - annuity) / rate + moment if rate else moment * HALF
    early_time = money.n if flows.compound else periods + 1
    weighted = (carried[-1] * early_time, flows.first * periods * factor, moment * money.pmt)
    slope = sum((term / (outflows if term < 0 else inflows) for term in weighted), NOTHING)
    better = (rate + 1) * exp_of_product(ln(outflows / inflows), 1 / slope, precise=True).excess + rate
    kept = round10(better)
    change = cut(rate, 10) - kept
    return Improved(better, kept == -1 or not change or change.adjusted() - (kept.adjusted() if kept >= 1 else 0) < -8)


def _flows(money: Money, bond: bool) -> _Flows:
    part = money.n.fraction
    compound = money.compound and bool(bond or (part and money.pv))
    first = NOTHING if compound else ten(1 - part) * money.pv
    return _Flows(
        early=money.pv if compound else part * money.pv,
        first=first + money.pmt if money.begin else first,
        last=money.fv if money.begin else money.fv + money.pmt,
        compound=compound,
    )


def _carried_to_end(money: Money, flows: _Flows, rate: Wide) -> tuple[tuple[Wide, ...], Wide, Wide]:
    """The worth of the flows at the end of the term, last first; and the growth and annuity factors used."""
    factor, annuity = grow(rate, money.n.whole)
    # The firmware's test for a single period reads the wrong digit of n in BEGIN mode with FV = 0.
    if 1 <= money.n < 10 and int(money.n * (10 if money.begin and not flows.last else 1)) % 10 == 1:
        annuity = money.n.whole
    lead = compounded(rate, money.n.fraction) if flows.compound else rate + 1
    return (flows.last, (annuity - 1) * money.pmt, flows.first * factor, flows.early * lead * factor), factor, annuity
