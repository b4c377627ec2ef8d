"""Programs to and from extended memory. These are the only lines that change program memory."""

from collections.abc import Sequence

from rpnkit.engine.state import Failure
from rpnkit.machines.hp41.engine import files, free_bytes, ports, words
from rpnkit.machines.hp41.engine.processor import Cpu, handles
from rpnkit.machines.hp41.engine.state import MemoryFile
from rpnkit.numeric.words import WORD_BYTES
from rpnkit.program import Instruction


@handles("SAVEP")
def save_program(cpu: Cpu) -> None:
    """SAVEP: copy a program to a file. ALPHA is "LABEL", "LABEL,FILE", or ",FILE" for the current program."""
    code, name = free_bytes.with_nulls(cpu, _program_in_alpha(cpu)), files.file_name(cpu.alpha.split(",", 1)[-1])
    size = len(code) // WORD_BYTES + 1  # a checksum follows
    if (old := files.find(cpu, name)) and old.kind == files.PROGRAM:
        if size - old.size > files.room(cpu) + files.HEADER:
            raise Failure("NO ROOM")
        cpu.state.files.remove(old)
    files.add(cpu, MemoryFile(name, files.PROGRAM, size, code=code))


@handles("GETP")
def get_program(cpu: Cpu) -> None:
    """GETP: load a program in place of the last one in memory."""
    _replace_after(cpu, cpu.main.lines[1 : cpu.main.programs[-1].start], _read(cpu))


@handles("GETSUB")
def get_subroutine(cpu: Cpu) -> None:
    """GETSUB: load a program after the last one in memory."""
    _replace_after(cpu, cpu.closed_programs, _read(cpu))


@handles("PCLPS")
def clear_programs(cpu: Cpu) -> None:
    """PCLPS: delete the program that ALPHA names, and all after it."""
    first = _program_in_alpha(cpu).start
    cpu.state.running &= bool(cpu.state.module) or cpu.state.pc < first
    _replace_after(cpu, cpu.main.lines[1:first], [])


def _program_in_alpha(cpu: Cpu) -> range:
    module, line = ports.label_or_present_line(cpu, words.name_in(cpu.alpha), files.BAD_NAME)
    if module:
        raise Failure("ROM")
    return cpu.main.program_at(line)


def _read(cpu: Cpu) -> Sequence[Instruction]:
    """The lines of the program file that ALPHA names, without its END."""
    return cpu.machine.code.decode(files.named(cpu, files.PROGRAM, required=True).code)[:-1]


def _replace_after(cpu: Cpu, kept: Sequence[Instruction], lines: Sequence[Instruction]) -> None:
    """Replace all but the first lines of memory. A program counter among the others moves to the first new one."""
    state, first, instructions = cpu.state, len(kept) + 1, (*kept, *lines)
    if not cpu.has_room_for(instructions):
        raise Failure("NO ROOM")
    cpu.lay_out(cpu.program._replace(instructions=instructions))
    cpu.turn_to(state.module)
    state.nulls = []
    places = zip(state.returns, cpu.far_returns, strict=True)
    state.returns[:] = [pending for pending, place in places if place.module or place.caller < first]
    if not state.module:
        state.pc = min(state.pc, first)
