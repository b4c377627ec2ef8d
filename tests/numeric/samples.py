"""Arguments that lean towards the awkward, and ways to call a function on them."""

import decimal
from decimal import Decimal

from hypothesis import strategies as st

from rpnkit.machines import machine_named
from rpnkit.numeric import family as families
from rpnkit.numeric.thirteen import DomainError
from rpnkit.numeric.words import clamp, round10

FAMILY_NAMES = ("main", "hp12c", "hp34c", "hp67", "hp25")
ANGLES = ("DEG", "RAD", "GRAD")
WITH_ANGLE = ("SIN", "COS", "TAN", "ASIN", "ACOS", "ATAN")
WITH_TWO = ("+", "-", "*", "/", "Y^X", "%", "D%", "%T", "MOD", "HMS+", "HMS-", "PYX", "CYX")

LANDMARKS = [Decimal(text) for text in ("1", "45", "50", "90", "0.7853981634", "1.570796327", "2.302585093", "0.1")]
EDGES = [Decimal(text) for text in ("0", "0E+5", "0E-20", "1", "0.5", "69", "70", "230", "1E-99", "9.999999999E99")]

register_numbers = st.builds(
    lambda digits, exponent: Decimal(digits).scaleb(exponent - Decimal(digits).adjusted()),
    st.integers(1 - 10**10, 10**10 - 1) | st.sampled_from([9999999999, 9999999995, 99995, 5]),
    st.integers(-12, 12) | st.integers(-99, 99),
)


def family(name):
    return families.family(machine_named("hp15c" if name == "main" else name).behaviour.arithmetic)


def display_of(machine):
    return machine_named(machine).behaviour.display


def number(rng):
    mantissa = Decimal(rng.randrange(10**9, 10**10)).scaleb(-9)
    match rng.randrange(10):
        case 0:
            x = rng.choice(EDGES)
        case 1:
            x = Decimal(rng.randint(1, 200)).scaleb(-rng.choice((0, 0, 1, 2)))
        case 2:
            x = mantissa.scaleb(rng.randint(-99, 99))
        case 3:
            x = mantissa.scaleb(rng.randint(-14, 11))
        case 4:
            nudge = mantissa.scaleb(-rng.randint(1, 12)) * rng.choice((-1, 1))
            x = rng.choice(LANDMARKS) * rng.choice((1, 1, 1, 2, 3, 4, 7)) * (1 + nudge)
        case 5:
            x = (1 + Decimal(rng.randint(-9, 9)).scaleb(-rng.randint(1, 10))).scaleb(rng.randint(-9, 3))
        case _:
            x = mantissa.scaleb(rng.randint(-3, 2))
    return round10(-x if rng.random() < 0.25 else x)


def arguments(rng, count):
    return [number(rng) for _ in range(count)]


def hostile_context():
    """Any arithmetic that uses the thread's context goes wrong or raises in here."""
    signals = list(decimal.getcontext().traps)
    return decimal.localcontext(prec=1, Emin=-1, Emax=1, rounding=decimal.ROUND_FLOOR, capitals=0, traps=signals)


def outcome(function, *args):
    """What would reach the stack, or "error"."""
    try:
        result = function(*args)
    except DomainError:
        return "error"
    return tuple(map(clamp, result)) if isinstance(result, tuple) else clamp(result)
