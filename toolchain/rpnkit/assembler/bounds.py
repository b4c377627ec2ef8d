"""Arithmetic on ranges of numbers, for what a register may hold. None stands for a register that is not set yet."""

import operator
from decimal import ROUND_DOWN, Decimal
from typing import NamedTuple

from rpnkit.numeric.words import ONE, TEN_DIGITS, ZERO

ENDLESS = Decimal("Infinity")
_BELOW_ONE = Decimal("0.9999999999")
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Bounds(NamedTuple):
    low: Decimal
    high: Decimal
    fraction: Decimal | None = None  # if all the numbers have the same
    is_keyed: bool = False  # it comes from the program's own numbers alone
    members: frozenset[Decimal] = frozenset()  # all that it can be, if it is only ever given a constant


ANYTHING = Bounds(-ENDLESS, ENDLESS)
ENTERED = Bounds(ZERO, ENDLESS, ZERO)  # what the user keys is taken to be a count, if an index is made of it
FRACTION = Bounds(ZERO, _BELOW_ONE)


def exactly(number: Decimal) -> Bounds:
    fraction = TEN_DIGITS.subtract(number, _whole(number)) if number >= 0 else None
    return Bounds(number, number, fraction, True, frozenset({number}))


def union(a: Bounds | None, b: Bounds | None) -> Bounds | None:
    if not a or not b or a is b:
        return a or b
    fraction = a.fraction if a.fraction == b.fraction else None
    members = a.members | b.members if a.members and b.members else frozenset()
    return Bounds(min(a.low, b.low), max(a.high, b.high), fraction, a.is_keyed and b.is_keyed, members)


def widened(old: Bounds, new: Bounds) -> Bounds:
    """Without the bounds that have moved."""
    return new._replace(
        low=old.low if new.low == old.low else -ENDLESS, high=old.high if new.high == old.high else ENDLESS
    )


def of_one(name: str, x: Bounds | None) -> Bounds | None:
    """The result of the function of that name."""
    match name:
        case "INT":
            return x and Bounds(_whole(x.low), _whole(x.high), ZERO, x.is_keyed)
        case "FRAC" | "INV INT":
            return x and (FRACTION if x.low >= 0 else Bounds(-_BELOW_ONE, _BELOW_ONE))
        case "CHS":
            return x and Bounds(-x.high, -x.low, None, x.is_keyed)
        case "ABS":
            return x and Bounds(max(x.low, -x.high, ZERO), max(x.high, -x.low), None, x.is_keyed)
    return ANYTHING


def of_two(name: str, y: Bounds | None, x: Bounds | None) -> Bounds | None:
    """The result of the operator of that name. The decimal context must round as the machine does, and trap nothing."""
    if not y or not x:
        return None
    if name == "MOD" and x.low > 0:
        return Bounds(ZERO, x.high.next_minus())
    if name not in _OPERATORS or (name == "/" and x.low <= 0 <= x.high):
        return ANYTHING
    corners = [_OPERATORS[name](a, b) for a in (y.low, y.high) for b in (x.low, x.high)]
    corners = [ZERO if each.is_nan() else each for each in corners]  # such as zero times an endless bound
    low, high, is_keyed = min(corners), max(corners), y.is_keyed and x.is_keyed
    if low == high and low.is_finite() and is_keyed:
        return exactly(low)
    return Bounds(low, high, _fraction_of(name, y, x) if low >= 0 else None, is_keyed)


def _fraction_of(name: str, y: Bounds, x: Bounds) -> Decimal | None:
    if name == "+" and y.fraction == 0:
        return x.fraction
    return y.fraction if x.fraction == 0 and (name in "+-" or (name == "*" and y.fraction == 0)) else None


def counted(counter: Bounds | None, sign: str, has_limit: bool) -> tuple[Bounds | None, Bounds | None]:
    """A counter after ISG, DSE, ISZ or DSZ: if the loop goes on, and if it ends. The first covers all later passes."""
    if not counter:
        return None, None
    low, high, fraction, is_keyed, _ = counter
    if has_limit and fraction is not None and is_keyed:
        limit, step = divmod(int(fraction * 100_000), 100)
        step, last = step or 1, limit + fraction
        if sign == "+":
            ways = (low + step, last), (max(low + step, last + 1), high + step)
        else:
            ways = (last + 1, high - step), (low - step, min(high - step, last))
    elif sign == "+":
        ways = ((low + 1, ENDLESS if has_limit else high + 1),) * 2
    elif has_limit:
        ways = (ONE, high - 1), (-ENDLESS, high - 1)
    else:
        ways = (ONE if low >= 1 else low - 1, high - 1), (ZERO, ZERO)
    goes_on, ends = (Bounds(least, most, fraction, is_keyed) if least <= most else None for least, most in ways)
    return goes_on, ends


def _whole(number: Decimal) -> Decimal:
    return number.to_integral_value(ROUND_DOWN)
