"""The keys that are no instructions, typing into ALPHA, and what the display shows meanwhile."""

from rpnkit.engine.shapes import operand_of
from rpnkit.engine.state import Failure
from rpnkit.machines.hp41 import flags, table
from rpnkit.machines.hp41.engine import ports, words
from rpnkit.machines.hp41.engine.processor import Cpu, handles
from rpnkit.machines.hp41.table import HP41_OPS
from rpnkit.numeric.display import SWAP_MARKS
from rpnkit.numeric.entry import Entry
from rpnkit.numeric.words import DIGITS
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Instruction, Operand
from rpnkit.target.behaviour import Fault

_CURSOR = "_"
_CALLED_BY_NAME = HP41_OPS.select("PACK", "SST", "BST") | {"ON": OPS["NOP"]}  # this ON keeps it from switching off
_CLEARED_AT_SWITCH_ON = {*range(flags.RUN_AT_SWITCH_ON, flags.AUDIO), *range(44, 56)}

# The label keys are the top two rows, and the first row shifted. Each has its keycode, and its own function.
_KEYCODES = (*range(11, 16), *range(21, 26), *range(-11, -16, -1))
_OWN_FUNCTIONS = "S+ 1/X SQRT LOG LN X<>Y RDN SIN COS TAN S- Y^X X^2 10^X E^X"


def meaning(cpu: Cpu, key: Instruction) -> Instruction:
    """What a label key stands for just now, or the function that XEQ finds by name if no label has it."""
    if key.op.name == "label key" and flags.ALPHA_MODE not in cpu.state.flags:
        key = _meaning_of_label_key(cpu, operand_of(key))
    called = key.operand if key.op.shape is Shape.CALL else None
    if not called or called.kind is not Kind.GLOBAL:
        return key
    if isinstance(found := ports.look_up(cpu, str(called.value)), ports.PluggedEntry):
        return ports.keyed(cpu, found) if found.module else key
    if op := _CALLED_BY_NAME.get(str(called.value)):
        return Instruction(op)
    return Instruction(found.op) if found and ports.is_present(cpu, found) and not found.op.operand else key


def _meaning_of_label_key(cpu: Cpu, label: Operand) -> Instruction:
    """In USER mode, what is assigned to the key comes first, and then the current program's local label."""
    index = cpu.machine.label_keys.index(str(label.value))
    if flags.USER_MODE in cpu.state.flags:
        if name := assigned_to(cpu, _KEYCODES[index]):
            return Instruction(OPS["GSB"], Operand(Kind.GLOBAL, name))
        program = cpu.memory.program_at(cpu.state.pc)
        if not cpu.state.programming and any(line in program for line in cpu.memory.labels.get(label, ())):
            return Instruction(OPS["GSB"], label)
    mnemonic = _OWN_FUNCTIONS.split()[index]
    return Instruction(next(function.op for function in table.FUNCTIONS if function.mnemonic == mnemonic))


def assigned_to(cpu: Cpu, keycode: int) -> str:
    """The name of what the key runs in USER mode, if anything."""
    labels = (line for line in reversed(cpu.main.lines) if line.op.assigned_key == table.key_byte(keycode))
    return cpu.state.assignments.get(keycode, next((str(operand_of(label).value) for label in labels), ""))


def typed_by(cpu: Cpu, key: Instruction) -> str | None:
    """The characters that a key puts into ALPHA, if it does."""
    if key.op.name in ("text", "append") or (key.op.name == "label key" and flags.ALPHA_MODE in cpu.state.flags):
        return str(operand_of(key).value)
    is_digit = key.op.shape is Shape.DIGIT and key.op.name != "EEX"
    return key.op.name if is_digit and flags.ALPHA_MODE in cpu.state.flags else None


def types_into_alpha(cpu: Cpu, key: Instruction) -> bool:
    """Carry out a key that types a text or rubs one out, or say that it does neither."""
    state, appending = cpu.state, key.op.name == "append"
    if (text := typed_by(cpu, key)) is not None:
        if (text or appending) and not state.typing:
            state.flags.add(flags.TEXT_ENTERED)
        if text and not (appending or state.typing):
            cpu.alpha = ""
        cpu.append(text)
        state.entry, state.typing = None, flags.ALPHA_MODE in state.flags
    elif key.op.name == "BSP" and flags.ALPHA_MODE in state.flags:
        state.typing &= bool(cpu.alpha)
        cpu.alpha = cpu.alpha[:-1] if state.typing else ""
    else:
        return False
    state.message, state.failed = None, False
    return True


def keep_point(cpu: Cpu) -> None:
    """Before EEX, turn a mantissa of zeros and a point into "1." [display/0336]."""
    entry = cpu.state.entry
    if entry and entry.exponent is None and entry.mantissa.strip("0") == ".":
        cpu.state.entry = Entry("1.")


@handles("ALPHA")
def toggle_alpha(cpu: Cpu) -> None:
    cpu.state.flags ^= {flags.ALPHA_MODE}


@handles("ON")
def toggle_power(cpu: Cpu) -> None:
    state = cpu.state
    state.off, state.programming = not state.off, False
    if not state.off:
        runs = flags.RUN_AT_SWITCH_ON in state.flags
        state.flags -= _CLEARED_AT_SWITCH_ON
        state.flags |= {flags.AUDIO, *(flags.PRINTER_ENABLED, flags.PRINTER_PRESENT) * cpu.has_printer}
        if runs:
            cpu.resume()


def assign(cpu: Cpu, name: str, keycode: int) -> None:
    """An empty name gives the key its own function back."""
    found = ports.look_up(cpu, name)
    is_there = ports.is_present(cpu, found) if isinstance(found, table.Function) else found
    if name and name not in table.UNPROGRAMMABLE and not is_there:
        raise Failure(Fault.NO_LABEL)
    cpu.state.assignments[keycode] = name


@handles("ASN")
def assign_key(cpu: Cpu, operand: Operand) -> None:
    name, _, keycode = str(operand.value).rpartition(" ")
    assign(cpu, name, int(keycode))


@handles("go to line")
def go_to_line(cpu: Cpu, operand: Operand) -> None:
    cpu.go_to(cpu.find(operand), top=operand.value == 0)


@handles("BST")
def back_step(cpu: Cpu) -> None:
    program, line = cpu.memory.program_at(cpu.state.pc), cpu.state.pc - 1
    cpu.go_to(line if line in program else program[-1])


def alpha_display(cpu: Cpu) -> str:
    if not cpu.state.typing:
        return words.drawn(cpu.alpha)
    return "".join(words.cells(cpu.alpha)[1 - words.CELLS :]) + _CURSOR


def has_room(entry: Entry) -> bool:
    """Whether another digit fits, for which the display shows a cursor."""
    return len(entry.mantissa.replace(".", "")) < DIGITS if entry.exponent is None else len(entry.exponent) < 2


def entry_display(cpu: Cpu, entry: Entry) -> str:
    """An exponent shows only the digits that have been keyed."""
    text = entry.text(cpu.behaviour.entry._replace(grouping=cpu.style.grouping)).lstrip()
    text = (text if entry.exponent is None else text[:-2] + entry.exponent) + _CURSOR * has_room(entry)
    return text.translate(SWAP_MARKS) if cpu.style.radix_comma else text
