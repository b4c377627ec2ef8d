"""The TI-59 as an `Engine`. It runs from the steps in memory, so a jump may land inside an instruction."""

import re
from collections.abc import Sequence
from decimal import Decimal

from rpnkit.diagnostics import Error, Span, failure
from rpnkit.machines.ti59 import memory
from rpnkit.machines.ti59.engine import learning, library, printer
from rpnkit.machines.ti59.engine.core import Core, Timed
from rpnkit.machines.ti59.engine.decoding import Stroke, instruction_at, stroke_at
from rpnkit.machines.ti59.engine.keys import carry_out
from rpnkit.machines.ti59.engine.state import LibraryReturn, Ti59State
from rpnkit.machines.ti59.engine.tracing import TRACE_FLAG, traced
from rpnkit.machines.ti59.steps import LBL, USER_KEYS
from rpnkit.numeric.ti59.display import FLOATING
from rpnkit.numeric.ti59.number import LOW, Number, Unheeded, to_decimal, unpack
from rpnkit.numeric.words import Value
from rpnkit.ops import Kind, Op, Shape
from rpnkit.program import Address, Image, Instruction, Modes, Module, Program

_STOP_FLAG = 8  # an error stops the program
RUN_FROM_KEY = Op("run from key", operand=Kind.DIGITS)  # the code of the key that ended the short address of a call


