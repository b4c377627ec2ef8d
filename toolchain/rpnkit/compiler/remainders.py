"""`mod` and `%`. Without a MOD key they are built so that the result is exact, or the program stops with an error."""

from decimal import Decimal

from rpnkit.compiler import ir
from rpnkit.compiler.builder import Builder
from rpnkit.compiler.ir import ONE, ZERO, Apply, Constant, Value
from rpnkit.numeric.words import MAX_EXPONENT
from rpnkit.ops import OPS

_SHORT = 5  # digits of a fraction. The multiples of a longer one soon have to be rounded


def modulo(to: Builder, a: Value, b: Value) -> Value:
    """The remainder with the sign of b."""
    if key := to.backend.function("mod"):
        return to.operation(key, a, b)
    if scale := _scale(b):
        rest = _rest(to, a, b)
        if b != scale or not to.is_not_negative(a):
            rest = to.built("_positive", rest, to.operation(OPS["/"], b, scale))
        return rest if scale == ONE else ir.apply("*", rest, scale)
    if not (_is_long(b) or to.is_not_negative(b)):
        return to.built("_mod", a, b)
    named = to.named(b)
    rest = to.built("_rest_by_halves", a, named) if _is_long(b) else _rest(to, a, named)
    return to.built("_positive" if to.is_not_negative(b) else "_with_sign_of", rest, named)


def remainder(to: Builder, a: Value, b: Value) -> Value:
    """The operator %, whose result has the sign of a."""
    if b == _scale(b):
        return ir.apply("*", _rest(to, a, b), b)
    size = b if to.is_not_negative(b) else to.built("abs", b)
    if to.is_not_negative(a):
        return modulo(to, a, size)
    a = to.named(a)
    return to.built("_negated_if", modulo(to, to.built("abs", a), size), a)


def compared(to: Builder, a: Value, b: Value, number: Value) -> list[Value]:
    """Two values that are equal if mod(a, b) is that number. Often its sign need not be put right for that."""
    if to.backend.function("mod") or not isinstance(number, Constant):
        return [modulo(to, a, b), number]
    if number == ZERO:
        rest = _rest(to, a, b)
        if isinstance(rest, Apply) and rest.op.name == "-" and to.backend.has(OPS["X=Y?"]):
            return list(rest.operands)
        return [rest, ZERO]
    # The rest of such an a is out by b only if the true one is a fraction just short of b.
    is_whole = ir.whole_number(number) and ir.whole_number(b) and number > ZERO
    if is_whole and (scale := _scale(b)) and to.is_not_negative(a):
        return [_rest(to, a, b), to.operation(OPS["/"], number, scale)]
    return [modulo(to, a, b), number]


def _rest(to: Builder, a: Value, b: Value) -> Value:
    """The remainder, or one that is out by b. If b has a scale, the result is in units of that."""
    if scale := _scale(b):  # the digits above it do not matter, so no number is too large
        part: Value = ir.apply("FRAC", a if scale == ONE else to.operation(OPS["/"], a, scale))
        if b == scale:
            return part
        part, times = to.named(part), to.operation(OPS["/"], scale, b)
        return ir.apply("-", part, ir.apply("/", ir.apply("INT", ir.apply("*", part, times)), times))
    if _is_long(b):
        return to.built("_rest_by_halves", a, b)
    if isinstance(b, Constant) and (power := _last_place(b.value) + to.backend.machine.digits) <= MAX_EXPONENT:
        return to.built("_rest_below", a, b, Constant(Decimal(1).scaleb(power)))
    return to.built("_rest", a, b)


def _scale(b: Value) -> Constant | None:
    """The lowest power of ten that b goes into, if there is one near it."""
    if not isinstance(b, Constant) or b.value <= 0:
        return None
    powers = (Decimal(1).scaleb(at) for at in range(b.value.adjusted(), min(b.value.adjusted() + 4, MAX_EXPONENT)))
    return next((Constant(power) for power in powers if not power % b.value), None)


def _is_long(b: Value) -> bool:
    """Whether it is a constant fraction with many digits, such as 29.530589 or 2 * pi."""
    if isinstance(b, Constant):
        return _last_place(b.value) < min(0, b.value.adjusted() + 1 - _SHORT)
    return all(isinstance(part, Apply | Constant) for part in ir.parts(b))


def _last_place(number: Decimal) -> int:
    return int(number.normalize().as_tuple().exponent)
