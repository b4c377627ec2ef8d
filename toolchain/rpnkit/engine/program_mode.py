"""Program mode of an RPN machine: keys become lines, and a few keys edit them.

`ProgramMemory` says how memory takes a line, and `Behaviour.program_mode` has the rest of what differs.
"""

from rpnkit.engine.shapes import Cpu, Handlers, nothing
from rpnkit.engine.state import Failure
from rpnkit.ops import OPS
from rpnkit.program import Instruction, Program
from rpnkit.target.behaviour import Fault, WhenFull


def switch_mode(cpu: Cpu, key: Instruction) -> None:
    """The P/R key, or a switch that is slid to one side."""
    state = cpu.state
    was, state.programming = state.programming, _SIDES.get(key.op.name, not state.programming)
    if was and not state.programming and cpu.behaviour.program_mode.leaving_rewinds:
        cpu.rewind()


def takes(cpu: Cpu, key: Instruction) -> bool:
    """Carry out a key that edits or makes a line. Returns False for one that is to do what it does in run mode."""
    if edit := _EDITS.get(key.op.name):
        edit(cpu, key)
    elif line := _line_for(cpu, key):
        _insert(cpu, line)
    else:
        return key.op.name in cpu.behaviour.program_mode.ignores
    return True


def display(cpu: Cpu) -> str:
    """The present line's number, and its keycodes flush right."""
    line, rules = cpu.state.pc % _line_count(cpu), cpu.behaviour.program_mode
    head = rules.line_number.format(line)
    keycodes = cpu.machine.code.rows(cpu.lines[line])[0].keycodes if line else ""
    if keycodes.startswith("u"):  # keyed in USER mode
        head, keycodes = head[:-1] + "u", keycodes[1:]
    marks = keycodes.count(",") + keycodes.count(".")  # they take no place
    return head + keycodes.rjust(cpu.behaviour.entry.width - len(head) + marks)


def _line_count(cpu: Cpu) -> int:
    """Line 0 and those that can hold an instruction."""
    return len(cpu.lines) - bool(cpu.behaviour.closing_line)


def _line_for(cpu: Cpu, key: Instruction) -> Instruction | None:
    code, op = cpu.machine.code, key.op
    if op.name == "label key":
        return Instruction(OPS["GSB"], key.operand)
    if op.notation and not code.has(key):  # SCI 9 is stored as SCI 7
        return code.parse(f"{op.name} 7")
    return key if code.has(key) or op.name == "raw" else None


def _insert(cpu: Cpu, line: Instruction) -> None:
    state, when_full = cpu.state, cpu.behaviour.program_mode.when_full
    at = state.pc % _line_count(cpu)
    if edited := cpu.memory.insert(at, line):
        cpu.edit(cpu.program._replace(instructions=edited.instructions))
        state.pc = at + 1
        return
    if WhenFull.REWINDS in when_full:
        cpu.rewind()
    if WhenFull.FAILS in when_full:
        raise Failure(Fault.NO_LABEL)


def _delete(cpu: Cpu, key: Instruction) -> None:
    state = cpu.state
    if state.pc:
        cpu.edit(cpu.program._replace(instructions=cpu.memory.delete(state.pc).instructions))
        state.pc -= 1


def _clear(cpu: Cpu, key: Instruction) -> None:
    state, behaviour = cpu.state, cpu.behaviour
    cpu.edit(Program(cpu.machine.name, ()))
    state.returns.clear()
    state.lift |= behaviour.program_mode.clearing_enables_lift
    if behaviour.program_mode.clearing_resets_modes:
        state.notation, state.digits, state.angle = "FIX", behaviour.digits, "DEG"
        state.flags.clear()
    cpu.rewind()


def _next_line(cpu: Cpu, key: Instruction) -> None:
    cpu.state.pc = cpu.following[cpu.state.pc % _line_count(cpu)] % _line_count(cpu)


_SIDES = OPS.keyed({"program mode": True, "run mode": False})
_EDITS = OPS.keyed({"SST": _next_line, "BSP": _delete, "delete line": _delete, "CLPRGM": _clear})

OPERATIONS: Handlers = {**dict.fromkeys(("switch mode", *_SIDES), switch_mode), "delete line": nothing}
