"""Keeps the last few compilations, so that an editor need not wait for functions that have only moved."""

from collections import OrderedDict
from collections.abc import Hashable
from decimal import ROUND_HALF_UP, localcontext

from rpnkit.compiler import stages
from rpnkit.compiler.unit import Compiled, Unit
from rpnkit.diagnostics import Span
from rpnkit.numeric.words import private_context
from rpnkit.syntax.tree import lines_in

_KEPT = 16
_DIGITS = 28  # enough for the product of two constants
_recent: OrderedDict[Hashable, tuple[Compiled, list[Span]]] = OrderedDict()


def compile_functions(unit: Unit, hurried: bool = False) -> Compiled:
    """The shortest lines that were found, even if they do not fit. Raises `Error` for any other fault."""
    lines = [line.source for line in lines_in(unit.functions)]
    spans = [line.span for line in lines]
    settled = unit._asdict() | {"machine": None, "functions": None, "asm": list(unit.asm.values())}
    key = (unit.machine.name, *(line.text for line in lines), repr(settled))
    if key not in _recent:
        with localcontext(private_context(_DIGITS, ROUND_HALF_UP)):  # the caller's may be any
            _recent[key] = stages.compile_unit(unit, hurried), spans
    _recent.move_to_end(key)
    compiled, earlier = _recent[key]
    if len(_recent) > _KEPT:
        _recent.popitem(last=False)
    moved = dict(zip(earlier, spans, strict=True))
    places = {line.place: line.place._replace(span=moved[line.place.span]) for line in compiled.lines}
    return compiled._replace(lines=[line._replace(place=places[line.place]) for line in compiled.lines])
