"""The keys that calculate with matrices: which operands they accept, and where their results go."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from itertools import chain

from rpnkit.engine.state import Failure
from rpnkit.machines.hp15c import linear_algebra as linear
from rpnkit.machines.hp15c.engine.matrices import assign, is_factored, letter_of, make_room, plain
from rpnkit.machines.hp15c.engine.processor import BAD_MATRIX, DESCRIPTORS, LETTERS
from rpnkit.machines.hp15c.engine.processor import Hp15cProcessor as Cpu
from rpnkit.machines.hp15c.linear_algebra import Factors, Grid, Keep, Vector, Vectors
from rpnkit.numeric.thirteen import neg, require, sub
from rpnkit.numeric.words import Value, round10
from rpnkit.program import Instruction, Matrix

Operation = Callable[[Cpu], None]


def calculate(cpu: Cpu, instruction: Instruction) -> None:
    name, operand = instruction.op.name, instruction.operand
    key, x, y = f"{name} {operand.value!s}" if operand else name, cpu.state.x, cpu.state.y
    elements = len(_matrix(cpu, x if x in LETTERS else y).elements) if x in LETTERS or y in LETTERS else 0
    _OPERATIONS[key](cpu)
    cpu.clock.spend(f"matrix {key}")
    cpu.clock.spend(f"matrix {key} element", elements)


def _fits(condition: bool) -> None:
    if not condition:
        raise Failure(BAD_MATRIX)


def _matrix(cpu: Cpu, descriptor: Value) -> Matrix:
    return cpu.state.matrices[letter_of(descriptor)]


def _rows(matrix: Matrix) -> Grid:
    return [list(matrix.elements[row * matrix.columns :][: matrix.columns]) for row in range(matrix.rows)]


def _columns(matrix: Matrix) -> Grid:
    return linear.transpose(_rows(matrix))


def _of_rows(rows: Vectors) -> Matrix:
    return plain(len(rows), len(rows[0]) if rows else 0, [*chain(*rows)])


def _keeper(cpu: Cpu) -> Keep:
    return lambda result: cpu.fit(round10(result))


def _result(cpu: Cpu) -> Value:
    return DESCRIPTORS[cpu.state.result]


def _fill_result(cpu: Cpu, rows: int, columns: int, elements: Iterable[Decimal]) -> None:
    """Store the result matrix.

    The elements are worked out only once there is room, so that a refusal cannot overflow.
    """
    make_room(cpu, cpu.state.result, rows * columns)
    assign(cpu, cpu.state.result, plain(rows, columns, [*map(_keeper(cpu), elements)]))


# Element by element


def _each_element(key: str) -> Operation:
    """Arithmetic on each element, with a number or with a matrix of the same shape."""

    def operate(cpu: Cpu) -> None:
        operands = cpu.state.y, cpu.state.x
        shapes = {_matrix(cpu, operand)[:2] for operand in operands if operand in LETTERS}
        _fits(len(shapes) == 1)
        rows, columns = shapes.pop()
        ys, xs = (_elements(cpu, operand, rows * columns) for operand in operands)
        _fill_result(cpu, rows, columns, map(cpu.family.functions[key], ys, xs))
        cpu.drop(_result(cpu))

    return operate


def _elements(cpu: Cpu, operand: Value, count: int) -> Vector:
    return _matrix(cpu, operand).elements if operand in LETTERS else [cpu.number(operand)] * count


# Products


def _multiply(cpu: Cpu) -> None:
    if cpu.state.x in LETTERS and cpu.state.y in LETTERS:
        _product(cpu, _rows)
    else:
        _each_element("*")(cpu)


def _sums_of_products(cpu: Cpu, lines_of_y: Callable[[Matrix], Grid]) -> tuple[int, int, list[Decimal]]:
    state = cpu.state
    lines, x = lines_of_y(_matrix(cpu, state.y)), _matrix(cpu, state.x)
    _fits(_result(cpu) not in (state.y, state.x) and (len(lines[0]) if lines else 0) == x.rows)
    columns = _columns(x)
    cpu.clock.spend("matrix product element", len(lines) * x.columns)
    cpu.clock.spend("matrix product term", len(lines) * len(x.elements))
    return len(lines), x.columns, [linear.dot(line, column) for line in lines for column in columns]


def _product(cpu: Cpu, lines_of_y: Callable[[Matrix], Grid]) -> None:
    _fill_result(cpu, *_sums_of_products(cpu, lines_of_y))
    cpu.drop(_result(cpu))


def _residual(cpu: Cpu) -> None:
    rows, columns, sums = _sums_of_products(cpu, _rows)
    minuend = _matrix(cpu, _result(cpu))
    _fits(minuend[:2] == (rows, columns))
    _fill_result(cpu, rows, columns, map(sub, minuend.elements, sums))
    cpu.drop(_result(cpu))


def _norm(of: Callable[[Matrix], Decimal]) -> Operation:
    """A norm of the matrix in X. For a number it gives the absolute value and skips a line."""

    def operate(cpu: Cpu) -> None:
        x = cpu.state.x
        cpu.replace_x(_keeper(cpu)(of(_matrix(cpu, x))) if x in LETTERS else cpu.number(x).copy_abs())
        cpu.decide(x in LETTERS)

    return operate


# By way of the LU form


def _factor_in_place(cpu: Cpu, letter: str) -> Factors:
    """Replace a matrix by its LU form. Each diagonal element's mark is the row that its own was exchanged with."""
    matrix = cpu.state.matrices[letter]
    diagonal = slice(None, None, matrix.columns + 1)
    if is_factored(matrix):
        return Factors(_rows(matrix), [min(mark, matrix.rows - 1) for mark in matrix.marks[diagonal]])
    factors = linear.factor(_rows(matrix), _keeper(cpu))
    cpu.clock.spend("matrix factor element", matrix.rows**2)
    cpu.clock.spend("matrix factor term", matrix.rows**3)
    factored = _of_rows(factors.rows)
    marks = list(factored.marks)
    marks[diagonal] = factors.swaps
    cpu.state.matrices[letter] = factored._replace(marks=tuple(marks))
    return factors


