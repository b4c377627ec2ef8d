"""The HP-41's engine: its keyboard modes, its handling of errors, and the modules that are plugged in."""

from collections.abc import Sequence
from decimal import Decimal
from importlib import import_module
from typing import TYPE_CHECKING

from rpnkit.engine.base import MODULE_POSITIONS
from rpnkit.engine.stepper import OpPlan
from rpnkit.machines.hp41 import flags, table
from rpnkit.machines.hp41.engine import catalogues, editing, keyboard, ports, printer, status, words
from rpnkit.machines.hp41.engine.processor import Hp41Processor
from rpnkit.machines.hp41.engine.rom import program_of
from rpnkit.machines.hp41.engine.state import Hp41State
from rpnkit.machines.hp41.layout import SUMS, USUAL_SUMS
from rpnkit.machines.hp41.text import quote
from rpnkit.numeric.words import Value
from rpnkit.ops import STACK, Op, Shape
from rpnkit.program import Address, Image, Instruction, Modes, Module, Program, registers_spanned
from rpnkit.target.behaviour import Fault

if TYPE_CHECKING:
    from datetime import datetime

# A module of the HP-41 -> ours with its handlers, which are imported when a program first needs one.
_HANDLED_IN = {
    table.MAINFRAME: ("mainframe",),
    table.EXTENDED: ("extended", "files", "text_files", "program_files"),
    table.TIME: ("timekeeping",),
    table.CARD_READER: ("card_reader",),
    table.PRINTER: ("printer",),
}
_ANNUNCIATED_FLAGS = range(5)
_PLAIN_FOR_NUMBERS = ("X=Y?", "X!=Y?", "X=0?", "X!=0?", "SIGN")  # their own handlers are for other words
_LASTING_FLAGS = (*range(45), flags.ALPHA_MODE)


