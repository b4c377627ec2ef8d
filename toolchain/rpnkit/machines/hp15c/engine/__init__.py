"""The HP-15C: the shared stepper, with matrices, complex mode and a pool of memory.

Real numbers go through the shared shapes untouched. `execute` turns aside only in complex mode, or for a descriptor
in X or Y; an element of a matrix is a register whose address is the matrix's letter.
"""

import re
from collections.abc import Mapping
from decimal import Decimal

from rpnkit.diagnostics import failure, plural
from rpnkit.engine.operations import OPERATIONS, backspace, show_mantissa
from rpnkit.engine.shapes import Handler
from rpnkit.engine.state import STACK, Failure, Task
from rpnkit.machines.hp15c import BLINK_FLAG, COMPLEX_FLAG, FIXED_REGISTERS, HP15C_OPS
from rpnkit.machines.hp15c.engine import complex_mode, matrices
from rpnkit.machines.hp15c.engine.matrices import COLUMN, ROW
from rpnkit.machines.hp15c.engine.processor import DESCRIPTORS, LETTERS, Hp15cProcessor, Imaginary
from rpnkit.numeric.words import WORD_BYTES, Value
from rpnkit.ops import Kind
from rpnkit.program import Address, Image, Instruction, Operand, Program
from rpnkit.target.behaviour import Fault

_IMAGINARY: Mapping[Address, str] = {f"IM{name}": field for name, field in STACK.items()}

_NO_MOVES = ("xyztl", "-yztl")  # effects on the stack that leave the imaginary one alone

# What these keys do instead when X or Y is a descriptor.
_MATRIX_IN_Y = dict.fromkeys("+-*/", matrices.calculate) | complex_mode.EQUALITY_TESTS
_MATRIX_IN_X = dict.fromkeys(("1/X", "CHS", "PYX", "CYX"), matrices.calculate) | _MATRIX_IN_Y


def stop_blinking_or_backspace(cpu: Hp15cProcessor, instruction: Instruction) -> None:
    state = cpu.state
    if BLINK_FLAG in state.flags:
        state.flags.remove(BLINK_FLAG)
        return
    backspace(cpu, instruction)
    if state.imaginary:
        state.imaginary.keeps_x = state.entry is None


def show_mantissa_of_number(cpu: Hp15cProcessor, instruction: Instruction) -> None:
    if cpu.state.x not in LETTERS:
        show_mantissa(cpu, instruction)


def show_memory(cpu: Hp15cProcessor, instruction: Instruction) -> None:
    """MEM: show the highest register, the free ones, the program's, and the bytes left in its last."""
    registers, left = divmod(-cpu.program_bytes, WORD_BYTES)
    cpu.show(f"{cpu.size - 1:2} {cpu.free:2} {-registers:2}-{left}")


