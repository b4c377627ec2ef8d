"""Logarithms in thirteen digits, by pseudo-division.

A number below 1 is multiplied by factors 1 + 10^-level until it is all but 1; its logarithm is then minus the
sum of theirs. At each level the working digits move one place to the left, so that none is wasted on zeros.
"""

from collections.abc import Sequence
from decimal import Decimal

from rpnkit.numeric.thirteen import CARRY, UNIT, add, div, join, neg, neg_if, require, shift, split, sub
from rpnkit.numeric.words import ONE, ZERO

Table = Sequence[int]

LAST_LEVEL = 6
SMALLEST_EXPONENT = -LAST_LEVEL - 1

LN10_MANTISSA = 2302585092994
LN10 = join(LN10_MANTISSA, 0)

# ln(1 + 10^-level) * 10^(13 + level). All but the HP-34C have the first two one too high.
LOGS = (6931471805600, 9531017980433, 9950330853168, 9995003330835, 9999500033331, 9999950000333, 9999995000003)


def is_tiny(x: Decimal) -> bool:
    """Whether it is below the reach of every level. Most odd functions return such an argument as it is."""
    return not x or x.adjusted() < SMALLEST_EXPONENT


def bend(mantissa: int, exponent: int) -> tuple[int, int]:
    """r / (1 - r/2), which stands for both e^r - 1 and -ln(1 - r) when r is small."""
    divisor = CARRY - shift(5 * mantissa, exponent)
    if mantissa < divisor:
        return mantissa * CARRY // divisor, exponent
    return mantissa * UNIT // divisor, exponent + 1


def count_factors(shortfall: int, levels: range, one: int = CARRY) -> tuple[list[int], int]:
    """How often each level's factor can multiply 1 - shortfall without passing 1, and the shortfall then left."""
    counts = [0] * levels.stop
    for level in levels:
        scale = 10**level
        while (smaller := shortfall + shortfall // scale - one) >= 0:
            shortfall = smaller
            counts[level] += 1
        shortfall *= 10
    return counts, shortfall // 10


def sum_levels(rest: int, counts: Sequence[int], table: Table, first: int = 0) -> int:
    """Add each level's constants to what the last level left, and give the total on the scale of level `first`."""
    total = rest * 10
    for level in reversed(range(first, len(counts))):
        total = total // 10 + counts[level] * table[level]
    return total


def first_used(counts: Sequence[int]) -> int:
    """The coarsest level that has a count, or else the last."""
    return next((level for level, count in enumerate(counts) if count), len(counts) - 1)


def add_decades(minus_ln_fraction: int, exponent: int) -> Decimal:
    """ln(fraction * 10^(exponent + 1)), given -ln(fraction) with twelve decimals."""
    if exponent > 0:
        decades, total = exponent, LN10_MANTISSA - minus_ln_fraction
    else:
        decades, total = -exponent - 1, minus_ln_fraction
    dropped = 0
    while decades > 9:
        decades, digit = divmod(decades, 10)
        total = (total + digit * LN10_MANTISSA) // 10
        dropped += 1
    return neg_if(exponent < 0, join(total + decades * LN10_MANTISSA, dropped))


def _minus_ln_of_one_less(mantissa: int, exponent: int, logs: Table) -> Decimal:
    """-ln(1 - r), for r below 1."""
    if exponent < SMALLEST_EXPONENT:
        return join(*bend(mantissa, exponent))
    counts, rest = count_factors(mantissa, range(-exponent - 1, LAST_LEVEL + 1))
    rest, _ = bend(rest, SMALLEST_EXPONENT)
    first = first_used(counts)
    return join(sum_levels(rest, counts, logs, first), -1 - first)


def ln(x: Decimal, logs: Table = LOGS) -> Decimal:
    require(x > 0)
    mantissa, exponent = split(x)
    if exponent == 0:
        return ZERO if mantissa == UNIT else _minus_ln_of_one_less(*split(div(sub(x, ONE), x)), logs)
    if exponent == -1:
        return neg(_minus_ln_of_one_less(CARRY - mantissa, -1, logs))
    counts, rest = count_factors(CARRY - mantissa, range(LAST_LEVEL + 1))
    return add_decades((sum_levels(rest, counts, logs) + 5) // 10, exponent)


def ln1p(x: Decimal) -> Decimal:
    """ln(1 + x)"""
    if not x or x.adjusted() >= -1:
        return ln(add(x, ONE))
    if x < 0:
        return neg(_minus_ln_of_one_less(*split(x), LOGS))
    return _minus_ln_of_one_less(*split(div(x, add(x, ONE))), LOGS)


def log(x: Decimal, logs: Table = LOGS) -> Decimal:
    return div(ln(x, logs), LN10)
