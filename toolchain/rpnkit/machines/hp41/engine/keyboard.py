"""The keys that are no instructions, typing into ALPHA, and what the display shows meanwhile."""

from rpnkit.engine.shapes import operand_of
from rpnkit.engine.state import Failure
from rpnkit.machines.hp41 import table
from rpnkit.machines.hp41.engine import ports, words
from rpnkit.machines.hp41.engine.processor import Cpu, handles
from rpnkit.machines.hp41.flags import (
    ALPHA_MODE,
    AUDIO,
    PRINTER_ENABLED,
    PRINTER_PRESENT,
    RUN_AT_SWITCH_ON,
    TEXT_ENTERED,
    USER_MODE,
)
from rpnkit.machines.hp41.table import HP41_OPS
from rpnkit.numeric.display import group_thousands
from rpnkit.numeric.entry import Entry
from rpnkit.numeric.words import DIGITS
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Instruction, Operand
from rpnkit.target.behaviour import Fault

_CURSOR = "_"
_CALLED_BY_NAME = HP41_OPS.select("PACK", "SST", "BST") | {"ON": OPS["NOP"]}  # this ON keeps it from switching off
_CLEARED_AT_SWITCH_ON = {*range(RUN_AT_SWITCH_ON, AUDIO), *range(44, 56)}

# The label keys are the top two rows, and the first row shifted. Each has its keycode, and its own function.
_KEYCODES = (*range(11, 16), *range(21, 26), *range(-11, -16, -1))
_OWN_FUNCTIONS = "S+ 1/X SQRT LOG LN X<>Y RDN SIN COS TAN S- Y^X X^2 10^X E^X"


def meaning(cpu: Cpu, key: Instruction) -> Instruction:
    """What a label key stands for just now, or the function that XEQ finds by name if no label has it."""
    if key.op.name == "label key" and ALPHA_MODE not in cpu.state.flags:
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
    if USER_MODE in cpu.state.flags:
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
    if key.op.name in ("text", "append") or (key.op.name == "label key" and ALPHA_MODE in cpu.state.flags):
        return str(operand_of(key).value)
    is_digit = key.op.shape is Shape.DIGIT and key.op.name != "EEX"
    return key.op.name if is_digit and ALPHA_MODE in cpu.state.flags else None


def types(cpu: Cpu, key: Instruction) -> bool:
    """Carry out a key that types into ALPHA, or say that it does not."""
    if (text := typed_by(cpu, key)) is not None:
        _type_text(cpu, text, appending=key.op.name == "append")
    elif key.op.name == "BSP" and ALPHA_MODE in cpu.state.flags:
        _rub_out(cpu)
    else:
        return False
    return True


def _type_text(cpu: Cpu, text: str, appending: bool) -> None:
    state = cpu.state
    if text and not (appending or state.typing):
        cpu.alpha = ""
    cpu.append(text)
    if (text or appending) and not state.typing:
        state.flags.add(TEXT_ENTERED)
    state.entry, state.message, state.failed = None, None, False
    state.typing = ALPHA_MODE in state.flags


def _rub_out(cpu: Cpu) -> None:
    """The back arrow in ALPHA mode."""
    state = cpu.state
    before = cpu.alpha
    cpu.alpha = before[:-1] if state.typing else ""
    state.typing, state.message, state.failed = state.typing and bool(before), None, False


def keep_point(cpu: Cpu) -> None:
    """Before EEX, turn a mantissa of zeros and a point into "1." [display/0336]."""
    entry = cpu.state.entry
    if entry and entry.exponent is None and entry.mantissa.strip("0") == ".":
        cpu.state.entry = Entry("1.")


@handles("ALPHA")
def toggle_alpha(cpu: Cpu) -> None:
    cpu.state.flags ^= {ALPHA_MODE}


@handles("ON")
def toggle_power(cpu: Cpu) -> None:
    state = cpu.state
    state.off, state.programming = not state.off, False
    if not state.off:
        runs = RUN_AT_SWITCH_ON in state.flags
        state.flags -= _CLEARED_AT_SWITCH_ON
        state.flags |= {AUDIO, *(PRINTER_ENABLED, PRINTER_PRESENT) * cpu.has_printer}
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


def entry_display(cpu: Cpu, entry: Entry) -> str:
    """The display of a number that is being keyed, with a cursor while another digit fits."""
    style = cpu.style
    whole, point, fraction = (entry.mantissa or "1").partition(".")
    if entry.exponent is None:
        tail = _CURSOR * (len(whole + fraction) < DIGITS)
    else:
        fraction = fraction[: style.mantissa_places - len(whole)]
        gap = " " * (style.mantissa_places - len(whole + fraction))
        tail = gap + ("-" if entry.exponent_negative else " ") + (entry.exponent + _CURSOR)[:2]
    mantissa = (group_thousands(whole) if style.grouping else whole) + point + fraction
    if style.radix_comma:
        mantissa = mantissa.translate(str.maketrans(".,", ",."))
    return "-" * entry.negative + mantissa + tail
