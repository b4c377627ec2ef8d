"""Every function of every family against the reference model, on random and awkward arguments."""

import importlib.util
import random
from decimal import Decimal
from functools import cache, partial

import pytest

from numeric.samples import ANGLES, FAMILY_NAMES, WITH_ANGLE, WITH_TWO, arguments, family, hostile_context, outcome
from rpnkit.numeric.statistics import Sums, terms
from support import SHARED, needs_shared

pytestmark = needs_shared

DRAWS = 400


@cache
def model():
    spec = importlib.util.spec_from_file_location("arithmetic_model", SHARED / "oracle" / "arithmetic_model.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def model_functions(name):
    m = model()
    plain = {
        "+": "add", "-": "sub", "*": "mul", "/": "div", "SQRT": "sqrt", "%": "percent", "D%": "percent_change",
        "LN": "ln", "LOG": "log", "E^X": "exp", "10^X": "ten_to", "Y^X": "power", "LN1+X": "ln1p",
        "->RAD": "to_radians", "->DEG": "to_degrees", "->H": "to_hours", "->HMS": "to_hms",
        "FACT": "factorial", "X!": "gamma_factorial", "->P": "to_polar", "->R": "to_rectangular",
    }  # fmt: skip
    plain |= {key: key.lower() for key in (*WITH_ANGLE, "SINH", "COSH", "TANH", "ASINH", "ACOSH", "ATANH")}
    suffix = {"hp67": "_67", "hp25": "_25"}.get(name, "")
    table = {key: getattr(m, function + suffix, getattr(m, function)) for key, function in plain.items()}
    if suffix:
        table |= {"+": m.add_67, "-": lambda y, x: m.add_67(y, -x)}
    if name == "hp34c":
        table |= {key: partial(table[key], logs=m.LOGS_34C) for key in ("LN", "LOG", "E^X", "10^X", "Y^X", "X!")}
    return table | {
        "X^2": lambda x: m.mul(x, x),
        "1/X": partial(table["/"], m.ONE),
        "E^X-1": lambda x: m.exp_pair(x)[1],
        "PYX": partial(m.choices, ordered=True),
        "CYX": partial(m.choices, ordered=False),
    }


def expected(function, *args):
    try:
        result = function(*args)
    except ArithmeticError:
        return "error"
    # The model gives a pair with x first.
    return tuple(map(model().ten, reversed(result))) if isinstance(result, tuple) else model().ten(result)


@pytest.mark.parametrize("name", FAMILY_NAMES)
def test_functions(name):
    rng = random.Random(name)
    ours, theirs = {**family(name).functions, **family(name).conversions}, model_functions(name)
    for key in sorted(ours.keys() & theirs.keys()):
        for _ in range(DRAWS):
            args = arguments(rng, 2 if key in WITH_TWO or key in ("->P", "->R") else 1)
            if key in WITH_ANGLE or key in ("->P", "->R"):
                args.append(rng.choice(ANGLES))
            with hostile_context():
                result = outcome(ours[key], *args)
            assert result == expected(theirs[key], *args), (key, args)


def random_sums(rng, name):
    sums = Sums(*[Decimal(0)] * 6)
    for _ in range(rng.randint(2, 6)):
        y, x = (Decimal(rng.randint(-(10**9), 10**10)).scaleb(-7) for _ in range(2))
        sums = family(name).accumulate(sums, terms(y, x, removing=False))
    return sums


@pytest.mark.parametrize("name", FAMILY_NAMES)
def test_deviation(name):
    m, rng = model(), random.Random(name)
    root = m.sqrt_12c if name == "hp12c" else m.sqrt
    reference = {"hp67": m.deviation_67, "hp25": m.deviation_25}.get(name, lambda *sums: root(m.variance(*sums)))
    for _ in range(DRAWS):
        sums = random_sums(rng, name)
        with hostile_context():
            _, of_x = family(name).statistics["deviation"](sums)
        assert of_x == expected(reference, sums.n, sums.x, sums.xx)


@pytest.mark.parametrize("name", ["main", "hp12c"])
def test_regression(name):
    m, rng, ours = model(), random.Random(name), family(name).statistics
    for _ in range(DRAWS):
        s, given = random_sums(rng, name), Decimal(rng.randint(-9999, 9999))
        xx, yy, xy = m.spread(s.n, s.x, s.x, s.xx), m.spread(s.n, s.y, s.y, s.yy), m.spread(s.n, s.x, s.y, s.xy)
        with hostile_context():
            results = *ours["estimate y"](s, given), *ours["estimate x"](s, given), *ours["correlation"](s)
        assert results == (
            expected(m.estimate, given, s.n, s.x, s.y, xx, xy),
            expected(m.estimate, given, s.n, s.y, s.x, xy, xx),
            expected(m.correlation, xx, yy, xy, m.sqrt_12c if name == "hp12c" else m.sqrt),
        )
