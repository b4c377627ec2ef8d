"""A program as the text formats present it: numbered lines, and the labels and registers in use."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from rpnkit.diagnostics import plural, printable
from rpnkit.numeric.integers import Integer
from rpnkit.numeric.words import Value
from rpnkit.ops import Kind
from rpnkit.program import Address, Instruction, Modes, Name, Operand, Program, labels_in, registers_spanned
from rpnkit.target.machine import Machine

if TYPE_CHECKING:
    from rpnkit.engine.base import Engine


class ListingLine(NamedTuple):
    """One numbered line of a listing."""

    number: str
    keycodes: str
    keys: str
    instruction: Instruction | None  # None on the further steps of a TI-59 instruction


class Usage(NamedTuple):
    """A label, register or flag, as the machine spells it and as the source names and describes it."""

    spelling: str
    name: str
    note: str

    @property
    def as_register(self) -> str:
        """A number with an R before it. A name such as I or S3 stands as it is."""
        return "R" * self.spelling.lstrip(".").isdigit() + self.spelling


def listed(program: Program, machine: Machine) -> Iterator[ListingLine]:
    for first, instruction in machine.numbered(program.instructions):
        for number, row in enumerate(machine.code.rows(instruction), first):
            yield ListingLine(machine.spell_line(number), *row, instruction if number == first else None)


def labels_used(program: Program, machine: Machine) -> list[Usage]:
    named = [name.operand for name in program.names if name.operand.kind is Kind.LINE]
    return _uses([*labels_in(program.instructions), *named], program, machine)


def registers_used(program: Program, machine: Machine, also: Iterable[Address] = ()) -> list[Usage]:
    return _in_use(Kind.REGISTER, program, machine, also)


def flags_used(program: Program, machine: Machine, also: Iterable[int] = ()) -> list[Usage]:
    return _in_use(Kind.FLAG, program, machine, also)


def registers_reached(instructions: Iterable[Instruction], machine: Machine) -> int:
    """How many numbered registers it takes to have all that the lines name or imply."""
    used = (each for line in instructions for each in machine.reads(line) | machine.writes(line))
    return registers_spanned(each.value for each in used if isinstance(each, Operand) and each.kind is Kind.REGISTER)


def registers_held(engine: "Engine[Any]") -> Iterator[tuple[Usage, str]]:
    """Those that the program uses or that hold something, with their values. The stack and matrices are left out."""
    image, stack = engine.image(), engine.stack_names
    held = [address for address, value in image.registers.items() if value and address not in stack]
    for use in registers_used(image.program, engine.machine, held):
        if use.spelling not in (*stack, *image.matrices) and (value := engine.peek(use.spelling)) is not None:
            yield use, value_in_words(value)


def extent(program: Program, machine: Machine) -> str:
    """Such as "63 lines, 68 bytes"."""
    lines = sum(1 for _ in listed(program, machine))
    size = machine.bytes_in(program.instructions)
    return f"{plural(lines, machine.memory.line_noun)}, {plural(size, 'byte')}"


def display_format(modes: Modes) -> str:
    """Such as "FIX 2", or "DSP 2" if only the digits are given. Empty if nothing is."""
    return (modes.notation or "") if modes.digits is None else f"{modes.notation or 'DSP'} {modes.digits}"


def modes_in_words(modes: Modes) -> list[str]:
    notation = " ".join(str(part) for part in (modes.notation, modes.digits) if part is not None)
    flags = [f"{'SF' if on else 'CF'} {number}" for number, on in sorted(modes.flags.items())]
    size = [] if modes.size is None else [plural(modes.size, "register")]
    word = (modes.word_size and f"WSIZE {modes.word_size}", modes.complement)
    return [each for each in (*word, notation, modes.angle, *sorted(modes.switches), *flags, *size) if each]


def value_in_words(value: Value | str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Integer):
        return value.text
    if not isinstance(value, Decimal):
        return f"hex:{value.hex().upper()}"
    plain = abs(value.adjusted()) < 10 or not value
    digits, mark, exponent = format(value, "f" if plain else "E").partition("E")
    return (digits.rstrip("0").rstrip(".") if "." in digits else digits) + mark + exponent.lstrip("+")


def values_in_words(registers: Mapping[Address, Value], machine: Machine) -> dict[str, str]:
    """The registers that hold something, by their spelling."""
    return {machine.spell_register(at): value_in_words(value) for at, value in registers.items() if value}


def assignments(registers: Mapping[Address, Value], machine: Machine) -> str:
    """Such as "0 = 5, I = 1.5"."""
    return ", ".join(map(" = ".join, values_in_words(registers, machine).items()))


def printable_lines(texts: Iterable[str]) -> list[str]:
    """The texts cut at their line ends, so that no part of a comment can be read back as code."""
    return [printable(line) for text in texts for line in text.splitlines() or [""]]


def one_line(text: str) -> str:
    return " ".join(printable_lines([text])).strip()


def aligned(rows: Sequence[Sequence[str]], gap: str) -> list[str]:
    """The rows in columns. A column that no row fills takes no room."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return [gap.join(cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width) for row in rows]


def as_text(lines: Iterable[str]) -> bytes:
    return "".join(printable(line).rstrip() + "\n" for line in lines).encode()


def _in_use(kind: Kind, program: Program, machine: Machine, also: Iterable[Address]) -> list[Usage]:
    operands = {operand for line in program.instructions for operand in machine.operands_of(line)}
    operands |= {name.operand for name in program.names} | {Operand(kind, value) for value in also}
    return _uses(sorted((each for each in operands if each.kind is kind), key=_numbers_first), program, machine)


def _uses(operands: Iterable[Operand], program: Program, machine: Machine) -> list[Usage]:
    names = {name.operand: name for name in reversed(program.names)}
    for operand, name, _ in program.names:
        if "." in name and name != names[operand].name:  # the locals of functions share registers
            names[operand] = names[operand]._replace(name=f"{names[operand].name} / {name}")
    found = [names.get(operand) or Name(operand, "") for operand in dict.fromkeys(operands)]
    return [Usage(machine.code.spell_operand(operand), name, note) for operand, name, note in found]


def _numbers_first(operand: Operand) -> tuple[bool, str]:
    return not isinstance(operand.value, int), f"{operand.value!s:0>4}"
