"""The plain interpreter: one line or key at a time, by shape and by the machine's `Behaviour`.

A machine with state or operations of its own subclasses `Stepper`, names them in `operations`, and overrides only the
moves of `Processor` that differ.
"""

from collections.abc import Mapping
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple, cast

from rpnkit.diagnostics import failure
from rpnkit.engine import program_mode
from rpnkit.engine.clock import Curves, form_of
from rpnkit.engine.operations import OPERATIONS, SELF_GOVERNED, SWITCHES
from rpnkit.engine.processor import Processor, S
from rpnkit.engine.shapes import SHAPES, Handler
from rpnkit.engine.state import STACK, Failure, State
from rpnkit.numeric.display import SWAP_MARKS
from rpnkit.numeric.thirteen import DomainError
from rpnkit.numeric.words import MAX_EXPONENT, ZERO, overflows, round10
from rpnkit.ops import OPS, Kind, Op, Shape
from rpnkit.program import Address, Image, Instruction, Modes
from rpnkit.target.behaviour import Fault
from rpnkit.target.machine import Machine

if TYPE_CHECKING:
    from rpnkit.engine.keycode_keypad import KeycodePad


class OpPlan(NamedTuple):
    """How this machine carries out an op."""

    handler: Handler
    ends_entry: bool
    lift: bool | None  # afterwards; None if the handler's word stands
    curves: Curves = ()  # the part of its time that depends on X or Y


