"""Jumps, calls and tests. From the keyboard a jump only sets the counter, while a call starts the program."""

from rpnkit.engine.clock import Costs
from rpnkit.machines.ti59.engine import library
from rpnkit.machines.ti59.engine.core import Core
from rpnkit.machines.ti59.engine.decoding import Argument, Stroke
from rpnkit.machines.ti59.engine.state import FLAGS, LibraryReturn
from rpnkit.numeric.ti59.arithmetic import add, at_least, negate
from rpnkit.numeric.ti59.number import ONE, ZERO, Number, Status, pack, unpack

RETURN_DEPTH = 6

_MINUS_ONE = negate(ONE)


def _jump(core: Core, target: Argument) -> bool:
    """Go to the target, and say whether it exists.

    A target that does not exist stops the program on the jump's last step.
    """
    if core.state.module_program and core.in_program:
        return library.jump(core, core.state.module_program, target)
    core.state.module_program = 0
    if target.is_label:
        address = core.steps.labels.get(target.value)
    elif (address := core.number(target) if target.indirect else target.value) is None:
        return False
    if address is None or (address >= len(core.steps.codes) and not target.is_label):
        core.state.counter -= core.in_program or core.state.just_passed
        core.fail_and_stop()
        return False
    core.state.counter, core.state.just_passed = address, False
    core.clock.cycles += jump_cycles(core.clock.costs, target, address)
    return True


def jump_cycles(costs: Costs, target: Argument, address: int) -> int:
    """A label is sought from step 000, every time."""
    return costs["jump to label"] + costs["search step"] * address if target.is_label else costs["jump to address"]


def go_to(core: Core, stroke: Stroke) -> None:
    _jump(core, stroke.target)


def call_or_return(core: Core, stroke: Stroke) -> None:
    """SBR, a user key, or RTN, which is INV SBR."""
    state = core.state
    if not stroke.is_return:
        _call(core, stroke.target)
    elif state.returns:
        _take_return(core)
    else:
        state.running, state.module_program = False, 0


def _call(core: Core, target: Argument) -> None:
    state = core.state
    chosen = state.module_program if core.in_program else state.selected
    program = chosen if state.prefix is None else state.prefix
    origin, last_step = library.present_place(core, program), state.counter - state.just_passed
    state.module_program = 0
    core.clock.spend("run", not core.in_program)
    if not program and not core.in_program:
        state.returns.clear()
        state.running = _jump(core, target)
    elif library.jump(core, program, target) if program else _jump(core, target):
        state.running |= bool(program)
        if len(state.returns) < RETURN_DEPTH:
            state.returns.append(origin)
    elif state.running and isinstance(origin, LibraryReturn):
        state.module_program = origin.program  # the target's register is missing, which does not stop a program
    elif core.in_program and not state.running and not program:
        state.counter = last_step if isinstance(origin, LibraryReturn) else state.counter
        state.returns += [origin] * (len(state.returns) < RETURN_DEPTH)  # it is noted before the label is sought


def _take_return(core: Core) -> None:
    state = core.state
    pending, state.just_passed = state.returns.pop(), False
    if isinstance(pending, int):
        state.counter, state.module_program = pending, 0
    elif pending.program:
        state.module_program, state.module_pointer = pending
    else:
        state.counter, state.module_program, state.running = pending.address, 0, False


def return_from_formula(core: Core) -> None:
    """The firmware calls a built-in formula as a subroutine.

    With six returns pending that call is not recorded, so its return takes the program's. From the keyboard, it
    comes back to the step that ran last, and R/S then runs that step again.
    """
    state = core.state
    if len(state.returns) == RETURN_DEPTH:
        _take_return(core)
    elif state.just_passed and not core.in_program:
        state.counter -= 1
    state.just_passed = False


def run_or_stop(core: Core, _: Stroke) -> None:
    state = core.state
    if state.prefix or (state.selected and not core.in_program and not state.module_program):
        _call(core, library.POINTER)
        return
    if state.module_program and core.in_program:
        raise library.unknown(core, "run R/S in a library")
    state.running = not core.in_program
    state.awaits_operand &= state.running  # after a stop, the display stands as the operand
    core.clock.spend("run", state.running)


def reset(core: Core, _: Stroke) -> None:
    state = core.state
    state.counter, state.just_passed, state.returns, state.flags = 0, False, [], [False] * FLAGS
    state.selected = state.module_program = 0


def compare(core: Core, stroke: Stroke) -> None:
    state = core.state
    _branch(core, stroke, state.x == state.t if stroke.name == "EQ" else at_least(state.x, state.t))


def if_flag(core: Core, stroke: Stroke) -> None:
    flag = core.number(stroke.arguments[0])
    _branch(core, stroke, None if flag is None else core.state.flags[flag % FLAGS])


def counted_down(status: Status, count: Number) -> Number:
    """One nearer to zero, and no further."""
    return add(status, count, _MINUS_ONE if count[0] > 0 else ONE) if count[0] and count[1] >= 0 else ZERO


def count_down(core: Core, stroke: Stroke) -> None:
    state = core.state
    if at := core.register(stroke.arguments[0]):
        state.memory[at] = pack(counted_down(state, unpack(state.memory[at])))
    _branch(core, stroke, state.memory[at] != 0 if at else None)


def _branch(core: Core, stroke: Stroke, holds: bool | None) -> None:
    """Jump or not, after a test. If the test could not be made, the steps of its target are run as keys."""
    if holds is None and core.in_program and core.state.module_program and core.state.module_pointer:
        core.state.module_pointer -= stroke.target.size
    elif holds is None:
        core.state.counter -= stroke.target.size * core.in_program
    elif holds != stroke.inverse:
        _jump(core, stroke.target)
