"""The values that the stages exchange: instructions, programs and images. All are immutable."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from types import MappingProxyType
from typing import Any, NamedTuple

from rpnkit.diagnostics import Span, expect
from rpnkit.files import base_name
from rpnkit.numeric.integers import Complement
from rpnkit.numeric.words import Angle, Value
from rpnkit.ops import OPS, Kind, Op, Shape

# A numbered register (R.3 is 13), or one with a name: "I", "PV", "X", "L".
Address = int | str

EMPTY: Mapping[Any, Any] = MappingProxyType({})


class Operand(NamedTuple):
    """`kind` says what is meant. If `indirect`, `value` is the register that holds its number."""

    kind: Kind
    value: int | str | bytes
    indirect: bool = False


@dataclass(frozen=True, slots=True)
class Instruction:
    """One line of an HP machine; on the TI-59, a key with its operand steps. Equal if they do the same."""

    op: Op
    operand: Operand | None = None
    span: Span | None = field(default=None, compare=False, repr=False)
    comment: str = field(default="", compare=False, repr=False)
    heading: tuple[str, ...] = field(default=(), compare=False, repr=False)  # comment lines above it
    # Afterwards: each level of the stack, and each register of a function's local, with what it holds.
    holds: tuple[tuple[Address, str], ...] = field(default=(), compare=False, repr=False)

    @property
    def is_indexed(self) -> bool:
        """Whether an index chooses the register that it works on."""
        return bool(self.operand and self.operand.indirect and self.operand.kind is Kind.REGISTER)

    @property
    def stack_in_words(self) -> str:
        """Such as "X: a*b  Y: c"."""
        return "  ".join(f"{level}: {text}" for level, text in self.holds if level in ("X", "Y", "Z", "T"))


def raw_line(data: bytes) -> Instruction:
    """Bytes that are kept as they are, whatever they mean."""
    return Instruction(OPS["raw"], Operand(Kind.RAW, data))


def labels_in(instructions: Iterable[Instruction]) -> list[Operand]:
    return [line.operand for line in instructions if line.op.shape is Shape.LABEL and line.operand]


def registers_spanned(addresses: Iterable[object]) -> int:
    """How many numbered registers it takes to have all of these."""
    return max((address + 1 for address in addresses if isinstance(address, int)), default=0)


class SourceLine(NamedTuple):
    """A line for the assembler, without the space round it. `span.column` is where `text` starts in `span.text`.

    The listing reader sets `instruction` if it has decoded the line already. The text is then not parsed.
    """

    text: str
    span: Span
    comment: str = ""
    instruction: Instruction | None = None


def source_lines(text: str, file_name: str) -> list[SourceLine]:
    """The lines of a text that are not blank."""
    return [
        SourceLine(bare, Span(file_name, number, len(line) - len(line.lstrip()) + 1, len(bare), line))
        for number, line in enumerate(text.split("\n"), 1)
        if (bare := line.strip())
    ]


class Name(NamedTuple):
    """What the source calls a register, flag, label or line, and says about it. Either may be empty."""

    operand: Operand
    name: str
    note: str = ""


class Exchange(NamedTuple):
    """Keys, written as for `rpnrun -k`, and what they should bring. `display` may hold checks, or be None."""

    keys: str
    shown: tuple[str, ...]
    display: str | None
    span: Span | None = None


class Example(NamedTuple):
    """A run that starts from the freshly loaded program."""

    title: str
    exchanges: tuple[Exchange, ...]


class Modes(NamedTuple):
    """Settings to apply on loading; None leaves the machine's own."""

    notation: str | None = None
    digits: int | None = None
    angle: Angle | None = None
    flags: Mapping[int, bool] = EMPTY
    switches: frozenset[str] = frozenset()  # those of `Machine.switches` that are on
    size: int | None = None  # numbered registers, where the user partitions memory
    word_size: int | None = None  # bits, on a machine with integers
    complement: Complement | None = None

    def over(self, other: "Modes") -> "Modes":
        """These modes, with the other's where these are silent."""
        return Modes(
            self.notation or other.notation,
            other.digits if self.digits is None else self.digits,
            self.angle or other.angle,
            {**other.flags, **self.flags},
            self.switches | other.switches,
            other.size if self.size is None else self.size,
            self.word_size or other.word_size,
            self.complement or other.complement,
        )


class ModuleEntry(NamedTuple):
    """A function or program in the catalogue of a module."""

    rom: int  # with `number`, as in XROM 21,03
    number: int
    name: str
    line: int | None  # of its label, from 1 in the module's code; 0 if it does nothing; None if it is machine code


class Module(NamedTuple):
    """What can be plugged in. It is plain data, so a saved state holds all of it and needs no file."""

    name: str  # the file as the user named it, or a device such as "printer"
    machine: str = ""  # empty for a device
    title: str = ""
    code: bytes = b""  # its programs, as the machine holds them
    entries: tuple[ModuleEntry, ...] = ()

    @property
    def is_device(self) -> bool:
        return not self.machine

    def __str__(self) -> str:
        file = base_name(self.name)
        return f"{self.title} ({file})" if self.title else file

    def __deepcopy__(self, memo: object) -> "Module":
        return self  # the debugger copies the state often

    def is_same(self, other: "Module") -> bool:
        """Whether it differs only in the name of its file."""
        return self == other if self.is_device else self[1:] == other[1:]


class Program(NamedTuple):
    """Instructions for one machine, and what the source said about them."""

    machine: str
    instructions: tuple[Instruction, ...]
    title: str = ""
    description: tuple[str, ...] = ()  # lines
    names: tuple[Name, ...] = ()
    examples: tuple[Example, ...] = ()
    registers: Mapping[Address, Value] = EMPTY
    modes: Modes = Modes()
    closing: tuple[str, ...] = ()  # comment lines after the last instruction
    modules: tuple[Module, ...] = ()  # that it needs plugged in

    def __repr__(self) -> str:
        return f"<Program {self.machine} {self.title!r} of {len(self.instructions)} instructions>"


class Matrix(NamedTuple):
    rows: int
    columns: int
    elements: tuple[Decimal, ...]  # row by row
    marks: tuple[int, ...]  # beside each element: the row exchanges of an LU form, else 0


class Image(NamedTuple):
    """A program with the state of the calculator round it. `extras` keeps, by format, what we do not interpret."""

    program: Program
    registers: Mapping[Address, Value] = EMPTY
    modes: Modes = Modes()
    extras: Mapping[str, Any] = EMPTY
    matrices: Mapping[str, Matrix] = EMPTY
    line: int = 0  # the program counter, as an index from 1 into the instructions; 0 is the top

    def registers_in_use(self) -> dict[Address, Value]:
        """Those that hold something, or that the program gives a starting value."""
        return {at: value for at, value in self.registers.items() if value != 0 or at in self.program.registers}


def as_image(given: Program | Image) -> Image:
    """An image whose registers and modes include those that its program declares."""
    expect(given, (Program, Image), "a program or an image, from rpnkit.assemble or rpnkit.read")
    image = Image(given) if isinstance(given, Program) else given
    declared = image.program
    return image._replace(registers={**declared.registers, **image.registers}, modes=image.modes.over(declared.modes))
