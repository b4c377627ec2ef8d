"""Uneven cash flows: net present value, and the internal rate of return one iteration at a time.

A base is 1 + rate, and the pivot is the period at which the flows are valued.
"""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from rpnkit.machines.hp12c.finance.money import NOTHING, cut
from rpnkit.machines.hp12c.finance.rate import Improved
from rpnkit.machines.hp12c.finance.wide import Wide, ten
from rpnkit.numeric.exponentials import exp_of_product
from rpnkit.numeric.logarithms import ln
from rpnkit.numeric.thirteen import DomainError, require

_LEAST_RATIO = Decimal("1.5")  # limits a step to two thirds of the base


class CashFlow(NamedTuple):
    amount: Wide
    times: Wide


class NeedsGuess(DomainError):
    """The running total changes sign more than once."""


def net_present_value(flows: Sequence[CashFlow], rate: Wide) -> Wide:
    base = cut(rate + 1, 12)
    return _discounted(flows, base)[0] * base


def first_guess(flows: Sequence[CashFlow]) -> tuple[Wide, Wide] | None:
    """A base and a pivot, from the flows before and after the turning point; None if they sum to zero."""
    forward = range(len(flows))
    peak, total = _turning_point(flows, forward)
    divide = None if peak is None else peak + 1
    if divide is None and total:
        divide, total = _turning_point(flows, reversed(forward))
    if divide is None:
        require(not total)
        return None
    early, early_moment, pivot = _moments(flows[:divide], NOTHING)
    late, late_moment, _ = _moments(flows[divide:], pivot)
    span = late_moment / late - ten(early_moment / early)
    return Wide(exp_of_product(ln(late / -early), 1 / span, precise=True).value), pivot


def improve(flows: Sequence[CashFlow], base: Wide, pivot: Wide) -> Improved:
    """One step of Newton's method. The `rate` of the result is a base."""
    base = cut(base, 12)
    value, slope = _discounted(flows, base)
    if not value:
        return Improved(base, settled=True)
    ratio = slope / value + pivot
    limited = max(abs(ratio), _LEAST_RATIO).copy_sign(ratio)
    return Improved(base - base / limited, settled=limited.adjusted() >= 10)


def _discounted(flows: Sequence[CashFlow], base: Wide) -> tuple[Wide, Wide]:
    """The flows' value one period before the first, and its ten-digit slope in ln(base)."""
    rate, value, slope = base - 1, NOTHING, NOTHING
    for amount, times in reversed(flows):
        if times == 1:
            value, slope = (value + amount) / base, ten((slope - value) / base)
            continue
        discount, excess = exp_of_product(ln(base), -times, precise=True)
        annuity = Wide(excess) / rate if rate else -times
        value = value * discount - amount * annuity
        slope = ten(slope * ten(discount) - ten(times * ten(value)))
        moment = (annuity + times) / rate if rate else times * (times + 1) / 2
        slope = ten(amount * moment + slope)
    return value, slope


def _turning_point(flows: Sequence[CashFlow], order: Iterable[int]) -> tuple[int | None, Wide]:
    """Where the running total is furthest out, if it then changes sign; and the total."""
    total = furthest = NOTHING
    direction, peak, crossed = 0, 0, False
    for index in order:
        amount = flows[index].amount * flows[index].times
        direction = direction or (amount > 0) - (amount < 0)
        total = ten(total + amount * direction)
        if crossed and total >= 0:
            raise NeedsGuess
        crossed = total < 0
        if total > furthest:
            furthest, peak = total, index
    return peak if crossed else None, total


def _moments(flows: Sequence[CashFlow], time: Wide) -> tuple[Wide, Wide, Wide]:
    """The sum of flows that begin at that time, their sum weighted by time, and the time after them."""
    total = moment = NOTHING
    for amount, times in flows:
        total = ten(total + amount * times)
        moment = ten(moment + amount * (times * (time + (times - 1) / 2)))
        time += times
    return total, moment, time
