"""What the toolchain knows about a calculator. Machines differ by these fields, never by name."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import NamedTuple, Protocol

from rpnkit.diagnostics import Error, Span, failure
from rpnkit.numeric.words import DIGITS
from rpnkit.ops import OPS, STACK, Fixed, Kind, Op, Shape, Use
from rpnkit.program import EMPTY, Address, Instruction, Module, Operand
from rpnkit.target.behaviour import Behaviour

_ALGEBRAIC_DIGITS = 13
_QUIET_SHAPES = (Shape.LABEL, Shape.NOTHING, Shape.PAUSE, Shape.ANGLE)  # on an algebraic machine

MODE_SWITCH = {"PRGM": OPS["program mode"], "RUN": OPS["run mode"]}  # the `commands` of a machine that has one
NUMBER_PAD = ("- 7 8 9", "+ 4 5 6", "* 1 2 3", "/ 0 . R/S")  # the last rows of an upright HP machine's `keyboard`


class PrintedLine(NamedTuple):
    """One line as a listing prints it."""

    keycodes: str  # what the display shows in program mode
    keys: str  # what to press


class BadBytes(ValueError):
    """Program bytes that end in the middle of an instruction."""

    def __init__(self, offset: int, message: str) -> None:
        super().__init__(message)
        self.offset = offset


class SpellingError(ValueError):
    """Text that is no instruction. Its arguments, if it has any, are a cause and a fix."""


class InstructionSet(Protocol):
    """A machine's instructions as text, keycodes and bytes."""

    def read(self, text: str) -> Instruction | None:
        """As `parse`, but raises `SpellingError` if the text is wrong in a way that only this machine can name."""

    def parse(self, text: str) -> Instruction | None:
        """The one instruction that the text spells, in any accepted way."""
        try:
            return self.read(text)
        except SpellingError:
            return None

    def number(self, literal: str) -> tuple[Instruction, ...] | None:
        """The lines that enter a `spelling.NUMBER`; None if the machine cannot hold it exactly."""

    def from_keycodes(self, codes: Sequence[str]) -> Instruction | None:
        """The instruction with these codes, each as printed: "42", "0", ".1", "u"."""

    def has(self, instruction: Instruction) -> bool: ...

    def spell(self, instruction: Instruction) -> str:
        """Canonical text, which parses back to the instruction."""

    def spell_operand(self, operand: Operand) -> str:
        """A register, label, line or flag as it is written after a mnemonic."""

    def parse_operand(self, kind: Kind, text: str) -> Operand | None:
        """The inverse of `spell_operand`; None if the machine has no such thing."""

    def rows(self, instruction: Instruction) -> tuple[PrintedLine, ...]:
        """One for each line number that the instruction takes."""

    def size(self, instruction: Instruction) -> int:
        """Its bytes, standing alone."""

    def encode(self, instructions: Sequence[Instruction]) -> bytes: ...

    def decode(self, data: bytes) -> tuple[Instruction, ...]:
        """Raises `BadBytes`. Bytes with no meaning become raw instructions, so nothing is lost."""

    def spellings(self) -> Iterable[str]:
        """Canonical instructions (or just their mnemonics, where operands are many), to suggest and complete."""


