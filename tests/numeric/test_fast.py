"""The fast routes against the thirteen-digit functions that define the result."""

import random
from decimal import Decimal
from functools import partial

import pytest

from numeric.samples import ANGLES, WITH_ANGLE, WITH_TWO, arguments, family, outcome
from rpnkit.machines.hp34c import arithmetic as hp34c
from rpnkit.numeric import exponentials, fast, logarithms, thirteen
from rpnkit.numeric.trigonometry import TRIGONOMETRY
from rpnkit.numeric.words import ONE, round10

WITH_TABLE = {
    "LN": logarithms.ln,
    "LOG": logarithms.log,
    "E^X": exponentials.exp,
    "10^X": exponentials.ten_to,
    "Y^X": exponentials.power,
}
SLOW = WITH_TABLE | {
    "SQRT": thirteen.sqrt,
    "SIN": TRIGONOMETRY.sin,
    "COS": TRIGONOMETRY.cos,
    "TAN": TRIGONOMETRY.tan,
    "ATAN": TRIGONOMETRY.atan,
}


def draws(key, count):
    rng = random.Random(key)
    for _ in range(count):
        yield arguments(rng, 2 if key in WITH_TWO else 1) + ([rng.choice(ANGLES)] if key in WITH_ANGLE else [])


def assert_same_digits(route, slow, key):
    for args in draws(key, 3000):
        assert outcome(route, *args) == outcome(lambda *a: round10(slow(*a)), *args), args


@pytest.mark.parametrize("key", SLOW)
def test_same_digits(key):
    assert_same_digits(family("main").functions[key], SLOW[key], key)


@pytest.mark.parametrize("key", WITH_TABLE)
def test_same_digits_with_the_hp34c_table(key):
    assert_same_digits(family("hp34c").functions[key], partial(SLOW[key], logs=hp34c.LOGS), key)


@pytest.mark.parametrize("key", SLOW)
def test_bound_holds_all_thirteen_digits(key, monkeypatch):
    """A bound that is too tight spoils a tenth digit only rarely, but shows at once in the thirteenth."""
    intervals = []
    monkeypatch.setattr(fast, "settled", lambda estimate, error: intervals.append((estimate, error)) or 1.0)
    route = fast.with_fast_routes({key: lambda *_: None})[key]
    for args in draws(key, 3000):
        if route(*args) and 0 < intervals[-1][1] < abs(intervals[-1][0]) * 1e-9:
            estimate, error = intervals[-1]
            result = SLOW[key](*args)
            last_cut = 10.0 ** (result.adjusted() - 12)
            assert abs(float(result) - estimate) <= error + last_cut, args
    assert len(intervals) > 1000


@pytest.mark.parametrize("key", fast.SHORTCUTS)
def test_a_shortcuts_bound_holds_all_thirteen_digits(key):
    function, factor, least, most, error = fast.SHORTCUTS[key]
    inside = [args for args in draws(key, 3000) if least < float(args[0]) < most]
    for x, *mode in inside:
        estimate, result = function(float(x)) * (factor[mode[0]] if mode else factor), SLOW[key](x, *mode)
        last_cut = 10.0 ** (result.adjusted() - 12)
        assert -last_cut - estimate * error <= float(result) - estimate <= estimate * error, (x, mode)
    assert len(inside) > 500


@pytest.mark.parametrize("key", SLOW)
def test_most_ordinary_arguments_take_the_fast_route(key):
    rng = random.Random(key)
    route = fast.with_fast_routes({key: lambda *_: None})[key]
    rest = ["DEG"] if key in WITH_ANGLE else [Decimal("2.5")] if key in WITH_TWO else []
    assert sum(route(round10(Decimal(rng.uniform(0.1, 9))), *rest) is not None for _ in range(500)) > 400


@pytest.mark.parametrize(
    ("estimate", "error", "digits"),
    [
        (1.2345678904, 5e-11, "1.234567890"),
        (-1.2345678906, 5e-11, "-1.234567891"),
        (1.2345678904, 2e-10, "0"),
        (1.0, 4e-11, "1"),
        (1.0, 6e-11, "0"),  # just below 1 the digits are ten times as close
        (1e-17, 1e-16, "0"),
    ],
)
def test_settled(estimate, error, digits):
    assert fast.from_float(fast.settled(estimate, error)) == Decimal(digits)


def test_savage_loop_ends_as_on_the_machine():
    f, a = family("main").functions, ONE
    for _ in range(2499):
        a = f["+"](f["TAN"](f["ATAN"](f["E^X"](f["LN"](f["SQRT"](f["X^2"](a)))), "RAD"), "RAD"), ONE)
    assert a == Decimal("2499.970322")
