"""What the HP-15C adds to the shared stepper: an imaginary stack, matrices, and a pool of memory for them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from rpnkit.engine.state import Failure, State, Task
from rpnkit.engine.stepper import Stepper
from rpnkit.machines.hp15c import BLINK_FLAG, COMPLEX_FLAG, FIXED_REGISTERS, IMAGINARY, WORKSPACE
from rpnkit.numeric.words import WORD_BYTES, ZERO, Value
from rpnkit.program import Matrix, Program
from rpnkit.target.behaviour import Fault

NO_ROOM = "Error 10"
BAD_MATRIX = "Error 11"

NO_MATRIX = Matrix(0, 0, (), ())

# A descriptor stands for a matrix wherever a number could be.
DESCRIPTORS = {letter: bytes.fromhex(f"1{letter}000000000000") for letter in "ABCDE"}
LETTERS: dict[Value, str] = {word: letter for letter, word in DESCRIPTORS.items()}


@dataclass(slots=True)
class Imaginary:
    """The second stack of complex mode."""

    x: Decimal = ZERO
    y: Decimal = ZERO
    z: Decimal = ZERO
    t: Decimal = ZERO
    last: Decimal = ZERO
    keeps_x: bool = False  # after CLX, the next number replaces only the real part


@dataclass(slots=True)
class Hp15cState(State):
    """R0, R1, I and the seed are among the registers."""

    imaginary: Imaginary | None = None  # exactly while flag 8 is set
    matrices: dict[str, Matrix] = field(default_factory=lambda: dict.fromkeys(DESCRIPTORS, NO_MATRIX))
    result: str = "A"


class Hp15cProcessor(Stepper[Hp15cState]):
    state_type = Hp15cState
    plain_flags = range(COMPLEX_FLAG)
    further_flags = 2

    # The pool, which registers, matrices, the imaginary stack, the solvers and the program share

    def lay_out(self, program: Program) -> None:
        super().lay_out(program)
        self.program_bytes = self.machine.bytes_in(program.instructions)

    @property
    def pool_size(self) -> int:
        return self.machine.memory.capacity // WORD_BYTES

    def room_beside(self, program_bytes: int, matrices: Iterable[Matrix], is_complex: bool) -> int:
        """How many numbered registers fit."""
        elements = sum(len(matrix.elements) for matrix in matrices)
        return FIXED_REGISTERS + self.pool_size + -program_bytes // WORD_BYTES - elements - len(IMAGINARY) * is_complex

    @property
    def workspace(self) -> int:
        return max((WORKSPACE[task.name] for task in self.state.returns if isinstance(task, Task)), default=0)

    @property
    def free(self) -> int:
        room = self.room_beside(self.program_bytes, self.state.matrices.values(), self.flag(COMPLEX_FLAG))
        return room - self.size - self.workspace

    def claim(self, registers: int) -> None:
        """Fail unless that many more are free."""
        if registers > 0 and registers > self.free:
            raise Failure(NO_ROOM)

    def make_room_for(self, routine: str) -> None:
        self.claim(WORKSPACE[routine] - self.workspace)

    # Complex mode. The imaginary stack moves along with the real one, for keys that know only real numbers.

    def flag(self, number: int) -> bool:
        if number > BLINK_FLAG:
            raise Failure(Fault.NO_FLAG)
        return super().flag(number)

    def set_flag(self, number: int, on: bool) -> None:
        if self.flag(number) != on and number == COMPLEX_FLAG:
            if on:
                self.claim(len(IMAGINARY))
            self.state.imaginary = Imaginary() if on else None
        super().set_flag(number, on)

    def push(self, value: Value) -> None:
        if im := self.state.imaginary:
            if self.state.lift:
                im.t, im.z, im.y = im.z, im.y, im.x
            if not im.keeps_x:
                im.x = ZERO
        super().push(value)

    def replace_x(self, result: Value) -> None:
        if im := self.state.imaginary:
            im.last = im.x
        super().replace_x(result)

    def drop(self, result: Value) -> None:
        if im := self.state.imaginary:
            im.last, im.x, im.y, im.z = im.x, im.y, im.z, im.t
        super().drop(result)

    def shuffle(self, sources: str) -> None:
        """Clearing leaves the imaginary parts alone [clx-keeps-imaginary]."""
        if (im := self.state.imaginary) and "0" not in sources:
            im.x, im.y, im.z, im.t = [getattr(im, source) for source in sources]
        super().shuffle(sources)

    def present(self, *values: Value) -> None:
        if im := self.state.imaginary:
            im.keeps_x = False
        super().present(*values)
