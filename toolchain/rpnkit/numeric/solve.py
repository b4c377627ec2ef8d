"""SOLVE, as the HP-15C and HP-34C do it: Kahan's secant method, digit for digit.

The function is a program that may stop at any time, so a search is a value. `start` gives the first; `advance` takes
f at its `argument` and gives the next search, or the outcome. `early` asks for the HP-34C's version.
"""

from decimal import Decimal
from typing import NamedTuple

from rpnkit.numeric.thirteen import EXACT, HALF, add, div, mul, neg, sub
from rpnkit.numeric.words import ONE, TEN_DIGITS, ZERO, kept, round10

_OVER, _UNDER = Decimal("1.000000001"), Decimal("0.9999999999")
_TINIEST = Decimal("1E-99")
_BESIDE_ZERO = Decimal("1E-7")
_LONGEST_STEP = Decimal(100)  # times the last
_LEAST_BEND, _MOST_BEND = Decimal("0.001"), Decimal(1000)
_PATIENCE = 3


class RootSearch(NamedTuple):
    """b is the best point so far, and a the one before. A value of None is still to come."""

    argument: Decimal
    a: Decimal
    b: Decimal
    fa: Decimal | None = None
    fb: Decimal | None = None
    patience: int = _PATIENCE  # parabolas left to try
    bracketed: bool = False  # f changes sign between a and b

    @property
    def has_turned_back(self) -> bool:
        return self.patience < _PATIENCE


class Solution(NamedTuple):
    found: bool
    stack: tuple[Decimal, ...]  # from X up


def start(y: Decimal, x: Decimal) -> RootSearch:
    first = _nudged(y) if y == x else y
    return RootSearch(first, a=x, b=first)


def advance(search: RootSearch, fc: Decimal, early: bool) -> RootSearch | Solution:
    c, a, b, fa, fb, patience, bracketed = search
    if not fc:
        return Solution(True, (c, c, ZERO))
    if fb is None:
        return search._replace(argument=a, fb=fc)
    if (fc < 0) != (fb < 0):
        return _close_in(b, fb, c, fc, early)
    if bracketed:
        return _close_in(a, _bend(a, b, fb, c, fc), c, fc, early, bent=True)
    if fc.copy_abs() < fb.copy_abs():
        return _extend(b, fb, c, fc, patience if fa is None else min(patience + 1, _PATIENCE), early)
    if fa is None:
        return _extend(a, fc, b, fb, patience, early)
    if not patience:
        return Solution(False, (b, a, fb))
    vertex = _vertex(a, fa, b, fb, c, fc)
    if vertex in (b, c):
        return Solution(False, (b, vertex if early else c, fb))
    return RootSearch(vertex, vertex, b, None, fb, patience - 1)


def _nudged(guess: Decimal) -> Decimal:
    """One more in the seventh digit, or one less where that is a 9."""
    if not guess:
        return _BESIDE_ZERO
    unit = EXACT.scaleb(ONE, guess.adjusted() - 6).copy_sign(guess)
    return sub(guess, unit) if int(div(guess, unit)) % 10 == 9 else add(guess, unit)


def _extend(a: Decimal, fa: Decimal, b: Decimal, fb: Decimal, patience: int, early: bool) -> RootSearch | Solution:
    """Follow the secant beyond b, and a trifle too far, so as to cross a root."""
    ratio = _LONGEST_STEP if fa == fb else min(kept(div(mul(fb, _OVER), sub(fa, fb))), _LONGEST_STEP)
    step = sub(b, a)
    aim = add(mul(ratio, step), b)
    c = kept(mul(aim, _OVER if (aim < 0) == (step < 0) else _UNDER))
    if c == b:  # the secant leads nowhere, so the last step is repeated
        c = kept(add(div(step, Decimal(3 if early else 1)), b))
    if c == b:
        return Solution(False, (b, ZERO) if early else (b, a, fb))
    return RootSearch(c, a, b, fa, fb, patience)


def _vertex(a: Decimal, fa: Decimal, b: Decimal, fb: Decimal, c: Decimal, fc: Decimal) -> Decimal:
    """Where the parabola through the three points turns; failing that, halfway from b to c."""
    step = sub(c, b)
    slope = div(sub(fc, fb), step)
    curvature = div(sub(slope, div(sub(fa, fb), sub(a, b))), sub(c, a))
    vertex = kept(add(mul(sub(step, div(slope, curvature)), HALF), b)) if curvature else b
    return vertex if vertex != b else kept(add(mul(step, HALF), b))


def _close_in(
    a: Decimal, fa: Decimal, b: Decimal, fb: Decimal, early: bool, bent: bool = False
) -> RootSearch | Solution:
    """Try where the secant crosses zero. If `bent`, fa only stands in for f(a)."""
    span = round10(sub(b, a)) if early else sub(b, a)
    c = kept(add(round10(div(span, sub(div(fa, fb), _OVER))), b))
    if c == b:
        c = kept(TEN_DIGITS.next_toward(b, a)) if b else _TINIEST.copy_sign(a)
        if c == a:
            return Solution(True, (b, a, fb))
    search = RootSearch(c, a, b, fa, fb, bracketed=True)
    return advance(search, fa, early) if c == a and not bent else search


def _bend(a: Decimal, b: Decimal, fb: Decimal, c: Decimal, fc: Decimal) -> Decimal:
    """A value for f(a) that keeps a from sticking: the line through b and c, if it has changed sign by then."""
    ratio = round10(sub(kept(div(mul(sub(div(fb, fc), ONE), sub(a, c)), sub(c, b))), ONE))
    if ratio < _LEAST_BEND:
        ratio = div(add(ratio.copy_abs(), _LEAST_BEND), add(ratio.copy_abs(), ONE))
    return kept(mul(min(ratio, _MOST_BEND), neg(fc)))