def _factor_into_result(cpu: Cpu) -> Factors:
    x = _matrix(cpu, cpu.state.x)
    _fits(x.rows == x.columns)
    assign(cpu, cpu.state.result, x)
    return _factor_in_place(cpu, cpu.state.result)


def _determinant(cpu: Cpu) -> None:
    cpu.replace_x(_keeper(cpu)(linear.determinant(_factor_into_result(cpu))))


def _invert_into_result(cpu: Cpu) -> Matrix:
    inverse = _of_rows(linear.inverse(_factor_into_result(cpu), _keeper(cpu)))
    cpu.clock.spend("matrix inverse element", inverse.rows**2)
    cpu.clock.spend("matrix inverse term", inverse.rows**3)
    assign(cpu, cpu.state.result, inverse)
    return inverse


def _invert(cpu: Cpu) -> None:
    _invert_into_result(cpu)
    cpu.replace_x(_result(cpu))


def _divide(cpu: Cpu) -> None:
    state = cpu.state
    if state.x not in LETTERS:
        require(state.x)  # even if there are no elements to divide
        _each_element("/")(cpu)
    elif state.y in LETTERS:
        _solve_system(cpu)
    else:
        times, y = cpu.family.functions["*"], cpu.number(state.y)
        rows, columns, elements, _ = _invert_into_result(cpu)
        _fill_result(cpu, rows, columns, (times(y, element) for element in elements))
        cpu.drop(_result(cpu))


def _solve_system(cpu: Cpu) -> None:
    """Divide one matrix by another. The divisor is left as its LU form [division-leaves-lu]."""
    state = cpu.state
    y, x = _matrix(cpu, state.y), _matrix(cpu, state.x)
    _fits(x.rows == x.columns == y.rows and state.x != _result(cpu))
    assign(cpu, state.result, y)
    state.y = state.x  # which shows if the divisor is [0]
    factors = _factor_in_place(cpu, letter_of(state.x))
    solutions = [linear.solve(factors, column, _keeper(cpu)) for column in _columns(y)]
    cpu.clock.spend("matrix solution element", len(y.elements))
    cpu.clock.spend("matrix solution term", len(y.elements) * x.rows)
    assign(cpu, state.result, _of_rows(linear.transpose(solutions)))
    cpu.drop(_result(cpu))


# In place, leaving the stack and LASTx alone


def _rearranging(rearrange: Callable[[Grid], Vectors], growth: int = 1) -> Operation:
    def operate(cpu: Cpu) -> None:
        letter = letter_of(cpu.state.x)
        rows = _rows(cpu.state.matrices[letter])
        make_room(cpu, letter, growth * sum(map(len, rows)))
        assign(cpu, letter, _of_rows(rows))  # the marks go even if the rest fails
        assign(cpu, letter, _of_rows(rearrange(rows)))

    return operate


def _negated(rows: Grid) -> Grid:
    return [[*map(neg, row)] for row in rows]


def _halves(rows: Grid) -> tuple[Grid, Grid]:
    _fits(len(rows) % 2 == 0)
    return rows[: len(rows) // 2], rows[len(rows) // 2 :]


def _partitioned(rows: Grid) -> Grid:
    """Columns of alternating real and imaginary parts become [Re; Im]."""
    _fits(not any(len(row) % 2 for row in rows))
    return [row[::2] for row in rows] + [row[1::2] for row in rows]


def _interleaved(rows: Grid) -> Grid:
    return [[*chain(*zip(re, im, strict=True))] for re, im in zip(*_halves(rows), strict=True)]


def _widened(rows: Grid) -> Grid:
    """[Re; Im] becomes [Re -Im; Im Re]."""
    re, im = _halves(rows)
    return [left + right for left, right in zip(rows, _negated(im) + re, strict=True)]


def _narrowed(rows: Grid) -> Grid:
    return linear.transpose(_halves(linear.transpose(rows))[0])


_OPERATIONS: Mapping[str, Operation] = {
    "+": _each_element("+"),
    "-": _each_element("-"),
    "*": _multiply,
    "/": _divide,
    "1/X": _invert,
    "CHS": _rearranging(_negated),
    "PYX": _rearranging(_partitioned),
    "CYX": _rearranging(_interleaved),
    "MATRIX 2": _rearranging(_widened, growth=2),
    "MATRIX 3": _rearranging(_narrowed),
    "MATRIX 4": _rearranging(linear.transpose),
    "MATRIX 5": lambda cpu: _product(cpu, _columns),
    "MATRIX 6": _residual,
    "MATRIX 7": _norm(lambda matrix: linear.row_norm(_rows(matrix))),
    "MATRIX 8": _norm(lambda matrix: linear.frobenius_norm(matrix.elements)),
    "MATRIX 9": _determinant,
}
