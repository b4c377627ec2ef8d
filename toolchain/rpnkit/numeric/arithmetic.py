"""The simple keys: percentages, parts of a number, the remainder, octal and loop counting."""

from decimal import Decimal

from rpnkit.numeric.thirteen import EXACT, add, div, is_whole, mul, neg_if, require, sub
from rpnkit.numeric.words import DIGITS, ONE, TEN_DIGITS, ZERO, cut10, round10

HUNDRED = Decimal(100)
_OCTAL_LIMIT = 8**10

# Bound once, as these keys sit in the inner loops of most games.
_cut_to_whole, _subtract, _remainder = EXACT.to_integral_value, EXACT.subtract, EXACT.remainder


def reciprocal(x: Decimal) -> Decimal:
    return div(ONE, x)


def percent(y: Decimal, x: Decimal) -> Decimal:
    return div(mul(y, x), HUNDRED)


def percent_change(y: Decimal, x: Decimal) -> Decimal:
    return mul(div(sub(x, y), y), HUNDRED)


def percent_of_total(y: Decimal, x: Decimal) -> Decimal:
    return mul(div(x, y), HUNDRED)


def whole_part(x: Decimal) -> Decimal:
    return _cut_to_whole(x) or ZERO


def fraction_part(x: Decimal) -> Decimal:
    return _subtract(x, _cut_to_whole(x))


def sign(x: Decimal) -> Decimal:
    """The HP-41's SIGN, for which zero is positive."""
    return neg_if(x < 0, ONE)


def modulo(y: Decimal, x: Decimal) -> Decimal:
    """The remainder with the sign of x, in ten digits; y itself if x is zero."""
    if not x:
        return y or ZERO
    rest = _remainder(y, x)
    if not rest:
        return ZERO
    return rest if rest.is_signed() == x.is_signed() else TEN_DIGITS.add(rest, x)


def to_octal(x: Decimal) -> Decimal:
    require(is_whole(x) and x.copy_abs() < _OCTAL_LIMIT)
    return Decimal(f"{int(x):o}")


def from_octal(x: Decimal) -> Decimal:
    digits = str(int(x))
    require(is_whole(x) and x.copy_abs() < 10**10 and "8" not in digits and "9" not in digits)
    return Decimal(int(digits, 8))


def seed_digits(x: Decimal) -> int:
    """The ten decimals that STO RAN# keeps. From 1 up, they are the mantissa."""
    return abs(int(TEN_DIGITS.scaleb(x, DIGITS - max(x.adjusted() + 1, 0))))


def count_loop(control: Decimal, up: bool, rounds: bool) -> tuple[Decimal, bool]:
    """ISG or DSE on iiiii.fffcc (counter, limit and step): the new control number, and whether the loop has ended."""
    counter = int(control)
    billionths = int(TEN_DIGITS.scaleb(sub(control, Decimal(counter)).copy_abs(), 9))
    limit, step = divmod(billionths // 10_000, 100)
    counter += (step or 1) if up else -(step or 1)
    stepped = round10(Decimal(counter))
    if billionths:
        stepped = add(stepped, neg_if(counter < 0, TEN_DIGITS.scaleb(billionths, -9)))
    return (round10 if rounds else cut10)(stepped), counter > limit if up else counter <= limit
