"""What the HP-41 adds to the shared stepper: ALPHA, status registers, 56 flags, and several programs in memory."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import accumulate, pairwise
from time import monotonic
from typing import ClassVar, TypeVar, cast

from rpnkit.diagnostics import failure
from rpnkit.engine.base import MODULE_POSITIONS
from rpnkit.engine.state import Failure, FarReturn, State
from rpnkit.engine.stepper import Stepper
from rpnkit.machines.hp41 import flags, framing
from rpnkit.machines.hp41.codec import END
from rpnkit.machines.hp41.engine import words
from rpnkit.machines.hp41.engine.rom import rom_of
from rpnkit.machines.hp41.engine.state import Hp41State
from rpnkit.machines.hp41.modules import PRINTER, PRINTER_ROM
from rpnkit.machines.hp41.table import HP41_OPS
from rpnkit.numeric.display import DisplayStyle, format_for_alpha, format_number
from rpnkit.numeric.words import DIGITS, WORD_BYTES, ZERO, Value, pack, unpack
from rpnkit.ops import Kind, Shape
from rpnkit.program import Address, Instruction, Operand, Program
from rpnkit.target.behaviour import Fault
from rpnkit.target.machine import Machine
from rpnkit.target.program_memory import ProgramMemory

ALPHA_LENGTH = 24
_ALPHA_REGISTERS = "PONM"
_ALPHA_BYTES = WORD_BYTES * len(_ALPHA_REGISTERS)
_HIGHEST_LOCAL_LABEL, _HIGHEST_INDEX = 99, 999
_SHORT_JUMP_BYTES = 2

Work = TypeVar("Work", bound=Callable[..., None])
_handlers = dict(Stepper.operations)


def handles(name: str, **given: object) -> Callable[[Work], Work]:
    """Make a function the handler of that op. It takes the processor, any operand, and the values given here."""

    def register(work: Work) -> Work:
        def handler(cpu: Cpu, instruction: Instruction) -> None:
            operand = instruction.operand
            return work(cpu, operand, **given) if operand else work(cpu, **given)

        _handlers[HP41_OPS[name].name] = handler
        return work

    return register


class Hp41Processor(Stepper[Hp41State]):
    state_type: ClassVar[type[State]] = Hp41State
    operations = _handlers
    plain_flags = flags.CHANGEABLE
    main: ProgramMemory  # `memory` is the one that the program counter is in: this, or a module

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.made = monotonic()

    # What is plugged in

    def has_device(self, name: str) -> bool:
        return any(module.is_device and module.name == name for module in self.state.modules)

    @property
    def has_printer(self) -> bool:
        """The file of the printer's own module brings the printer with it."""
        first_entries = (entry for module in self.state.modules for entry in module.entries[:1])
        return self.has_device(PRINTER) or any(entry.rom == PRINTER_ROM for entry in first_entries)

    @property
    def is_printing(self) -> bool:
        """Flag 21 counts only for program lines."""
        return self.has_printer and (self.current is None or flags.PRINTER_ENABLED in self.state.flags)

    # Numbers

    def number(self, value: Value) -> Decimal:
        if isinstance(value, Decimal):
            return value
        if words.has_sign(value):
            return words.as_number(value)
        raise Failure(Fault.NOT_A_NUMBER)

    def whole(self, value: Value, most: int = 999) -> int:
        """An argument that counts something: its sign and fraction are ignored."""
        if (count := abs(int(self.number(value)))) > most:
            raise Failure(Fault.DOMAIN)
        return count

    def fields(self, value: Value, *widths: int, most: int = 999) -> tuple[int, ...]:
        """A control number such as sss.dddnnn: its whole part, then groups of decimals."""
        decimals = f"{self.number(value):f}".partition(".")[2].ljust(sum(widths), "0")
        groups = (int(decimals[start:stop]) for start, stop in pairwise([0, *accumulate(widths)]))
        return self.whole(value, most), *groups

    def block_in_x(self) -> range:
        """The registers that bbb.eee names, which are at least bbb."""
        first, last = self.fields(self.state.x, 3)
        return range(first, max(first, last) + 1)

    def overflow(self) -> None:
        if flags.IGNORE_OVERFLOW not in self.state.flags:
            super().overflow()

    @property
    def style(self) -> DisplayStyle:
        raised = self.state.flags
        return self.behaviour.display._replace(
            grouping=flags.GROUPING in raised, radix_comma=flags.DECIMAL_POINT not in raised
        )

    def format(self, value: Value) -> str:
        if words.text_in(value) is not None:
            return words.drawn(self.as_text(value).replace("\0", ""))
        return self._written(value, format_number)

    def as_text(self, value: Value) -> str:
        """What ARCL appends. The firmware takes the byte FF for the end of alpha data."""
        text = words.text_in(value)
        return self._written(value, format_for_alpha) if text is None else text.partition("\xff")[0]

    def _written(self, value: Value, layout: Callable[[Decimal, str, int, DisplayStyle], str]) -> str:
        """A word that is not in normal form keeps its leading zeros, so a 1 holds the place of the first."""
        x, state, notation = value, self.state, self.state.notation
        leads_with_zero = isinstance(x, bytes) and not x[0] & 0x0F
        if isinstance(x, bytes):
            x = words.as_number(bytes([x[0] + leads_with_zero]) + x[1:])
        if notation == flags.FIX_THEN_ENG:
            fits = "E" not in format_for_alpha(x, "FIX", state.digits, self.style)
            notation = "FIX" if fits else "ENG"
        text = layout(x, notation, min(state.digits, DIGITS - 1), self.style)
        return re.sub("[12]", lambda digit: str(int(digit[0]) - 1), text, count=1) if leads_with_zero else text

    # ALPHA

    @property
    def alpha(self) -> str:
        return self._alpha_bytes()[-ALPHA_LENGTH:].lstrip(b"\0").decode("latin-1")

    @alpha.setter
    def alpha(self, text: str) -> None:
        self._fill_alpha(text.encode("latin-1"))

    def append(self, text: str) -> None:
        self._fill_alpha(self._alpha_bytes() + text.encode("latin-1"))

    def _alpha_bytes(self) -> bytes:
        held = (self.state.registers[name] for name in _ALPHA_REGISTERS)
        return b"".join(pack(value) if value else bytes(WORD_BYTES) for value in held)

    def _fill_alpha(self, data: bytes) -> None:
        data = data[-_ALPHA_BYTES:].rjust(_ALPHA_BYTES, b"\0")
        for name, at in zip(_ALPHA_REGISTERS, range(0, _ALPHA_BYTES, WORD_BYTES), strict=True):
            word = data[at : at + WORD_BYTES]
            self.state.registers[name] = unpack(word) if any(word) else ZERO

    # Registers and flags

    def index(self, operand: Operand) -> int:
        if (index := super().index(operand)) > _HIGHEST_INDEX and operand.indirect:
            raise Failure(Fault.NO_REGISTER)
        return index

    def require(self, highest: int) -> None:
        """Fail unless the registers reach that far."""
        if highest not in self.state.registers:
            raise Failure(Fault.NO_REGISTER)

    def set_size(self, count: int) -> None:
        if count > self.machine.memory.most_registers_beside(self.bytes_before[-1]):
            raise Failure("TRY AGAIN" if self.current is None or not self.state.running else "NO ROOM")
        self.resize(count)

    @property
    def closed_programs(self) -> tuple[Instruction, ...]:
        """What another program is put after: the last one gets an END, unless it is empty."""
        return (*self.main.instructions, *[END] * (len(self.main.programs[-1]) > 1))

    def has_room_for(self, instructions: Sequence[Instruction]) -> bool:
        size, memory = self.machine.bytes_in(instructions), self.machine.memory
        return size <= memory.capacity and memory.most_registers_beside(size) >= self.size

    def sum_addresses(self) -> tuple[Address | None, ...]:
        first = self.state.sums_at
        return first + 5, *range(first, first + 5)

    def flag(self, number: int) -> bool:
        if number in flags.CHANGEABLE:
            return number in self.state.flags
        if number not in flags.ALL_FLAGS:
            raise Failure(Fault.NO_FLAG)
        return number in self.state.raised

    def set_flag(self, number: int, on: bool) -> None:
        if number not in flags.CHANGEABLE:
            raise Failure(Fault.NO_FLAG)
        super().set_flag(number, on)

    # The way through the programs

    def lay_out(self, program: Program) -> None:
        """Afterwards `memory` is main memory, until `turn_to` says otherwise."""
        super().lay_out(program)
        self.main, self._main_costs = self.memory, self.line_costs
        self._bytes_before: list[int] = []  # a cached property would slow down every other attribute

    @property
    def bytes_before(self) -> list[int]:
        """For each line of main memory, up to the end of the line before it."""
        if not self._bytes_before:
            data = self.machine.code.encode(self.main.instructions)
            self._bytes_before = [0, 0, *(at + len(line) for at, line in framing.cut(data))]
        return self._bytes_before

    def turn_to(self, module: int) -> None:
        """Take lines from that module, or from main memory if it is 0."""
        rom = rom_of(self.state.modules[module - 1].code) if module else None
        self.memory, self.line_costs = (rom, rom.costs) if rom else (self.main, self._main_costs)
        self.lines, self.following, self.state.module = self.memory.lines, self.memory.following, module

    def enter(self, module: int, line: int) -> None:
        """Go to a line in any memory."""
        state = self.state
        if module != state.module:
            state.returns[:] = self.far_returns
            self.turn_to(module)
        self.go_to(line)

    @property
    def far_returns(self) -> list[FarReturn]:
        """The pending returns, each with its module."""
        here = self.state.module
        return [FarReturn(here, at) if isinstance(at, int) else cast(FarReturn, at) for at in self.state.returns]

    @property
    def position(self) -> int:
        return self.state.module * MODULE_POSITIONS + super().position

    def skip(self) -> None:
        if self.current is not None:
            super().skip()

    def decide(self, holds: bool) -> None:
        if self.current is None:
            self.state.message = "YES" if holds else "NO"
        elif not holds:
            self.skip()

    def target(self, operand: Operand) -> int:
        if not operand.indirect:
            return super().target(operand)
        if (name := self.global_name(operand)) is not None:
            return self.find(Operand(Kind.GLOBAL, name))
        if self.index(operand) > _HIGHEST_LOCAL_LABEL:
            raise Failure(Fault.NO_LABEL)
        return self.find(Operand(Kind.LABEL, self.index(operand)))

    def remembers(self, jump: int, target: int) -> bool:
        """A jump to a local label keeps the distance in its own bytes. The short form has room only for a small one."""
        operand, before = self.lines[jump].operand, self.bytes_before
        if self.state.module or operand is None or operand.indirect or operand.kind is not Kind.LABEL:
            return False
        is_short = self.machine.code.size(self.lines[jump]) == _SHORT_JUMP_BYTES
        return not is_short or abs(before[target] - before[jump + 1]) <= self.behaviour.short_jump_reach

    def global_name(self, operand: Operand) -> str | None:
        """The name that a jump gives, in quotes or as alpha data."""
        assert not isinstance(operand.value, bytes)
        if operand.indirect:
            return words.text_in(self.read(operand.value))
        return str(operand.value) if operand.kind is Kind.GLOBAL else None

    def edit(self, program: Program) -> None:
        self.lay_out(program)
        self.turn_to(self.state.module)
        self.state.returns.clear()

    @property
    def line_number(self) -> int:
        """Each program counts its own lines, and line 00 stands before its first."""
        state = self.state
        number = state.pc - self.memory.program_at(state.pc).start + 1
        return 0 if state.at_top and number == 1 else number

    def go_to(self, line: int, top: bool = False) -> None:
        self.state.pc, self.state.at_top = line, top

    def rewind(self) -> None:
        self.go_to(self.memory.program_at(self.state.pc).start, top=True)

    def start(self) -> None:
        super().start()
        self.state.at_top = False

    def single_step(self) -> None:
        self.state.at_top, self.state.entry = False, None
        super().single_step()

    def pop_return(self) -> None:
        if not self.state.returns and self.lines[self.current or 0].op.shape is Shape.END:
            self.rewind()
        super().pop_return()

    def cannot(self, what: str) -> Exception:
        """Stop on the present line, and give the error to raise."""
        self.halt()
        self.stop_on_line()
        return failure(f"rpnkit cannot {what}", self.lines[self.current or 0].span, "it needs the real calculator")


Cpu = Hp41Processor
