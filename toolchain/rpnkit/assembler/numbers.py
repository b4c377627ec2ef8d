"""Makes sure that a number written in one piece keeps its value beside the lines round it.

Keystrokes on lines of their own are left alone: they mean whatever the machine makes of them.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from rpnkit.assembler.declarations import Declarations, Symbol
from rpnkit.assembler.statements import Complaints, Piece, lines_of
from rpnkit.files import extension_of
from rpnkit.numeric.entry import Entry
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Instruction, Operand
from rpnkit.syntax.tree import text_of
from rpnkit.target.machine import Machine

_EEX = Instruction(OPS["EEX"])
_ENTRY_KEYS = (Shape.DIGIT, Shape.SIGN)
_EXPONENT = re.compile(r"-?[0-9]{1,2}")
_ALGEBRAIC_MANTISSA = 8  # digits that can stand beside an exponent
_IN_ONE_PIECE = "write the number in one piece, with its sign and exponent"


def key_numerals(
    pieces: list[Piece], symbols: Sequence[Symbol], declared: Declarations, complaints: Complaints
) -> None:
    """On a machine with several bases, turn each number into keys. The machine's folder works out which."""
    machine, owners = declared.machine, [index for index, piece in enumerate(pieces) if piece.instructions]
    if len(owners) > machine.memory.capacity:
        lines = (Instruction(OPS["R/S"]),)  # `measure` will refuse the program, and needs only a length
        pieces[:] = [
            piece._replace(instructions=lines, is_number=False) if piece.is_number else piece for piece in pieces
        ]
        return
    keying = machine.part("keying")
    assert keying
    is_jovial = any(extension_of(piece.statement.site.span.file) == ".jov" for piece in pieces[:1])
    results = keying.keyed(lines_of(pieces), declared.modes, is_jovial, complaints.report.as_is)
    remarks = []
    for index, (lines, said) in zip(owners, results, strict=True):
        pieces[index] = pieces[index]._replace(instructions=lines)
        remarks += [(pieces[index].statement.site, remark) for remark in said]
    length = sum(len(piece.instructions) for piece in pieces)
    for symbol in symbols:
        if symbol.operand and symbol.initial is not None and not isinstance(symbol.initial, bool):
            last = symbol.operands()[-1].value
            remarks.append((symbol.site, keying.check_value(last, symbol.initial, declared.modes, length)))
    for site, remark in remarks:
        if remark:
            complaints.add(remark.severity, site, remark.message, remark.fix)


def settle_numbers(pieces: list[Piece], machine: Machine, complaints: Complaints) -> None:
    """Give a CHS after 1.5e3 to the number, not to its exponent. Report any other line that would change a number."""
    targets = {line.operand for line in lines_of(pieces)}
    keyed: Piece | None = None  # the last part of the number that is being keyed
    label: Piece | None = None  # a label since then that made no line
    line = machine.first_line
    settled = 0  # the signs before this index have been moved
    for index, piece in enumerate(list(pieces)):
        if not piece.instructions:
            label = piece
            continue
        op, fault = piece.instructions[0].op, None
        if op.shape is Shape.DIGIT or (piece.is_number and op.shape is not Shape.NUMBER):
            fault = _joins(keyed, piece, label, machine) if keyed else _takes_sign(pieces, index, machine)
            keyed, label = piece, None
            settled = _move_signs(pieces, index, line, targets)
        elif op.shape is Shape.SIGN:
            if keyed and index >= settled and _has_open_exponent(keyed):
                fault = f"this would change the sign of the exponent of {text_in(keyed, machine)}", _IN_ONE_PIECE
        elif not machine.keeps_entry(op):
            keyed = None
        if fault:
            complaints.error(piece.statement.site, *fault)
        line += len(piece.instructions)


def text_in(piece: Piece, machine: Machine) -> str:
    return text_of(piece.statement.words) or machine.code.spell(piece.instructions[0])


def _has_open_exponent(piece: Piece) -> bool:
    """Whether it is a number in one piece whose last key belongs to its exponent."""
    return piece.is_number and _EEX in piece.instructions and piece.instructions[-1].op.shape in _ENTRY_KEYS


def _is_sign(piece: Piece) -> bool:
    return bool(piece.instructions) and piece.instructions[0].op.shape is Shape.SIGN


def _move_signs(pieces: list[Piece], start: int, line: int, targets: set[Operand | None]) -> int:
    """Key the signs that follow a number before its exponent, and give the index after them.

    Every piece keeps its length, so no line number changes. Nothing moves if a jump lands among these lines.
    """
    number = pieces[start]
    if not _has_open_exponent(number):
        return start
    signs = list(takewhile(lambda index: _is_sign(pieces[index]), range(start + 1, len(pieces))))
    length, split = len(number.instructions), number.instructions.index(_EEX)
    keys = list(number.instructions)
    keys[split:split] = [pieces[index].instructions[0] for index in signs]
    if any(Operand(Kind.LINE, line + step) in targets for step in range(1, len(keys))):
        return start
    pieces[start] = number._replace(instructions=tuple(keys[:length]))
    for index, key in zip(signs, keys[length:], strict=True):
        pieces[index] = pieces[index]._replace(instructions=(key,))
    return start + 1 + len(signs)


def _takes_sign(pieces: Sequence[Piece], index: int, machine: Machine) -> tuple[str, str] | None:
    """An algebraic machine keeps a sign that is keyed on an empty display, and gives it to the next number."""
    if not machine.behaviour and pieces[index].is_number and index and _is_sign(pieces[index - 1]):
        return f"{text_in(pieces[index], machine)} could take the sign from the line before it", _IN_ONE_PIECE
    return None


def _joins(first: Piece, second: Piece, label: Piece | None, machine: Machine) -> tuple[str, str] | None:
    """Cause and fix, if the second piece goes on with the number of the first and is not meant to."""
    if first.statement.instruction and second.statement.instruction:
        return None
    if not label and first.statement.site.call is second.statement.site.call:
        if _is_exponent_key(second) and first.is_number and not _takes_exponent(first, machine):
            return f"the {machine.title} takes no exponent after {text_in(first, machine)}", _IN_ONE_PIECE
        is_exponent = _is_exponent_key(first) and _EXPONENT.fullmatch(text_of(second.statement.words))
        if is_exponent or _is_exponent_key(second) or not (first.is_number or second.is_number):
            return None
    message = f"{text_in(first, machine)} and {text_in(second, machine)} would run together as one number"
    if label:
        message += f", as the label '{text_in(label, machine)}' makes no line on the {machine.title}"
    between = "ENTER" if machine.behaviour else "an operation"
    return message, f"put {between} between them, or write them as one number"


def _is_exponent_key(piece: Piece) -> bool:
    return not piece.is_number and piece.instructions[0] == _EEX


def _takes_exponent(number: Piece, machine: Machine) -> bool:
    """Whether the exponent key, pressed after the number, starts an exponent and leaves the digits as they are."""
    keys = [line.op.name for line in number.instructions]
    if _EEX in number.instructions:
        return False
    if not machine.behaviour:
        return sum(map(str.isdigit, "".join(keys).lstrip("0"))) <= _ALGEBRAIC_MANTISSA
    entry = Entry()
    for key in keys:
        entry = entry.press(key, machine.behaviour.entry)
    opened = entry.press("EEX", machine.behaviour.entry)
    return opened.exponent is not None and opened.value == entry.value
