"""The original with other arithmetic, to tell a fault in a port from rounding that the program itself magnifies."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Context, Decimal
from typing import Any

from rpnkit.codegen.context import behaviour_of
from rpnkit.numeric.family import Family, family
from rpnkit.numeric.fast import Function
from rpnkit.numeric.thirteen import DomainError
from rpnkit.numeric.words import DIGITS, TEN_DIGITS
from rpnkit.ops import OPS, Shape
from rpnkit.porting.job import Job

_FINER = Context(prec=13, traps=[])
_EXACT = ("INT", "FRAC", "ABS", "SIGN")
_FULL = DIGITS - 3  # a result with this many digits has been rounded, most likely


def with_targets_digits(job: Job) -> Family:
    """The original's arithmetic with the target's digits. A port made by exact rules must match it exactly."""
    ours = family(behaviour_of(job.source).arithmetic)
    if not job.target.behaviour:
        finer = {"+": _FINER.add, "-": _FINER.subtract, "*": _FINER.multiply, "/": _FINER.divide}
        return ours._replace(functions=_borrowing(ours.functions, finer))
    theirs = family(job.target.behaviour.arithmetic)
    of_x_only = None in behaviour_of(job.source).sums
    return theirs._replace(
        functions=_borrowing(ours.functions, theirs.functions),
        conversions={**ours.conversions, **theirs.conversions},
        statistics=ours.statistics if of_x_only else theirs.statistics,
    )


def perturbed(job: Job, step: Callable[[Decimal], Decimal]) -> Family:
    """The original's arithmetic, with the last digit of each rounded result and each long angle moved by `step`."""
    ours = family(behaviour_of(job.source).arithmetic)

    def perturb(result: Decimal) -> Decimal:
        return step(result) if len(result.normalize(TEN_DIGITS).as_tuple().digits) >= _FULL else result

    def perturbing(name: str, function: Function) -> Function:
        def perturbed(*arguments: Any) -> Decimal:
            result = function(perturb(arguments[0]), *arguments[1:]) if OPS[name].angular else function(*arguments)
            absorbed = result == 1 and OPS[name].shape is Shape.UNARY and arguments[0] not in (0, 1)
            return step(result) if absorbed else perturb(result)

        return perturbed

    def perturbing_both(conversion: Any) -> Any:
        return lambda y, x, mode: tuple(map(perturb, conversion(perturb(y), x, mode)))

    return ours._replace(
        functions={name: each if name in _EXACT else perturbing(name, each) for name, each in ours.functions.items()},
        conversions={name: perturbing_both(each) for name, each in ours.conversions.items()},
    )


def _borrowing(ours: Mapping[str, Function], theirs: Mapping[str, Function]) -> dict[str, Function]:
    """Functions that give the target's results, but fail where the original's do."""

    def borrow(own: Function, other: Function) -> Function:
        def function(*arguments: Decimal) -> Decimal:
            result = own(*arguments)
            with suppress(DomainError):
                result = other(*arguments)
            return result

        return function

    return {name: borrow(own, theirs.get(name, own)) for name, own in ours.items()}
