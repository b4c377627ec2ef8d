"""Complex mode: the keys that see both parts of a number."""

from rpnkit.engine.shapes import Handlers
from rpnkit.engine.state import Failure
from rpnkit.machines.hp15c import COMPLEX_FLAG, HP15C_OPS
from rpnkit.machines.hp15c.engine.processor import Hp15cProcessor as Cpu
from rpnkit.machines.hp15c.engine.processor import Imaginary
from rpnkit.numeric.words import ZERO, round10
from rpnkit.ops import Shape
from rpnkit.program import Instruction
from rpnkit.target.behaviour import Fault


def _imaginary(cpu: Cpu) -> Imaginary:
    """The imaginary stack. Complex mode is turned on if it is off."""
    cpu.set_flag(COMPLEX_FLAG, True)
    assert cpu.state.imaginary
    return cpu.state.imaginary


def make_complex(cpu: Cpu, instruction: Instruction) -> None:
    x, im = cpu.number(cpu.state.x), _imaginary(cpu)
    cpu.shuffle("yztt")
    im.x = x


def exchange_parts(cpu: Cpu, instruction: Instruction) -> None:
    x, im = cpu.number(cpu.state.x), _imaginary(cpu)
    cpu.state.x, im.x = im.x, x


def view_imaginary(cpu: Cpu, instruction: Instruction) -> None:
    if not cpu.state.imaginary:
        raise Failure(Fault.NO_REGISTER)
    cpu.show(cpu.format(cpu.state.imaginary.x))


def recall_last(cpu: Cpu, instruction: Instruction) -> None:
    im = _imaginary(cpu)
    cpu.push(cpu.state.last)
    im.x = im.last


def calculate(cpu: Cpu, instruction: Instruction) -> None:
    from rpnkit.machines.hp15c.complexes import FUNCTIONS, Complex

    state, op, im = cpu.state, instruction.op, _imaginary(cpu)
    function, z = FUNCTIONS[op.name], Complex(cpu.number(state.x), im.x)
    cpu.clock.cycles += cpu.clock.costs.of(f"complex {op.name}", "" if z.re and z.im else "on an axis")
    if op.shape is Shape.BINARY:
        result, move = function(Complex(cpu.number(state.y), im.y), z), cpu.drop
    else:
        result, move = function(z, state.angle) if op.shape is Shape.CONVERSION else function(z), cpu.replace_x
    move(cpu.fit(round10(result.re)))
    im.x = cpu.fit(round10(result.im))


def compare_whole(cpu: Cpu, instruction: Instruction) -> None:
    """The tests for equality take in imaginary parts and descriptors. The others see only real numbers."""
    state, op = cpu.state, instruction.op
    im = state.imaginary or Imaginary()
    equal = (state.x, im.x) == ((state.y, im.y) if op.compares_y else (ZERO, ZERO))
    cpu.decide(equal == (op.relation == "="))


OPERATIONS: Handlers = {"make complex": make_complex, "RE<>IM": exchange_parts, "view imaginary": view_imaginary}

EQUALITY_TESTS: Handlers = dict.fromkeys(("X=0?", "X!=0?", "X=Y?", "X!=Y?"), compare_whole)

_FUNCTIONS = "+ - * / Y^X 1/X X^2 SQRT ABS LN LOG E^X 10^X ->P ->R SIN COS TAN ASIN ACOS ATAN"
_HYPERBOLICS = "SINH COSH TANH ASINH ACOSH ATANH"

# What these keys do instead while the mode is on.
IN_COMPLEX_MODE: Handlers = HP15C_OPS.keyed(
    {
        **dict.fromkeys((*_FUNCTIONS.split(), *_HYPERBOLICS.split()), calculate),
        **EQUALITY_TESTS,
        "LSTX": recall_last,
    }
)
