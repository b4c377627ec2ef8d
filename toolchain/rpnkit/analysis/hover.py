"""What to tell the user about the name, instruction or directive under the pointer."""

from collections.abc import Iterator
from typing import NamedTuple

from rpnkit.analysis.document import DocumentLine, covers
from rpnkit.analysis.hints import memory_used
from rpnkit.analysis.meanings import DIRECTIVES, meaning, sample_of, stack_effect
from rpnkit.analysis.names import SourceName
from rpnkit.analysis.source import Analysis
from rpnkit.assembler.expressions import literal
from rpnkit.diagnostics import Span, plural
from rpnkit.engine.key_names import key_names_of
from rpnkit.ops import Shape
from rpnkit.program import Instruction
from rpnkit.syntax.forms import advice_for
from rpnkit.syntax.tree import text_of
from rpnkit.target.machine import Machine

_MOST_LINES = 20  # of a macro or a statement


class Hover(NamedTuple):
    span: Span
    text: str  # plain, in lines; the first is its title


def hover(source: Analysis, place: Span) -> Hover | None:
    row = source.row_at(place)
    if named := source.names.at(place):
        span, symbol = named
        lines = [*_about_name(symbol, source), *(_listing(row, source) if symbol.kind == "macro" else ())]
    elif row.code and covers(span := row.code_span, place):
        lines = list(_about_directive(row, source) if row.directive else _about_code(row, source))
    else:
        return None
    return Hover(span, "\n".join(filter(None, lines))) if any(lines) else None


def _about_name(symbol: SourceName, source: Analysis) -> Iterator[str]:
    definition, assembly = symbol.definitions[0], source.assembly
    if symbol.kind in ("macro", "function"):
        words = source.row_at(definition).line.words
        yield f"{symbol.kind} {text_of(words)}"
    elif symbol.kind == "constant" and assembly and symbol.name in assembly.constants:
        yield f"constant {symbol.name} = {literal(assembly.constants[symbol.name])}"
    else:
        yield f"{symbol.kind} {symbol.name}"
    if assembly:
        sites = {span[:2] for span in symbol.definitions}
        given = (each.operand for each in assembly.symbols if each.name == symbol.name and each.site.span[:2] in sites)
        spell = assembly.machine.code.spell_operand
        if places := dict.fromkeys(f"{operand.kind.value} {spell(operand)}" for operand in given if operand):
            yield f"On the {assembly.machine.title}: {', '.join(places)}"
    yield symbol.note


def _about_directive(row: DocumentLine, source: Analysis) -> Iterator[str]:
    if (directive := row.directive) in DIRECTIVES:
        yield advice_for(directive).removeprefix("write ")
        yield DIRECTIVES[directive]
        yield memory_used(source) if directive == "machine" else ""


def _about_code(row: DocumentLine, source: Analysis) -> Iterator[str]:
    if not (machine := source.machine) or row.inside("example"):
        return
    words = [word.text for word in row.line.words]
    placed = source.placed.get(row.place, [])
    if exact := _instruction_of(row, source) or (not placed and machine.code.parse(" ".join(words))):
        yield from (machine.code.spell(exact), meaning(exact, machine), *_encoding(exact, machine))
    elif placed:
        yield plural(sum(len(machine.code.rows(line)) for _, line in placed), machine.memory.line_noun)
        yield from _listing(row, source)
    elif words and (exact := sample_of(" ".join(words[:-1] or words), machine)):  # the operand is missing or unknown
        yield from (" ".join(words), meaning(exact, machine))
    if exact and (effect := stack_effect(exact, machine)):
        yield f"Stack{', in a trial' * (exact.op.shape is Shape.OPAQUE)}: {effect}"


def _instruction_of(row: DocumentLine, source: Analysis) -> Instruction | None:
    """The one instruction that the row makes, each time that it is assembled."""
    if not source.assembly or not row.line.words or row.place in source.faulty_lines:
        return None
    pieces = (piece for piece in source.assembly.pieces if piece.statement.site.span[:2] == row.place)
    made = {piece.instructions for piece in pieces if not piece.statement.is_label}
    return lines[0] if len(made) == 1 and len(lines := made.pop()) == 1 else None


def _encoding(instruction: Instruction, machine: Machine) -> Iterator[str]:
    code = machine.code
    shown, data = " ".join(row.keycodes.strip() for row in code.rows(instruction)), code.encode([instruction])
    yield f"{'Keycodes' if _shows_keycodes(machine) else 'Shown as'}: {shown}"
    yield f"Keys: {' '.join(key_names_of(machine).in_program(instruction) or ['none enter it'])}"
    yield f"Bytes: {data.hex(' ').upper()} ({plural(len(data), 'byte')})"


def _shows_keycodes(machine: Machine) -> bool:
    return machine.code.from_keycodes(["1"]) is not None


def _listing(row: DocumentLine, source: Analysis) -> Iterator[str]:
    placed, machine = source.placed.get(row.place, []), source.machine
    if machine:
        for number, instruction in placed[:_MOST_LINES]:
            keycodes = " ".join(each.keycodes for each in machine.code.rows(instruction))
            codes = f"{keycodes:>8}  " if _shows_keycodes(machine) else ""
            yield f"{machine.spell_line(number)}  {codes}{machine.code.spell(instruction)}"
    yield "..." * (len(placed) > _MOST_LINES)
