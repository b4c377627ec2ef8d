"""A family is the mathematics that some HP machines share, digit for digit, as a table of functions.

Each is the `FAMILY` of the module that `Behaviour.arithmetic` names, and says how it differs from `BASIC`.
"""

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import cache
from importlib import import_module
from typing import NamedTuple

from rpnkit.numeric import arithmetic, statistics, thirteen
from rpnkit.numeric.fast import Function, with_fast_routes
from rpnkit.numeric.statistics import STATISTICS, Statistic, Sums
from rpnkit.numeric.words import TEN_DIGITS, Angle, Pair, round10

Conversion = Callable[[Decimal, Decimal, Angle], Pair]


class Family(NamedTuple):
    """Results have ten digits and are not range-checked. A refused argument raises DomainError.

    A result that overflows has an exponent above 99.
    """

    functions: Mapping[str, Function]  # f(x), f(x, angle) or f(y, x)
    conversions: Mapping[str, Conversion] = {}  # f(y, x, angle) -> (new y, new x)
    accumulate: Callable[[Sums, Sums], Sums] = statistics.accumulate
    statistics: Mapping[str, Statistic] = STATISTICS
    early_solvers: bool = False  # SOLVE and INTEG are in their first version, the HP-34C's

    def plus(self, functions: Mapping[str, Function]) -> "Family":
        return self._replace(functions={**self.functions, **functions})

    def with_conversions(self, to_polar: Conversion, to_rectangular: Conversion) -> "Family":
        return self._replace(conversions={"->P": _rounded_pair(to_polar), "->R": _rounded_pair(to_rectangular)})


@cache
def family(module: str) -> Family:
    found: Family = import_module(module).FAMILY
    return found


def rounded(functions: Mapping[str, Function]) -> dict[str, Function]:
    """Thirteen-digit functions as the keys give them."""

    def key(function: Function) -> Function:
        return lambda *arguments: round10(function(*arguments))

    return {name: key(function) for name, function in functions.items()}


def _rounded_pair(conversion: Conversion) -> Conversion:
    def convert(y: Decimal, x: Decimal, mode: Angle) -> Pair:
        new_y, new_x = conversion(y, x, mode)
        return round10(new_y), round10(new_x)

    return convert


# Each equals the exact result, rounded half up. Compiled code has Python's operators in place of these very functions.
CORRECTLY_ROUNDED = rounded(
    {"+": thirteen.add, "-": thirteen.sub, "*": thirteen.mul, "/": thirteen.div, "1/X": arithmetic.reciprocal}
) | {"X^2": lambda x: TEN_DIGITS.multiply(x, x)}

BASIC = Family(
    CORRECTLY_ROUNDED
    | with_fast_routes(rounded({"SQRT": thirteen.sqrt, "%": arithmetic.percent}))
    | {"INT": arithmetic.whole_part, "FRAC": arithmetic.fraction_part, "ABS": TEN_DIGITS.abs}
)
