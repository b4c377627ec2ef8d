"""The extended functions for ALPHA, flags, blocks of registers and keys."""

import re
from decimal import Decimal

from rpnkit.engine.shapes import RELATIONS
from rpnkit.engine.state import STACK, Failure
from rpnkit.machines.hp41 import table
from rpnkit.machines.hp41.engine import keyboard, words
from rpnkit.machines.hp41.engine.processor import Cpu, handles
from rpnkit.machines.hp41.flags import NUMBER_ENTERED, from_bits, to_bits
from rpnkit.numeric.entry import Entry
from rpnkit.numeric.words import WORD_BYTES, ZERO, Value, clamp
from rpnkit.target.behaviour import Fault

_LARGEST_BYTE = 255
_BYTE_FLAGS = range(7, -1, -1)
_SAVED_FLAGS = range(44)
_FLAG_DATA = 0x1FF  # the first three digits of what RCLFLAG gives
_KEYS = {10 * row + column for row in range(1, 9) for column in range(1, 6 if row < 4 else 5)} - {31}


# ALPHA


@handles("ALENG")
def alpha_length(cpu: Cpu) -> None:
    cpu.push(Decimal(len(cpu.alpha)))


@handles("ATOX")
def alpha_to_x(cpu: Cpu) -> None:
    text = cpu.alpha
    cpu.alpha = text[1:]
    cpu.push(Decimal(ord(text[0])) if text else ZERO)


@handles("XTOA")
def x_to_alpha(cpu: Cpu) -> None:
    cpu.append(_characters_in_x(cpu))


@handles("POSA")
def position_in_alpha(cpu: Cpu) -> None:
    wanted = _characters_in_x(cpu)
    cpu.replace_x(Decimal(cpu.alpha.find(wanted) if wanted else -1))


def _characters_in_x(cpu: Cpu) -> str:
    text = words.text_in(cpu.state.x)
    return chr(cpu.whole(cpu.state.x, _LARGEST_BYTE)) if text is None else text


@handles("AROT")
def rotate_alpha(cpu: Cpu) -> None:
    places, text = cpu.whole(cpu.state.x, _LARGEST_BYTE), cpu.alpha
    if text:
        at = (-places if cpu.number(cpu.state.x) < 0 else places) % len(text)
        cpu.alpha = text[at:] + text[:at]


@handles("ANUM")
def number_in_alpha(cpu: Cpu) -> None:
    """The first number in ALPHA, read as keystrokes: a minus anywhere changes a sign, and a plus is passed over."""
    style = cpu.style
    radix, separator = ",." if style.radix_comma else ".,"
    passed_over = "+" + separator * style.grouping
    text = "".join(c for c in cpu.alpha if c not in passed_over).replace(separator, " ").replace(radix, ".")
    if not (found := re.search(r"[-.]*[0-9][-.0-9E]*", text)):
        return
    mantissa, eex, exponent = found[0].partition("E")
    keys = mantissa + eex + exponent if mantissa.strip("-.0") else mantissa
    cpu.push(clamp(Entry.of_line(keys, cpu.behaviour.entry).value))
    cpu.state.flags.add(NUMBER_ENTERED)


# Flags


@handles("X<>F")
def exchange_flags(cpu: Cpu) -> None:
    state = cpu.state
    wanted = from_bits(cpu.whole(state.x, _LARGEST_BYTE), _BYTE_FLAGS)
    state.x = Decimal(to_bits(state.flags, _BYTE_FLAGS))
    state.restore_flags(wanted, _BYTE_FLAGS)


@handles("RCLFLAG")
def recall_flags(cpu: Cpu) -> None:
    bits = _FLAG_DATA << len(_SAVED_FLAGS) | to_bits(cpu.state.raised, _SAVED_FLAGS)
    cpu.push(bits.to_bytes(WORD_BYTES))


