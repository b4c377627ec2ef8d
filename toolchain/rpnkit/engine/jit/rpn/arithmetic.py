"""The code for a function: Python's own operator where that gives the machine's digits, else a call to the family."""

from collections.abc import Sequence
from math import inf

from rpnkit.engine.jit.path import Sort, Term
from rpnkit.engine.jit.rpn.path import StackPath
from rpnkit.numeric.family import CORRECTLY_ROUNDED
from rpnkit.numeric.fast import ROUNDER, Routed, Shortcut, decade_of
from rpnkit.numeric.words import ZERO
from rpnkit.ops import Op

_ON_INTS = {"+": "{} + {}", "-": "{} - {}", "*": "{} * {}", "X^2": "{0} * {0}", "MOD": "{} % {}"}
_ON_INTS |= {"ABS": "{0} if {0} >= 0 else -{0}", "INT": "{}", "FRAC": "0"}
_GROWING = frozenset({"+", "-", "*", "X^2"})

# These never round; the others are of use only where the family rounds them correctly.
_EXACT = {"ABS": "abs({})", "FRAC": "{} % ONE", "INT": "{} // ONE"}
_ROUNDED = {name: _ON_INTS[name] for name in _GROWING} | {"/": "{} / {}", "1/X": "ONE / {}"}


def apply(path: StackPath, function: str, *operands: Term, angular: bool = False) -> Term:
    family = path.family
    if isinstance(routed := family.functions[function], Routed):
        return _by_route(path, routed, operands, angular)
    terms = path.numbers(*operands, whole=function in _ON_INTS)
    if function in _ON_INTS and path.expects_whole and all(term.sort is Sort.INT for term in terms):
        return _on_ints(path, function, terms)
    if function in _EXACT:
        return path.assign(_EXACT[function].format(_decimal(path, terms[0])), Sort.NUMBER)
    if family.functions[function] is CORRECTLY_ROUNDED.get(function):
        texts = alike(path, terms, one_decimal=function != "1/X")
        return path.assign(_ROUNDED[function].format(*texts), Sort.NUMBER)
    return _in_range(path, _call(path, family.functions[function], terms, angular))


def convert(path: StackPath, op: Op, y: Term, x: Term) -> tuple[Term, Term]:
    terms = path.numbers(y, x, whole=False)
    pair = path.assign(_call(path, path.family.conversions[op.name], terms, op.angular))
    return _in_range(path, f"{pair}[0]"), _in_range(path, f"{pair}[1]")


def alike(path: StackPath, terms: Sequence[Term], one_decimal: bool = False) -> list[str]:
    """The operands of a Python operator, which takes an int beside a Decimal but must convert it every time."""
    if all(term.sort is Sort.INT for term in terms):
        if not one_decimal:
            return [term.name for term in terms]
        if all(term.constant is None for term in terms):
            return [_decimal(path, terms[0]), *map(str, terms[1:])]
    return [term.name if term.constant is None else _decimal(path, term) for term in terms]


def _on_ints(path: StackPath, function: str, terms: Sequence[Term]) -> Term:
    expression = _ON_INTS[function].format(*terms)
    return path.small(expression) if function in _GROWING else path.assign(expression, Sort.INT)


def as_float(path: StackPath, term: Term) -> Term:
    if term.sort is Sort.FLOAT:
        return term
    if term.constant is not None:
        return Term(path.unit.name(float(term.constant)), Sort.FLOAT)
    return path.derive(f"float({path.numbers(term, whole=False)[0]})", Sort.FLOAT)


def _by_route(path: StackPath, function: Routed, operands: Sequence[Term], angular: bool) -> Term:
    """The result stays a float, so that a chain of such functions converts only at its ends."""
    floats, mode = [as_float(path, term).name for term in operands], ["state.angle"] * angular
    route = f"{path.unit.name(function.route)}({', '.join(floats + mode)})"
    exact = f"{path.unit.name(function.exact)}({', '.join([f'from_float({name})' for name in floats] + mode)})"
    found = f"{_by_shortcut(path, function.shortcut, as_float(path, operands[0]))} or " if function.shortcut else ""
    return path.assign(f"{found}{route} or float(+{exact})", Sort.FLOAT)


def _by_shortcut(path: StackPath, shortcut: Shortcut, x: Term) -> Term:
    """`fast.settled`, written out for the decade that the line met last. The result is zero if that fails."""
    function, factor, least, most, error = shortcut
    found = path.assign("0.0")
    inside = path.branch(f"{x} > {least!r}" + f" and {x} < {most!r}" * (most < inf))
    times = (
        f" * {factor!r}" * (factor != 1) if isinstance(factor, float) else f" * {path.unit.name(factor)}[state.angle]"
    )
    inside.emit(f"estimate = {path.unit.name(function)}({x}){times}")
    scale, _ = inside.look_up(decade_of, Term("estimate", Sort.FLOAT), 2)
    inside.emit(f"estimate *= {scale}; digits = estimate * {1 - error!r} + {ROUNDER}")
    inside.emit(f"if digits == estimate * {1 + error!r} + {ROUNDER}: {found} = (digits - {ROUNDER}) / {scale}")
    return found


def _call(path: StackPath, function: object, terms: Sequence[Term], angular: bool) -> str:
    arguments = [f"{_decimal(path, term)} or ZERO" for term in terms]  # which takes the sign off a zero
    return f"{path.unit.name(function)}({', '.join(arguments + ['state.angle'] * angular)})"


def _in_range(path: StackPath, expression: str) -> Term:
    return path.assign(f"+{expression}", Sort.NUMBER)


def _decimal(path: StackPath, term: Term) -> str:
    if term.sort is Sort.NUMBER:
        return term.name
    return f"Number({term})" if term.constant is None else path.unit.name(term.constant or ZERO)