class Hp41(Hp41Processor):
    has_clock = True
    stack_names = (*STACK, "ALPHA")

    # Loading

    def load(self, image: Image) -> None:
        """Unless the image has a SIZE, the present one stays, as far as the program and its registers allow."""
        if image.modes.size is None:
            needed = registers_spanned(image.registers)
            image = image._replace(modes=image.modes._replace(size=max(self.size, needed)))
        self.turn_to(0)
        super().load(image)
        self.state.sums_at = image.extras.get(SUMS, USUAL_SUMS)
        self.state.typing = self.state.at_top = False
        self.state.nulls, self.state.catalogue = [], None

    def restore(self, program: Program, state: Hp41State) -> None:
        self.state = state
        self.lay_out(program)
        self.turn_to(state.module)
        self._plans.clear()

    def plug(self, module: Module) -> None:
        ports.plug(self, module)
        self._plans.clear()

    def fix_clock(self, moment: "datetime") -> None:
        from rpnkit.machines.hp41.engine import timekeeping

        timekeeping.fix(self, moment)

    def apply_modes(self, modes: Modes) -> None:
        given = {**modes.flags, flags.USER_MODE: True} if "USER" in modes.switches else modes.flags
        super().apply_modes(modes._replace(flags={}, switches=frozenset()))
        self.state.restore_flags({number for number, on in given.items() if on}, given)

    def image(self) -> Image:
        image, raised = super().image(), self.state.raised
        is_synthetic = self.state.notation == flags.FIX_THEN_ENG  # which only the flags themselves can say
        states = {number: number in raised for number in _LASTING_FLAGS if is_synthetic or number not in flags.MODES}
        if self.has_printer and states[flags.PRINTER_ENABLED]:  # the printer has set it, and is no part of an image
            del states[flags.PRINTER_ENABLED]
        modes = image.modes._replace(
            notation="FIX" if is_synthetic else self.state.notation,
            flags=states,
            switches=frozenset({"USER"} if flags.USER_MODE in raised else ()),
        )
        extras = {} if self.state.sums_at == USUAL_SUMS else {SUMS: self.state.sums_at}
        line = image.line if image.line <= len(self.program.instructions) and not self.state.module else 0
        return image._replace(modes=modes, line=line, extras=extras)

    # Running

    def press(self, key: Instruction) -> None:
        state, self.single_stepped = self.state, None
        key = keyboard.meaning(self, key)
        name = key.op.name
        if (state.off and name != "ON") or (state.catalogue and catalogues.takes(self, state.catalogue, key)):
            return
        if name == "EEX":
            keyboard.keep_point(self)
        if name == "USER":
            state.flags ^= {flags.USER_MODE}
        elif name == "ALPHA" and state.programming and flags.ALPHA_MODE not in state.flags:
            state.flags.add(flags.ALPHA_MODE)
            state.failed = False  # but the display stays as it is, with any cursor or message
        elif name == "BSP" and state.message is not None and (state.failed or flags.ALPHA_MODE not in state.flags):
            state.message, state.failed = None, False
        elif state.programming or not keyboard.types_into_alpha(self, key):
            state.typing &= state.programming
            state.flags.discard(flags.MESSAGE_UP)
            if name == "switch mode":
                state.flags.discard(flags.ALPHA_MODE)
            super().press(key)
            state.at_top &= key.op.shape is not Shape.JUMP or state.programming or state.failed

    def press_in_program_mode(self, key: Instruction) -> None:
        editing.press(self, key)

    def begin_function(self) -> None:
        """A key prompts for its operand. That ends a number or a text, even if the function is called off."""
        state = self.state
        state.entry, state.typing, state.message, state.failed, state.catalogue = None, False, None, False, None

    def step(self) -> None:
        if self.state.catalogue:
            catalogues.move(self, self.state.catalogue, 1)
        else:
            super().step()

    @property
    def is_ordinary(self) -> bool:
        return not self.state.catalogue

    def is_plain(self, instruction: Instruction) -> bool:
        return instruction.op.name in _PLAIN_FOR_NUMBERS or super().is_plain(instruction)

    def plan(self, op: Op) -> OpPlan:
        function = table.function_of(op)
        for name in _HANDLED_IN.get(function.module if function else table.MAINFRAME, ()):
            import_module(f"{__package__}.{name}")
        plan = super().plan(op)
        return plan._replace(handler=(function and ports.handler_for(self, function)) or plan.handler)

    def read(self, address: Address) -> Value:
        value = self.state.registers.get(address)
        if value is None:
            return status.read(self, str(address)) if address in status.NAMES else super().read(address)
        if isinstance(value, bytes) and isinstance(address, int):
            value = self.state.registers[address] = words.normalised(value)
        return value

    def write(self, address: Address, value: Value) -> None:
        if address in status.NAMES:
            status.write(self, str(address), value)
        else:
            super().write(address, value)

    def fail(self, reason: Fault | str, instruction: Instruction) -> None:
        state = self.state
        is_jump = instruction.op.shape in (Shape.CALL, Shape.JUMP)
        if reason is Fault.NO_LABEL and is_jump and ports.reaches(self, instruction):
            return
        if flags.IGNORE_ERROR in state.flags:
            state.flags.remove(flags.IGNORE_ERROR)
            state.message = None
        else:
            super().fail(reason, instruction)
            if self.failed_position is not None:
                self.failed_position += state.module * MODULE_POSITIONS

    # Looking on

    @property
    def display(self) -> str:
        state = self.state
        if state.off or state.message is not None:
            return super().display
        if state.programming:
            return editing.display(self)
        if flags.ALPHA_MODE in state.flags:
            return keyboard.alpha_display(self)
        return keyboard.entry_display(self, state.entry) if state.entry else self.format(state.x)

    def modes_to_show(self) -> tuple[str, ...]:
        raised = self.state.flags
        numbers = (str(number) for number in _ANNUNCIATED_FLAGS if number in raised)
        return (
            *["USER"] * (flags.USER_MODE in raised),
            *super().modes_to_show(),
            *numbers,
            *["ALPHA"] * (flags.ALPHA_MODE in raised),
        )

    @property
    def callers(self) -> list[int | None]:
        return [at.module * MODULE_POSITIONS + at.caller - 2 for at in reversed(self.far_returns)]

    @property
    def modules(self) -> Sequence[Module]:
        return self.state.modules

    @property
    def module_programs(self) -> Sequence[Program]:
        return list(map(program_of, self.modules))

    @property
    def tape(self) -> Sequence[str]:
        return self.state.tape

    @property
    def tape_columns(self) -> int:
        return printer.COLUMNS * self.has_printer

    def peek(self, name: str) -> Decimal | str | None:
        if name == "ALPHA":
            return quote(self.alpha, guarded=False)
        if name == "TAPE":
            return "\n".join(self.tape)
        if name == "FLAGS":
            return " ".join(f"{number:02}" for number in sorted(self.state.raised & {*_LASTING_FLAGS}))
        return Decimal(self.size) if name == "SIZE" else super().peek(name)

    def peek_register(self, address: Address) -> Decimal | str:
        """A register's value for the user. Unlike RCL, this does not normalise it."""
        value = self.state.registers.get(address)
        if value is None and isinstance(address, int):
            return self.behaviour.messages[Fault.NO_REGISTER]
        value = self.read(address) if value is None else value
        return words.spelt(value) if isinstance(value, bytes) else value


ENGINE = Hp41
