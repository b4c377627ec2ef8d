"""Matrices, complex numbers and the solvers against the reference models, on random and awkward problems."""

import importlib
import random
import sys
from decimal import Decimal

import pytest

from numeric.samples import ANGLES, hostile_context, number
from rpnkit.machines.hp15c import complexes, linear_algebra
from rpnkit.numeric import integrate, solve
from rpnkit.numeric.thirteen import DomainError
from rpnkit.numeric.words import clamp, round10
from support import SHARED, needs_shared

pytestmark = needs_shared

MODEL_NAMES = {
    "*": "times", "/": "quotient", "Y^X": "power", "1/X": "reciprocal", "X^2": "square", "ABS": "modulus",
    "E^X": "exp", "10^X": "ten_to", "->P": "to_polar", "->R": "to_rectangular",
}  # fmt: skip
FAMILIES = pytest.mark.parametrize("is_34c", [False, True])


def model(name):
    sys.path.append(str(SHARED / "oracle"))
    try:
        return importlib.import_module(f"{name}_model")
    finally:
        sys.path.pop()


def kept(x):
    return clamp(round10(x))


@pytest.mark.parametrize("name", sorted(set(complexes.FUNCTIONS) - {"+", "-"}))
def test_complex_function(name):
    rng, reference = random.Random(name), getattr(model("matrix_complex"), MODEL_NAMES.get(name, name.lower()))
    for _ in range(150):
        given = [complexes.Complex(number(rng), number(rng)) for _ in range(1 + (name in ("*", "/", "Y^X")))]
        given += [rng.choice(ANGLES)] * name.startswith("->")
        try:
            wanted = [*map(kept, reference(*given))]
        except ArithmeticError:
            with pytest.raises(DomainError):
                complexes.FUNCTIONS[name](*given)
            continue
        with hostile_context():
            got = complexes.FUNCTIONS[name](*given)
        assert [*map(kept, got)] == wanted, given


@pytest.mark.parametrize("size", range(2, 7))
def test_linear_algebra(size):
    rng, reference = random.Random(size), model("matrix_complex")
    for trial in range(30):
        draw = number if trial % 2 else lambda rng: Decimal(rng.randint(-2, 2))  # ties and singular matrices
        rows = [[draw(rng) for _ in range(size)] for _ in range(size)]
        wanted = reference.factor(rows)
        with hostile_context():
            factors = linear_algebra.factor(rows, kept)
            solution, inverse = linear_algebra.solve(factors, rows[0], kept), linear_algebra.inverse(factors, kept)
            determinant, norm = linear_algebra.determinant(factors), linear_algebra.row_norm(rows)
        assert tuple(factors) == tuple(wanted)
        assert [[x] for x in solution] == reference.solve(wanted, [[x] for x in rows[0]])
        assert inverse == reference.inverse(wanted)
        assert (kept(determinant), kept(norm)) == (reference.determinant(wanted), reference.row_norm(rows))


def problem(rng):
    a, b = (Decimal(rng.randint(-999, 999)).scaleb(-2) for _ in range(2))
    shapes = [
        lambda x: x * x + a,
        lambda x: (x - a) ** 3 + b,
        lambda x: (x - a) ** 2,
        lambda x: b / (x - a) if x != a else b,
        lambda x: abs(x - a) + b,
        lambda x: b + (x > a),
        lambda x: 1 / (1 + x * x),
    ]
    shape = rng.choice(shapes)
    return lambda x: kept(shape(x))


@FAMILIES
def test_solve(is_34c):
    rng = random.Random(1)
    for _ in range(200):
        f, x, tried, wanted = problem(rng), kept(number(rng)), [], []
        y = rng.choice((x, kept(number(rng))))
        outcome = model("solvers").solve(lambda x, f=f, wanted=wanted: wanted.append(x) or f(x), y, x, is_34c)
        search = solve.start(y, x)
        while isinstance(search, solve.RootSearch):
            tried.append(search.argument)
            value = f(search.argument)
            with hostile_context():
                search = solve.advance(search, value, is_34c)
        assert (tried, tuple(search)) == (wanted, tuple(outcome))


@FAMILIES
def test_integrate(is_34c):
    rng, reference = random.Random(2), model("solvers")
    for _ in range(60):
        lower, upper, a = (Decimal(rng.randint(-999, 999)).scaleb(-2) for _ in range(3))
        fixed, places, tried, wanted = rng.random() < 0.5, rng.randrange(10), [], []

        def f(x, a=a):
            return kept(a / (1 + x * x) + x)

        def integrand(x, estimate, fixed=fixed, places=places, wanted=wanted, f=f):
            wanted.append((x, estimate))
            return f(x), reference.doubt(f(x), fixed, places, is_34c)

        integral = reference.integrate(integrand, lower, upper, is_34c)
        at = integrate.start(lower, upper)
        while isinstance(at, integrate.Quadrature):
            tried.append((at.argument, at.estimate))
            value = f(at.argument)
            with hostile_context():
                at = integrate.advance(
                    at, integrate.Sample(value, integrate.doubt(value, fixed, places, is_34c)), is_34c
                )
        assert (tried, tuple(at)) == (wanted, integral)
