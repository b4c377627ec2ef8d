"""The keys that store and recall: data registers, t, and the HIR registers behind the pending operations."""

from rpnkit.machines.ti59.engine.core import Core
from rpnkit.machines.ti59.engine.decoding import Stroke
from rpnkit.machines.ti59.engine.pending import overwrite_operand
from rpnkit.machines.ti59.engine.state import FLAGS, HIR_REGISTERS
from rpnkit.machines.ti59.memory import WORDS
from rpnkit.numeric.ti59.arithmetic import add, divide, multiply, subtract
from rpnkit.numeric.ti59.number import ZERO, Number, Operation, pack, unpack

ARITHMETIC = {"SUM": add, "INV SUM": subtract, "PRD": multiply, "INV PRD": divide}

_HIR_STORE, _HIR_RECALL = 0, 1
# The first digit after HIR -> what it does, and after INV.
_HIR_ARITHMETIC = {3: (add, subtract), 4: (multiply, divide), 5: (subtract, subtract)} | dict.fromkeys(
    (6, 7, 8, 9), (divide, divide)
)


def store(core: Core, stroke: Stroke) -> None:
    if at := core.register(stroke.arguments[0]):
        core.state.memory[at] = pack(core.state.x)


def recall(core: Core, stroke: Stroke) -> None:
    if at := core.register(stroke.arguments[0]):
        core.state.x = unpack(core.state.memory[at])


def exchange(core: Core, stroke: Stroke) -> None:
    state = core.state
    if at := core.register(stroke.arguments[0]):
        state.x, state.memory[at] = unpack(state.memory[at]), pack(state.x)


def store_arithmetic(core: Core, stroke: Stroke) -> None:
    change(core, core.register(stroke.arguments[0]), ARITHMETIC[stroke.title], core.state.x)


def change(core: Core, at: int | None, operation: Operation, by: Number) -> None:
    if at:
        state = core.state
        state.memory[at] = pack(operation(state, unpack(state.memory[at]), by))


def exchange_t(core: Core, _: Stroke) -> None:
    state = core.state
    state.x, state.t = state.t, state.x


def clear_registers(core: Core, _: Stroke) -> None:
    state = core.state
    state.memory[WORDS - state.registers :] = [0] * state.registers


def clear_program(core: Core, _: Stroke) -> None:
    """CP: clear t, and from the keyboard also the program, the flags and the returns."""
    state = core.state
    state.t = ZERO
    if not core.in_program:
        core.store_steps(bytes(len(core.steps.codes)))
        state.counter, state.just_passed, state.returns, state.flags = 0, False, [], [False] * FLAGS
        state.module_program = 0


def hir(core: Core, stroke: Stroke) -> None:
    state = core.state
    action, number = divmod(stroke.arguments[0].value, 10)
    if not 1 <= number <= HIR_REGISTERS:
        return
    if action == _HIR_STORE:
        overwrite_operand(state, number - 1, state.x)
    elif action == _HIR_RECALL:
        state.x = unpack(state.hir[number - 1])
    elif action in _HIR_ARITHMETIC:
        if not state.reading().exponent:  # ti59/hir/small-operand-loses-exponent-sign
            state.x = state.x[0], abs(state.x[1])
        operation = _HIR_ARITHMETIC[action][stroke.inverse]
        overwrite_operand(state, number - 1, operation(state, unpack(state.hir[number - 1]), state.x))
