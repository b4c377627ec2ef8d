"""One HP-41 line, to and from its bytes. Links, distances and END status are as `framing.normalise` leaves them."""

from functools import lru_cache

from rpnkit.machines.hp41 import framing, operands, table
from rpnkit.machines.hp41.framing import CHAINED, LONG_JUMPS, NAMED_JUMPS, NUMBER_BYTES, SHORT_JUMPS, TEXT
from rpnkit.machines.hp41.numbers import KEYSTROKES
from rpnkit.machines.hp41.operands import INDIRECT
from rpnkit.machines.hp41.text import APPEND
from rpnkit.ops import OPS, Kind, Op
from rpnkit.program import Instruction, Operand, raw_line

LONGEST_TEXT = 15
END = Instruction(OPS["END"])

# The first bytes of the forms that hold their operand, from 00 up.
_SHORT_FORMS = {"LBL": range(0x01, 0x10), "RCL": range(0x20, 0x30), "STO": range(0x30, 0x40), "GTO": SHORT_JUMPS}
_NAMED_JUMPS = dict(zip(NAMED_JUMPS, (OPS["GTO"], OPS["GSB"], table.W), strict=True))
_LONG_JUMPS = {"GTO": 0xD0, "GSB": 0xE0}
_INDIRECT_JUMP = 0xAE  # the top bit of its postfix means XEQ


def has_short_form(op: Op, operand: Operand) -> bool:
    number = operand.value
    return isinstance(number, int) and not operand.indirect and 0 <= number < len(_SHORT_FORMS.get(op.name, ()))


def long_form(op: Op, operand: Operand) -> Instruction:
    return Instruction(op._replace(long_form=True) if has_short_form(op, operand) else op, operand)


def text_line(text: str) -> Instruction:
    name = "append" if text.startswith(APPEND) else "text"
    return Instruction(OPS[name], Operand(Kind.TEXT, text.removeprefix(APPEND)))


def number_line(keys: str) -> Instruction:
    return Instruction(OPS["number"], Operand(Kind.NUMBER, keys))


def named(op: Op, name: str) -> Instruction:
    return Instruction(op, Operand(Kind.TEXT if op == table.W else Kind.GLOBAL, name))


def is_global_label(line: Instruction) -> bool:
    return line.op.name == "LBL" and line.operand is not None and line.operand.kind is Kind.GLOBAL


def decode(line: bytes) -> Instruction:
    """The instruction of one whole line."""
    line = framing.normalise(line)
    return _meaning(line) or raw_line(line)


@lru_cache(maxsize=4096)
def encode(instruction: Instruction) -> bytes | None:
    """The bytes of one line, or None if the HP-41 has no such line."""
    try:
        line = _line(instruction.op, instruction.operand)
        exact = framing.lines_of(line) == [line] and decode(line) == instruction
    except ValueError:
        return None
    return line if exact else None


def _meaning(line: bytes) -> Instruction | None:
    first = line[0]
    if first in NUMBER_BYTES:
        return number_line("".join(KEYSTROKES[byte - NUMBER_BYTES.start] for byte in line))
    if first >= TEXT:
        return text_line(line[1:].decode("latin-1"))
    if first in NAMED_JUMPS:
        return named(_NAMED_JUMPS[first], line[2:].decode("latin-1")) if line[1] >= TEXT else None
    if first in CHAINED:
        if framing.is_end(line):
            return END
        return named(table.label_on_key(line[3]), line[4:].decode("latin-1")) if line[2] > TEXT else None
    if first in LONG_JUMPS:
        op = OPS["GTO" if first == _LONG_JUMPS["GTO"] else "GSB"]
        return long_form(op, operands.from_postfix(Kind.LABEL, line[2]))
    if first == _INDIRECT_JUMP:
        op = OPS["GSB" if line[1] & INDIRECT else "GTO"]
        return Instruction(op, operands.from_postfix(Kind.LABEL, line[1] | INDIRECT))
    if first in table.XROM:
        return Instruction(table.xrom(*table.xrom_numbers(line)).op)
    return _function(line)


def _function(line: bytes) -> Instruction | None:
    for name, firsts in _SHORT_FORMS.items():
        if line[0] in firsts and (kind := OPS[name].operand):
            return Instruction(OPS[name], Operand(kind, line[0] - firsts.start))
    if not (function := table.BY_CODE.get(line[:1])):
        return None
    op = function.op
    if not op.operand:
        return Instruction(op)
    operand = operands.from_postfix(op.operand, line[1])
    return None if op.name == "LBL" and operand.indirect else long_form(op, operand)


def _line(op: Op, operand: Operand | None) -> bytes:
    """Candidate bytes for the instruction, which `encode` checks by decoding. May raise ValueError."""
    function = table.function_of(op)
    code = function.code if function else b""
    if operand is None:
        return framing.end_line() if op.name == "END" else code
    if isinstance(operand.value, bytes):
        return operand.value
    if operand.kind is Kind.NUMBER:
        return bytes(NUMBER_BYTES[KEYSTROKES.index(key)] for key in str(operand.value))
    if operand.kind in (Kind.TEXT, Kind.GLOBAL):
        return _with_text(op, str(operand.value))
    if (postfix := operands.to_postfix(operand)) is None:
        return b""
    if has_short_form(op, operand) and not op.long_form:
        return bytes([_SHORT_FORMS[op.name][postfix]]) + bytes(op.name == "GTO")
    if op.name not in _LONG_JUMPS:
        return code + bytes([postfix])
    if operand.indirect:
        return bytes([_INDIRECT_JUMP, postfix if op.name == "GSB" else postfix - INDIRECT])
    return bytes([_LONG_JUMPS[op.name], 0, postfix])


def _with_text(op: Op, text: str) -> bytes:
    prefix = bytes(first for first, jump in _NAMED_JUMPS.items() if jump == op)
    if op.name == "LBL":
        prefix, text = bytes([CHAINED.start, 0]), chr(op.assigned_key) + text
    elif op.name == "append":
        text = APPEND + text
    return prefix + bytes([TEXT + len(text)]) + text.encode("latin-1")
