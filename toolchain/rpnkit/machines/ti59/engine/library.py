"""The PGM key, and the calls, jumps and returns of a library's programs.

The library has a pointer of its own, so main memory's counter rests while one of its programs runs.
"""

from rpnkit.diagnostics import Error, failure
from rpnkit.machines.ti59.engine.core import Core
from rpnkit.machines.ti59.engine.decoding import Argument, Stroke
from rpnkit.machines.ti59.engine.state import LibraryReturn
from rpnkit.machines.ti59.library import is_protected

POINTER = Argument(0)  # address 000 stands for the library's pointer


def choose(core: Core, stroke: Stroke) -> None:
    """PGM: the keyboard selects a program; a step chooses one for the next instruction alone."""
    state, number = core.state, core.number(stroke.arguments[0])
    if number is None:
        return
    if number > (len(core.library.extents) if core.library else 0):
        _refuse(core, number)
    elif core.in_program:
        state.prefix = number
    else:
        state.selected = number


def _refuse(core: Core, number: int) -> None:
    if core.state.module_program:
        core.state.module_pointer = None
    core.fail_and_stop()
    if core.library:
        return
    message = f"PGM {number:02} calls program {number:02} of a library, and none is plugged in"
    fix = "plug the library's file in with --module FILE"
    if core.in_program:
        raise failure(message, fix=fix)
    core.warn(f"{message}; {fix}")


def jump(core: Core, program: int, target: Argument) -> bool:
    """Go to the target in that program, and say whether it exists. If not, all returns are forgotten."""
    state, library = core.state, core.library
    assert library
    extent = library.extents[program - 1]
    if target.is_label:
        step = library.steps[program - 1].labels.get(target.value)
    elif (step := core.number(target)) is None:
        return False
    if step is None or (step >= len(extent) and not target.is_label):
        state.entry = None  # a number that was being keyed is lost
        state.returns.clear()
        state.error, state.running, state.module_program, state.module_pointer = True, False, 0, None
        return False
    if step:
        state.module_pointer = extent.start + step
    elif state.module_pointer is None:
        raise unknown(core, "go on in the library before a step of it has run, or after an error has stopped it")
    state.module_program = program
    return True


def present_place(core: Core, program: int) -> int | LibraryReturn:
    """Where a call of that program is to come back to. For a key, that is on the step that last stopped."""
    state = core.state
    if not core.in_program:
        return LibraryReturn(0, state.counter - state.just_passed)
    if program and not state.running:  # SST runs a library's routine whole, and then stops
        return LibraryReturn(0, state.counter)
    if core.library and state.module_program and (address := state.module_pointer):
        return LibraryReturn(core.library.number_at(address), address)  # it may have run on into the next program
    return state.counter


def unknown(core: Core, what: str) -> Error:
    """Stop where the real machine's behaviour is not known, and give the error to raise."""
    core.state.running, core.state.module_program = False, 0
    return failure(f"rpnkit cannot {what}", fix="it needs the real calculator")


def download(core: Core) -> None:
    """OP 09: copy the selected program to main memory."""
    state, library = core.state, core.library
    if not library:
        return
    steps = library.steps[state.selected - 1].codes if state.selected and state.prefix is None else b""
    if not steps or is_protected(library.module.code) or len(steps) > len(core.steps.codes):
        state.error = True
    else:
        core.store_steps(steps)
        state.counter, state.just_passed = 0, False
