"""The moves that instructions are made of: on numbers, on the stack, in the registers and through the program.

A machine with more to it (text, complex numbers, binary words) overrides a move, and every instruction follows.
"""

from decimal import Decimal
from typing import TypeVar

from rpnkit.engine.base import Engine
from rpnkit.engine.line_costs import line_costs_of
from rpnkit.engine.state import STACK, Failure, State, Task
from rpnkit.numeric.display import DisplayStyle, format_number
from rpnkit.numeric.family import family
from rpnkit.numeric.words import MAX_EXPONENT, ZERO, Value, clamp, overflows
from rpnkit.ops import Kind
from rpnkit.program import Address, Operand, Program
from rpnkit.target.behaviour import Fault, Overflow
from rpnkit.target.machine import Machine
from rpnkit.target.program_memory import ProgramMemory

S = TypeVar("S", bound=State)


class Processor(Engine[S]):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        assert machine.behaviour, f"the {machine.title} is no RPN machine"
        self.behaviour, self.family = machine.behaviour, family(machine.behaviour.arithmetic)
        self.lay_out(self.program)
        self.current: int | None = None  # the line being run; None for a key

    def lay_out(self, program: Program) -> None:
        """Fill program memory."""
        self.program, self.memory = program, ProgramMemory(self.machine, program.instructions)
        self.lines, self.following = self.memory.lines, self.memory.following  # every step needs these
        self.line_costs = line_costs_of(self.memory)
        self.clock.remembered.clear()

    def edit(self, program: Program) -> None:
        """Hold a program that was changed in program mode. May raise `Failure`, if it leaves no room."""
        self.lay_out(program)
        self.resize(self.machine.memory.registers_beside(len(program.instructions)))
        if not self.behaviour.program_mode.edit_keeps_returns:
            self.state.returns.clear()

    # Numbers

    def number(self, value: Value) -> Decimal:
        """What a word counts as, for example in an index register."""
        if isinstance(value, bytes):
            raise Failure(Fault.NOT_A_NUMBER)
        return value

    def fit(self, result: Decimal) -> Decimal:
        """A result brought into range."""
        if -MAX_EXPONENT <= result.adjusted() <= MAX_EXPONENT:
            return result
        if overflows(result):
            self.overflow()
        return clamp(result)

    def overflow(self) -> None:
        policy, state = self.behaviour.overflow, self.state
        if policy is Overflow.ERROR:
            raise Failure(Fault.OVERFLOW)
        if self.behaviour.overflow_flag is not None:
            state.flags.add(self.behaviour.overflow_flag)
        if policy is Overflow.STOP_ON_LINE:
            self.stop_on_line()
        elif policy is Overflow.STOP_AFTER_LINE:
            state.running = False

    @property
    def style(self) -> DisplayStyle:
        style = self.behaviour.display
        return style._replace(radix_comma=True) if "COMMA" in self.state.switches else style

    def format(self, value: Value) -> str:
        if isinstance(value, bytes):
            return value.hex().upper()
        return format_number(value, self.state.notation, max(self.state.digits, 0), self.style)

    # The stack

    def push(self, value: Value) -> None:
        """Into X, lifting the stack if that is enabled. A second push lifts."""
        state = self.state
        if state.lift:
            state.t, state.z, state.y = state.z, state.y, state.x
        state.x, state.lift = value, True

    def replace_x(self, result: Value) -> None:
        state = self.state
        state.last, state.x = state.x, result

    def replace_xy(self, y: Value, x: Value) -> None:
        self.replace_x(x)
        self.state.y = y

    def drop(self, result: Value) -> None:
        state = self.state
        state.last, state.x, state.y, state.z = state.x, result, state.z, state.t

    def shuffle(self, sources: str) -> None:
        state = self.state
        before = {"x": state.x, "y": state.y, "z": state.z, "t": state.t, "0": ZERO}
        state.x, state.y, state.z, state.t = map(before.__getitem__, sources)

    def present(self, *values: Value) -> None:
        """Put values in X, Y and upwards, as SOLVE and INTEG do. The first of them takes the place of the old X."""
        self.state.lift = False
        for value in reversed(values):
            self.push(value)

    # Registers and flags

    def index(self, operand: Operand) -> int:
        """The number that an operand gives, directly or through a register."""
        return abs(int(self.held_in(operand))) if operand.indirect else int(operand.value)

    def held_in(self, operand: Operand) -> Decimal:
        """The number in the register of an indirect operand, with its sign and fraction."""
        assert not isinstance(operand.value, bytes)
        return self.number(self.read(operand.value))

    def address(self, operand: Operand) -> Address:
        if operand.indirect:
            index = self.index(operand)
            return "I" if index == self.behaviour.index_of_i else index
        assert not isinstance(operand.value, bytes)
        return operand.value

    def read(self, address: Address) -> Value:
        if (value := self.state.registers.get(address)) is not None:
            return value
        if not isinstance(address, str) or address not in STACK:
            raise Failure(Fault.NO_REGISTER)
        held: Value = getattr(self.state, STACK[address])
        return held

    def write(self, address: Address, value: Value) -> None:
        if address in self.state.registers:
            self.state.registers[address] = value
        elif isinstance(address, str) and address in STACK:
            setattr(self.state, STACK[address], value)
        else:
            raise Failure(Fault.NO_REGISTER)

    def write_result(self, address: Address, result: Decimal) -> None:
        """The end of storage arithmetic."""
        if self.behaviour.register_overflow_fails and overflows(result):
            raise Failure(Fault.REGISTER_OVERFLOW)
        self.write(address, self.fit(result))

    def sum_addresses(self) -> tuple[Address | None, ...]:
        return self.behaviour.sums

    @property
    def size(self) -> int:
        """How many numbered registers there are."""
        return sum(isinstance(address, int) for address in self.state.registers)

    def resize(self, count: int) -> None:
        """Registers that come into being are zero."""
        registers = self.state.registers
        for address in range(count, self.size):
            del registers[address]
        for address in range(count):
            registers.setdefault(address, ZERO)

    def make_room_for(self, routine: str) -> None:
        """Fail if SOLVE or INTEG needs memory that the machine cannot spare."""

    def flag(self, number: int) -> bool:
        return number in self.state.flags

    def set_flag(self, number: int, on: bool) -> None:
        if on:
            self.state.flags.add(number)
        else:
            self.state.flags.discard(number)

    # The way through the program

    def skip(self) -> None:
        self.clock.cycles += self.line_costs.skipping(self.state.pc)
        self.state.pc = self.memory.past(self.state.pc)

    def decide(self, holds: bool) -> None:
        """The end of a test."""
        if not holds:
            self.skip()

    def target(self, operand: Operand) -> int:
        """The line that a jump goes to."""
        if not operand.indirect:
            return self.find(operand)
        index, rule = self.index(operand), self.behaviour.negative_index
        if not rule or self.held_in(operand) >= 0:
            return self.find(Operand(Kind.LABEL, self.behaviour.lettered_labels.get(index, index)))
        if rule == "line":
            return self.find(Operand(Kind.LINE, index))
        return _found(self.memory.back(index, max(self.state.pc, 1) if self.current is None else self.current))

    def find(self, place: Operand) -> int:
        """The line of a label or line number, sought from the program counter."""
        start, jump, clock = self.state.pc, self.current, self.clock
        line = _found(self.memory.find(place, start, self.state.running))
        if jump not in clock.remembered:
            clock.cycles += self.line_costs.search(place, start, line)
            if jump is not None and self.remembers(jump, line):
                clock.spend("remember jump")
                clock.remembered.add(jump)
        return line

    def remembers(self, jump: int, target: int) -> bool:
        """Whether the jump on that line has to search for its label only the first time."""
        return False

    def push_return(self, pending: int | Task) -> None:
        returns = self.state.returns
        returns.append(pending)
        if len(returns) > 1 and self.depth > self.behaviour.return_depth:
            if not self.behaviour.forgets_oldest_return:
                returns.pop()
                raise Failure(Fault.TOO_DEEP)
            del returns[0]

    def pop_return(self) -> None:
        state = self.state
        if not state.returns:
            state.running = False
            self.clock.spend("last return")
            if self.behaviour.last_return_rewinds:
                self.rewind()
        elif isinstance(pending := state.returns.pop(), int):
            state.pc = pending
        else:
            pending.resume(self)

    def stop_on_line(self) -> None:
        """Stop so that R/S tries the present line again."""
        state = self.state
        if self.current is not None and (state.running or not self.behaviour.single_step_passes_failures):
            state.pc = self.current
        state.running = False

    def rewind(self) -> None:
        self.state.pc = 0

    def start(self) -> None:
        """Set the program running from the program counter."""
        state = self.state
        state.running = True
        self.clock.spend("run")
        state.pc = state.pc or self.following[0]

    def single_step(self) -> None:
        if self.state.pc:
            self.single_stepped = self.position
        self.step()

    @property
    def depth(self) -> int:
        return sum(1 if isinstance(pending, int) else pending.levels for pending in self.state.returns)

    @property
    def position(self) -> int:
        """A running program ends at line 0; a stopped one starts there."""
        state = self.state
        return state.pc - 1 if state.pc else len(self.program.instructions) * state.running


def _found(line: int | None) -> int:
    if line is None:
        raise Failure(Fault.NO_LABEL)
    return line
