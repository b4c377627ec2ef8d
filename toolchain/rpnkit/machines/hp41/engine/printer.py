"""The 82143A printer, with its switch at MAN. Characters collect in a buffer until a line is ended, left or right."""

import re
from collections.abc import Iterable
from itertools import chain

from rpnkit.engine.base import put_on_tape
from rpnkit.machines.hp41.engine import words
from rpnkit.machines.hp41.engine.processor import Cpu, handles
from rpnkit.machines.hp41.flags import ALL_FLAGS, DOUBLE_WIDE, LOWER_CASE
from rpnkit.numeric.words import Value

COLUMNS = 24
BUFFER_BYTES = 44

_GLYPHS = "♦ˣẋ←αβΓ↓Δσ♦λµ∡τΦΘΩδÅåÄäÖöÜüÆæ≠£▒" + bytes(range(32, 94)).decode() + "↑_⊤abcdefghijklmnopqrstuvwxyzπ|→Σ⊢"
_RIGHT_HALF = "\0"  # the second column of a wide character
_SUMS = ("~X", "~X^2", "~Y", "~Y^2", "~XY", "N")


# The paper, which nothing reaches unless `is_printing`


def _send(cpu: Cpu, *pieces: str) -> None:
    """Each piece is one byte to the printer: a character, or a run of blanks. A change of mode takes a byte too."""
    if not cpu.is_printing:
        return
    printer, raised = cpu.state.printer, cpu.state.flags
    mode = DOUBLE_WIDE in raised, LOWER_CASE in raised
    for piece in [""] * (mode != (printer.wide, printer.lower_case)) + list(pieces):
        printer.wide, printer.lower_case = mode
        piece = piece.lower() if printer.lower_case and piece.isascii() else piece
        printer.buffer.append("".join(glyph + _RIGHT_HALF * printer.wide for glyph in piece))
        if len(printer.buffer) >= BUFFER_BYTES:
            _feed(cpu)


def _accumulate(cpu: Cpu, text: str) -> None:
    _send(cpu, *(_GLYPHS[ord(character) % len(_GLYPHS)] for character in text))


def _feed(cpu: Cpu) -> None:
    """Print as much of the buffer as fits on a line."""
    printer, line = cpu.state.printer, ""
    while printer.buffer:
        piece, room = printer.buffer.pop(0), COLUMNS - len(line)
        room -= piece[room : room + 1] == _RIGHT_HALF
        line += piece[:room]
        if piece[room:]:
            printer.buffer.insert(0, piece[room:])
            break
    cpu.show(put_on_tape(cpu.state.tape, line.replace(_RIGHT_HALF, " ").rjust(COLUMNS * printer.flush_right)))


@handles("ADV", flush_right=True)
@handles("PRBUF", flush_right=False)
def _end_line(cpu: Cpu, flush_right: bool) -> None:
    if not cpu.is_printing:
        return
    cpu.state.printer.flush_right = flush_right
    _feed(cpu)
    while cpu.state.printer.buffer:
        _feed(cpu)


def print_line(cpu: Cpu, text: str, flush_right: bool = False) -> None:
    """On a line of its own."""
    printer = cpu.state.printer
    if printer.buffer:
        _end_line(cpu, printer.flush_right)
    _accumulate(cpu, text)
    _end_line(cpu, flush_right)


def _print_list(cpu: Cpu, lines: Iterable[str]) -> None:
    if cpu.is_printing:  # or else a missing register is not noticed
        for line in chain([""], lines):
            print_line(cpu, line)


def written(cpu: Cpu, value: Value) -> str:
    """As ARCL has it, but with a place for the sign, and the exponent as a sign and two digits."""
    if (text := words.text_in(value)) is not None:
        return f'"{text}"'
    text = re.sub(r"E(-?)([0-9]+)", lambda found: f"{found[1] or '+'}{found[2]:0>2}", cpu.as_text(value))
    return text if text.startswith("-") else f" {text}"


# The functions


@handles("ACA")
def accumulate_alpha(cpu: Cpu) -> None:
    _accumulate(cpu, cpu.alpha)


@handles("ACX")
def accumulate_x(cpu: Cpu) -> None:
    _accumulate(cpu, written(cpu, cpu.state.x))


@handles("ACCHR")
def accumulate_character(cpu: Cpu) -> None:
    _accumulate(cpu, chr(cpu.whole(cpu.state.x, len(_GLYPHS) - 1)))


@handles("SKPCHR")
def skip_characters(cpu: Cpu) -> None:
    _send(cpu, " " * cpu.whole(cpu.state.x, COLUMNS - 1))


@handles("PRA")
def print_alpha(cpu: Cpu) -> None:
    print_line(cpu, cpu.alpha)


@handles("PRX")
def print_x(cpu: Cpu) -> None:
    print_line(cpu, f"{written(cpu, cpu.state.x)}    ***", flush_right=True)


@handles("PRSTK")
def print_stack(cpu: Cpu) -> None:
    cpu.state.lift |= not cpu.is_printing  # it leaves stack lift alone only if it prints
    _print_list(cpu, (f"{level}= {written(cpu, cpu.read(level))}" for level in "TZYX"))


def list_registers(cpu: Cpu, numbers: range) -> None:
    _print_list(cpu, (f"R{number:02}= {written(cpu, cpu.read(number))}" for number in numbers))


@handles("PRREG")
def print_registers(cpu: Cpu) -> None:
    list_registers(cpu, range(max(cpu.size, 1)))


@handles("PRREGX")
def print_block(cpu: Cpu) -> None:
    list_registers(cpu, cpu.block_in_x())


@handles("PRS")
def print_sums(cpu: Cpu) -> None:
    if not cpu.is_printing:
        return
    values = {name: cpu.read(address) for address, name in enumerate(_SUMS, cpu.state.sums_at)}
    _print_list(cpu, (f"{name:4}= {written(cpu, value)}" for name, value in values.items()))


@handles("PRFLAGS")
def print_flags(cpu: Cpu) -> None:
    state, raised = cpu.state, cpu.state.raised
    notation = f"{state.notation.partition('/')[0]} {state.digits}"
    _print_list(cpu, ["STATUS:", f"SIZE= {cpu.size:03}", f"~= {state.sums_at:02}", state.angle, notation])
    _print_list(cpu, ["FLAGS:", *(f"F {at:02}  {'SET' if at in raised else 'CLEAR'}" for at in ALL_FLAGS)])
