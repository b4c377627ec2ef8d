"""CAT: a list that goes by in the display like a running program. R/S stops it; SST and BST then step through it."""

from rpnkit.engine.state import Failure
from rpnkit.machines.hp41 import table
from rpnkit.machines.hp41.codec import END, is_global_label
from rpnkit.machines.hp41.engine import editing
from rpnkit.machines.hp41.engine.processor import Cpu, handles
from rpnkit.machines.hp41.engine.state import Catalogue
from rpnkit.machines.hp41.table import HP41_OPS
from rpnkit.machines.hp41.text import TEXT_MARK, glyphs
from rpnkit.ops import Shape
from rpnkit.program import Instruction, Operand

_PROGRAMS, _MODULES, _FILES, _ALARMS, _KEYS = 1, 2, 4, 5, 6  # any other number lists the built-in functions


@handles("CAT")
def begin(cpu: Cpu, operand: Operand) -> None:
    number = cpu.index(operand)
    if number == _PROGRAMS and cpu.state.module:
        cpu.enter(0, 1)
    if number == _FILES:
        cpu.execute(Instruction(HP41_OPS["EMDIR"]))
    elif not _entries(cpu, number):
        raise Failure("CAT EMPTY")
    else:
        cpu.state.catalogue, cpu.state.running = Catalogue(number, -1), True


def move(cpu: Cpu, catalogue: Catalogue, by: int) -> None:
    """Show another entry, or end the catalogue after its last. The program counter follows that of programs."""
    state, entries = cpu.state, _entries(cpu, catalogue.number)
    at = max(catalogue.entry + by, 0)
    if at >= len(entries):
        state.catalogue, state.message, state.running = None, None, False
        return
    (state.message, line), state.catalogue = entries[at], catalogue._replace(entry=at)
    if line:
        cpu.go_to(line)
    if state.running:
        cpu.show(state.message)


def takes(cpu: Cpu, catalogue: Catalogue, key: Instruction) -> bool:
    """Whether a stopped catalogue has a use for the key. Any other key ends it."""
    if key.op.shape is Shape.STOP:
        cpu.state.running = True
    elif key.op.name in ("SST", "BST"):
        move(cpu, catalogue, 1 if key.op.name == "SST" else -1)
    else:
        cpu.state.catalogue = None
        return False
    return True


def _entries(cpu: Cpu, number: int) -> list[tuple[str, int]]:
    """Each as it is shown, with its line if it has one."""
    if number == _PROGRAMS:
        listed = (at for at, line in enumerate(cpu.lines) if line == END or is_global_label(line))
        return [(_program_entry(cpu, at), at) for at in listed]
    if number == _KEYS:
        assigned = sorted(cpu.state.assignments.items(), key=lambda pair: (abs(pair[0]), pair[0] < 0))
        names = [f"{glyphs(name):9}{keycode:3}" for keycode, name in assigned if name]
    elif number == _MODULES:
        names = [function.shown for function in table.FUNCTIONS if function.module.startswith("CX")]
        names += [TEXT_MARK * bool(each.line) + glyphs(each.name) for module in cpu.modules for each in module.entries]
    else:
        built_in = [each.shown for each in table.FUNCTIONS if each.module == table.MAINFRAME and each.op != table.W]
        names = sorted([*built_in, *table.UNPROGRAMMABLE], key=lambda name: name.replace("Σ", "SIG"))
    return [(name, 0) for name in names if number != _ALARMS]


def _program_entry(cpu: Cpu, at: int) -> str:
    """An END comes with its program's bytes."""
    shown, program = editing.line_display(cpu, at), cpu.memory.program_at(at)
    return f"END{cpu.machine.bytes_in(cpu.lines[program.start : program.stop]):9}" if shown == "END" else shown
