"""The assembler's passes in order: expand the source, resolve its names, check it, and build the `Program`."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from rpnkit.assembler.capacity import check_registers, lengthen_jumps, measure
from rpnkit.assembler.checks import check_skips, lint
from rpnkit.assembler.declarations import Symbol
from rpnkit.assembler.expansion import Expansion
from rpnkit.assembler.flow import Flow
from rpnkit.assembler.numbers import key_numerals, settle_numbers
from rpnkit.assembler.resolution import Resolution
from rpnkit.assembler.sources import ModuleOpener, Sources
from rpnkit.assembler.statements import Complaints, Piece
from rpnkit.diagnostics import Report
from rpnkit.files import Opener
from rpnkit.numeric.words import Value
from rpnkit.program import Address, Instruction, Modes, Name, Operand, Program, SourceLine
from rpnkit.target.machine import Machine


class Assembly(NamedTuple):
    """What the assembler made of each line and name. An editor gets it even if the source has errors."""

    machine: Machine
    lines: Sequence[SourceLine]
    pieces: Sequence[Piece]
    symbols: Sequence[Symbol]
    constants: Mapping[str, Decimal]


Observer = Callable[[Assembly], None]


def translate(
    lines: Sequence[SourceLine],
    machine: Machine,
    report: Report,
    open_beside: Opener | None,
    open_module: ModuleOpener,
    observe: Observer | None = None,
) -> Program:
    """Assemble the lines. Raises `Error` with every fault of the source."""
    complaints = Complaints(report)
    expansion = Expansion(machine, Sources(open_beside, open_module, complaints), complaints)
    expansion.read(lines)
    machine = expansion.declarations.machine  # with its modules
    allocated = []
    if expansion.functions:
        from rpnkit.assembler.linking import check_mixed_calls, link_functions

        allocated = link_functions(expansion, complaints)
    resolution = Resolution(expansion, complaints)
    resolution.resolve()
    pieces = resolution.pieces
    if machine.has_integers:
        key_numerals(pieces, resolution.symbols, expansion.declarations, complaints)
    settle_numbers(pieces, machine, complaints)
    check_skips(pieces, expansion.extents, machine, complaints)
    if (size := measure(pieces, machine, complaints)) is not None:
        size = lengthen_jumps(pieces, size, machine)
        check_registers(pieces, size, expansion.declarations, allocated + resolution.allocated, complaints)
    registers, flags = _initial_values(resolution.symbols, complaints)
    if not complaints.errors:  # or a faulty label would be reported again as a missing one
        lint(pieces, flow := Flow(pieces, machine), complaints)
        if expansion.functions and any(statement.words for statement in flow.statements):
            check_mixed_calls(flow, expansion.functions, complaints)
    if observe:
        observe(Assembly(machine, lines, pieces, resolution.symbols, expansion.declarations.constants))
    complaints.close()

    instructions, unplaced = _annotated(pieces)
    return Program(
        machine.name,
        instructions,
        expansion.title,
        tuple(expansion.description),
        tuple(_names(resolution.symbols)),
        tuple(expansion.examples),
        registers,
        Modes(flags=flags).over(expansion.declarations.modes),
        (*unplaced, *expansion.comments.take()),
        machine.modules,
    )


def _annotated(pieces: Sequence[Piece]) -> tuple[tuple[Instruction, ...], list[str]]:
    """The instructions with their places and comments, and the comment lines that no instruction follows."""
    instructions: list[Instruction] = []
    heading: list[str] = []
    for statement, lines, *_ in pieces:
        heading += statement.heading
        span, comment = statement.site.span, statement.comment
        for line in lines:
            instructions.append(Instruction(line.op, line.operand, span, comment, (*heading,), line.holds))
            heading, comment = [], ""
    return tuple(instructions), heading


def _names(symbols: Sequence[Symbol]) -> Iterator[Name]:
    """The names for the program. A label that a macro or a second program repeats gets a number: loop, loop_2."""
    written = {symbol.name for symbol in symbols}
    seen: Counter[str] = Counter()
    for symbol in symbols:
        if symbol.operand and (symbol.name or symbol.note):
            name = symbol.name
            seen[name] += 1
            while name and seen[symbol.name] > 1 and (name := f"{symbol.name}_{seen[symbol.name]}") in written:
                seen[symbol.name] += 1
            yield Name(symbol.operand, name, symbol.note)


def _initial_values(symbols: Sequence[Symbol], complaints: Complaints) -> tuple[dict[Address, Value], dict[int, bool]]:
    """The registers and flags to start with. A register's own value stands before that of a block round it."""
    registers: dict[Address, Value] = {}
    flags: dict[int, bool] = {}
    givers: dict[Operand, Symbol] = {}
    for symbol in (symbol for symbol in symbols if symbol.initial is not None):
        for operand in symbol.operands():
            earlier = givers.setdefault(operand, symbol)
            if symbol.extent < earlier.extent:
                givers[operand] = symbol
            elif symbol.extent == earlier.extent and symbol.initial != earlier.initial:
                message = f"this {symbol.kind.value} is given another value at {earlier.site.span}"
                complaints.error(symbol.site, message, "keep one of the two values")
    for (_, place, _), symbol in givers.items():
        assert symbol.initial is not None and not isinstance(place, bytes)
        if isinstance(symbol.initial, bool):
            flags[int(place)] = symbol.initial
        else:
            registers[place] = symbol.initial
    return registers, flags