class Memory(NamedTuple):
    """How a program and the numbered registers share memory."""

    capacity: int  # bytes in the longest program
    free: int  # bytes that leave the registers alone
    registers: int  # in a cleared machine
    unit: str = "line"  # what the owner counts a program in
    most_registers: int | None = None  # with no program, where the owner can move the partition
    block_bytes: int = 7
    block_registers: int = 1  # given up for each further block of program

    @property
    def line_noun(self) -> str:
        return "step" if self.unit == "step" else "line"

    def registers_beside(self, size: int) -> int:
        """The registers that a cleared machine has left once it holds `size` bytes."""
        return min(self.registers, self.most_registers_beside(size))

    def most_registers_beside(self, size: int) -> int:
        blocks = -((self.free - size) // self.block_bytes)
        return max(0, min(self.most_registers or self.registers, self.registers - blocks * self.block_registers))


class Relative(NamedTuple):
    """A calculator that rpnkit does not model, but whose listings a machine can take."""

    title: str
    telltale: re.Pattern[str]  # found in its listings, and not in the machine's own
    keycodes: Mapping[str, str] = EMPTY  # codes, with a space between them -> the machine's spelling
    shares_keycodes: bool = True  # whether the machine's own hold where `keycodes` is silent


class Machine(NamedTuple):
    """The record in a machine's folder. The folder gives it its name."""

    package: str  # the folder's `__name__`
    title: str
    code: InstructionSet
    memory: Memory
    behaviour: Behaviour | None  # None if it is no RPN machine
    labels: tuple[int | str, ...] = ()  # in the order to allocate them; none if jumps name lines
    label_keys: tuple[str, ...] = ()  # labels that run at the touch of one key
    flags: int = 0  # how many, from 0, are the user's to allocate
    system_flags: Mapping[int, str] = EMPTY  # what some of the others mean, in the words of the porting rules
    named_registers: tuple[str, ...] = ()  # beside the numbered ones and the stack
    switches: tuple[str, ...] = ()  # its own modes, all off in a cleared machine
    commands: Mapping[str, Op] = EMPTY  # keyboard-only, by spelling; nn stands for a number
    keyboard: tuple[str, ...] = ()  # the unshifted legends, row by row
    first_line: int = 1
    line_digits: int = 3
    listing_row: str = "{number}  {keycodes:>{width}}  {keys}"
    groups: Mapping[Use, Sequence[Address]] = EMPTY  # the registers behind each `Use`; the sums are in `behaviour`
    formats: tuple[str, ...] = ()  # the `Format.group` of its files, beside the text that every machine has
    relative: Relative | None = None
    has_integers: bool = False  # binary words in four bases, beside a FLOAT mode
    devices: tuple[str, ...] = ()  # what plugs in by name, such as "printer"
    modules: tuple[Module, ...] = ()  # that are plugged in, so that `code` knows their names
    version: str = ""  # the name of a version with more memory

    @property
    def base(self) -> str:
        """The name of the standard model, of which this may be a version."""
        return self.package.rpartition(".")[2]

    @property
    def name(self) -> str:
        return self.version or self.base

    @property
    def stack(self) -> tuple[str, ...]:
        """The working registers that a source can name."""
        return STACK if self.behaviour else ("X", "T")

    @property
    def digits(self) -> int:
        """Those that a register holds."""
        return DIGITS if self.behaviour else _ALGEBRAIC_DIGITS

    @property
    def has_text(self) -> bool:
        return self.code.parse_operand(Kind.TEXT, '""') is not None

    def part(self, name: str) -> ModuleType | None:
        """That module of the machine's folder, such as `engine` or `dump`, if it has one."""
        module = f"{self.package}.{name}"
        return import_module(module) if find_spec(module) else None

    def with_modules(self, modules: Sequence[Module]) -> "Machine":
        """The same machine with these plugged in too. Raises `Error` at one that it cannot take."""
        plugged = list(self.modules)
        for module in modules:
            if module.machine != self.base and not (module.is_device and module.name in self.devices):
                fix = f"that module is for -m {module.machine}" if module.machine else "leave it out"
                raise failure(f"the {self.title} cannot take {'the ' * module.is_device}{module}", fix=fix)
            plugged += [module] * (not any(map(module.is_same, plugged)))
        return self._replace(modules=tuple(plugged))

    def reads(self, instruction: Instruction) -> set[Operand | Use]:
        """The registers, flags and modes that the instruction's result depends on."""
        operand, read = instruction.operand, self._resolve(instruction.op.uses.reads, instruction.operand)
        if operand and operand.indirect:
            read.add(Operand(Kind.REGISTER, operand.value))
        elif operand and operand.kind is Kind.MATRIX:
            read |= self._resolve([Use.MATRIX_INDEXES], None)
        return read

    def writes(self, instruction: Instruction) -> set[Operand | Use]:
        """The registers, flags and modes that the instruction may change."""
        return self._resolve(instruction.op.uses.writes, instruction.operand)

    def _resolve(self, uses: Iterable[Use | Fixed], operand: Operand | None) -> set[Operand | Use]:
        groups = {Use.SUMS: self.behaviour.sums if self.behaviour else (), **self.groups}
        resolved: set[Operand | Use] = set()
        for used in uses:
            if isinstance(used, Fixed):
                resolved.add(Operand(*used))
            elif used in groups:
                resolved.update(Operand(Kind.REGISTER, address) for address in groups[used] if address is not None)
            elif used is Use.OPERAND and operand and operand.indirect:
                resolved.add(Use.ANY_FLAG if operand.kind is Kind.FLAG else Use.ANY_REGISTER)
            else:
                resolved.add(operand if used is Use.OPERAND and operand else used)
        return resolved

    def implied(self, instruction: Instruction) -> list[Operand]:
        """The further operands of an algebraic machine's key, such as the counter of DSZ 3. An RPN line has none."""
        reads, writes = instruction.op.uses
        fixed = [Operand(*used) for used in dict.fromkeys(reads + writes) if isinstance(used, Fixed)]
        return [] if self.behaviour else fixed

    def operands_of(self, instruction: Instruction) -> list[Operand]:
        """Its own operand first. An indirect one counts as the register that holds the number."""
        operand = instruction.operand
        own = [Operand(Kind.REGISTER, operand.value) if operand.indirect else operand] if operand else []
        return [*own, *self.implied(instruction)]

    def keeps_entry(self, op: Op) -> bool:
        """Whether a number that is being keyed outlives the op."""
        return op.name in self.behaviour.keeps_entry if self.behaviour else op.shape in _QUIET_SHAPES

    def command(self, text: str) -> Instruction | None:
        """The keyboard-only command that the text spells."""
        wanted = text.upper().replace(" ", "")
        stem, number = re.fullmatch(r"(.*?)(\d{0,4})", wanted, re.DOTALL).groups()  # type: ignore[union-attr]
        for spelling, op in self.commands.items():
            pattern = spelling.replace(" ", "")
            if pattern == wanted:
                return Instruction(op)
            if number and pattern.rstrip("n") == stem and len(wanted) <= len(pattern):
                return Instruction(op, Operand(op.operand or Kind.DIGITS, int(number)))
        return None

    def legend(self, keycode: str) -> str:
        """The unshifted key with that code: its row and column, or the digit itself."""
        if not keycode.isdigit() or int(keycode) < 10:
            return keycode[-1].upper()
        row, column = divmod(int(keycode), 10)
        keys = self.keyboard[row - 1].split()
        return keys[column - 1 if column else -1]

    def numbered(self, instructions: Iterable[Instruction]) -> Iterator[tuple[int, Instruction]]:
        """Each instruction with the number of its first line."""
        line = self.first_line
        for instruction in instructions:
            yield line, instruction
            line += len(self.code.rows(instruction))

    def bytes_in(self, instructions: Sequence[Instruction]) -> int:
        return len(self.code.encode(instructions))

    def cannot_hold(self, number: str, span: Span | None = None) -> Error:
        return failure(f"the {self.title} cannot hold {number}", span, "its numbers run from 1e-99 to 9e99")

    def spell_line(self, number: int) -> str:
        return f"{number:0{self.line_digits}}"

    def spell_register(self, address: Address) -> str:
        return self.code.spell_operand(Operand(Kind.REGISTER, address))