class AlgebraicEngine(Core):
    stack_names = ("X", "T")
    tape_columns = printer.COLUMNS

    def load(self, image: Image) -> None:
        state = self.state
        registers, words = memory.partition_for(image, state.registers), list(state.memory)
        if registers > state.registers:  # what were steps would read as numbers
            words[memory.WORDS - registers : memory.WORDS - state.registers] = [0] * (registers - state.registers)
        memory.lay_out(image, registers, words)
        state.memory, state.registers = words, registers
        if "X" in image.registers:
            state.x, state.entry = unpack(memory.word_of(image.registers["X"], "X")), None
        if "T" in image.registers:
            state.t = unpack(memory.word_of(image.registers["T"], "T"))
        _apply(image.modes, state)
        self.restore(image.program, state)
        state.counter = self.starts[min(max(image.line - 1, 0), len(self.starts) - 1)]
        state.returns, state.stepped, state.running, state.learning = [], [], False, False
        state.just_passed, state.prefix, state.module_program = False, None, 0

    def plug(self, module: Module) -> None:
        """The printer is always there."""
        if module.is_device:
            return
        if self.modules:
            raise failure(f"the TI-59 has one slot, and {self.modules[0]} is in it", fix=f"leave out {module.name}")
        self.state.modules.append(module)
        self.restore(self.program, self.state)

    def image(self) -> Image:
        state = self.state
        held = memory.image_of(state.memory, state.registers)
        working: dict[Address, Value] = {name: to_decimal(x) for name, x in (("X", self._x()), ("T", state.t)) if x[0]}
        line = self.position_of(state.counter) + 1 if state.counter else 0
        program = self.program._replace(registers={}, modes=Modes())
        return Image(program, {**held.registers, **working}, _modes_of(state).over(held.modes), line=line)

    def press(self, key: Instruction) -> None:
        state = self.state
        self.in_program, self.single_stepped = False, None
        self.failed_position = self.failed_position if state.error else None
        if key.op in self.machine.commands.values():
            self._command(key.op.name)
        elif key.op == RUN_FROM_KEY and key.operand:
            self._run_from(int(key.operand.value))
        elif state.learning:
            learning.write(self, self.machine.code.encode([key]))
        else:
            self._key_in(self.machine.code.encode([key]))
        if key.op.shape is not Shape.STOP:  # R/S takes a step before it looks at the error
            self._stop_at_error()

    def end_entry(self) -> None:
        self.halt()
        if self.state.entry:
            self.state.settle()

    @property
    def programming(self) -> bool:
        return self.state.learning

    def leave_program_mode(self) -> None:
        if self.state.learning:
            learning.toggle(self)

    def _key_in(self, steps: bytes) -> None:
        memory.words_for(steps)  # refuses a code that no key has
        self.state.stepped.clear()
        at = 0
        while stroke := stroke_at(steps, at, self.state.inverse):
            self._carry_out(stroke)
            self.clock.cycles += stroke.cycles(self.clock.costs) * (not stroke.name.isdigit())
            at += stroke.size

    def _run_from(self, code: int) -> None:
        """Start the program as if that key stood before its next step."""
        state = self.state
        state.returns.clear()
        if stroke := stroke_at(bytes([code]) + self.steps.codes[state.counter :], 0, False):
            state.running, self.in_program = True, stroke.name not in USER_KEYS
            state.counter += stroke.size - 1
            self._carry_out(stroke)

    def _command(self, name: str) -> None:
        state = self.state
        state.module_program = 0
        if name == "SST" and not state.learning:
            self._single_step()
            return
        state.inverse = state.keying = False
        state.awaits_operand &= state.learning
        if name == "LRN":
            learning.toggle(self)
        elif state.learning:
            learning.edit(self, name)

    def _single_step(self) -> None:
        """SST moves on by one step, and a key acts once its last operand has been passed."""
        state, codes = self.state, self.steps.codes
        if state.counter >= len(codes):
            self._run_off_the_end()
            return
        state.stepped.append(codes[state.counter])
        position = self.position
        state.counter, state.just_passed = state.counter + 1, True
        if self.position != position:
            self.single_stepped = position
        if stroke := stroke_at(bytes(state.stepped), 0, state.inverse):
            state.stepped.clear()
            self.in_program = True
            self._carry_out(stroke)
            self.clock.cycles += stroke.cycles(self.clock.costs)
        elif state.stepped[0] != LBL:
            state.settle()

    def step(self) -> None:
        state = self.state
        if state.module_program:
            self._step_in_library()
            return
        at, self.in_program, was_flashing = state.counter, True, state.error
        stroke, cycles = self.decoded[state.inverse].get(at) or self._decode(at)
        if not stroke:
            self._run_off_the_end()
            return
        state.counter, state.just_passed = at + stroke.size, True
        try:
            if state.flags[TRACE_FLAG] or state.prefix is not None:
                self._carry_out(stroke)
            else:
                carry_out(self, stroke)
        except Error as error:
            lines = self.program.instructions[self.position_of(at) :]
            raise _placed(error, f"step {at:03}", lines[0].span if lines else None) from None
        self.clock.cycles += cycles
        if state.error:
            self.failed_position = self.failed_position if was_flashing else self.position_of(at)
            self._stop_at_error()

    def _step_in_library(self) -> None:
        state = self.state
        assert self.library and state.module_pointer is not None
        at, self.in_program, was_flashing = state.module_pointer, True, state.error
        try:
            if not (stroke := self.library.instruction_at(at, state.inverse)):
                raise library.unknown(self, "run past the end of the library")
            state.module_pointer = at + stroke.size
            self._carry_out(stroke)
        except Error as error:
            state.module_program, state.module_pointer = 0, None
            raise _placed(error, self.library.in_words(at), None) from None
        self.clock.cycles += stroke.cycles(self.clock.costs)
        if state.error and not was_flashing:
            self.failed_position = self.library.position(at)
        self._stop_at_error()

    def _decode(self, at: int) -> Timed:
        inverse = self.state.inverse
        stroke = instruction_at(self.steps.codes, at, inverse)
        timed = self.decoded[inverse][at] = stroke, stroke.cycles(self.clock.costs) if stroke else 0
        return timed

    def _carry_out(self, stroke: Stroke) -> None:
        state = self.state
        in_library = state.module_program and self.in_program  # the trace does not follow it there
        try:
            if state.flags[TRACE_FLAG] and not in_library:
                traced(self, stroke)
            else:
                carry_out(self, stroke)
        finally:
            if stroke.name != "PGM" or (not state.running and state.error):
                state.prefix = None
        if in_library and state.flags[TRACE_FLAG] and not state.module_program and stroke.is_return:
            self.put_on_tape(printer.number_field(state))

    def _stop_at_error(self) -> None:
        if self.state.error and self.state.flags[_STOP_FLAG] and not self.state.module_program:
            self.state.running = False

    def _run_off_the_end(self) -> None:
        state, size = self.state, len(self.steps.codes)
        if state.counter == size - 1:  # a key whose operand must now come from the keyboard
            state.stepped[:] = self.steps.codes[-1:]
        awaits_operand = state.awaits_operand
        state.settle()
        state.awaits_operand, state.inverse = awaits_operand, False
        self.fail_and_stop()
        if state.counter <= size:
            state.counter = size - 1

    @property
    def position(self) -> int:
        state = self.state
        if self.library and state.module_program:
            return self.library.position(state.module_pointer or 0)
        return self.position_of(state.counter)

    @property
    def depth(self) -> int:
        return len(self.state.returns)

    @property
    def display(self) -> str:
        state = self.state
        if state.learning:
            return f"{state.counter:03} {self.steps.codes[state.counter]:02X}"
        return str(state.reading()) + " ?" * state.error

    @property
    def error(self) -> str | None:
        return self.display if self.state.error else None

    @property
    def callers(self) -> list[int | None]:
        return [self._caller(pending) for pending in reversed(self.state.returns)]

    def _caller(self, pending: int | LibraryReturn) -> int | None:
        if isinstance(pending, int):
            return self.position_of(pending - 1)
        return self.library.position(pending.address - 1) if self.library and pending.program else None

    @property
    def modules(self) -> Sequence[Module]:
        return self.state.modules

    @property
    def module_programs(self) -> Sequence[Program]:
        return self.library.programs if self.library else ()

    @property
    def tape(self) -> Sequence[str]:
        return self.state.tape

    @property
    def annunciators(self) -> tuple[str, ...]:
        """The machine has none; these are the modes that its owner must keep in mind."""
        state = self.state
        lit = {"INV": state.inverse, state.angle: state.angle != "DEG", "LRN": state.learning}
        lit[f"PGM {state.selected:02}"] = bool(state.selected)
        return tuple(name for name, on in lit.items() if on)

    def peek(self, name: str) -> Decimal | str | None:
        state, name = self.state, name.upper()
        if name in ("X", "T"):
            return to_decimal(self._x() if name == "X" else state.t)
        if name == "PC":
            return Decimal(state.counter) if state.counter < len(self.steps.codes) else "END"
        if name == "TAPE":
            return "\n".join(state.tape)
        if re.fullmatch("F[0-9]", name):
            return Decimal(state.flags[int(name[1])])
        if re.fullmatch("H[1-8]", name):
            return _content(state.hir[int(name[1]) - 1])
        return _content(state.memory[-1 - int(name)]) if re.fullmatch("[0-9]{1,2}", name) else None

    def poke(self, name: str, value: Decimal) -> bool:
        state, name = self.state, name.upper()
        if name == "X":
            number = unpack(memory.word_of(value, name))
            state.settle()
            state.x = number
        elif name == "T":
            state.t = unpack(memory.word_of(value, name))
        elif re.fullmatch("[0-9]{1,2}", name) and int(name) < state.registers:
            state.memory[-1 - int(name)] = memory.word_of(value, int(name))
        else:
            return False
        return True

    def flag(self, number: int) -> bool:
        return self.state.flags[number]

    def set_flag(self, number: int, on: bool) -> None:
        self.state.flags[number] = on

    def _x(self) -> Number:
        return self.state.entry.value(Unheeded()) if self.state.entry else self.state.x


def _placed(error: Error, place: str, span: Span | None) -> Error:
    return Error(each._replace(message=f"{place}: {each.message}", span=span) for each in error.diagnostics)


def _content(word: int) -> Decimal | str:
    return f"[{word:016}]" if 0 < word // 1000 < LOW else to_decimal(unpack(word))


def _apply(modes: Modes, state: Ti59State) -> None:
    if modes.notation:
        state.scientific, state.engineering = modes.notation == "SCI", modes.notation == "ENG"
    if modes.digits is not None:
        state.fix = modes.digits
    state.angle = modes.angle or state.angle
    state.flags = [modes.flags.get(flag, on) for flag, on in enumerate(state.flags)]


def _modes_of(state: Ti59State) -> Modes:
    """Only what differs from a cleared machine."""
    fixed = state.fix != FLOATING
    notation = "ENG" if state.engineering else "SCI" if state.scientific else "FIX" if fixed else None
    flags = {flag: True for flag, on in enumerate(state.flags) if on}
    return Modes(notation, state.fix if notation else None, None if state.angle == "DEG" else state.angle, flags)


ENGINE = AlgebraicEngine
