"""Learn mode, in which keys go into memory as steps."""

from rpnkit.machines.ti59.engine.core import Core


def toggle(core: Core) -> None:
    state = core.state
    state.learning = not state.learning and state.counter < len(core.steps.codes)
    state.counter = min(state.counter, len(core.steps.codes) - 1)
    state.just_passed = state.error = state.sign_turned = False
    if not state.learning and not state.entry:
        state.check_display()


def edit(core: Core, command: str) -> None:
    state, codes = core.state, core.steps.codes
    at = state.counter
    if command == "SST":
        _advance(core, 1)
    elif command == "BST":
        state.counter = max(at - 1, 0)
    elif command == "INS":
        core.store_steps(codes[:at] + b"\0" + codes[at:-1])
    else:
        core.store_steps(codes[:at] + codes[at + 1 :] + b"\0")


def write(core: Core, steps: bytes) -> None:
    """Store steps at the counter, over what is there."""
    codes, at = core.steps.codes, core.state.counter
    core.store_steps((codes[:at] + steps + codes[at + len(steps) :])[: len(codes)])
    _advance(core, len(steps))


def _advance(core: Core, count: int) -> None:
    state, last = core.state, len(core.steps.codes) - 1
    if state.counter + count > last:
        toggle(core)
    state.counter = min(state.counter + count, last)
