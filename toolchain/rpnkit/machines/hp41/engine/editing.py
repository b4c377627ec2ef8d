"""The HP-41's program mode, and the functions that rearrange program memory.

A number or a text is a line from its first key on. That line stays open, and is rewritten, until another key ends it.
"""

import re

from rpnkit.diagnostics import failure
from rpnkit.engine.shapes import operand_of
from rpnkit.engine.state import Failure
from rpnkit.machines.hp41 import codec
from rpnkit.machines.hp41.codec import END, LONGEST_TEXT
from rpnkit.machines.hp41.engine import free_bytes, keyboard, ports, words
from rpnkit.machines.hp41.engine.processor import Cpu, handles
from rpnkit.machines.hp41.engine.rom import rom_of
from rpnkit.machines.hp41.flags import ALPHA_MODE, DECIMAL_POINT
from rpnkit.machines.hp41.text import APPEND, TEXT_MARK
from rpnkit.numeric.entry import Entry
from rpnkit.ops import Kind, Shape
from rpnkit.program import Instruction, Operand, Program
from rpnkit.target.behaviour import Fault
from rpnkit.target.program_memory import ProgramMemory


def press(cpu: Cpu, key: Instruction) -> None:
    """A key that neither edits nor makes a line does what it does in run mode."""
    state, name = cpu.state, key.op.name
    if (text := keyboard.typed_by(cpu, key)) is not None:
        _type(cpu, APPEND * (name == "append" and not state.typing) + text)
    elif key.op.shape is Shape.DIGIT or (name == "CHS" and state.entry):
        _set_number(cpu, (state.entry or Entry()).press(name, cpu.behaviour.entry))
    elif name == "BSP":
        _back_arrow(cpu)
    else:
        state.entry, state.typing = None, False
        if name == "SST":
            cpu.go_to(cpu.following[state.pc] if cpu.line_number else state.pc or 1)
        elif cpu.machine.code.has(key):
            _insert(cpu, key)
        else:
            cpu.execute(key)


def display(cpu: Cpu) -> str:
    state = cpu.state
    if not cpu.line_number:
        return "00" if state.module else f"00 REG {free_bytes.free_registers(cpu):02}"
    shown = line_display(cpu, state.pc)
    if state.pc == len(cpu.lines) - 1:
        return shown
    has_room = keyboard.has_room(state.entry) if state.entry else state.typing and len(_open_text(cpu)) < LONGEST_TEXT
    text = f"{cpu.line_number:02}{' ' * (not shown.startswith(TEXT_MARK))}{shown}{'_' * has_room}"
    return text[-words.CELLS :] if re.fullmatch(r"[^⊤]* IND \d\d", shown) else text  # other long lines scroll


def line_display(cpu: Cpu, at: int) -> str:
    if at == len(cpu.lines) - 1:
        return f".END. REG {free_bytes.free_registers(cpu):02}"
    line = cpu.lines[at]
    shown = re.sub(r"(?<=[.,:])(?=[.,:])", " ", cpu.machine.code.rows(line)[0].keycodes)  # one mark to a cell
    return shown.replace(".", ",") if line.op.shape is Shape.NUMBER and DECIMAL_POINT not in cpu.state.flags else shown


def _require_main_memory(cpu: Cpu) -> None:
    if cpu.state.module:
        raise Failure("ROM")


def _insert(cpu: Cpu, line: Instruction, replaces: bool = False) -> None:
    """A new line goes after the present one, but before an END."""
    _require_main_memory(cpu)
    present = cpu.state.pc if cpu.line_number else 0
    is_on_end = cpu.lines[present] == END
    at = present if replaces or is_on_end else present + 1 if present else cpu.state.pc or 1
    nulls = free_bytes.with_line(cpu, at, line, replaces, past_nulls=is_on_end)
    if not (edited := (cpu.memory.delete(at) if replaces else cpu.memory).insert(at - 1, line)):
        raise Failure("TRY AGAIN")
    _hold(cpu, edited, nulls)
    cpu.go_to(at + (line == END), top=line == END)


def _delete(cpu: Cpu, lines: range) -> None:
    """The line before them becomes the present one."""
    _require_main_memory(cpu)
    is_first = lines.start == cpu.memory.program_at(lines.start).start
    _hold(cpu, cpu.memory.delete(*lines), free_bytes.without_lines(cpu, lines))
    cpu.go_to(lines.start - (not is_first), top=is_first)


def _hold(cpu: Cpu, memory: ProgramMemory, nulls: list[int]) -> None:
    """A label that goes takes its key assignments with it."""
    gone = {
        label.value for label in cpu.memory.labels.keys() - memory.labels.keys() if label and label.kind is Kind.GLOBAL
    }
    cpu.state.assignments = {keycode: name for keycode, name in cpu.state.assignments.items() if name not in gone}
    cpu.edit(cpu.program._replace(instructions=memory.instructions))
    cpu.state.nulls = nulls


