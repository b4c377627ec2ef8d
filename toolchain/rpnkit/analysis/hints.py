"""The line numbers and keycodes to show beside the source, and the memory that it takes."""

from typing import NamedTuple

from rpnkit.analysis.source import Analysis
from rpnkit.diagnostics import Span, plural
from rpnkit.program import Instruction
from rpnkit.target.machine import Machine

_MOST_KEYCODES = 4  # in one hint


class Hint(NamedTuple):
    span: Span  # of the source line
    text: str  # such as "001  42,21,11"


def hints(source: Analysis, file: str) -> list[Hint]:
    """One for each line that makes instructions."""
    placed, machine = source.placed, source.machine
    rows = (row for row in source.rows_in(file) if row.place in placed)
    return [Hint(row.span, _in_short(placed[row.place], machine)) for row in rows] if machine else []


def _in_short(lines: list[tuple[int, Instruction]], machine: Machine) -> str:
    rows = [(first + at, row) for first, line in lines for at, row in enumerate(machine.code.rows(line))]
    numbers = "-".join(machine.spell_line(number) for number in dict.fromkeys((rows[0][0], rows[-1][0])))
    codes = [row.keycodes.strip() for _, row in rows]
    count = plural(len(codes), machine.memory.line_noun)
    return f"{numbers}  {' | '.join(codes) if len(codes) <= _MOST_KEYCODES else count}"


def memory_used(source: Analysis) -> str:
    """Such as "HP-15C: 68 of 448 bytes, room for 56 registers". Empty if the source cannot be assembled that far."""
    is_uncompiled = source.faulty_lines and any(row.directive == "function" for row in source.rows)
    if not source.assembly or is_uncompiled:
        return ""
    machine, lines = source.assembly.machine, source.instructions
    memory = machine.memory
    size = machine.bytes_in(lines) if len(lines) <= memory.capacity else sum(map(machine.code.size, lines))
    count = memory.most_registers_beside(size)  # where the word size cuts them, in hex digits
    room = f"room for {plural(count * 4, 'bit') if machine.has_integers else plural(count, 'register')}"
    used = f"{size:,} of {plural(memory.capacity, memory.unit)}"
    return f"{machine.title}: {used}, {room if size <= memory.capacity else 'too long'}"
