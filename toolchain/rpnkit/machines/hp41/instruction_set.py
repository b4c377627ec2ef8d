"""The HP-41's `InstructionSet`."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from rpnkit.machines.hp41 import catalogue, codec, framing, numbers, operands, syntax, table
from rpnkit.machines.hp41.text import APPEND, OPENING_QUOTES, TEXT_MARK, glyphs, quote, unquote
from rpnkit.ops import Kind, Op
from rpnkit.program import Instruction, Operand
from rpnkit.target.machine import InstructionSet, PrintedLine, SpellingError

_QUOTED = (Kind.TEXT, Kind.GLOBAL)


class ByteCode(InstructionSet):
    def __init__(self) -> None:
        self._row = lru_cache(maxsize=4096)(self._laid_out)  # numbering the lines asks for them too

    def read(self, text: str) -> Instruction | None:
        return syntax.read(text)

    def module_function(self, text: str, page: str) -> Instruction | None:
        """For a name that does not parse, as modules share it: the function that the page round it means."""
        return catalogue.settled_by(page, text)

    def number(self, literal: str) -> tuple[Instruction, ...] | None:
        keys = numbers.keys_for(literal)
        return (codec.number_line(keys),) if keys else None

    def from_keycodes(self, codes: Sequence[str]) -> Instruction | None:
        return None  # its display shows names

    def has(self, instruction: Instruction) -> bool:
        return codec.encode(instruction) is not None

    def spell(self, instruction: Instruction) -> str:
        op, operand = instruction.op, instruction.operand
        function = table.function_of(op)
        if operand is None:
            return function.mnemonic if function else op.name
        if function:
            return f"{function.mnemonic} {self.spell_operand(operand)}{_form(op)}"
        prefix = {"append": ">", "raw": "BYTES ", "text": "", "number": ""}.get(op.name, f"{op.name} ")
        return prefix + self.spell_operand(operand)

    def spell_operand(self, operand: Operand) -> str:
        if isinstance(operand.value, bytes):
            return operand.value.hex().upper()
        if operand.kind in _QUOTED:
            return quote(str(operand.value))
        return numbers.spell(str(operand.value)) if operand.kind is Kind.NUMBER else operands.spell(operand)

    def parse_operand(self, kind: Kind, text: str) -> Operand | None:
        if kind is Kind.REGISTER and text.isascii() and text.isdigit() and len(text) == 3:
            return Operand(kind, int(text)) if int(text) < 319 else None  # IND reaches those that no postfix names
        if kind in (Kind.LABEL, *_QUOTED) and text.startswith(tuple(OPENING_QUOTES)):
            try:
                name, rest = unquote(text)
            except SpellingError:
                return None
            return None if rest else Operand(Kind.GLOBAL if kind is Kind.LABEL else kind, name)
        return operands.read(kind, text)

    def rows(self, instruction: Instruction) -> tuple[PrintedLine, ...]:
        return (self._row(instruction),)

    def size(self, instruction: Instruction) -> int:
        return len(self._bytes(instruction))

    def encode(self, instructions: Sequence[Instruction]) -> bytes:
        return framing.link(framing.join(map(self._bytes, instructions)))

    def decode(self, data: bytes) -> tuple[Instruction, ...]:
        return tuple(map(codec.decode, framing.lines_of(data)))

    def spellings(self) -> Iterable[str]:
        return [function.mnemonic for function in table.FUNCTIONS if function.op != table.W]

    def _bytes(self, instruction: Instruction) -> bytes:
        if (line := codec.encode(instruction)) is None:
            raise KeyError(instruction)
        return line

    def _laid_out(self, instruction: Instruction) -> PrintedLine:
        return PrintedLine(self._shown(instruction), self._bytes(instruction).hex(" ").upper())

    def _shown(self, instruction: Instruction) -> str:
        op, operand = instruction.op, instruction.operand
        function = table.function_of(op)
        name = function.shown if function else ""
        if operand is None:
            return name
        if operand.kind in _QUOTED:
            return name + TEXT_MARK + glyphs(APPEND * (op.name == "append") + str(operand.value))
        if operand.kind is Kind.NUMBER:
            return numbers.shown(str(operand.value))
        return f"{name} {operands.shown(operand)}" if function else self.spell(instruction)


def _form(op: Op) -> str:
    """What follows the operand to say which of a line's forms is meant."""
    if key_byte := op.assigned_key:
        return f" KEY {table.keycode(key_byte) or f'0x{key_byte:02X}'}"
    return " LONG" if op.long_form else ""