class Hp15c(Hp15cProcessor):
    operations = OPERATIONS | HP15C_OPS.keyed(
        {
            **matrices.OPERATIONS,
            **complex_mode.OPERATIONS,
            "BSP": stop_blinking_or_backspace,
            "CLPREFIX": show_mantissa_of_number,
            "MEM": show_memory,
        }
    )

    # Loading

    def load(self, image: Image) -> None:
        """The numbered registers give way to the program, the matrices and the imaginary stack."""
        state, modes = self.state, image.modes
        registers = {address: value for address, value in image.registers.items() if value or address not in _IMAGINARY}
        is_complex = modes.flags.get(
            COMPLEX_FLAG, self.flag(COMPLEX_FLAG) or bool(registers.keys() & _IMAGINARY.keys())
        )
        held = state.matrices | dict(image.matrices)
        program_bytes = self.machine.bytes_in(image.program.instructions)
        room = self.room_beside(program_bytes, held.values(), is_complex)
        if room < FIXED_REGISTERS:
            excess = plural(FIXED_REGISTERS - room, "register")
            fix = "shorten the program, or do without a matrix or complex mode"
            raise failure(f"the {self.machine.title} is {excess} short of holding all this", fix=fix)
        state.returns, state.matrices, state.result = [], held, image.extras.get("result", state.result)
        size = max(min(room, self.machine.memory.registers if modes.size is None else modes.size), FIXED_REGISTERS)
        modes = modes._replace(flags={**modes.flags, COMPLEX_FLAG: is_complex}, size=size)
        super().load(image._replace(registers=registers, modes=modes))

    def edit(self, program: Program) -> None:
        """The program takes only free registers, and never numbered ones."""
        state = self.state
        program_bytes = self.machine.bytes_in(program.instructions)
        if self.room_beside(program_bytes, state.matrices.values(), self.flag(COMPLEX_FLAG)) < self.size:
            raise Failure(Fault.NO_LABEL)
        self.lay_out(program)
        state.returns.clear()

    def image(self) -> Image:
        state, image = self.state, super().image()
        imaginary = {address: self.read(address) for address in _IMAGINARY if state.imaginary}
        return image._replace(
            registers={**image.registers, **imaginary},
            matrices={letter: matrix for letter, matrix in state.matrices.items() if matrix.elements},
            extras={} if state.result == "A" else {"result": state.result},
        )

    # Running

    def press(self, key: Instruction) -> None:
        if "USER" in self.state.switches and key.op.name in ("STO", "RCL") and not self.swallows_next_key:
            code = self.machine.code
            key = code.parse(f"U{code.spell(key)}") or key
        super().press(key)

    def execute(self, instruction: Instruction) -> None:
        state, op = self.state, instruction.op
        if handler := self._instead(op.name):
            state.entry = None
            handler(self, instruction)
            state.lift = True
        else:
            super().execute(instruction)
        if state.imaginary:
            self.clock.spend("complex stack move", op.stack.after not in _NO_MOVES)
            if op.name == "CLX" or state.lift or op.name in self.behaviour.disables_lift:
                state.imaginary.keeps_x = op.name == "CLX"

    def _instead(self, name: str) -> Handler | None:
        """The handler that replaces the usual one because of a matrix operand or complex mode, if any."""
        state = self.state
        if name in _MATRIX_IN_X and isinstance(state.x, bytes):
            return _MATRIX_IN_X[name]
        if name in _MATRIX_IN_Y and isinstance(state.y, bytes):
            return _MATRIX_IN_Y[name]
        return complex_mode.IN_COMPLEX_MODE.get(name) if state.imaginary else None

    @property
    def is_ordinary(self) -> bool:
        return self.state.imaginary is None

    def push_return(self, pending: int | Task) -> None:
        """Record a pending return.

        One call too many is no error under a keyed SOLVE or INTEG: the routine is forgotten.
        """
        returns = self.state.returns
        if self.depth == self.behaviour.return_depth and isinstance(returns[0], Task) and returns[0].levels == 1:
            del returns[0]
        super().push_return(pending)

    def target(self, operand: Operand) -> int:
        if operand.indirect and (letter := LETTERS.get(self.read("I"))):
            operand = Operand(Kind.LABEL, letter)
        return super().target(operand)

    # Registers

    def address(self, operand: Operand) -> Address:
        return (operand.indirect and LETTERS.get(self.read("I"))) or super().address(operand)

    def read(self, address: Address) -> Value:
        if address in DESCRIPTORS:
            return matrices.read_element(self, str(address), self.read(ROW), self.read(COLUMN))
        if address in _IMAGINARY:
            part: Decimal = getattr(self.state.imaginary or Imaginary(), _IMAGINARY[address])
            return part
        return super().read(address)

    def write(self, address: Address, value: Value) -> None:
        if address in DESCRIPTORS:
            matrices.write_element(self, str(address), self.read(ROW), self.read(COLUMN), value)
        elif address in _IMAGINARY and self.state.imaginary:
            setattr(self.state.imaginary, _IMAGINARY[address], self.number(value))
        else:
            super().write(address, value)

    # Looking on

    def format(self, value: Value) -> str:
        letter = isinstance(value, bytes) and LETTERS.get(value)
        return matrices.describe(letter, self.state.matrices[letter]) if letter else super().format(value)

    def modes_to_show(self) -> tuple[str, ...]:
        own = (name for number, name in ((COMPLEX_FLAG, "C"), (BLINK_FLAG, "BLINK")) if self.flag(number))
        return (*super().modes_to_show(), *own)

    @property
    def stack_names(self) -> tuple[str, ...]:
        return (*super().stack_names, *(str(address) for address in _IMAGINARY if self.state.imaginary))

    def peek(self, name: str) -> Decimal | str | None:
        if name in _IMAGINARY:
            return self.peek_register(name)
        if found := re.fullmatch(r"DIM ([A-E])", name):
            return "{},{}".format(*self.state.matrices[found[1]])
        if found := re.fullmatch(r"([A-E])\((\d{1,3}), ?(\d{1,3})\)", name):
            try:
                return matrices.read_element(self, found[1], Decimal(found[2]), Decimal(found[3]))
            except Failure:
                return "none"
        return super().peek(name)

    def peek_register(self, address: Address) -> Decimal | str:
        peeked = super().peek_register(address)
        letter = peeked != "none" and LETTERS.get(self.read(address))
        return f"MATRIX {letter}" if letter else peeked


ENGINE = Hp15c
