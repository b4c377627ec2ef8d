"""Whether a program and its registers fit in memory together."""

from collections.abc import Iterator, Sequence
from functools import cache

from rpnkit.assembler.declarations import Declarations, Symbol
from rpnkit.assembler.statements import Complaints, Piece, Site, lines_of
from rpnkit.diagnostics import Severity, plural
from rpnkit.ops import Kind
from rpnkit.program import Operand
from rpnkit.target.far_jumps import far_jumps
from rpnkit.target.machine import Machine


def measure(pieces: Sequence[Piece], machine: Machine, complaints: Complaints) -> int | None:
    """The program's bytes; None, after an error at the first line too many, if they do not fit."""
    memory, size_of = machine.memory, cache(machine.code.size)
    size, first_over = 0, None
    for piece in pieces:
        size += sum(map(size_of, piece.instructions))
        if size > memory.capacity and not first_over:
            first_over = piece
    if size <= 2 * memory.capacity:  # lines may need separators; far beyond the limit, they cannot be linked
        size = machine.bytes_in(lines_of(pieces))
    if size <= memory.capacity:
        return size
    over = plural(size - memory.capacity, memory.unit)
    message = f"the program is {over} too long: it has {size:,}, and the {machine.title} holds {memory.capacity:,}"
    complaints.error((first_over or pieces[-1]).statement.site, message, "shorten it, or split it in two")
    return None


def lengthen_jumps(pieces: list[Piece], size: int, machine: Machine) -> int:
    """Give the long form to each far jump to a name, while there is room. Returns the program's new size."""
    owners = [index for index, piece in enumerate(pieces) for _ in piece.instructions]
    while True:  # a longer jump can put another out of reach
        far = far_jumps(lines_of(pieces), machine)
        named = {owners[at]: jump for at, jump in far.items() if pieces[owners[at]].is_named}
        growth = sum(machine.code.size(jump) - machine.code.size(*pieces[i].instructions) for i, jump in named.items())
        if not named or size + growth > machine.memory.capacity:
            return size
        size += growth
        for index, jump in named.items():
            pieces[index] = pieces[index]._replace(instructions=(jump,))


def check_registers(
    pieces: Sequence[Piece], size: int, declared: Declarations, allocated: Sequence[Symbol], complaints: Complaints
) -> None:
    machine, asked = declared.machine, declared.modes.size
    most = machine.memory.most_registers_beside(size)
    leaves = f"a program of {plural(size, machine.memory.unit)} leaves {plural(most, 'register')}"
    if declared.size_site and asked is not None and asked > most:
        complaints.error(declared.size_site, f"SIZE {asked} does not fit: {leaves}", "lower it, or shorten the program")

    room = machine.memory.registers_beside(size) if asked is None else asked
    for symbol in allocated:
        if symbol.operand and _is_beyond(symbol.operands()[-1], room):
            cause = leaves if room == most else f"SIZE is {room}"
            fix = "shorten the program, or let two names share one" if room == most else "raise it with .mode SIZE"
            complaints.error(symbol.site, f"no register is left for '{symbol.name}': {cause}", fix)

    told = {symbol.operand for symbol in allocated}
    for severity, operand, site in _uses(pieces, declared):
        if _is_beyond(operand, most) and operand not in told:
            told.add(operand)
            message = f"register {machine.code.spell_operand(operand)} is taken by the program itself: {leaves}"
            complaints.add(severity, site, message, "use a lower register, or shorten the program")


def _uses(pieces: Sequence[Piece], declared: Declarations) -> Iterator[tuple[Severity, Operand, Site]]:
    """Each operand, and how bad it is if it is missing. A starting value would be lost, but a line would only fail."""
    for symbol in declared.symbols.values():
        if symbol.operand and symbol.initial is not None:
            yield "error", symbol.operands()[-1], symbol.site
    for statement, instructions, *_ in pieces:
        for instruction in instructions:
            yield from (("warning", operand, statement.site) for operand in declared.machine.operands_of(instruction))


def _is_beyond(operand: Operand, count: int) -> bool:
    return operand.kind is Kind.REGISTER and isinstance(operand.value, int) and operand.value >= count
