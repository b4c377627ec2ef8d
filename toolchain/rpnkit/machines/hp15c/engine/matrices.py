"""Matrices as storage: their dimensions, their elements, and the descriptors that name them."""

from collections.abc import Sequence
from decimal import Decimal

from rpnkit.engine import shapes
from rpnkit.engine.operations import deferred
from rpnkit.engine.shapes import Handler, Handlers, operand_of
from rpnkit.engine.state import Failure
from rpnkit.machines.hp15c import FIXED_REGISTERS
from rpnkit.machines.hp15c.engine.processor import BAD_MATRIX, DESCRIPTORS, LETTERS, NO_MATRIX, NO_ROOM
from rpnkit.machines.hp15c.engine.processor import Hp15cProcessor as Cpu
from rpnkit.numeric.words import ONE, TEN_DIGITS, ZERO, Value
from rpnkit.program import Instruction, Matrix, Operand
from rpnkit.target.behaviour import Fault

ROW, COLUMN = 0, 1  # the registers that choose an element
_LONGEST_SIDE = 99
_SHOWN_AS = dict(zip("ABCDE", "AbCdE", strict=True))


def plain(rows: int, columns: int, elements: Sequence[Decimal]) -> Matrix:
    """A matrix that is no LU form. One with no elements has no rows and no columns."""
    return Matrix(rows, columns, tuple(elements), (0,) * len(elements)) if elements else NO_MATRIX


def is_factored(matrix: Matrix) -> bool:
    """Whether the matrix is an LU form. The mark on element (2,2) is then never 0."""
    return matrix.rows == matrix.columns > 1 and matrix.marks[matrix.columns + 1] != 0


def describe(letter: str, matrix: Matrix) -> str:
    return f"{_SHOWN_AS[letter]}{'--' if is_factored(matrix) else '  '} {matrix.rows:3}{matrix.columns:3}"


def letter_of(descriptor: Value) -> str:
    if descriptor not in LETTERS:
        raise Failure(BAD_MATRIX)
    return LETTERS[descriptor]


def make_room(cpu: Cpu, letter: str, count: int) -> None:
    cpu.claim(count - len(cpu.state.matrices[letter].elements))


def assign(cpu: Cpu, letter: str, matrix: Matrix) -> None:
    make_room(cpu, letter, len(matrix.elements))
    cpu.clock.spend("matrix resize", len(matrix.elements) != len(cpu.state.matrices[letter].elements))
    cpu.state.matrices[letter] = matrix


# Elements


def _whole(cpu: Cpu, value: Value, too_long: Fault | str) -> int:
    """A row or a column, or a count of them."""
    number = abs(int(cpu.number(value)))
    if number > max(_LONGEST_SIDE, cpu.pool_size):
        raise Failure(too_long)
    return number


def _place(cpu: Cpu, matrix: Matrix, given_row: Value, given_column: Value) -> int:
    """The index of an element. The order of the checks decides between Error 3 and Error 1."""
    if any(isinstance(given, Decimal) and not int(given) for given in (given_row, given_column)):
        raise Failure(Fault.NO_REGISTER)
    column, row = (_whole(cpu, given, Fault.NO_REGISTER) for given in (given_column, given_row))
    if row > matrix.rows or column > matrix.columns:
        raise Failure(Fault.NO_REGISTER)
    return (row - 1) * matrix.columns + column - 1


def read_element(cpu: Cpu, letter: str, row: Value, column: Value) -> Decimal:
    matrix = cpu.state.matrices[letter]
    return matrix.elements[_place(cpu, matrix, row, column)]


def write_element(cpu: Cpu, letter: str, row: Value, column: Value, value: Value) -> None:
    """Store one element and clear its mark. An LU form may stay one [lu-mark-survives-a-store]."""
    matrix = cpu.state.matrices[letter]
    at, elements, marks = _place(cpu, matrix, row, column), list(matrix.elements), list(matrix.marks)
    elements[at], marks[at] = cpu.number(value), 0
    cpu.state.matrices[letter] = matrix._replace(elements=tuple(elements), marks=tuple(marks))


def recall_by_stack(cpu: Cpu, instruction: Instruction) -> None:
    """Recall the element at row Y and column X. If (i) names a register, Y and X are only dropped."""
    state, address = cpu.state, cpu.address(operand_of(instruction))
    value = read_element(cpu, address, state.y, state.x) if isinstance(address, str) else cpu.read(address)
    cpu.shuffle("yztt")
    state.x = value


def store_by_stack(cpu: Cpu, instruction: Instruction) -> None:
    state, address = cpu.state, cpu.address(operand_of(instruction))
    if isinstance(address, str):
        write_element(cpu, address, state.y, state.x, state.z)
    else:
        cpu.write(address, state.z)
    cpu.shuffle("zttt")


