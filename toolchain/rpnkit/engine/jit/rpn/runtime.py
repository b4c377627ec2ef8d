"""The few functions that an RPN machine's compiled code calls."""

from decimal import Decimal
from math import floor
from typing import Any, TypeGuard

from rpnkit.engine.jit.compiled import SMALL, Unusual
from rpnkit.engine.stepper import Stepper
from rpnkit.numeric.arithmetic import count_loop
from rpnkit.numeric.fast import from_float
from rpnkit.numeric.words import ONE, ZERO, Value

_SMALL_DIGITS = len(str(SMALL))
_FIVE_PLACES = 100_000  # the fffcc of a control number
_SCALE = Decimal(_FIVE_PLACES)


def is_small_whole(value: Value | None) -> TypeGuard[Decimal]:
    return isinstance(value, Decimal) and value.adjusted() < _SMALL_DIGITS and not value % ONE


def as_int(value: Value) -> int:
    if not is_small_whole(value):
        raise Unusual
    return int(value)


def as_number(value: float | bytes) -> Decimal:
    if isinstance(value, bytes):
        raise Unusual
    return Decimal(value) if isinstance(value, int) else from_float(value)


def count_on(control: Decimal, up: bool, rounds: bool) -> tuple[Decimal, bool]:
    """`count_loop`, sooner where the counter stays between 0 and 99,999 and has five decimals at most."""
    scaled = control * _SCALE
    counter, fields = divmod(digits := int(scaled), _FIVE_PLACES)
    limit, step = divmod(fields, 100)
    step = (step or 1) if up else -(step or 1)
    if 0 <= counter < _FIVE_PLACES and 0 <= counter + step < _FIVE_PLACES and digits == scaled:
        return control + step, counter + step > limit if up else counter + step <= limit
    return count_loop(control or ZERO, up, rounds)


def search_once(cpu: Stepper[Any], jump: int, cycles: int) -> bool:
    """Count a search for a label, unless the jump on that line remembers where it leads."""
    clock = cpu.clock
    if jump not in clock.remembered:
        clock.remembered.add(jump)
        clock.cycles += cycles
    return True


GLOBALS = {
    "Number": Decimal,
    "ZERO": ZERO,
    "ONE": ONE,
    "as_int": as_int,
    "as_number": as_number,
    "floor": floor,
    "from_float": from_float,
    "count_on": count_on,
    "search_once": search_once,
}