class Stepper(Processor[S]):
    state_type: ClassVar[type[State]] = State
    operations: ClassVar[Mapping[str, Handler]] = OPERATIONS  # by op name; these come before shapes
    plain_flags: ClassVar[range] = range(10)  # those that are no more than a member of `State.flags`
    further_flags: ClassVar[int] = 0  # after the user's, which a peek at FLAGS shows too

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.state = cast(S, self.state_type(digits=self.behaviour.digits))
        self._plans: dict[str, OpPlan] = {}
        self.resize(machine.memory.registers)
        # These come last, or their random hashes would push the numbered ones out of their quick places in the dict.
        self.state.registers.update(dict.fromkeys(machine.named_registers, ZERO))

    # Loading

    def load(self, image: Image) -> None:
        state, modes, memory = self.state, image.modes, self.machine.memory
        self.lay_out(image.program)
        room = memory.most_registers_beside(self.machine.bytes_in(image.program.instructions))
        self.resize(min(room, memory.registers if modes.size is None else modes.size))
        self.apply_modes(modes)
        for address, value in image.registers.items():
            try:
                self.write(address, value)
            except Failure:
                name = self.machine.spell_register(address)
                raise failure(f"register {name} has a value, but does not exist beside this program") from None
        state.pc = image.line if image.line < len(self.lines) else 0
        state.returns, state.entry, state.running, state.message, state.failed = [], None, False, None, False
        state.programming = state.off = False

    def apply_modes(self, modes: Modes) -> None:
        state = self.state
        for number, on in modes.flags.items():
            self.set_flag(number, on)
        state.notation = modes.notation or state.notation
        state.digits = state.digits if modes.digits is None else modes.digits
        state.angle = modes.angle or state.angle
        state.switches |= modes.switches

    def image(self) -> Image:
        state = self.state
        registers: dict[Address, Decimal | bytes] = {name: self.read(name) for name in STACK}
        size = self.size if self.machine.memory.most_registers else None
        flags = dict.fromkeys(sorted(state.flags), True)
        modes = Modes(state.notation, max(state.digits, 0), state.angle, flags, frozenset(state.switches), size)
        program = self.program._replace(registers={}, modes=Modes())
        return Image(program, registers | state.registers, modes, line=state.pc)

    # Running

    def step(self) -> None:
        state = self.state
        self.current = line = state.pc
        state.pc = self.following[line]
        cycles = self.line_costs[line]
        self.attempt(self.lines[line])
        self.clock.cycles += cycles  # afterwards, so that a pause shows as its time begins

    def press(self, key: Instruction) -> None:
        state = self.state
        self.current = self.single_stepped = None
        if state.off and key.op.name != "ON":
            return
        dismisses = self.swallows_next_key and key.op.name not in SWITCHES
        state.message, state.failed = None, False
        if dismisses:
            self._press_all_but_first(key)
        elif state.programming:
            try:
                self.press_in_program_mode(key)
            except Failure as problem:
                self.fail(problem.reason, key)
        elif key.op.shape is Shape.STOP:
            self.resume()
        else:
            self.attempt(key)
            if key.op.shape is not Shape.DIGIT:
                self.clock.cycles += self.clock.costs.of(key.op.name, form_of(key))

    def press_in_program_mode(self, key: Instruction) -> None:
        if not program_mode.takes(self, key):
            self.execute(key)

    @property
    def programming(self) -> bool:
        return self.state.programming

    def leave_program_mode(self) -> None:
        if self.state.programming:
            self.press(Instruction(OPS["run mode"]))

    @property
    def swallows_next_key(self) -> bool:
        return self.state.failed and self.behaviour.key_only_dismisses

    def resume(self) -> None:
        """The R/S key."""
        if self.behaviour.start_ends_entry:
            self.state.entry = None
        self.state.lift |= self.behaviour.start_enables_lift
        self.start()

    def halt(self) -> None:
        self.state.running, self.state.entry = False, None

    def attempt(self, instruction: Instruction) -> None:
        try:
            self.execute(instruction)
        except Failure as problem:
            self.fail(problem.reason, instruction)
        except DomainError:
            self.fail(Fault.DOMAIN, instruction)

    def execute(self, instruction: Instruction) -> None:
        handler, ends_entry, lift, curves = self._plans.get(instruction.op.name) or self._plan(instruction.op)
        state = self.state
        if ends_entry:
            state.entry = None
        for level, curve in curves:
            if isinstance(value := getattr(state, level), Decimal):
                self.clock.cycles += curve.at(float(value))
        handler(self, instruction)
        if lift is not None:
            state.lift = lift

    def fail(self, reason: Fault | str, instruction: Instruction) -> None:
        state, behaviour = self.state, self.behaviour
        if isinstance(reason, Fault):
            reason = behaviour.messages.get(reason) or behaviour.messages[Fault.DOMAIN]
        state.message, state.failed = reason, True
        self.failed_position = self.current - 1 if self.current else None
        self.clock.spend("error")
        self.stop_on_line()

    def plan(self, op: Op) -> OpPlan:
        handler = self.operations.get(op.name) or SHAPES.get(op.shape) or Stepper.refuse
        if op.shape in (Shape.DIGIT, Shape.SIGN) or op.name in SELF_GOVERNED:
            return OpPlan(handler, ends_entry=False, lift=None)
        ends_entry, lift = op.name not in self.behaviour.keeps_entry, self.behaviour.lift_after(op.name)
        return OpPlan(handler, ends_entry, lift, self.clock.costs.curves(op.name))

    def refuse(self, instruction: Instruction) -> None:
        """Stop on an instruction whose work lies in firmware or hardware that we do not have."""
        self.stop_on_line()
        code = self.machine.code
        is_line = self.current is not None or code.has(instruction) or instruction.op.name == "raw"
        name = code.spell(instruction) if is_line else instruction.op.name
        where = "" if self.current is None else f" on line {self.machine.spell_line(self.current)}"
        raise failure(f"rpnkit cannot run {name}{where}", instruction.span, "it needs the real calculator")

    def _plan(self, op: Op) -> OpPlan:
        plan = self._plans[op.name] = self.plan(op)
        return plan

    def _press_all_but_first(self, instruction: Instruction) -> None:
        """Its first key went to dismiss an error, so the others mean something else [error-key-shifted]."""
        if not instruction.operand and instruction.op.name in " ".join(self.machine.keyboard).split():
            return  # it has only one, and a keypad is slow to build
        for key in self._keypad.keys_of(instruction)[1:]:
            for meant in self._keypad.press(key):
                self.press(meant)
        self._keypad.cancel()

    @cached_property
    def _keypad(self) -> "KeycodePad":
        from rpnkit.engine.keycode_keypad import KeycodePad

        return KeycodePad(self)

    # What the compiler may take

    @property
    def is_ordinary(self) -> bool:
        """Whether plain lines would now do what their shapes say, and no more."""
        return True

    def is_plain(self, instruction: Instruction) -> bool:
        """Whether its shape is all there is to the line, given numbers in range and registers that exist."""
        op, operand = instruction.op, instruction.operand
        if self.plan(op).handler is not SHAPES.get(op.shape) or op.shape in (Shape.STOP, Shape.PAUSE):
            return False
        if operand is None:
            return True
        if op.operand is Kind.REGISTER:
            return isinstance(operand.value, int) or operand.value in (*STACK, *self.machine.named_registers)
        return not operand.indirect and (op.operand is not Kind.FLAG or operand.value in self.plain_flags)

    # Looking on

    @property
    def display(self) -> str:
        state = self.state
        if state.off:
            return ""
        if state.message is not None:
            return state.message
        if state.programming:
            return program_mode.display(self)
        if state.entry is None:
            return self.format(state.x)
        text = state.entry.text(self.behaviour.entry)
        return text.translate(SWAP_MARKS) if self.style.radix_comma else text

    @property
    def error(self) -> str | None:
        return self.state.message if self.state.failed else None

    @property
    def callers(self) -> list[int | None]:
        lines = (
            abs(pending) if isinstance(pending, int) else pending.caller for pending in reversed(self.state.returns)
        )
        return [None if line is None else (line - 2) % len(self.lines) for line in lines]  # 0 follows the last line

    @property
    def annunciators(self) -> tuple[str, ...]:
        return () if self.state.off else self.modes_to_show()

    def modes_to_show(self) -> tuple[str, ...]:
        state = self.state
        switches = (switch for switch in self.machine.switches if switch in state.switches and switch != "COMMA")
        return (*switches, *[state.angle] * (state.angle != "DEG"), *["PRGM"] * state.programming)

    @property
    def stack_names(self) -> tuple[str, ...]:
        return tuple(STACK)

    def peek(self, name: str) -> Decimal | str | None:
        if name == "LINE":
            return Decimal(self.state.pc)
        if name == "FLAGS":
            return "".join(str(int(self.flag(number))) for number in range(self.machine.flags + self.further_flags))
        return None if (address := self.address_named(name)) is None else self.peek_register(address)

    def poke(self, name: str, value: Decimal) -> bool:
        if value and (abs(value.adjusted()) > MAX_EXPONENT or overflows(round10(value))):
            raise self.machine.cannot_hold(f"{value:.10g}")
        state = self.state
        if (address := self.address_named(name)) is None:
            return False
        try:
            self.write(address, round10(value))
        except Failure:
            return False
        if address == "X":  # the next number lifts it, unless a suspended program was about to replace it
            state.lift, state.entry = state.lift or state.entry is not None or not state.running, None
        return True

    def address_named(self, name: str) -> Address | None:
        if name in STACK or name in self.machine.named_registers:
            return name
        operand = self.machine.code.parse_operand(Kind.REGISTER, name)
        if operand and operand.kind is Kind.REGISTER and not operand.indirect:
            return self.address(operand)
        return int(name) if name.isdecimal() and len(name) < 5 else None

    def peek_register(self, address: Address) -> Decimal | str:
        try:
            value = self.read(address)
        except Failure:
            return "none"
        return value if isinstance(value, Decimal) else self.format(value)