def _set_number(cpu: Cpu, entry: Entry) -> None:
    exponent = "" if entry.exponent is None else f"E{'-' * entry.exponent_negative}{entry.exponent}"
    _key_in(cpu, codec.number_line("-" * entry.negative + (entry.mantissa or "1") + exponent), bool(cpu.state.entry))
    cpu.state.entry = entry


def _type(cpu: Cpu, more: str) -> None:
    state = cpu.state
    if len(more) > LONGEST_TEXT:
        raise failure(f"a line holds at most {LONGEST_TEXT} characters", fix='add the rest with >"..."')
    state.entry = None
    _key_in(cpu, codec.text_line((_open_text(cpu) + more)[:LONGEST_TEXT]), state.typing)
    state.typing = ALPHA_MODE in state.flags


def _key_in(cpu: Cpu, line: Instruction, is_open: bool) -> None:
    """An open line that has no room to grow is lost."""
    try:
        _insert(cpu, line, replaces=is_open)
    except Failure:
        if is_open:
            _delete_present_line(cpu)
            free_bytes.pack(cpu)
            cpu.go_to(cpu.state.pc or 1)
        raise


def _open_text(cpu: Cpu) -> str:
    line = cpu.lines[cpu.state.pc]
    return APPEND * (line.op.name == "append") + str(operand_of(line).value) if cpu.state.typing else ""


def _back_arrow(cpu: Cpu) -> None:
    """Take back the last key of an open line, or else delete the present line."""
    state = cpu.state
    if ALPHA_MODE in state.flags:
        state.entry = None
    if entry := state.entry and state.entry.backspace(cpu.behaviour.entry):
        _set_number(cpu, entry)
    elif text := _open_text(cpu)[:-1]:
        _insert(cpu, codec.text_line(text), replaces=True)
    elif cpu.line_number:
        _delete_present_line(cpu)


def _delete_present_line(cpu: Cpu) -> None:
    state, at = cpu.state, cpu.state.pc
    _delete(cpu, range(at, min(at + 1, len(cpu.lines) - 1)))  # .END. stays
    if state.entry and not cpu.line_number:
        cpu.go_to(cpu.memory.program_at(at)[-1])
    state.entry, state.typing = None, False


# Functions that cannot be programmed


@handles("DEL")
def delete_lines(cpu: Cpu, operand: Operand) -> None:
    """DEL: from the present line on, but not the END. It does nothing in run mode."""
    first, count = cpu.state.pc or 1, cpu.index(operand)
    if cpu.state.programming and count:
        _delete(cpu, range(first, min(first + count, cpu.memory.program_at(first)[-1])))


@handles("CLP")
def clear_program(cpu: Cpu, operand: Operand) -> None:
    """CLP: the program that has the label, or the present one if the name is empty."""
    if name := str(operand.value):
        if (line := cpu.main.find(Operand(Kind.GLOBAL, name))) is None:
            raise Failure(Fault.NO_LABEL)
        cpu.enter(0, line)
    program = cpu.memory.program_at(cpu.state.pc)
    _delete(cpu, range(program.start, min(program.stop, len(cpu.lines) - 1)))
    if not cpu.program.instructions:
        cpu.edit(Program(cpu.machine.name, ()))
    free_bytes.pack(cpu)


@handles("COPY")
def copy_program(cpu: Cpu, operand: Operand) -> None:
    """COPY: a module's program, or the present one if the name is empty, becomes the last in main memory."""
    module, line = ports.label_or_present_line(cpu, str(operand.value), Fault.NO_LABEL)
    if not module:
        raise Failure("RAM")
    rom, kept = rom_of(cpu.state.modules[module - 1].code), cpu.closed_programs
    program = rom.program_at(line)
    instructions = (*kept, *rom.lines[program.start : program.stop - 1])
    if not cpu.has_room_for(instructions):
        raise Failure("TRY AGAIN")
    cpu.edit(cpu.program._replace(instructions=instructions))
    free_bytes.pack(cpu)
    cpu.enter(0, len(kept) + 1 + line - program.start)


@handles("PACK")
def pack(cpu: Cpu) -> None:
    free_bytes.pack(cpu)
    cpu.state.returns.clear()


@handles("GTO ..")
def go_to_new_program(cpu: Cpu) -> None:
    """GTO ..: close the last program with an END, unless it is empty, and pack."""
    cpu.enter(0, len(cpu.main.lines) - 1)
    if cpu.line_number > 1:
        _insert(cpu, END)
    cpu.rewind()
    pack(cpu)


@handles("SIZE")
def set_size(cpu: Cpu, operand: Operand) -> None:
    cpu.set_size(cpu.index(operand))
    cpu.state.returns.clear()
    if free_bytes.free_registers(cpu) < 0:
        free_bytes.pack(cpu)
