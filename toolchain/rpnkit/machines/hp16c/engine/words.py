"""The HP-16C's arithmetic on patterns of bits. These functions change no state, so one that fails leaves no trace."""

from collections.abc import Callable, Mapping
from functools import partial
from math import isqrt
from typing import NamedTuple

from rpnkit.engine.state import Failure
from rpnkit.machines.hp16c.ops import HP16C_OPS
from rpnkit.numeric.integers import LARGEST_WORD, WordFormat
from rpnkit.numeric.thirteen import require

TOO_MANY_BITS = "Error 2"


class Result(NamedTuple):
    """A flag that is None stays as it was."""

    x: int
    carry: bool | None = None
    out_of_range: bool | None = None
    y: int = 0  # of the functions that give two words


def count_in(word: WordFormat, x: int, most: int) -> int:
    """The number of a bit, or a count of them."""
    if (count := word.magnitude(x)) > most:
        raise Failure(TOO_MANY_BITS)
    return count


# Arithmetic


def add(word: WordFormat, y: int, x: int) -> Result:
    carry = y + x > word.ones
    total = y + x + (carry and word.complement == "1'S")
    return Result(total & word.ones, carry, not word.holds(word.value(y) + word.value(x)))


def subtract(word: WordFormat, y: int, x: int) -> Result:
    borrow = y < x
    difference = y - x - (borrow and word.complement == "1'S")
    return Result(difference & word.ones, borrow, not word.holds(word.value(y) - word.value(x)))


def _signed(word: WordFormat, magnitude: int, negative: bool) -> Result:
    """A product or quotient. One that is out of range keeps its true sign in the top bit."""
    bits, fits = word.bits(magnitude, negative), word.holds(-magnitude if negative else magnitude)
    if not fits and word.complement != "UNSGN":
        bits = bits & ~word.top | word.top * negative
    return Result(bits, out_of_range=not fits)


def multiply(word: WordFormat, y: int, x: int) -> Result:
    return _signed(word, word.magnitude(y) * word.magnitude(x), word.is_negative(y) != word.is_negative(x))


def _divided(dividend: WordFormat, y: int, divisor: WordFormat, x: int) -> tuple[int, int]:
    require(divisor.magnitude(x))
    return divmod(dividend.magnitude(y), divisor.magnitude(x))


def divide(word: WordFormat, y: int, x: int) -> Result:
    quotient, rest = _divided(word, y, word, x)
    return _signed(word, quotient, word.is_negative(y) != word.is_negative(x))._replace(carry=bool(rest))


def remainder(word: WordFormat, y: int, x: int) -> Result:
    return Result(word.bits(_divided(word, y, word, x)[1], word.is_negative(y)))


def square_root(word: WordFormat, x: int) -> Result:
    require((value := word.value(x)) >= 0)
    return Result(isqrt(value) if value else x, isqrt(value) ** 2 != value)


def negate(word: WordFormat, x: int) -> Result:
    return Result(word.bits(x, negative=True), out_of_range=not word.holds(-word.value(x)))


def absolute(word: WordFormat, x: int) -> Result:
    return negate(word, x) if word.is_negative(x) else Result(x, out_of_range=False)


def _doubled(word: WordFormat) -> WordFormat:
    return word._replace(size=2 * word.size)


def double_multiply(word: WordFormat, y: int, x: int) -> Result:
    product = _doubled(word).bits(word.magnitude(y) * word.magnitude(x), word.is_negative(y) != word.is_negative(x))
    return Result(product >> word.size, out_of_range=False, y=product & word.ones)


def double_divide(word: WordFormat, z: int, y: int, x: int) -> Result:
    quotient, rest = _divided(_doubled(word), y << word.size | z, word, x)
    result = _signed(word, quotient, word.is_negative(y) != word.is_negative(x))
    require(not result.out_of_range)
    return result._replace(carry=bool(rest))


def double_remainder(word: WordFormat, z: int, y: int, x: int) -> Result:
    quotient, rest = _divided(_doubled(word), y << word.size | z, word, x)
    require(quotient.bit_length() <= LARGEST_WORD)
    return Result(word.bits(rest, word.is_negative(y)))


# Bits


def _rotated(bits: int, size: int, left: int) -> int:
    left %= size
    return (bits << left | bits >> size - left) & (1 << size) - 1


def rotate(direction: int, word: WordFormat, y: int, x: int | None = None) -> Result:
    """To the left if the direction is 1, and to the right if it is -1. Without a count, by one bit."""
    count = 1 if x is None else count_in(word, x, word.size)
    bits = _rotated(y, word.size, direction * count)
    return Result(bits, bool(bits & (1 if direction > 0 else word.top)) if count else None)


def rotate_through(direction: int, word: WordFormat, carry: bool, y: int, x: int | None = None) -> Result:
    count = 1 if x is None else count_in(word, x, word.size + 1)
    bits = _rotated(carry << word.size | y, word.size + 1, direction * count)
    return Result(bits & word.ones, bits > word.ones)


def left_justify(word: WordFormat, x: int) -> Result:
    count = word.size - x.bit_length() if x else 0
    return Result(count, y=x << count)


def bit_named(word: WordFormat, x: int) -> int:
    return 1 << count_in(word, x, word.size - 1)


# Each takes the word, the carry if its op goes through that, and the stack levels that the op reads, X last.
THROUGH_CARRY = HP16C_OPS.names("RLC", "RRC", "RLCN", "RRCN")
FUNCTIONS: Mapping[str, Callable[..., Result]] = HP16C_OPS.keyed(
    {
        "+": add,
        "-": subtract,
        "*": multiply,
        "/": divide,
        "RMD": remainder,
        "SQRT": square_root,
        "CHS": negate,
        "ABS": absolute,
        "DBL*": double_multiply,
        "DBL/": double_divide,
        "DBLR": double_remainder,
        "AND": lambda word, y, x: Result(y & x),
        "OR": lambda word, y, x: Result(y | x),
        "XOR": lambda word, y, x: Result(y ^ x),
        "NOT": lambda word, x: Result(x ^ word.ones),
        "#B": lambda word, x: Result(x.bit_count()),
        "SL": lambda word, x: Result(x << 1 & word.ones, x >= word.top),
        "SR": lambda word, x: Result(x >> 1, bool(x & 1)),
        "ASR": lambda word, x: Result(x >> 1 | word.top * word.is_negative(x), bool(x & 1)),
        **dict.fromkeys(("RL", "RLN"), partial(rotate, 1)),
        **dict.fromkeys(("RR", "RRN"), partial(rotate, -1)),
        **dict.fromkeys(("RLC", "RLCN"), partial(rotate_through, 1)),
        **dict.fromkeys(("RRC", "RRCN"), partial(rotate_through, -1)),
        "MASKL": lambda word, x: Result(word.ones ^ word.ones >> count_in(word, x, word.size)),
        "MASKR": lambda word, x: Result((1 << count_in(word, x, word.size)) - 1),
        "SB": lambda word, y, x: Result(y | bit_named(word, x)),
        "CB": lambda word, y, x: Result(y & ~bit_named(word, x)),
        "LJ": left_justify,
    }
)
