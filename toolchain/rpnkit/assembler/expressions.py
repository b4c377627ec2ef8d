"""Constant expressions, worked out to twice the digits that a machine shows."""

from collections.abc import Callable, Sequence
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal, DecimalException, Overflow
from functools import partial
from operator import eq, ge, gt, le, lt, ne, not_

from rpnkit.numeric.integers import read_prefixed
from rpnkit.numeric.words import DIGITS, ONE, ZERO, private_context, round10
from rpnkit.syntax.tree import Expression, SourceError, Word
from rpnkit.target.spelling import NUMBER, fold

_LARGEST_EXPONENT = 999
_LONGEST_LITERAL = 200
_EXACT = private_context(2 * DIGITS, ROUND_HALF_UP)
_EXACT.Emax, _EXACT.Emin = _LARGEST_EXPONENT, -_LARGEST_EXPONENT

PI = Decimal("3.1415926535897932385")


def _whole(x: Decimal) -> Decimal:
    return x.to_integral_value(ROUND_DOWN, _EXACT)


def _truth(test: Callable[..., object]) -> Callable[..., Decimal]:
    return lambda *operands: ONE if test(*operands) else ZERO


_RELATIONS = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
_OPERATIONS: dict[str, dict[str, Callable[..., Decimal]]] = {
    "prefix": {"-": _EXACT.minus, "+": _EXACT.plus, "not": _truth(not_)},
    "infix": {
        "+": _EXACT.add,
        "-": _EXACT.subtract,
        "*": _EXACT.multiply,
        "/": _EXACT.divide,
        "%": _EXACT.remainder,
        "^": _EXACT.power,
        "and": _truth(lambda a, b: a and b),
        "or": _truth(lambda a, b: a or b),
        **{sign: _truth(test) for sign, test in _RELATIONS.items()},
    },
    "function": {
        "abs": _EXACT.abs,
        "int": _whole,
        "frac": lambda x: _EXACT.subtract(x, _whole(x)),
        "sqrt": _EXACT.sqrt,
        "exp": _EXACT.exp,
        "ln": _EXACT.ln,
        "log": _EXACT.log10,
    },
}
FUNCTIONS = tuple(_OPERATIONS["function"])


def evaluate(expression: Expression, look_up: Callable[[Expression], Decimal]) -> Decimal:
    """Its value, with `look_up` for the names in it. Raises `SourceError`."""
    if expression.kind == "name":
        return look_up(expression)
    if expression.kind == "number":
        return _checked(_read, [expression.text], expression)
    operands = list(map(partial(evaluate, look_up=look_up), expression.operands))
    return _checked(_operation(expression), operands, expression)


def number_in(word: Word) -> Decimal | None:
    """The value of a word that is a number or an expression."""
    if word.value is not None:
        return word.value
    text = fold(word.text)
    if len(text) > _LONGEST_LITERAL or not (NUMBER.fullmatch(text) or read_prefixed(text)):
        return None
    return _checked(_read, [text], word)


def _read(text: str) -> Decimal:
    return _EXACT.create_decimal(prefixed[0] if (prefixed := read_prefixed(text)) else text)


def literal(value: Decimal) -> str:
    """Rounded to ten digits, and without an exponent wherever ten keystrokes will do."""
    value = _EXACT.normalize(round10(value))
    sign, digits = "-" * (value < 0), "".join(map(str, value.as_tuple().digits))
    plain = f"{value.copy_abs():f}".lstrip("0") or "0"
    if len(plain.replace(".", "")) <= DIGITS:
        return sign + plain
    return f"{sign}{digits[0]}.{digits[1:]}".rstrip(".") + f"e{value.adjusted()}"


def _operation(part: Expression) -> Callable[..., Decimal]:
    known = _OPERATIONS[part.kind]
    if part.text.lower() not in known:
        raise SourceError(f"there is no function '{part.text}'", f"the functions are {', '.join(known)}", part)
    return known[part.text.lower()]


def _checked(operation: Callable[..., Decimal], operands: Sequence[object], place: Expression | Word) -> Decimal:
    try:
        result = operation(*operands)
    except Overflow:
        raise SourceError(f"this is over the limit of 1e{_LARGEST_EXPONENT + 1}", place=place) from None
    except DecimalException:
        result = None
    if result is None or not result.is_finite():
        dividing = place.text in ("/", "%") and not operands[-1]
        raise SourceError("division by zero" if dividing else f"'{place.text}' has no value here", place=place)
    return result