def _stepping(access: Handler) -> Handler:
    """STO or RCL as keyed in USER mode: R0 and R1 move on, and after the last element a program skips a line."""

    def access_and_step(cpu: Cpu, instruction: Instruction) -> None:
        access(cpu, instruction)
        if isinstance(letter := cpu.address(operand_of(instruction)), str):
            rows, columns, *_ = cpu.state.matrices[letter]
            if _step_wraps(cpu, COLUMN, columns) and _step_wraps(cpu, ROW, rows) and cpu.current is not None:
                cpu.skip()

    return access_and_step


def _step_wraps(cpu: Cpu, register: int, last: int) -> bool:
    """Step an index, and say whether it went back to 1. Sign and fraction stay [indices-take-abs-int]."""
    index = cpu.number(cpu.read(register))
    wraps = abs(int(index)) == last
    cpu.write(register, TEN_DIGITS.add(index.copy_abs(), 1 - last if wraps else 1).copy_sign(index))
    return wraps


# Whole matrices


def _dimensioned(cpu: Cpu, operand: Operand) -> str:
    return letter_of(cpu.read("I")) if operand.value == "I" else str(operand.value)


def dimension(cpu: Cpu, instruction: Instruction) -> None:
    """DIM: resize a matrix. Its elements and marks keep their order. With (i), X names the highest register."""
    state, operand = cpu.state, operand_of(instruction)
    if operand.indirect:
        count = max(abs(int(cpu.number(state.x))) + 1, FIXED_REGISTERS)
        cpu.claim(count - cpu.size)
        cpu.resize(count)
        return
    letter = _dimensioned(cpu, operand)
    sides = state.y, state.x
    rows, columns = (0, 0) if ZERO in sides else (_whole(cpu, side, NO_ROOM) for side in sides)
    old, count = state.matrices[letter], rows * columns
    make_room(cpu, letter, count)
    cpu.clock.spend("matrix new element", max(count - len(old.elements), 0))
    elements, marks = (old.elements + (ZERO,) * count)[:count], (old.marks + (0,) * count)[:count]
    state.matrices[letter] = Matrix(rows, columns, elements, marks) if count else NO_MATRIX


def recall_dimensions(cpu: Cpu, instruction: Instruction) -> None:
    operand = operand_of(instruction)
    if operand.indirect:
        cpu.push(Decimal(cpu.size - 1))
        return
    matrix = cpu.state.matrices[_dimensioned(cpu, operand)]
    cpu.push(Decimal(matrix.rows))
    cpu.push(Decimal(matrix.columns))


def store_matrix(cpu: Cpu, instruction: Instruction) -> None:
    """Copy the matrix that X names, or fill every element with the number in X."""
    state, letter = cpu.state, str(operand_of(instruction).value)
    if state.x in LETTERS:
        assign(cpu, letter, state.matrices[LETTERS[state.x]])
    else:
        rows, columns, *_ = state.matrices[letter]
        assign(cpu, letter, plain(rows, columns, [cpu.number(state.x)] * (rows * columns)))
    cpu.clock.spend("matrix store element", len(state.matrices[letter].elements))


def recall_matrix(cpu: Cpu, instruction: Instruction) -> None:
    cpu.push(DESCRIPTORS[str(operand_of(instruction).value)])


def choose_result(cpu: Cpu, instruction: Instruction) -> None:
    operand = instruction.operand
    cpu.state.result = str(operand.value) if operand else letter_of(cpu.state.x)


def recall_result(cpu: Cpu, instruction: Instruction) -> None:
    cpu.push(DESCRIPTORS[cpu.state.result])


calculate = deferred("rpnkit.machines.hp15c.engine.algebra", "calculate")


def matrix_function(cpu: Cpu, instruction: Instruction) -> None:
    match operand_of(instruction).value:
        case 0:
            cpu.state.matrices = dict.fromkeys(DESCRIPTORS, NO_MATRIX)
        case 1:
            cpu.state.registers |= {ROW: ONE, COLUMN: ONE}
        case _:
            calculate(cpu, instruction)


OPERATIONS: Handlers = {
    "DIM": dimension,
    "RCL DIM": recall_dimensions,
    "STOG": store_by_stack,
    "RCLG": recall_by_stack,
    "USTO": _stepping(shapes.store),
    "URCL": _stepping(shapes.recall),
    "STO MATRIX": store_matrix,
    "RCL MATRIX": recall_matrix,
    "RESULT": choose_result,
    "STO RESULT": choose_result,
    "RCL RESULT": recall_result,
    "MATRIX": matrix_function,
}