@handles("STOFLAG")
def store_flags(cpu: Cpu) -> None:
    """STOFLAG: restore all flags from X, or flags bb to ee from Y if X is bb.ee."""
    state = cpu.state
    saved, among = state.x, _SAVED_FLAGS
    if isinstance(state.x, Decimal):
        first, last = cpu.fields(state.x, 2)
        saved, among = state.y, range(first, max(first, last) + 1)
    bits = int.from_bytes(saved) if isinstance(saved, bytes) else 0
    if bits >> len(_SAVED_FLAGS) != _FLAG_DATA or among[-1] not in _SAVED_FLAGS:
        raise Failure(Fault.DOMAIN)
    state.restore_flags(from_bits(bits, _SAVED_FLAGS), among)


# Registers


@handles("SIZE?")
def recall_size(cpu: Cpu) -> None:
    cpu.push(Decimal(cpu.size))


@handles("PSIZE")
def set_size(cpu: Cpu) -> None:
    cpu.set_size(cpu.whole(cpu.state.x))


@handles("SREG?")
def recall_sums_address(cpu: Cpu) -> None:
    cpu.push(Decimal(cpu.state.sums_at))


@handles("REGMOVE", swaps=False)
@handles("REGSWAP", swaps=True)
def move_registers(cpu: Cpu, swaps: bool) -> None:
    """X is sss.dddnnn: the source, the destination and the count. The order is safe if the blocks overlap."""
    registers = cpu.state.registers
    source, destination, count = cpu.fields(cpu.state.x, 3, 3)
    pairs = [(source + offset, destination + offset) for offset in range(count or 1)]
    cpu.require(max(pairs[-1]))
    for one, other in pairs if destination < source else reversed(pairs):
        registers[one], registers[other] = registers[other if swaps else one], registers[one]


@handles("CLRGX")
def clear_block(cpu: Cpu) -> None:
    block, (*_, step) = cpu.block_in_x(), cpu.fields(cpu.state.x, 3, 2)
    cpu.require(block[-1])
    for address in block[:: step or 1]:
        cpu.write(address, ZERO)


def compare_with_register(cpu: Cpu, relation: str) -> None:
    """X=NN? and the like. Y holds the number of a register, or the letter of a stack level."""
    name = words.text_in(cpu.state.y)
    if name is not None and name not in STACK:
        raise Failure(Fault.DOMAIN)
    other = cpu.read(name or cpu.whole(cpu.state.y))
    mine, its = _rank(cpu, cpu.state.x), _rank(cpu, other)
    cpu.decide(RELATIONS[relation](Decimal((mine > its) - (mine < its)), ZERO))


for relation in RELATIONS:
    handles(f"X{relation.replace('!=', '#')}NN?", relation=relation)(compare_with_register)


def _rank(cpu: Cpu, value: Value) -> tuple[bool, str, Decimal]:
    """A sort key for comparisons: numbers first, then texts in alphabetical order."""
    text = words.text_in(value)
    return (False, "", cpu.number(value)) if text is None else (True, text, ZERO)


# Keys. None is ever pressed while a program runs, so waiting for one times out.


@handles("GETKEY")
def get_key(cpu: Cpu) -> None:
    cpu.push(ZERO)


@handles("GETKEYX")
def get_key_within(cpu: Cpu) -> None:
    cpu.clock.spend("wait a second", cpu.whole(cpu.state.x, 99))
    cpu.replace_x(ZERO)
    cpu.state.lift = True
    cpu.push(ZERO)


@handles("PASN")
def assign_key(cpu: Cpu) -> None:
    x = cpu.state.x
    if isinstance(x, bytes) or abs(int(x)) not in _KEYS:
        raise Failure("KEYCODE ERR")
    keyboard.assign(cpu, words.name_in(cpu.alpha), int(x))


@handles("CLKEYS")
def clear_keys(cpu: Cpu) -> None:
    of_labels = (table.keycode(line.op.assigned_key) for line in cpu.main.lines)
    cpu.state.assignments = {keycode: "" for keycode in of_labels if keycode}
