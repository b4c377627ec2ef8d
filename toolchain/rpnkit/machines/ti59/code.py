"""The TI-59's instructions as text, keycodes and bytes.

An instruction is a key with its INV and its operand steps. Its `operand` is the last of them, which is the target
if it jumps; INV and the flag or counter of a test belong to the op ("INV DSZ 3").
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from rpnkit.machines.ti59.literals import keys_for
from rpnkit.machines.ti59.steps import (
    CODES,
    IND,
    INV,
    KEYS,
    MERGED,
    SBR,
    UNMERGED,
    USER_KEYS,
    Key,
    Slot,
    number_of,
    operands,
    printed_names,
)
from rpnkit.machines.ti59.words import LAST_STEP, assemble, step_codes, words_of
from rpnkit.ops import OPS, Kind, Op, Shape, Use, Uses, changing, flags, reading, registers, writing
from rpnkit.program import Instruction, Operand, raw_line
from rpnkit.target.machine import InstructionSet, PrintedLine

# The keys that mean what they do on every machine. The rest work on pending operations, which no shape describes.
_SHARED_OPS = {
    **{name: name for name in (*"0123456789.", "STO", "RCL", "LBL", "GTO", "RTN", "R/S", "FIX", "NOP", "DEG", "RAD")},
    "EE": "EEX",
    "+/-": "CHS",
    "EXC": "X<>",
    "SBR": "GSB",
    "PAU": "PSE",
    "GRD": "GRAD",
    "SUM": "STO+",
    "INV SUM": "STO-",
    "PRD": "STO*",
    "INV PRD": "STO/",
    "STF": "SF",
    "INV STF": "CF",
}
_MNEMONICS = {OPS[name]: mnemonic for mnemonic, name in _SHARED_OPS.items()}
_USER_KEY = Op("user key", Shape.CALL, operand=Kind.LABEL)

_KINDS = {
    Slot.REGISTER: Kind.REGISTER,
    Slot.COUNTER: Kind.REGISTER,
    Slot.NUMBER: Kind.DIGITS,
    Slot.DIGIT: Kind.DIGITS,
    Slot.FLAG: Kind.FLAG,
    Slot.LABEL: Kind.LABEL,
    Slot.PLACE: Kind.LINE,
    Slot.TARGET: Kind.LINE,
}
_LARGEST = {Kind.REGISTER: 99, Kind.DIGITS: 99, Kind.FLAG: 9, Kind.LINE: LAST_STEP}
_WIDTHS = {Kind.REGISTER: 2, Kind.LINE: 3}
_RAW = re.compile(r"BYTES((?: *[0-9A-F]{2})+)", re.IGNORECASE)

_SUMS = registers(1, 2, 3, 4, 5, 6)
_USES = {
    **dict.fromkeys(("SIN", "COS", "TAN", "P/R"), reading(Use.ANGLE)),
    **dict.fromkeys(("DMS", "HIR"), reading(Use.DISPLAY)),
    **dict.fromkeys(("ENG", "FIX", "EE", "CLR", "CLR'"), changing(Use.DISPLAY)),
    "SIGMA+": changing(*_SUMS),
    "MEAN": reading(*_SUMS),
    "CMS": writing(Use.ANY_REGISTER),
    "LST": reading(Use.ANY_REGISTER),
    "WRT": changing(Use.ANY_REGISTER),
    "RST": writing(Use.ANY_FLAG),
    "PGM": changing(Use.ANY_REGISTER, Use.ANY_FLAG),
}
_SPECIAL_OPERATIONS = {
    **dict.fromkeys(range(1, 8), reading(Use.DISPLAY)),
    **dict.fromkeys(range(11, 16), reading(*_SUMS)),
    17: writing(Use.ANY_REGISTER),
    **dict.fromkeys((18, 19), writing(*flags(7))),
    **{number: changing(*registers(number % 10)) for number in range(20, 40)},
}


class StepCode(InstructionSet):
    def read(self, text: str) -> Instruction | None:
        raw = _RAW.fullmatch(text.strip())
        return raw_line(bytes.fromhex(raw[1])) if raw else _instruction(assemble(text))

    def number(self, literal: str) -> tuple[Instruction, ...] | None:
        keys = keys_for(literal)
        return tuple(_instruction(assemble(key)) for key in keys) if keys else None

    def from_keycodes(self, codes: Sequence[str]) -> Instruction | None:
        """One code that is only part of an instruction gives a raw one, so that every step can be read alone."""
        if not all(re.fullmatch("[0-9]{1,2}", code) for code in codes):
            return None
        found = self.decode(bytes(int(code, 16) for code in codes))
        return found[0] if len(found) == 1 else None

    def step_codes(self, name: str) -> frozenset[int]:
        """The bytes that a listing may print this name beside: 0x42 for "Sto", 0x05 for "5" or "05"."""
        return step_codes(name)

    def has(self, instruction: Instruction) -> bool:
        return self.parse(self.spell(instruction)) == instruction

    def spell(self, instruction: Instruction) -> str:
        return _spell(instruction)

    def spell_operand(self, operand: Operand) -> str:
        return _spell_operand(operand)

    def parse_operand(self, kind: Kind, text: str) -> Operand | None:
        words = words_of(text)
        indirect = len(words) == 2 and words[0] == "IND"
        if len(words) != 1 + indirect:
            return None
        if kind is Kind.LABEL and not indirect:
            return Operand(kind, words[0]) if CODES.get(words[0], 0) > 9 and words[0] != "IND" else None
        largest = _LARGEST.get(Kind.REGISTER if indirect else kind, -1)
        if re.fullmatch("[0-9]{1,3}", words[-1]) and int(words[-1]) <= largest:
            return Operand(kind, int(words[-1]), indirect)
        return None

    def rows(self, instruction: Instruction) -> tuple[PrintedLine, ...]:
        steps = _steps(instruction)
        return tuple(PrintedLine(f"{code:02X}", name) for code, name in zip(steps, printed_names(steps), strict=True))

    def size(self, instruction: Instruction) -> int:
        return len(_steps(instruction))

    def encode(self, instructions: Sequence[Instruction]) -> bytes:
        return b"".join(map(_steps, instructions))

    def decode(self, data: bytes) -> tuple[Instruction, ...]:
        instructions, at, inverse = [], 0, False
        while at < len(data):
            steps = data[at : at + 1] if inverse and data[at] == INV else _next_steps(data, at)
            instructions.append(_instruction(steps))
            inverse = steps == bytes([INV]) and not inverse  # the next INV only undoes this one
            at += len(steps)
        return tuple(instructions)

    def spellings(self) -> Iterable[str]:
        keys = [key for key in KEYS.values() if key.mnemonic and key.code != IND]
        return [key.mnemonic for key in keys] + [f"INV {key.mnemonic}" for key in keys if key.invertible]


def _next_steps(data: bytes, start: int) -> bytes:
    following = KEYS.get(data[start + 1]) if data[start] == INV and start + 1 < len(data) else None
    inverse = following is not None and (following.invertible or following.code == SBR)
    key, end = KEYS.get(data[start + inverse]), start + inverse + 1
    if key:
        end += sum(len(steps) for _, steps in operands(data, end, key.slots_after(inverse)))
    return data[start:end]


@lru_cache(maxsize=4096)
def _instruction(steps: bytes) -> Instruction:
    inverse = len(steps) > 1 and steps[0] == INV
    if not all(code in KEYS for code in steps):
        return raw_line(steps)
    key = KEYS[steps[inverse]]
    if not key.mnemonic or key.code == IND or (inverse and not key.invertible):
        return raw_line(steps)
    if key.mnemonic in USER_KEYS:
        return Instruction(_USER_KEY, Operand(Kind.LABEL, key.mnemonic))
    found = [_operand(key, *each) for each in operands(steps, inverse + 1, key.slots_after(inverse))]
    whole = [operand for operand in found if operand]
    if len(whole) < len(found):
        return raw_line(steps)
    name = "INV " * inverse + UNMERGED.get(key.mnemonic, key.mnemonic)
    if len(whole) == 2:
        name += f" {_spell_operand(whole[0]) if whole[0].indirect else whole[0].value!s}"
    return Instruction(_op(name, key, whole), whole[-1] if whole else None)


def _op(name: str, key: Key, given: Sequence[Operand]) -> Op:
    if name in _SHARED_OPS:
        return OPS[_SHARED_OPS[name]]
    uses = _uses(UNMERGED.get(key.mnemonic, key.mnemonic), given)
    if Slot.TARGET in key.slots:
        return Op(name, Shape.JUMP, Kind.LABEL, uses=uses, may_skip=True)
    return Op(name, operand=Kind.DIGITS if key.slots and name == name.removeprefix("INV ") else None, uses=uses)


def _uses(key: str, given: Sequence[Operand]) -> Uses:
    """What the key uses, with or without INV. For OP, DSZ and IFF that depends on the first operand."""
    if key not in ("OP", "DSZ", "IFF"):
        return _USES.get(key, Uses())
    number, indirect = int(given[0].value), given[0].indirect
    if key == "OP":
        return changing(Use.ANY_REGISTER, Use.ANY_FLAG) if indirect else _SPECIAL_OPERATIONS.get(number, Uses())
    if key == "DSZ":
        return changing(*registers(number), *[Use.ANY_REGISTER] * indirect)
    return reading(*registers(number), Use.ANY_FLAG) if indirect else reading(*flags(number))


def _operand(key: Key, slot: Slot, steps: bytes) -> Operand | None:
    """The operand in these steps. None if they are too few, or not what the slot takes."""
    if not steps:
        return None
    first, last = steps[0], number_of(steps[-1])
    if slot is Slot.POINTER:
        return Operand(_KINDS[KEYS[CODES[UNMERGED[key.mnemonic]]].slots[0]], last, indirect=True)
    if first == IND and slot.takes_ind:
        return Operand(_KINDS[slot], last, indirect=True) if len(steps) == 2 else None
    if first <= 9 and slot.takes_address:
        return Operand(Kind.LINE, first * 100 + last) if len(steps) == 2 else None
    if slot.takes_label:
        label = KEYS[first].mnemonic
        return Operand(Kind.LABEL, label) if label and first > 9 and first != IND else None
    return None if slot in (Slot.DIGIT, Slot.FLAG) and first > 9 else Operand(_KINDS[slot], last)


def _spell(instruction: Instruction) -> str:
    op, operand = instruction.op, instruction.operand
    name: str = _MNEMONICS.get(op, op.name)
    if operand is None:
        return name
    if isinstance(operand.value, bytes):
        return f"BYTES {operand.value.hex().upper()}"
    if op == _USER_KEY:
        return _spell_operand(operand)
    inverse, _, key = name.rpartition(" ")
    if operand.indirect and key in MERGED:
        return f"{inverse} {MERGED[key]} {operand.value:0>2}".lstrip()
    digits = 2 if operand.kind is Kind.DIGITS and op.shape is not Shape.NOTATION else 0
    return f"{name} {_spell_operand(operand).rjust(digits, '0')}"


def _spell_operand(operand: Operand) -> str:
    kind, value, indirect = operand
    if indirect:
        return f"IND {value!s:0>2}"
    return f"{value:0{_WIDTHS.get(kind, 1)}}" if isinstance(value, int) else str(value)


@lru_cache(maxsize=4096)
def _steps(instruction: Instruction) -> bytes:
    if instruction.operand and isinstance(instruction.operand.value, bytes):
        return instruction.operand.value
    return assemble(_spell(instruction))
